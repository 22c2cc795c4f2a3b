package render

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestShortenKeepsALetterWithItsMarks(t *testing.T) {
	for text, wanted := range map[string]string{
		"abcde": "abcde", "abcdef": "abcd…", "ที่นี่มีน้ำ": "ที่…", "a👩‍💻bc": "a👩‍💻…", "ab👩‍💻c": "ab…",
		"ab" + strings.Repeat("\u0301", 99): "a…", // Marks count, as they do towards the limit of a spreadsheet's cell.
	} {
		assert.Equal(t, wanted, Shorten(text, 5))
	}
}

func TestLineSpellsOutControls(t *testing.T) {
	assert.Equal(t, `a b \u001b[2J\u009b\u202eé`, Line(" a\r\n\tb \x1b[2J\u009b\u202eé "))
}

func TestCell(t *testing.T) {
	for _, text := range []string{"=1+1", "+x", "-x", "@SUM(A1)", "007", "1e5", "12345678901234567890", "3/4", "MAR-1",
		"1.50"} {
		assert.Equal(t, "'"+text, Cell(text))
	}
	for _, text := range []string{"", "0", "1234", "ai:17", "Is 1=1?", "may"} {
		assert.Equal(t, text, Cell(text))
	}
	assert.Equal(t, "'=1", Cell("\t\r=1"))
}

func TestJSONIsExactAndFreeOfControls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + "\x7f\u0085"
		var line strings.Builder
		require.NoError(t, WriteJSON(&line, text))
		require.False(t, strings.ContainsFunc(strings.TrimSuffix(line.String(), "\n"), unicode.IsControl))
		var back string
		require.NoError(t, json.Unmarshal([]byte(line.String()), &back))
		require.Equal(t, text, back)
	})
}
