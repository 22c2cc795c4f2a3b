package manual_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/tools/testenv"
)

// guides are in the order in which one terminal can follow them all.
var guides = []string{"setup.md", "similar-questions.md", "automatic-replies.md", "ab-test.md", "running-cluster.md"}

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
	require.Len(t, guides, len(all), "every guide is followed")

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
		t.Logf("%s printed:\n%s", steps[i].place, printed)
		if shown := steps[i].next; shown != nil && strings.HasPrefix(shown.language, "text") {
			expected := outputPattern(r.withOwnPorts(shown.text), shown.language == "text varies")
			assert.True(t, expected.MatchString(printed), "%s shows other output:\n%s", shown.place, shown.text)
		}
	}
	assert.NoError(t, err, "the last block above failed")
}

var (
	fraction = regexp.MustCompile(`(\\\+|-)?\d+\\\.\d+`)
	number   = regexp.MustCompile(`(\\\+|-)?\d+(\\\.\d+)?`)
	spaces   = regexp.MustCompile(` +`)
	verdict  = regexp.MustCompile(`^(\S+) (?:is better than|against) ([^ :]+).*`)
)

// outputPattern matches output that has the lines shown, in their order. "..." stands for any text of a line. Scores
// depend on the processor, so fractions are free, and in a block of "text varies" so are the counts and verdicts that follow from them.
func outputPattern(shown string, varies bool) *regexp.Regexp {
	free := fraction
	if varies {
		free = number
	}
	var lines []string
	for line := range strings.Lines(shown) {
		if line = strings.TrimSpace(line); varies {
			line = verdict.ReplaceAllString(line, "$1 ... $2...")
		}
		if line != "" && line != "..." {
			line = spaces.ReplaceAllString(strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*"), " +")
			lines = append(lines, "^ *"+free.ReplaceAllString(line, `[-+]?[\d.]+`)+"$")
		}
	}
	return regexp.MustCompile("(?m)" + strings.Join(lines, "(?s:.*)"))
}

func TestOtherOutputThanThatShownIsNoticed(t *testing.T) {
	const shown = "0.25  Found ... risk\n...\n1 new\n"
	for printed, matches := range map[string][2]bool{
		"a note\n0.3  Found a high risk\n1 new\n": {true, true},
		"0.3  Found a high risk\n11 new\n":        {false, true},
		"1 new\n0.3  Found a high risk\n":         {false, false},
		"0.3  Found a\nhigh risk\n1 new\n":        {false, false},
	} {
		assert.Equal(t, matches, [2]bool{outputPattern(shown, false).MatchString(printed), outputPattern(shown, true).MatchString(printed)}, printed)
	}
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
