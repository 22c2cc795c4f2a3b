package tokenizer

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// normalizer is BERT's: it cleans text and splits it into words and punctuation marks.
type normalizer struct {
	lowercase, stripAccents, splitChinese bool
}

func (n normalizer) words(text string) iter.Seq[string] {
	text = n.normalize(text)
	return func(yield func(string) bool) {
		start := 0
		for i, r := range text {
			if r != ' ' && !isPunctuation(r) {
				continue
			}
			end := i + utf8.RuneLen(r)
			if start < i && !yield(text[start:i]) || r != ' ' && !yield(text[i:end]) {
				return
			}
			start = end
		}
		if start < len(text) {
			yield(text[start:])
		}
	}
}

func (n normalizer) normalize(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		text = n.clean(text)
		if n.stripAccents {
			text = withoutAccents(text)
		}
		if n.lowercase {
			// The one letter whose lower case is two characters, which strings.ToLower does not know.
			text = strings.ReplaceAll(text, "\u0130", "i\u0307")
		}
	}
	if n.lowercase {
		return strings.ToLower(text)
	}
	return text
}

func (n normalizer) clean(text string) string {
	var cleaned strings.Builder
	for _, r := range text {
		switch {
		case r == utf8.RuneError || isControl(r):
		case unicode.IsSpace(r):
			cleaned.WriteByte(' ')
		case n.splitChinese && unicode.Is(chinese, r):
			cleaned.WriteString(" " + string(r) + " ")
		default:
			cleaned.WriteRune(r)
		}
	}
	return cleaned.String()
}

func withoutAccents(text string) string {
	return strings.Map(func(r rune) rune {
		if isAccent(r) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
}
