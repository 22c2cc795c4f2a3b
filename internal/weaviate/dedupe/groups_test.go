package dedupe

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/weaviate/collection"
)

// proposed gives each pair as its group, its original and its duplicate, and a secondary one in brackets.
func proposed(t *testing.T, archive *letters, checked Checked) (pairs []string, result Result) {
	t.Helper()
	result, err := archive.find(t.Context(), Options{MinScore: 0.5, Checked: checked})
	require.NoError(t, err)
	for _, pair := range result.Pairs {
		format := "%d%s%s"
		if pair.Secondary {
			format = "(" + format + ")"
		}
		pairs = append(pairs, fmt.Sprintf(format, pair.Group, pair.Original.ID, pair.Duplicate.ID))
	}
	return pairs, result
}

func TestAGroupHoldsOnlyWhatIsLikeItsOriginal(t *testing.T) {
	archive := &letters{
		stored: "abcde", scores: map[string]float64{"ab": 0.9, "ac": 0.8, "bc": 0.95, "de": 0.7, "cd": 0.6, "be": 0.55},
	}
	pairs, _ := proposed(t, archive, nil)
	assert.Equal(t, []string{"1ab", "1ac", "(1bc)", "2de", "3cd", "(4be)"}, pairs)
}

func TestTheOriginalIsTheOneWorthKeeping(t *testing.T) {
	for want, known := range map[string]map[string]collection.Entry{
		"1ab": nil, "1ba": {"b": {AnswerStart: "So."}, "a": {Wordings: 3}},
		"1bc": {"a": {IsLinked: true, AnswerStart: "So."}, "b": {Wordings: 1}},
	} {
		archive := &letters{stored: "abc", known: known, scores: map[string]float64{want[1:]: 0.9, "ab": 0.6}}
		pairs, _ := proposed(t, archive, nil)
		assert.Equal(t, want, pairs[0])
	}
}

func TestWhatIsDecidedIsNotProposed(t *testing.T) {
	archive := sixLetters()
	archive.known = map[string]collection.Entry{"b": {Rejected: []string{"a"}}, "e": {IsDuplicate: true}}
	pairs, _ := proposed(t, archive, nil)
	assert.Equal(t, []string{"1bc"}, pairs)
}

func TestOnlyNewQuestionsAreSearchedFor(t *testing.T) {
	archive, path := sixLetters(), filepath.Join(t.TempDir(), "dedupe", "checked")
	_, first := proposed(t, archive, nil)
	require.NoError(t, first.Checked.Write(path))
	checked := ReadChecked(path)

	archive.stored, archive.scores["ga"], archive.searches = "abcdefg", 0.8, 0
	pairs, second := proposed(t, archive, checked)
	assert.Equal(t, []string{"1ag"}, pairs)
	assert.Equal(t, []int{1, 1, 1, 7}, []int{archive.searches, second.Questions, second.Searched, len(second.Checked)})
}
