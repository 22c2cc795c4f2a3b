package words

import (
	"regexp"
	"strings"

	"github.com/rivo/uniseg"
)

// wrappedLine is a line break inside a sentence, as mail programs make them.
var wrappedLine = regexp.MustCompile(`\r?\n\p{Ll}`)

var lineBreaksToSpaces = strings.NewReplacer("\r", " ", "\n", " ")

// Sentences returns, for each of a text's segments, the byte offsets of the whole sentences that hold it.
func Sentences(text string, segments [][]Word) [][2]int {
	text = wrappedLine.ReplaceAllStringFunc(withoutMailParts(text), lineBreaksToSpaces.Replace)
	var sentence, trimmed string
	rest, state, start, end := text, -1, 0, 0
	reach := func(offset int) {
		for end <= offset && rest != "" {
			sentence, rest, state = uniseg.FirstSentenceInString(rest, state)
			end = len(text) - len(rest)
			trimmed = strings.TrimLeftFunc(sentence, isSpace)
			start = end - len(trimmed)
		}
	}
	offsets := make([][2]int, len(segments))
	for i, segment := range segments {
		reach(segment[0].Start)
		offsets[i][0] = start
		reach(segment[len(segment)-1].End - 1)
		offsets[i][1] = start + len(strings.TrimRightFunc(trimmed, isSpace))
	}
	return offsets
}
