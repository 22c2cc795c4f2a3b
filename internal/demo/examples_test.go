package demo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/eval/compare"
)

// scored is a query whose search found "first" and then "second".
func scored(id, duplicate string, withAnswers, without []float64) example {
	return example{ID: id, Duplicates: []string{duplicate}, Candidates: []string{"first", "second"},
		Scores: map[string][]float64{compare.Search: {1, 0.5}, match2Arm: withAnswers, noAnswersArm: without}}
}

func TestTheSearchesShownAreCorrectedOnesAndTheScreenSaysSo(t *testing.T) {
	alreadyRight := scored("already right", "first", []float64{0.9, 0.1}, []float64{0.1, 0.1})
	stillWrong := scored("still wrong", "second", []float64{0.9, 0.1}, []float64{0.1, 0.1})
	little := scored("gains little", "second", []float64{0.1, 0.9}, []float64{0.1, 0.8})
	much := scored("gains much", "second", []float64{0.1, 0.5}, []float64{0.1, 0.1})
	nothingFound := example{ID: "nothing found", Duplicates: []string{"first"}}

	picked, how := pick([]example{alreadyRight, stillWrong, little, nothingFound, much})
	assert.Equal(t, []example{much, little}, picked)
	assert.Contains(t, how, "gained most")

	picked, how = pick([]example{alreadyRight, stillWrong})
	assert.Equal(t, []example{alreadyRight, stillWrong}, picked)
	assert.Contains(t, how, "corrected none")
}

func TestAnArchiveWithoutLinksShowsItsFirstQuestions(t *testing.T) {
	for duplicate, shown := range map[string]int{"": 3, "deleted": 3, "2": 0} {
		path := filepath.Join(t.TempDir(), "archive.csv")
		require.NoError(t,
			os.WriteFile(path, []byte("id,question,duplicate_of\n1,A,"+duplicate+"\n2,B,\n3,C,\n4,D,\n"), 0o600))
		first, err := examplesUnlessLinked(t.Context(), path)
		require.NoError(t, err)
		assert.Len(t, first, shown, duplicate)
	}
}

func TestATextIsShownOnOneSafeLine(t *testing.T) {
	var line strings.Builder
	writeLine(&line, "> ", "\x1b[2J\n"+strings.Repeat("é", 200), " <")
	assert.Regexp(t, `^> \\u001b\[2J é+… <\n$`, line.String())
	assert.Len(t, []rune(line.String()), screenWidth+1)
}
