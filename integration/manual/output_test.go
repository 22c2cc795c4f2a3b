package manual_test

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// scoreTolerance allows for processors that round int8 differently, and for a new export of the same model.
const scoreTolerance = 0.05

var (
	fractionPart = regexp.MustCompile(`\.\.\.| +|[-+]?\d+\.\d+(\.[\d.]*\d)?`)
	numberPart   = regexp.MustCompile(`\.\.\.| +|[-+]?\d+(\.\d+)*`)
	verdict      = regexp.MustCompile(`^(\S+) (?:is better than|against) ([^ :]+).*`)
	safety       = regexp.MustCompile(`(?:"minScore": \S+|no minScore) (is safe for \S+ precision).*`)
)

// assertPrints checks a step's output against the block of text that follows it, if there is one.
func (r reader) assertPrints(t *testing.T, step *snippet, printed string) {
	t.Helper()
	t.Logf("%s printed:\n%s", step.place, printed)
	if shown := step.next; shown != nil && strings.HasPrefix(shown.language, "text") {
		missing := missingLine(r.withOwnPorts(shown.text), printed, shown.language == "text varies")
		assert.Empty(t, missing, "%s shows a line that was not printed", shown.place)
	}
}

// missingLine returns the first line shown that was not printed in its turn, or "". Other lines may come between.
// Where the output varies, its numbers and verdicts are free, because a small change of one score can move them far.
func missingLine(shown, printed string, varies bool) string {
	rest := strings.Split(printed, "\n")
	for line := range strings.Lines(shown) {
		if line = strings.TrimSpace(line); line == "" || line == "..." {
			continue
		}
		at := slices.IndexFunc(rest, parseLine(line, varies).matches)
		if at < 0 {
			return line
		}
		rest = rest[at+1:]
	}
	return ""
}

// shownLine has a group in its pattern for each of its scores.
type shownLine struct {
	pattern *regexp.Regexp
	scores  []float64
}

// parseLine takes "..." for any text, and a fraction for a score. An address or a version must be exact.
func parseLine(line string, varies bool) (shown shownLine) {
	parts := fractionPart
	if varies {
		parts, line = numberPart, verdict.ReplaceAllString(line, "$1 ... $2...")
		line = safety.ReplaceAllString(line, "... $1...")
	}
	literals, pattern := parts.Split(line, -1), ""
	for i, part := range parts.FindAllString(line, -1) {
		pattern += regexp.QuoteMeta(literals[i])
		switch score, err := strconv.ParseFloat(part, 64); {
		case part == "...":
			pattern += ".*"
		case part[0] == ' ':
			pattern += " +"
		case err != nil:
			pattern += regexp.QuoteMeta(part)
		case varies:
			pattern += `[-+]?[\d.]+`
		default:
			pattern += `([-+]?\d+(?:\.\d+)?)`
			shown.scores = append(shown.scores, score)
		}
	}
	shown.pattern = regexp.MustCompile("^ *" + pattern + regexp.QuoteMeta(literals[len(literals)-1]) + "$")
	return shown
}

func (s shownLine) matches(printed string) bool {
	groups := s.pattern.FindStringSubmatch(printed)
	return groups != nil && slices.EqualFunc(groups[1:], s.scores, func(text string, shown float64) bool {
		score, err := strconv.ParseFloat(text, 64)
		return err == nil && math.Abs(score-shown) <= scoreTolerance
	})
}

func TestOtherOutputThanThatShownIsNoticed(t *testing.T) {
	const shown = "0.25  Found ... risk\n...\n1 new at 127.0.0.1\n"
	for printed, want := range map[string]struct{ exact, varies bool }{
		"a note\n0.28 Found a high risk\n1 new at 127.0.0.1\n":           {true, true},
		"0.9 Found no risk\n0.22 Found a low risk\n1 new at 127.0.0.1\n": {true, true},
		"0.31 Found a high risk\n1 new at 127.0.0.1\n":                   {false, true},
		"0.19 Found a high risk\n1 new at 127.0.0.1\n":                   {false, true},
		"-1.00 Found a high risk\n1 new at 127.0.0.1\n":                  {false, true},
		"0.25 Found a high risk\n11 new at 127.0.0.1\n":                  {false, true},
		"0.25 Found a high risk\n1 new at 127.0.0.2\n":                   {false, false},
		"1 new at 127.0.0.1\n0.25 Found a high risk\n":                   {false, false},
		"0.25 Found a\nhigh risk\n1 new at 127.0.0.1\n":                  {false, false},
	} {
		assert.Equal(t, want.exact, missingLine(shown, printed, false) == "", printed)
		assert.Equal(t, want.varies, missingLine(shown, printed, true) == "", printed)
	}
}
