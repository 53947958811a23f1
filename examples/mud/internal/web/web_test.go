package web_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/mud/internal/art"
	"github.com/duskmsg/duskmsg/examples/mud/internal/clienttest"
	"github.com/duskmsg/duskmsg/examples/mud/internal/server"
	"github.com/duskmsg/duskmsg/examples/mud/internal/web"
	"github.com/duskmsg/duskmsg/internal/testkit/browsertest"
	"github.com/duskmsg/duskmsg/internal/testkit/golden"
	"github.com/duskmsg/duskmsg/internal/testkit/nodetest"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/ws"
)

// site serves the page and its socket. Calling cut breaks each WebSocket without a word.
func site(t *testing.T) (url string, listener *link.Listener, cut func()) {
	upgrade, listener, err := ws.Handler(ws.Options{}, server.LinkOptions())
	require.NoError(t, err)
	mux := http.NewServeMux()
	mux.Handle("/ws", upgrade)
	mux.Handle("/", web.Handler())

	var sockets sync.Map
	s := httptest.NewUnstartedServer(mux)
	s.Config.ConnState = func(c net.Conn, state http.ConnState) {
		if state == http.StateHijacked {
			sockets.Store(c, true)
		}
	}
	s.Start()
	t.Cleanup(s.Close)
	return s.URL, listener, func() {
		for c := range sockets.Range {
			c.(net.Conn).Close()
		}
	}
}

func TestThePage(t *testing.T) {
	url, socket, cut := site(t)
	tcp := clienttest.Listen(t)
	stop := clienttest.Game(t, socket, tcp)
	p := player{browsertest.Open(t, url), t}

	t.Log("a player is created")
	p.sees("#form", "Good evening")
	p.types("Ada\tsesame\r")
	p.sees("#form", "Choose your race")
	p.types(kb.ArrowRight + "\tsesame\r")
	p.sees("#level", "Level 1 elf")
	p.sees("#health", "32 / 32 hp")
	p.sees("#lines", "Welcome to Lanternwick")
	for _, symbols := range []string{"FIELD_AUTH_PASS hidden", "FIELD_AUTH_SECRETS hidden", "AUTH_LOGIN_INCOMPLETE", "FIELD_INFO_LEVEL int 1"} {
		p.sees("#messages", symbols)
	}
	require.NotContains(t, p.holds(), "sesame")

	t.Log("she and a player on TCP see each other walk and talk")
	other := clienttest.Join(t, tcp, "Bea")
	p.sees("#messages", `"Bea" at 10 10`)
	p.types(kb.ArrowRight)
	p.sees("#place", "11 10")
	p.types("say héllo %s\r")
	require.NoError(t, other.Wait(t.Context(), func() bool { return other.Chat[len(other.Chat)-1] == "Ada says: héllo %s" }))
	for _, e := range other.Entities {
		require.True(t, e.Name != "Ada" || e.X == 11, "%+v", e)
	}
	require.NoError(t, other.Do(t.Context(), "s", "say "+clienttest.Nasty))
	p.sees("#messages", fmt.Sprintf("MSG_MOVE @%d byte 's'", other.ID()))
	p.sees("#lines", "Bea says: "+clienttest.Tamed)

	t.Log("a click on the map leads to the shop, where she buys a cap")
	p.clicksSquare(1, 0)
	p.clicks(`[data-command="buy 1 cap"]`)
	p.sees("#cash", "20")
	p.clicks(`[data-command="use cap"]`)
	p.sees("#worn", "cap")

	t.Log("a battle starts with one message, and she flees")
	p.types("attack Bea\r")
	p.sees("#foe", "Fighting: Bea")
	p.sees("#messages", "MSG_ATOMIC MSG_BATTLE_START")
	p.sees("#messages", "FIELD_BATTLE_DAMAGE")
	p.types("flee\r")
	p.sees("#actions", "sleep")

	t.Log("she answers a query, on a phone")
	p.Do(chromedp.EmulateViewport(360, 640))
	p.types("talk Tallow\r")
	p.sees("#form", "What does a moth love best?")
	require.Equal(t, 360, browsertest.Eval[int](p.Page, "document.documentElement.scrollWidth"))
	p.clicks("#form .primary")
	p.sees("#lines", "A scholar!")
	p.clicks("nav [data-tab=sheet]")
	p.clicks(`[data-command="use pebble"]`)
	p.sees("#lines", "You turn the pebble over")

	t.Log("the connection is lost, and she comes back as she was")
	cut()
	p.sees("#note", "The connection was lost.")
	p.types("wrong\r")
	p.sees("#note", "Wrong password.")
	p.types("sesame\r")
	p.Wait(`document.body.dataset.state == "in"`)
	p.types("inventory\r")
	p.sees("#lines", "You have 30 gp. In your pack: 1 stick, 1 pebble, 1 bun. Wearing: cap.")
	stop()
	p.sees("#status", "Not connected")

	t.Log("a server's text stays text, and a hidden answer stays hidden")
	url, socket, _ = site(t)
	clienttest.Prankster(t, socket)
	p.Do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(url))
	p.sees("#form", "Good evening")
	p.types("nobody\tpw\r")
	p.sees("#note", "no "+clienttest.Tamed)
	p.clicks(`#form [type=text]`)
	p.types("x\tpw\r")
	for selector, prefix := range map[string]string{
		"#name": "me ", "#pack": "item ", "#wares": "ware ", "#lines": "chat ", "legend": "prompt ", ".option": "option ",
	} {
		p.sees(selector, prefix+clienttest.Tamed)
	}
	p.types(kb.ArrowRight + "\tonward\tswordfish\r")
	p.sees("#lines", "Told: tea, onward, and a secret of 9.")
	p.sees("#messages", `"onward"FIELD_REPLY_SECRETS hidden`)
	for _, harm := range []string{"swordfish", "\x1b", "\u202e"} {
		require.NotContains(t, browsertest.Eval[string](p.Page, "document.body.textContent"), harm)
	}
	require.Equal(t, 1, browsertest.Eval[int](p.Page, "document.scripts.length"))
	p.types("again\r")
	p.clicks("#decline")
	p.sees("#lines", "the query was declined")
}

func TestTheSessionScriptIsCurrent(t *testing.T) {
	golden.Require(t, "page/session.js", nodetest.NewProject(t, "src", "../dialect/mud.dusk").Bundle("session.ts"))
}

func TestEveryReplyHasThePolicy(t *testing.T) {
	for path, status := range map[string]int{"/": 200, "/main.js": 200, "/protocol.js": 200, "/web.go": 404} {
		reply := httptest.NewRecorder()
		web.Handler().ServeHTTP(reply, httptest.NewRequest("GET", path, nil))
		require.Equal(t, status, reply.Code, path)
		require.Contains(t, reply.Header().Get("Content-Security-Policy"), "default-src 'none'", path)
	}
}

func TestEverythingHasAPicture(t *testing.T) {
	tiles, err := os.ReadFile("page/tiles.js")
	require.NoError(t, err)
	for _, tile := range art.Tiles {
		require.Regexp(t, `\n  `+tile.Name+`(\(b|: b)`, string(tiles))
	}
	sprites, err := os.ReadFile("page/sprites.js")
	require.NoError(t, err)
	for _, image := range art.Images {
		require.Contains(t, string(sprites), "\n  "+image.Name+": ")
	}
}
