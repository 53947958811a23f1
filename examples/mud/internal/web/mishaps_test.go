package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/mud/internal/clienttest"
	"github.com/duskmsg/duskmsg/examples/mud/internal/web"
	"github.com/duskmsg/duskmsg/internal/testkit/browsertest"
	"github.com/duskmsg/duskmsg/netcode/link"
)

// TestMishaps gives each case a game of its own, and all of them one browser.
func TestMishaps(t *testing.T) {
	running := &struct{ testing.TB }{t} // the test that the browser's failures go to
	browser := browsertest.Open(running, "about:blank")
	for _, c := range []struct {
		name string
		run  func(p player, tcp *link.Listener)
	}{
		{"a wrong password", wrongPassword},
		{"a new name", newName},
		{"an unanswered question", unansweredQuestion},
		{"a question in mid-sentence", questionInMidSentence},
		{"a question for free text", questionForFreeText},
		{"a double click", doubleClick},
		{"shopping on a phone", shoppingOnAPhone},
		{"the next player", nextPlayer},
		{"an occupied square", occupiedSquare},
		{"a frozen server", frozenServer},
		{"a long line", longLine},
	} {
		t.Run(c.name, func(t *testing.T) {
			parent := running.TB
			running.TB = t
			defer func() { running.TB = parent }()

			url, socket, _ := site(t)
			tcp := clienttest.Listen(t)
			clienttest.Game(t, socket, tcp)
			p := player{browser, t}
			p.visits(url)
			c.run(p, tcp)
		})
	}
}

func wrongPassword(p player, tcp *link.Listener) {
	clienttest.Join(p.t, tcp, "Bea")
	p.types("Bea\twrong\r")
	p.sees("#note", "Wrong password.")
	require.True(p.t, p.is(`document.activeElement.type == "password" && document.activeElement.value == ""`))
	p.types("pw\r")
	p.sees("#name", "Bea")
}

func newName(p player, _ *link.Listener) {
	p.types(" Adaa \tsesame\r")
	p.sees("#form", "Choose your race")
	require.Contains(p.t, p.text("#note"), "“Adaa”")
}

func unansweredQuestion(p player, _ *link.Listener) {
	p.joins()
	p.types("talk Tallow\r")
	p.clicks("#decline")
	p.sees("#lines", "You decline the question. Tallow asks:")

	p.types("talk Tallow\r")
	p.sees("#form", "Tallow asks:")
	p.waits(2 * time.Minute)
	p.sees("#lines", "Time ran out for the question. Tallow asks:")
}

func questionInMidSentence(p player, _ *link.Listener) {
	p.joins()
	p.types("say I was")
	p.runs(`{ // sends a command without touching the box, as if she were still walking to him
		const button = document.body.appendChild(document.createElement("button"))
		button.dataset.command = "talk Tallow"
		button.click()
		button.remove()
	}`)
	p.sees("#form", "Tallow asks:")
	p.types(" saying\r\r")
	require.True(p.t, p.is("!form.hidden"), "Enter answered the question")
	p.sees("#lines", "Ada says: I was saying")

	p.t.Log("an arrow key turns to the question, and a new sentence turns away")
	p.types(kb.ArrowRight)
	require.True(p.t, p.is(`document.activeElement.type == "radio"`))
	p.types("say and more\r")
	p.sees("#lines", "Ada says: and more")

	p.t.Log("on a phone the question leaves the box in sight")
	p.Do(chromedp.EmulateViewport(360, 400))
	p.Wait("innerHeight == 400")
	require.True(p.t, p.canSee("#command"))
	p.types(kb.ArrowRight + "\r")
	p.sees("#lines", "A scholar!")
}

func questionForFreeText(p player, _ *link.Listener) {
	url, socket, _ := site(p.t)
	clienttest.Prankster(p.t, socket)
	p.visits(url)
	p.types("Ada\tpw\r")
	p.sees("#form", "Your motto")
	p.clicks("#decline")
	p.types("motto\r")
	p.sees("#form", "Your motto")

	p.t.Log("neither a key that is held from walking nor the next sentence reaches the question")
	p.runs(`command.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight", repeat: true, bubbles: true}))`)
	p.types("say hello\r")
	require.True(p.t, p.is("!form.hidden"), "Enter answered the question")

	p.types(kb.ArrowRight + "onward\r")
	p.sees("#lines", "Told: , onward,")
}

