package render

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTableAlignsItsColumns(t *testing.T) {
	table := Table{Title: "Title", Head: []string{"arm", "F1"}}
	table.Add("é\x1b", "100.0")
	table.Add("b", None)
	var text strings.Builder
	table.WriteText(&text)
	assert.Equal(t, "\nTitle\n  arm         F1\n  é\\u001b  100.0\n  b            -\n", text.String())
}

func TestScoresNearTheEndsStayApart(t *testing.T) {
	for score, wanted := range map[float64]string{0.5: "0.500", 0.0000482: "0.0000482", 0.999123: "0.999123",
		0: "0.000", -7.25: "-7.250"} {
		assert.Equal(t, wanted, Score(score))
	}
}
