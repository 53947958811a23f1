package browsertest_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/browsertest"
)

// A witness takes the place of a test that is meant to fail.
type witness struct {
	testing.TB
	complaints chan string
}

func (w witness) Errorf(format string, _ ...any) { w.complaints <- format }

func TestAPagesExceptionFailsTheTest(t *testing.T) {
	w := witness{t, make(chan string, 8)}
	page := browsertest.Open(w, `data:text/html,<button onclick="document.title='pressed'; missing()">Press</button>`)
	require.Empty(t, w.complaints)
	page.Do(chromedp.Click(chromedp.CSS("button")))
	page.Wait(`document.title === "pressed"`)
	require.Contains(t, <-w.complaints, "the page says")
}
