package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"testing/fstest"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/browsertest"
	"github.com/duskmsg/duskmsg/internal/testkit/nodetest"
)

func TestTheBrowsersClient(t *testing.T) {
	script := nodetest.NewProject(t, "web", "guess.dusk").Bundle("client.ts")
	t.Run("is small", func(t *testing.T) {
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		io.WriteString(w, script)
		require.NoError(t, w.Close())
		t.Logf("%d bytes minified, and %d gzipped", len(script), zipped.Len())
		require.Less(t, zipped.Len(), 20_000)
	})
	t.Run("plays against a terminal", func(t *testing.T) { testBrowser(t, script) })
}

func TestTheTutorialShowsThePage(t *testing.T) {
	tutorial, err := os.ReadFile("../../docs/tutorial.md")
	require.NoError(t, err)
	for _, file := range []string{"web/index.html", "web/client.ts"} {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		require.Contains(t, string(tutorial), string(content), file)
	}
}

func testBrowser(t *testing.T, script string) {
	html, err := os.ReadFile("web/index.html")
	require.NoError(t, err)
	site := httptest.NewServer(http.FileServerFS(fstest.MapFS{"index.html": {Data: html}, "client.js": {Data: []byte(script)}}))
	defer site.Close()
	page := browsertest.Open(t, site.URL)
	sees := func(text string) { page.Wait(fmt.Sprintf("log.textContent.includes(%q)", text)) }
	fills := func(script string) { browsertest.Eval[bool](page, script+"; true") }

	url, stop := hostAt(t, "ws://:0")
	fills(fmt.Sprintf(`login.url.value = %q; login.player.value = "<b>ada</b>"; login.requestSubmit()`, url))
	sees("Wrong password.")
	fills(`login.pass.value = "sesame"; login.requestSubmit()`)
	sees("Which team?")
	page.Do(chromedp.Click(chromedp.CSS("#log button")))
	page.Wait("!guess.hidden")
	page.Do(chromedp.Click(chromedp.CSS("#guess input")), chromedp.KeyEvent("500\r\b\r"))
	sees("<b>ada</b> of red tried 50: lower")

	bo := sit(t, url, "bo")
	bo.sees(question)
	bo.types("blue")
	bo.types("42")
	sees("bo of blue tried 42: right")
	bo.sees("right")
	stop()
	sees("The server is shutting down.")
}
