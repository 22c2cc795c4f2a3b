package explain

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"match2/internal/language"
)

// word is a run of a text's tokens.
type word struct {
	text       string
	start, end int
	joined     bool // No space comes before it.
}

func wordsOf(tokens []string) (words []word) {
	var last word
	for i, token := range tokens {
		text, joined := strings.CutPrefix(token, "##")
		if joined && last.text != "" && !endsWord(last.text, text) {
			last.text, last.end = last.text+text, i+1
			continue
		}
		words, last = append(words, last), word{text, i, i + 1, joined}
	}
	return slices.DeleteFunc(append(words, last), func(w word) bool { return w.text == "" })
}

// endsWord tells whether a word ends between two texts that no space parts. Scripts without spaces would take
// a dictionary, so there it leans towards keeping two words together rather than splitting one.
func endsWord(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRightFunc(before, clings))
	next, _ := utf8.DecodeRuneInString(after)
	both := func(script *unicode.RangeTable) bool { return unicode.Is(script, last) && unicode.Is(script, next) }
	shorter := min(uniseg.GraphemeClusterCount(before), uniseg.GraphemeClusterCount(after))
	switch {
	case after == "" || clings(next):
		return false
	case isWordCharacter(last) && strings.ContainsRune("-'’", next) && strings.ContainsFunc(after, isWordCharacter):
		return false // Byte-level BPE has tokens such as "-Mail" and "'t".
	case !isWordCharacter(last) || !isWordCharacter(next) || language.Spaceless(last) != language.Spaceless(next):
		return true
	case !language.Spaceless(last) || both(unicode.Katakana) || unicode.Is(unicode.Hiragana, next):
		return false // Japanese keeps its endings and particles.
	case both(unicode.Han):
		return shorter >= 2
	case unicode.In(last, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return true
	}
	// Thai and its neighbours write some vowels before their consonant, and some after it as letters of their own.
	return shorter >= 3 && !unicode.Is(unicode.Logical_Order_Exception, last) && !strings.ContainsRune("ะาำະາຳ", next)
}

// clings is true of accents, joiners, and the signs that lengthen or repeat what comes before them.
func clings(r rune) bool {
	return unicode.In(r, unicode.M, unicode.Lm, unicode.Join_Control, unicode.Sk)
}

// byWords gives each pair of words the highest value among their tokens.
func byWords(byTokens [][]float32, rows, columns []word) [][]float32 {
	values := make([][]float32, len(rows))
	for y, row := range rows {
		for _, column := range columns {
			highest := byTokens[row.start][column.start]
			for _, tokens := range byTokens[row.start:row.end] {
				highest = max(highest, slices.Max(tokens[column.start:column.end]))
			}
			values[y] = append(values[y], highest)
		}
	}
	return values
}
