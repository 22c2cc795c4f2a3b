package archive

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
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

// requests removes the "you" of an asker.
var requests = strings.NewReplacer(" can you ", " ", " could you ", " ", " thank you ", " ")

// restates knows a post in which the asker puts the question in other words. Answers repeat words of the question too,
// so the post must speak of its writer's own trouble, or else say all that the question says and little more.
func (p post) restates(q *Question) bool {
	if p.staff || p.marked || p.visibility != Public {
		return false
	}
	body := cmp.Or(q.Body, q.Title)
	asked, written := stemsOf(body), stemsOf(p.text)
	_, covered := overlap(asked, written)
	if covered < 0.4 {
		return false
	}
	text := requests.Replace(" " + strings.Join(wordsOf(p.text), " ") + " ")
	shared, borrowed := overlap(written, stemsOf(q.Title+" "+q.Body))
	switch {
	case shared < 2 || hasPhrase(text, "addressing"):
		return false
	case hasPhrase(text, "own"):
		return borrowed >= 0.25
	}
	isEcho := strings.Contains(body, "?") && !strings.Contains(p.text, "?") // "It is open" answers "Is it open?"
	return covered >= 0.8 && borrowed >= 0.5 && !isEcho && !hasPhrase(text, "solving")
}

// stemsOf returns the first letters of each word that says something, sorted, so that "fails" equals "failing".
func stemsOf(text string) (stems []string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(c rune) bool { return !unicode.IsLetter(c) }) {
		if chars := []rune(word); len(chars) > 2 && !known().Words["small"][word] {
			stems = append(stems, word[:len(string(chars[:min(len(chars), 4)]))])
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

// overlap returns the number and the share of some stems that are among others.
func overlap(some, others []string) (shared int, share float64) {
	for _, stem := range some {
		_, found := slices.BinarySearch(others, stem)
		shared += count(found)
	}
	return shared, float64(shared) / float64(max(1, len(some)))
}
