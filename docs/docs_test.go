// Package docs holds the manual, and the test that keeps its code honest.
package docs

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// files returns the content of each file in the repository with this extension.
func files(t *testing.T, extension string) map[string]string {
	found := map[string]string{}
	require.NoError(t, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "node_modules" && entry.IsDir() {
			return fs.SkipDir
		}
		if err != nil || filepath.Ext(path) != extension {
			return err
		}
		content, err := os.ReadFile(path)
		found[path] = string(content)
		return err
	}))
	return found
}

// squeeze leaves the words of code, so that indentation and alignment don't count.
func squeeze(code string) string { return strings.Join(strings.Fields(code), " ") }

// Every block of Go, TypeScript or the schema language is quoted from a file that is
// compiled: an Example, usually.
func TestCodeIsQuotedFromCompiledFiles(t *testing.T) {
	for _, language := range []string{"go", "dusk", "ts"} {
		var sources strings.Builder
		for _, source := range files(t, "."+language) {
			sources.WriteString(squeeze(source) + "\n")
		}
		blocks := regexp.MustCompile("(?s)```" + language + "\n(.*?)```")
		for path, page := range files(t, ".md") {
			for _, block := range blocks.FindAllStringSubmatch(page, -1) {
				require.True(t, strings.Contains(sources.String(), squeeze(block[1])),
					"%s shows code that no .%s file has:\n%s", path, language, block[1])
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	links := regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`)
	for path, page := range files(t, ".md") {
		for _, link := range links.FindAllStringSubmatch(page, -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(path), link[1]))
			require.NoError(t, err, "a link in %s", path)
		}
	}
}
