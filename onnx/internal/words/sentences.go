package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxWidening is how many bytes past the last word that was read its sentence is followed.
const maxWidening = 300

// Sentences returns, for each of the text's segments, the byte offsets of the whole sentences that hold it.
func (t *Text) Sentences(segments [][]Word) [][2]int {
	if len(segments) == 0 {
		return nil
	}
	end := func(segment []Word) int { return segment[len(segment)-1].End }
	sentences := t.sentencesBefore(end(segments[len(segments)-1]) + maxWidening)
	reaching := func(offset int) [2]int {
		return sentences[slices.IndexFunc(sentences, func(sentence [2]int) bool { return sentence[1] >= offset })]
	}
	offsets := make([][2]int, len(segments))
	for i, segment := range segments {
		offsets[i] = [2]int{reaching(segment[0].Start + 1)[0], reaching(end(segment))[1]}
	}
	return offsets
}

// sentencesBefore divides the text up to limit. The Unicode algorithm is not used: the library's takes quadratic time,
// and it ends a sentence at each line break of a wrapped mail.
func (t *Text) sentencesBefore(limit int) (sentences [][2]int) {
	text, previous := t.Written, ""
	for f := range t.fields() {
		for offset, r := range f.written {
			start := f.start + offset
			if start >= limit {
				return sentences
			}
			last := len(sentences) - 1
			if last < 0 || offset == 0 && startsSentence(previous, text[sentences[last][1]:start], r) ||
				endsWithoutSpace(text[:start]) {
				sentences, last = append(sentences, [2]int{start, 0}), last+1
			}
			_, size := utf8.DecodeRuneInString(text[start:])
			sentences[last][1] = start + size
		}
		previous = f.written
	}
	return sentences
}

// startsSentence decides by the word before, the gap after that word, and the next character.
func startsSentence(before, gap string, next rune) bool {
	lineBreaks := strings.Count(gap, "\n")
	if lineBreaks > 1 { // a new paragraph, or quoted mail that was left out
		return true
	}
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(before, `"')]”’»*`))
	return !unicode.IsLower(next) && (lineBreaks == 1 || unicode.Is(unicode.Sentence_Terminal, last))
}

// endsWithoutSpace reports whether a text ends in a Chinese or Japanese stop, which no space follows.
func endsWithoutSpace(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return strings.ContainsRune("。！？", last)
}
