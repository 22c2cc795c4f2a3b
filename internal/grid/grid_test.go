package grid

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"match2/internal/stats"
)

func TestColumnsAlignAndTextStaysText(t *testing.T) {
	table := Table{Title: "Ranking", Note: "In points.", Head: []string{"model", "MRR"}}
	var empty, text strings.Builder
	table.WriteText(&empty)
	assert.Empty(t, empty.String())

	table.Add("café\x1b", Points(0.5))
	table.Add("b", None)
	table.WriteText(&text)
	assert.Equal(t, "\nRanking\n  model        MRR\n  café\\u001b  50.0\n  b              -\n  In points.\n", text.String())
}

func TestParagraphWrapsBetweenWords(t *testing.T) {
	var text strings.Builder
	Paragraph(&text, "  ", strings.Repeat("word ", 30))
	assert.Equal(t, " "+strings.Repeat(" word", 19)+"\n "+strings.Repeat(" word", 11)+"\n", text.String())
}

func TestFigures(t *testing.T) {
	estimate := stats.Estimate{Value: 0.012, Low: -0.004, High: 0.03}
	assert.Equal(t, "1.2 [-0.4, 3.0]", Interval(estimate))
	assert.Equal(t, "+1.2 [-0.4, +3.0]", Change(estimate))
	assert.Equal(t, []string{"p < 0.001", "p = 0.042"}, []string{P(0.0004), P(0.0421)})
	assert.Equal(t, []string{"1 query", "0 queries"}, []string{Count(1, "query", "queries"), Count(0, "query", "queries")})
}
