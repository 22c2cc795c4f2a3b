package manual_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/tools/testenv"
)

// guides are in the order in which one terminal can follow them all.
var guides = []string{"setup.md", "similar-questions.md", "automatic-replies.md", "ab-test.md"}

// notFollowed are the guides that this terminal leaves out. The first has a test of its own. Training takes
// minutes, so integration/train runs its steps on less data.
var notFollowed = []string{firstGuide, "own-model.md"}

func guideBlocks(t *testing.T, language string) (found []*snippet) {
	for _, name := range guides {
		for _, block := range blocks(t, testenv.Path(t, "docs/guides/"+name)) {
			if block.language == language {
				found = append(found, block)
			}
		}
	}
	require.NotEmpty(t, found)
	return found
}

// Every sh block is pasted into one shell. A text block after it shows what it must print.
func TestTheGuidesPrintWhatTheyShow(t *testing.T) {
	t.Parallel()
	all, _ := filepath.Glob(testenv.Path(t, "docs/guides/*.md"))
	for _, path := range all {
		require.Contains(t, slices.Concat(guides, notFollowed), filepath.Base(path), "every guide is listed")
	}

	const divider = "-- next block --"
	r, steps, script := newReader(t), guideBlocks(t, "sh"), ""
	for _, step := range steps {
		script += r.withOwnPorts(step.text) + "echo " + divider + "\n"
	}
	// A tenth of the visitors go through the same code in a tenth of the time.
	require.Contains(t, script, "--visitors 1120")
	script = strings.Replace(script, "--visitors 1120", "--visitors 112", 1)
	shell, file := r.start(t, "bash", "-e", "-o", "pipefail", "-c", script)
	err := shell.Wait()
	for i, printed := range strings.SplitN(read(t, file), divider+"\n", len(steps)) {
		r.assertPrints(t, steps[i], printed)
	}
	assert.NoError(t, err, "the last block above failed")
}

func TestTheGuidesQuoteTheExampleAsItIs(t *testing.T) {
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	files, _ := filepath.Glob(testenv.Path(t, "examples/helpdesk/*.py"))
	source := ""
	for _, file := range files {
		source += read(t, file)
	}
	for _, code := range guideBlocks(t, "python") {
		assert.True(t, strings.Contains(oneLine(source), oneLine(code.text)), code.place)
	}
}
