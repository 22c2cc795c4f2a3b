package tokenizer

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/rangetable"
)

// Hugging Face classifies characters by Unicode 8. To it, any that came later is part of a word.
var classified = rangetable.Assigned("8.0.0")

// recategorized holds the category in Unicode 8 of the characters that have since moved to another.
var recategorized = map[rune]*unicode.RangeTable{
	0x166D: unicode.P, 0x111C9: unicode.P, 0x1734: unicode.Mn, 0x1885: unicode.Lo, 0x1886: unicode.Lo,
	0xA9BD: unicode.Mc,
}

func wasIn(category *unicode.RangeTable, r rune) bool {
	if old, moved := recategorized[r]; moved {
		return old == category
	}
	return unicode.Is(category, r) && unicode.Is(classified, r)
}

var chinese = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x3400, Hi: 0x4DBF, Stride: 1}, {Lo: 0x4E00, Hi: 0x9FFF, Stride: 1}, {Lo: 0xF900, Hi: 0xFAFF, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2A6DF, Stride: 1}, {Lo: 0x2A700, Hi: 0x2B81F, Stride: 1},
		{Lo: 0x2B920, Hi: 0x2CEAF, Stride: 1}, {Lo: 0x2F800, Hi: 0x2FA1F, Stride: 1},
	},
}

// isPlainSpace leaves out the spaces that are also control characters, which are dropped and split nothing.
func isPlainSpace(r rune) bool { return r == ' ' || r == '\t' || r == '\n' || r == '\r' }

func isControl(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co) && unicode.Is(classified, r)
}

func isPunctuation(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	}
	return wasIn(unicode.P, r)
}

func isAccent(r rune) bool { return wasIn(unicode.Mn, r) }
