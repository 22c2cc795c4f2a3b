// Package manual_test follows the guides, and runs the queries, settings and client code of the other pages, as they
// are written there.
package manual_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/tools/testenv"
)

func TestMain(m *testing.M) { rig.Main(m) }

func pages(t *testing.T) []string {
	var paths []string
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "examples/*/*.md"} {
		found, _ := filepath.Glob(testenv.Path(t, pattern))
		paths = append(paths, found...)
	}
	return paths
}

func read(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

// snippet is a fenced block of a page.
type snippet struct {
	place          string // file and line
	language, text string
	before         string // the page up to it
	next           *snippet
}

var fenced = regexp.MustCompile("(?ms)^ *```([\\w ]*)\n(.*?)^ *```$")

func blocks(t *testing.T, page string) (found []*snippet) {
	text, last := read(t, page), &snippet{}
	for _, at := range fenced.FindAllStringSubmatchIndex(text, -1) {
		block := &snippet{language: text[at[2]:at[3]], text: text[at[4]:at[5]], before: text[:at[0]]}
		block.place = fmt.Sprintf("%s:%d", filepath.Base(page), strings.Count(block.before, "\n")+1)
		last.next, last, found = block, block, append(found, block)
	}
	return found
}

// snippets returns the blocks outside the guides that are in a language and match pattern. There must be one.
func snippets(t *testing.T, language, pattern string) (found []*snippet) {
	for _, page := range pages(t) {
		for _, block := range blocks(t, page) {
			inGuide := filepath.Base(filepath.Dir(page)) == "guides"
			if !inGuide && block.language == language && regexp.MustCompile(pattern).MatchString(block.text) {
				found = append(found, block)
			}
		}
	}
	require.NotEmpty(t, found, "the manual has no %s block with %s", language, pattern)
	return found
}