func doubleClick(p player, _ *link.Listener) {
	p.joins()
	p.types("goto 12 10\rbuy bun\r")
	p.sees("#pack", "bun")
	p.doubleClicks(`[data-command="sell 1 stick"]`, "You sell 1 stick")
	p.types("w\r")
	p.Wait("shop.hidden")
	p.doubleClicks(`[data-command="drop pebble"]`, "You drop the pebble")
	p.types("inventory\r")
	p.sees("#lines", "You have ")
	require.Contains(p.t, p.text("#lines"), "In your pack: 1 bun.")

	p.t.Log("wares stay where they are, so each click on Buy counts")
	p.types("e\r")
	p.Wait("!shop.hidden")
	p.doubleClicks(`[data-command="buy 1 pebble"]`, "You buy 1 pebble")
	p.sees("#pack", "pebble×2")
}

func shoppingOnAPhone(p player, _ *link.Listener) {
	p.joins()
	p.types("goto 12 10\r")
	p.Do(chromedp.EmulateViewport(360, 640))
	p.clicks("nav [data-tab=sheet]")
	for _, outcome := range []string{"You buy 1 cap for 30 gp.", "That costs 30 gp, and you have 20."} {
		p.clicks(`[data-command="buy 1 cap"]`)
		p.sees("#lines", outcome)
		require.Contains(p.t, browsertest.Eval[string](p.Page, "document.body.innerText"), outcome)
	}
}

func nextPlayer(p player, tcp *link.Listener) {
	p.joins()
	other := clienttest.Join(p.t, tcp, "Bea")
	require.NoError(p.t, other.Do(p.t.Context(), "tell Ada rosebud"))
	p.sees("#messages", "rosebud")
	p.types("tell Bea unsent")
	p.clicks("#leave")
	p.sees("#form", "Good evening")
	for _, private := range []string{"rosebud", "unsent", "pebble"} {
		require.NotContains(p.t, p.holds(), private)
	}
}

func occupiedSquare(p player, tcp *link.Listener) {
	p.joins()
	other := clienttest.Join(p.t, tcp, "Bea")
	require.NoError(p.t, other.Do(p.t.Context(), "e", "e", "drop pebble", "say here"))
	p.sees("#lines", "Bea says: here")
	p.clicksSquare(2, 0)
	p.sees("#messages", `MSG_COMMAND string "`)
	require.Contains(p.t, p.text("#messages"), `"goto 12 10"`)
	p.sees("#wares", "cap")

	p.t.Log("once there, she can pick up what lies under a later customer")
	later := clienttest.Join(p.t, tcp, "Cy")
	require.NoError(p.t, later.Do(p.t.Context(), "e", "e", "say me too"))
	p.sees("#lines", "Cy says: me too")
	p.clicksSquare(0, 0)
	p.sees("#lines", "You pick up the pebble.")
}

func frozenServer(p player, _ *link.Listener) {
	p.t.Log("a new player may take her time")
	p.types("Ada\tsesame\r")
	p.sees("#form", "Choose your race")
	p.waits(2 * time.Minute)
	p.types("\tsesame\r")
	p.sees("#name", "Ada")

	p.t.Log("the socket opens, and nobody reads the login")
	url, _, _ := site(p.t)
	p.visits(url)
	p.types("Ada\tsesame\r")
	p.sees("#messages", "MSG_AUTH")
	p.waits(2 * time.Minute)
	p.sees("#note", "The server has stopped answering.")

	p.t.Log("the socket never opens")
	mux := http.NewServeMux()
	mux.Handle("/", web.Handler())
	mux.HandleFunc("/ws", func(http.ResponseWriter, *http.Request) { <-p.t.Context().Done() })
	frozen := httptest.NewServer(mux)
	p.t.Cleanup(frozen.Close)
	p.visits(frozen.URL)
	p.types("Ada\tsesame\r")
	p.sees("#status", "Logging in")
	p.waits(2 * time.Minute)
	p.sees("#note", "The server has stopped answering.")
}

func longLine(p player, _ *link.Listener) {
	p.joins()
	longest := "say " + strings.Repeat("é", 498)
	p.runs(fmt.Sprintf("command.value = %q", longest))
	p.types("!\r")
	require.Equal(p.t, longest+"!", browsertest.Eval[string](p.Page, "command.value"))
	p.sees("#lines", "That is too long: 1001 bytes, and the limit is 1000.")
	p.types(kb.Backspace + "\r")
	p.sees("#lines", "Ada says: "+strings.Repeat("é", 498))
}
