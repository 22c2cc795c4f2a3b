package tokenizer

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Classes of characters. Hugging Face's patterns know Unicode 16, so its additions to Go's tables are listed.
const (
	space = `\t-\r\x{85}\p{Z}` // In Go's patterns, \s is ASCII's alone.
	upper = `\p{Lu}\p{Lt}\x{1C89}\x{A7CB}\x{A7CC}\x{A7DA}\x{A7DC}\x{10D50}-\x{10D65}`
	lower = `\p{Ll}\x{1C8A}\x{A7CD}\x{A7DB}\x{10D70}-\x{10D85}`

	caseless = `\p{Lm}\p{Lo}\x{105C0}-\x{105F3}\x{10D4A}-\x{10D4F}\x{10D6F}\x{10EC2}-\x{10EC4}\x{11380}-\x{11389}` +
		`\x{1138B}\x{1138E}\x{11390}-\x{113B5}\x{113B7}\x{113D1}\x{113D3}\x{11BC0}-\x{11BE0}` +
		`\x{13460}-\x{143FA}\x{16100}-\x{1611D}\x{16D40}-\x{16D6C}\x{18CFF}\x{1E5D0}-\x{1E5ED}\x{1E5F0}` +
		`\x{2EBF0}-\x{2EE5D}`
	mark = `\p{M}\x{897}\x{10D69}-\x{10D6D}\x{10EFC}\x{113B8}-\x{113C0}\x{113C2}\x{113C5}\x{113C7}-\x{113CA}` +
		`\x{113CC}-\x{113D0}\x{113D2}\x{113E1}\x{113E2}\x{11F5A}\x{1611E}-\x{1612F}\x{1E5EE}\x{1E5EF}`
	number = `\p{N}\x{10D40}-\x{10D49}\x{116D0}-\x{116E3}\x{11BF0}-\x{11BF9}\x{16130}-\x{16139}\x{16D70}-\x{16D79}` +
		`\x{1CCF0}-\x{1CCF9}\x{1E5F1}-\x{1E5FA}`
	letter = upper + lower + caseless
)

// The patterns that split a text into words, as Hugging Face has them: GPT-2's, and the o200k vocabulary's.
const (
	gpt2Words  = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`
	o200kWords = `[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+` +
		`(?i:'s|'t|'re|'ve|'m|'ll|'d)?|` +
		`[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?|` +
		`\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`
)

// inGo rewrites those two patterns. Go lacks their lookahead, so splitter.words does its work.
var inGo = strings.NewReplacer(
	`\s+(?!\S)|\s+`, `[`+space+`]+`, `\s*`, `[`+space+`]*`, `\s`, space,
	`\p{L}+`, `[`+letter+`]+`, `\p{L}`, letter, `\p{N}+`, `[`+number+`]+`, `\p{N}{`, `[`+number+`]{`, `\p{N}`, number,
	`\p{Lu}\p{Lt}`, upper, `\p{Ll}`, lower, `\p{Lm}\p{Lo}`, caseless, `\p{M}`, mark,
)

// splitter splits a text into the words within which tokens merge.
type splitter struct {
	word            *regexp.Regexp
	keepsLineBreaks bool // A word that ends in one is whole.
}

func newSplitter(pattern string) splitter {
	return splitter{regexp.MustCompile(`^(?:` + inGo.Replace(pattern) + `)`), pattern == o200kWords}
}

func (s splitter) words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			next := s.word.FindString(text)
			last, size := utf8.DecodeLastRuneInString(next)
			whole := !unicode.IsSpace(last) || s.keepsLineBreaks && (last == '\r' || last == '\n')
			// A run of spaces leaves its last one to the word after it.
			if !whole && size < len(next) && len(next) < len(text) {
				next = next[:len(next)-size]
			}
			if !yield(next) {
				return
			}
			text = text[len(next):]
		}
	}
}
