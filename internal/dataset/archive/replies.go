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
	clauseEnds  = strings.NewReplacer(", ", "\n", "; ", "\n", ": ", "\n", " and ", "\n", " but ", "\n")
	plusSome    = regexp.MustCompile(`^\+\d{1,4}\W*$`)
	greeting    = regexp.MustCompile(`^(hi|hello|hey|dear)( \S+){0,2}?(,|$)`)
	signOff     = regexp.MustCompile(`^((best|kind|warm) )?(regards|wishes|best|cheers|sincerely|thanks|thank you),$`)
)

// worthOf goes by the phrases of exports.yaml and by question marks. Any other sentence makes a proper answer.
func worthOf(reply string) int {
	rest := strings.ToLower(strings.ReplaceAll(reply, "’", "'"))
	if hasPhrase(rest, "automatic") {
		return noAnswer
	}
	worth, best := noAnswer, properAnswer
	if strings.Contains(rest, "received your") {
		best = weakAnswer // An acknowledgement often goes on about opening hours.
	}
	for rest != "" {
		sentence := rest
		skipped := max(0, strings.IndexAny(rest, ".!?\n。？！")) // A regular expression is slow to pass over words.
		if end := sentenceEnd.FindStringIndex(rest[skipped:]); end != nil {
			sentence = rest[:skipped+end[1]]
		}
		sentence, rest = strings.TrimSpace(sentence), rest[len(sentence):]
		if signOff.MatchString(sentence) && len(rest) < 60 {
			break // A signature follows.
		}
		switch sentence = sentence[len(greeting.FindString(sentence)):]; {
		case !slices.ContainsFunc(strings.SplitN(clauseEnds.Replace(sentence), "\n", 4), saysSomething):
		case strings.HasSuffix(sentence, "?"), strings.HasSuffix(sentence, "？"), hasPhrase(sentence, "asking"):
			worth = weakAnswer
		default:
			return best
		}
	}
	return worth
}

func hasPhrase(text, list string) bool {
	return slices.ContainsFunc(known().Phrases[list], func(p string) bool { return strings.Contains(text, p) })
}

func saysSomething(clause string) bool {
	return !isCourtesy(clause) && (strings.Count(clause, " ") > 14 || !hasPhrase(clause, "waiting"))
}

func isCourtesy(sentence string) bool {
	polite, empty := false, true
	for word := range strings.FieldsSeq(sentence) {
		switch {
		case isWord("courtesy", word) && word != "1", plusSome.MatchString(word):
			polite = true
		case isWord("small", word):
			empty = false
		case strings.ContainsFunc(word, isAlphanumeric):
			return false
		}
	}
	return polite || empty
}
