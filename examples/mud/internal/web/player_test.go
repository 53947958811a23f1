package web_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/duskmsg/duskmsg/internal/testkit/browsertest"
)

// A player does to the page what a person would.
type player struct {
	*browsertest.Page
	t *testing.T
}

func (p player) sees(selector, text string) {
	p.t.Helper()
	p.Wait(fmt.Sprintf("document.querySelector(%q)?.textContent.includes(%q)", selector, text))
}

func (p player) types(keys string)      { p.t.Helper(); p.Do(chromedp.KeyEvent(keys)) }
func (p player) clicks(selector string) { p.t.Helper(); p.Do(chromedp.Click(chromedp.CSS(selector))) }

// holds returns all that is in the page, seen or not.
func (p player) holds() string {
	return browsertest.Eval[string](p.Page, `document.body.outerHTML + [...document.querySelectorAll("input")].map(i => i.value)`)
}

func (p player) text(selector string) string {
	p.t.Helper()
	return browsertest.Eval[string](p.Page, fmt.Sprintf("document.querySelector(%q).textContent", selector))
}

func (p player) is(condition string) bool {
	p.t.Helper()
	return browsertest.Eval[bool](p.Page, condition)
}

func (p player) runs(script string) {
	p.t.Helper()
	browsertest.Eval[bool](p.Page, script+"; true")
}

// visits loads the page on a desktop, and notes its timers for [player.waits].
func (p player) visits(url string) {
	p.t.Helper()
	p.Do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(url))
	p.sees("#form", "Good evening")
	p.runs(`{
		const {setTimeout: set, clearTimeout: clear} = window
		window.timers = new Map()
		window.setTimeout = (run, delay) => {
			const id = set(run, delay)
			timers.set(id, {run, delay})
			return id
		}
		window.clearTimeout = id => {
			timers.delete(id)
			clear(id)
		}
	}`)
}

// waits fires at once the timers that were set for exactly d.
func (p player) waits(d time.Duration) {
	p.t.Helper()
	p.runs(fmt.Sprintf("for (const {run, delay} of [...timers.values()]) if (delay == %d) run()", d.Milliseconds()))
}

// joins creates Ada.
func (p player) joins() {
	p.t.Helper()
	p.types("Ada\tsesame\r")
	p.sees("#form", "Choose your race")
	p.types("\tsesame\r")
	p.sees("#lines", "Welcome to Lanternwick")
	p.sees("#pack", "pebble")
}

func (p player) centre(selector string) (x, y float64) {
	p.t.Helper()
	at := browsertest.Eval[[]float64](p.Page, fmt.Sprintf(
		"(r => [r.x + r.width/2, r.y + r.height/2])(document.querySelector(%q).getBoundingClientRect())", selector))
	return at[0], at[1]
}

// canSee reports whether nothing covers the middle of an element.
func (p player) canSee(selector string) bool {
	p.t.Helper()
	x, y := p.centre(selector)
	return p.is(fmt.Sprintf("document.elementFromPoint(%f, %f).matches(%q)", x, y, selector))
}

// doubleClicks lets the first click have its outcome before the second lands.
func (p player) doubleClicks(selector, outcome string) {
	p.t.Helper()
	x, y := p.centre(selector)
	p.Do(chromedp.MouseClickXY(x, y))
	p.sees("#lines", outcome)
	p.Do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
}

// clicksSquare clicks on the map, so many squares from the player, once it has stopped gliding.
func (p player) clicksSquare(east, south float64) {
	p.t.Helper()
	p.runs("window.glided = false; setTimeout(() => requestAnimationFrame(() => glided = true), 500)")
	p.Wait("glided")
	x, y := p.centre("#map")
	side := browsertest.Eval[float64](p.Page, "Math.min(map.clientWidth / 15, map.clientHeight / 9)")
	p.Do(chromedp.MouseClickXY(x+east*side, y+south*side))
}
