package manual_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/tools/testenv"
)

var (
	link        = regexp.MustCompile(`\]\(([^)#:\s]*)(?:#([^)\s]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\p{Nd} _-]`)
	output      = regexp.MustCompile("(?s)```text.*?```")
	// A command starts a line or a span of code, after any variables.
	commandLine = regexp.MustCompile("(?m)(?:^ +|^|`|\\| )(?:[A-Z0-9_]+=\\S+ )*(?:bin/)?match2 ([a-z]+)\\b([^`|#;\n]*)")
	flag        = regexp.MustCompile(` (--[a-z-]+)`)
	sourcePath  = regexp.MustCompile("`((?:docker|examples|integration|internal|onnx|tools|train)/[a-z_./-]*)`")
	makeTarget  = regexp.MustCompile("(?m)(?:^ {4,}|^|`)make ([a-z][a-z/-]+)(?:$|`| [A-Z#]|  )")
)

func TestEachLinkLeadsToAPageAndItsHeading(t *testing.T) {
	for _, page := range pages(t) {
		for _, found := range link.FindAllStringSubmatch(read(t, page), -1) {
			target := page
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := os.Stat(target); !assert.NoError(t, err, page) || found[2] == "" {
				continue
			}
			var anchors []string
			for _, title := range heading.FindAllStringSubmatch(read(t, target), -1) {
				words := notInAnchor.ReplaceAllString(strings.ToLower(title[1]), "")
				anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
			}
			assert.Contains(t, anchors, found[2], "%s links to %s", page, target)
		}
	}
}

func TestEachSourcePathExists(t *testing.T) {
	for _, page := range pages(t) {
		if filepath.Base(page) == "CHANGELOG.md" {
			continue // It also names what was removed.
		}
		for _, found := range sourcePath.FindAllStringSubmatch(read(t, page), -1) {
			_, err := os.Stat(testenv.Path(t, found[1]))
			assert.NoError(t, err, page)
		}
	}
}

func TestEachCommandFlagAndTargetExists(t *testing.T) {
	helps, makefile := map[string]string{}, read(t, testenv.Path(t, "Makefile"))
	for _, page := range pages(t) {
		if filepath.Base(page) == "CHANGELOG.md" {
			continue // It also names what was removed.
		}
		text := strings.ReplaceAll(output.ReplaceAllString(read(t, page), ""), "\\\n", " ")
		for _, found := range commandLine.FindAllStringSubmatch(text, -1) {
			name := found[1]
			if helps[name] == "" {
				outcome := rig.Match2(t, name, "--help")
				assert.Zero(t, outcome.Code, "%s has match2 %s", page, name)
				helps[name] = outcome.Stdout
			}
			for _, used := range flag.FindAllStringSubmatch(found[2], -1) {
				listed := regexp.MustCompile(`(?m)^ +(-\w, )?` + used[1] + ` `).MatchString(helps[name])
				assert.True(t, listed, "%s has match2 %s %s", page, name, used[1])
			}
		}
		for _, found := range makeTarget.FindAllStringSubmatch(text, -1) {
			assert.True(t, strings.Contains(makefile, "\n"+found[1]+":"), "%s has make %s", page, found[1])
		}
	}
	require.Contains(t, helps, "demo")
}
