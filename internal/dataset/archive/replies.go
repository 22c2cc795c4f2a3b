package archive

import (
	"regexp"
	"slices"
	"strings"
)

// The worth of a reply as an answer.
const (
	noAnswer   = iota // Such as "+1", or an automatic reply.
	weakAnswer        // Such as a question back.
	properAnswer
)

var (
	sentenceEnd = regexp.MustCompile(`[.!?]+(\s|$)|[\n。？！]`)
	greeting    = regexp.MustCompile(`^(hi|hello|hey|dear)\b[^,]{0,25}(,|$)`)
	signOff     = regexp.MustCompile(`^((best|kind|warm) )?(regards|wishes|best|cheers|sincerely|thanks|thank you),`)
)

// worthOf goes by English phrases and by question marks. Any other sentence makes the reply a proper answer.
func worthOf(reply string) int {
	rest := strings.ToLower(strings.ReplaceAll(reply, "’", "'"))
	says := func(text, list string) bool {
		return slices.ContainsFunc(known().Phrases[list], func(phrase string) bool { return strings.Contains(text, phrase) })
	}
	if says(rest, "automatic") {
		return noAnswer
	}
	worth, best := noAnswer, properAnswer
	if strings.Contains(rest, "received your") && says(rest, "waiting") {
		best = weakAnswer // An acknowledgement often goes on about opening hours.
	}
	for rest != "" {
		sentence := rest
		if end := sentenceEnd.FindStringIndex(rest); end != nil {
			sentence = rest[:end[1]]
		}
		sentence, rest = strings.TrimSpace(sentence), rest[len(sentence):]
		if signOff.MatchString(sentence) && len(strings.Fields(sentence+" "+rest)) < 12 && strings.HasSuffix(sentence, ",") {
			break // A signature follows.
		}
		switch sentence = sentence[len(greeting.FindString(sentence)):]; {
		case isCourtesy(sentence), says(sentence, "waiting") && len(strings.Fields(sentence)) < 12:
		case strings.HasSuffix(sentence, "?"), strings.HasSuffix(sentence, "？"), says(sentence, "asking"),
			says(sentence, "waiting"):
			worth = weakAnswer
		default:
			return best
		}
	}
	return worth
}

func isCourtesy(sentence string) bool {
	polite, empty := false, true
	for word := range strings.FieldsSeq(sentence) {
		switch {
		case isWord("courtesy", word) && word != "1":
			polite = true
		case isWord("small", word):
			empty = false
		case strings.ContainsFunc(word, isAlphanumeric):
			return false
		}
	}
	return polite || empty
}
