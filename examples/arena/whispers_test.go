package main

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/browsertest"
)

func testWhispers(t *testing.T, page *browsertest.Page) {
	const contacts = `[...document.querySelectorAll("#whisper option")].map(e => e.textContent).sort().join()`
	relay := start(t, "relay", "--listen", "quic://:0", "--patience", "2m")
	join := func(flags ...string) process {
		return start(t, append([]string{"join", relay.url, "--bots", "0", "--patience", "2m"}, flags...)...)
	}
	page.Do(chromedp.Navigate(join("--name", "Ada", "--direct").url))
	page.Wait(statusLine + `.startsWith("In a room")`)
	require.True(t, browsertest.Eval[bool](page, `document.getElementById("whisper").hidden`))

	join("--name", "<b>Bob", "--direct")
	page.Wait(contacts + ` === "<b>Bob (direct)"`)
	join("--name", "Eve")
	page.Wait(contacts + ` === "<b>Bob (direct),Eve (by relay)"`)

	browsertest.Eval[bool](page, `{
		window.news = []
		const keep = records => news.push(...records.flatMap(r => [...r.addedNodes]).map(e => e.textContent))
		new MutationObserver(keep).observe(document.getElementById("news"), { childList: true })
	} true`)
	// KeyEvent would type the key as well, which a browser doesn't once the page has taken it.
	browsertest.Eval[bool](page, `dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }))`)
	page.Do(chromedp.KeyEvent("was <i>sad\r")) // most of these keys would fly the ship
	page.Wait(`news.includes("To <b>Bob: was <i>sad")`)
}
