// Package docs holds the manual, and the test that keeps its code honest.
package docs

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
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

// Every block of Go, TypeScript, C# or the schema language is quoted from a file that is
// compiled: an Example, usually.
func TestCodeIsQuotedFromCompiledFiles(t *testing.T) {
	for _, language := range []string{"go", "dusk", "ts", "cs"} {
		var sources strings.Builder
		for _, source := range files(t, "."+language) {
			sources.WriteString(squeeze(source) + "\n")
		}
		blocks := regexp.MustCompile("(?s)```" + language + "\n(.*?)```")
		for path, page := range files(t, ".md") {
			for _, block := range blocks.FindAllStringSubmatch(page, -1) {
				assert.True(t, strings.Contains(sources.String(), squeeze(block[1])),
					"%s shows code that no .%s file has:\n%s", path, language, block[1])
			}
		}
	}
}

var (
	link        = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	codeBlock   = regexp.MustCompile("(?s)```.*?```")
	heading     = regexp.MustCompile(`(?m)^#+ +(.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

// anchors returns the names that GitHub gives to a page's headings.
func anchors(page string) []string {
	var names []string
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages := files(t, ".md")
	for path, page := range pages {
		for _, match := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
			file, anchor := match[1], match[2]
			destination := path
			if file != "" {
				destination = filepath.Join(filepath.Dir(path), file)
			}
			_, err := os.Stat(destination)
			assert.NoError(t, err, "a link in %s", path)
			if anchor != "" {
				assert.Contains(t, anchors(pages[destination]), anchor, "a link from %s to %s", path, destination)
			}
		}
	}
}
