// Package browsertest opens pages in a real, headless Chromium, for tests.
package browsertest

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// patience is long, since a busy machine can take most of a minute to start a browser.
const patience = 2 * time.Minute

// A Page is one tab. Its methods fail the test on any error.
type Page struct {
	t   testing.TB
	ctx context.Context
}

// Open starts a browser, which ends with the test, and loads url. The test fails if
// the page throws an exception, or logs an error by script or for a broken policy.
//
// The browser is the program that DUSK_BROWSER names, or else a Chromium on the PATH.
// With none the test is skipped, or fails if DUSK_REQUIRE_BROWSER is set.
func Open(t testing.TB, url string) *Page {
	t.Helper()
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(find(t)),
		chromedp.WindowSize(1280, 800),
		chromedp.WSURLReadTimeout(patience),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
	})
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium won't start as root with it
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	var watching sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		stop()
		watching.Wait()
	})
	require.NoError(t, chromedp.Do(ctx), "starting the browser")

	console := chromedp.Console(ctx)
	watching.Go(func() {
		for m, err := range console {
			if err != nil {
				return
			}
			// A test may well stop the server under a page.
			if m.IsException() || m.Type == "error" && m.Source != "network" {
				t.Errorf("the page says: %v", m)
			}
		}
	})
	p := &Page{t, ctx}
	p.Do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(url))
	return p
}

func find(t testing.TB) string {
	t.Helper()
	if name := os.Getenv("DUSK_BROWSER"); name != "" {
		return name
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const why = "no Chromium is on the PATH, and DUSK_BROWSER names none"
	if os.Getenv("DUSK_REQUIRE_BROWSER") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
	return ""
}

// Run returns the result of an action.
func Run[T any](p *Page, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	require.NoError(p.t, err)
	return result
}

// Eval returns the value of a JavaScript expression.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	return Run(p, chromedp.Evaluate[T](expression))
}

// Do runs actions in order.
func (p *Page) Do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	Run(p, chromedp.Steps(steps...))
}

// Wait waits until a JavaScript expression is true. It works under any content
// security policy.
func (p *Page) Wait(condition string) {
	p.t.Helper()
	for end := time.Now().Add(patience); !Eval[bool](p, "Boolean("+condition+")"); time.Sleep(20 * time.Millisecond) {
		require.True(p.t, time.Now().Before(end), "the page never came to: %s", condition)
	}
}

// Screenshot writes what the page shows to a PNG file.
func (p *Page) Screenshot(path string) {
	p.t.Helper()
	require.NoError(p.t, os.WriteFile(path, Run(p, chromedp.CaptureScreenshot()), 0o666))
}
