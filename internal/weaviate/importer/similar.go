package importer

import (
	"strings"
	"unicode"
)

// similar says whether one text may be an edit of the other: most of their trigrams are the same.
// Short words are left out, as any two questions may share "How do I".
func similar(a, b string) bool {
	const leastShare = 0.6
	if a == b {
		return true
	}
	left, right, shared := trigrams(a), trigrams(b), 0
	for trigram := range left {
		if right[trigram] {
			shared++
		}
	}
	return shared > 0 && float64(2*shared) >= leastShare*float64(len(left)+len(right))
}

func trigrams(text string) map[[3]rune]bool {
	found := map[[3]rune]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isSeparator) {
		chars := []rune(word)
		for i := 0; len(chars) > 3 && i+3 <= len(chars); i++ {
			found[[3]rune(chars[i:])] = true
		}
	}
	return found
}

func isSeparator(char rune) bool { return !unicode.In(char, unicode.L, unicode.M, unicode.N) }

// isUnrelated says whether the id seems to name another question in the archive than in the collection.
func (e *entry) isUnrelated() bool {
	title, body := e.storedText(titleProperty), e.storedText(BodyProperty)
	// Short ones, such as "Yes.", are equal by chance.
	same := func(a, b string) bool { return len(a) > 15 && a == b }
	grown := func(a, b string) bool { return strings.Contains(a, strings.TrimFunc(b, isSeparator)) }
	return !similar(e.Title, title) && !grown(e.Title, title) && !grown(title, e.Title) &&
		e.Title != body && !same(e.Body, body) && !same(e.Answer, e.storedText(answerPart))
}
