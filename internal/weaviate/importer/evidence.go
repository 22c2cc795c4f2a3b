package importer

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"match2/internal/dataset/archive"
)

// This file judges, for one question, whether the archive shows that a stored value has gone or only fails to show it.

// risk is a way in which a change would lose a stored value.
type risk int

const (
	doubtful  risk = iota // It may differ only because the file lacks some of the thread's posts.
	shortened             // It would be emptied, or left with only its start or a filler.
	cutOff                // The file seems to end inside it.
)

// compare sets the entry's changes, and returns the risks of those that have one, by part.
func (r *run) compare(e *entry) map[string]risk {
	if e.Visibility != archive.Public {
		return e.hide(!slices.Contains(r.protected, wholePart))
	}
	// A stored title stays where the archive's is empty, and its body only stands in for it.
	title, body := e.storedText(titleProperty), e.storedText(bodyProperty)
	if e.Lacks.Title && body != "" && !strings.HasPrefix(body, title) {
		e.Title, e.Body, e.Lacks.Title = title, cmp.Or(e.Body, e.Title), false
	}
	doubts, risks := e.doubts(), map[string]risk{}
	e.changes = r.differences(e)
	for part, value := range e.changes {
		stored, text := e.storedText(part), asText(value)
		rest, isStart := strings.CutPrefix(stored, text)
		isStart = isStart || part == r.wordings && strings.Count(text, "\n") < strings.Count(stored, "\n")
		switch {
		case slices.Contains(doubts, part), part == r.wordings && isStart && e.Thread != nil: // Each may be a row.
			risks[part] = doubtful
		case stored == "" || e.stored == nil || stored == text:
		case part == answerPart && e.Thread != nil && (e.Thread.Hides(stored) || e.Thread.Has(stored) && !e.Unended):
			// Its post is in the file, so it has been passed over for a reason.
		case e.Unended && (isStart || isStartInMarkup(text, stored)), isStart && endsInsideWord(text, rest),
			// The cut may be in an author, a mark or the id.
			e.Unended && (e.Thread != nil && (part == answerPart || part == bodyProperty) || e.isUnrelated()):
			risks[part] = cutOff
		case isStart, isText(part) && isStandIn(text, stored):
			risks[part] = shortened
		}
	}
	return risks
}

// openings returns the question's first post, as the archive has it and as it is stored.
func (e *entry) openings() (own, stored string) {
	if own, stored = e.Body, e.storedText(bodyProperty); e.Lacks.Title {
		return cmp.Or(own, e.Title), cmp.Or(stored, e.storedText(titleProperty))
	}
	return own, stored
}

// hide decides on a question that is not public. A private first post may only be the latest note on a public question.
// An empty mark, as under "Published", removes a question only if that is allowed, since its column may have been lost.
func (e *entry) hide(mayUnpublish bool) (risks map[string]risk) {
	if e.stored == nil {
		return nil
	}
	own, opening := e.openings()
	thread := cmp.Or(e.Thread, &archive.Thread{})
	hidesAnswer := thread.Hides(e.storedText(answerPart))
	switch {
	case e.Visibility == archive.Private:
		e.removed = !thread.Guessed || thread.Hides(opening) || own != "" && similar(own, opening)
	case e.Thread == nil && !e.Unended:
		e.removed, risks = mayUnpublish, map[string]risk{wholePart: shortened}
	default:
		e.removed = hidesAnswer
	}
	if e.Title = e.storedText(titleProperty); hidesAnswer && !e.removed {
		e.changes = properties{answerPart: ""}
	}
	return risks
}

// doubts returns the parts that may differ only because the file lacks some of the thread's posts.
func (e *entry) doubts() []string {
	thread, answer := e.Thread, e.storedText(answerPart)
	if thread == nil || thread.Whole || e.stored == nil {
		return nil
	}
	own, opening := e.openings()
	lacksStart := thread.Guessed && !similar(own, opening) && !thread.Has(opening) &&
		(opening != "" || answer != "" && !thread.Has(answer))
	var parts []string
	if lacksStart {
		if parts = []string{bodyProperty}; e.Lacks.Title {
			parts = append(parts, titleProperty)
		}
	}
	switch {
	case thread.Marked || e.Lacks.Answer:
	case thread.Hides(answer):
		if lacksStart {
			e.Answer = "" // Who asked is not known, so no other reply can take its place.
		}
	case lacksStart, answer != "" && !thread.Has(answer) && !thread.Final && !similar(e.Answer, answer):
		parts = append(parts, answerPart)
	}
	return parts
}

func isText(part string) bool {
	return part == titleProperty || part == bodyProperty || part == answerPart
}

// isStandIn knows what an export puts in the place of a text: a filler such as "None" or "-", or its start with dots.
func isStandIn(text, stored string) bool {
	const longestFiller = 15
	start := strings.TrimRight(text, ". …")
	hasDots := strings.HasSuffix(text, "...") || strings.HasSuffix(text, "…")
	return len(text) <= longestFiller && len(stored) > 2*len(text) || hasDots && strings.HasPrefix(stored, start)
}

// isStartInMarkup allows for a cut that has left a tag, an entity or an escape unconverted.
func isStartInMarkup(text, stored string) bool {
	markup := strings.IndexAny(text, `<&\{[*_`)
	return markup >= 0 && strings.HasPrefix(stored, strings.TrimSpace(text[:markup]))
}

// endsInsideWord is true of a text that has lost several words and a part of one, which nobody does in editing.
func endsInsideWord(text, rest string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	next, _ := utf8.DecodeRuneInString(rest)
	return last < utf8.RuneSelf && !isSeparator(last) && !isSeparator(next) && strings.Contains(rest, " ")
}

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
	title, body := e.storedText(titleProperty), e.storedText(bodyProperty)
	// Short ones, such as "Yes.", are equal by chance.
	same := func(a, b string) bool { return len(a) > 15 && a == b }
	grown := func(a, b string) bool { return strings.Contains(a, strings.TrimFunc(b, isSeparator)) }
	return !similar(e.Title, title) && !grown(e.Title, title) && !grown(title, e.Title) &&
		e.Title != body && !same(e.Body, body) && !same(e.Answer, e.storedText(answerPart))
}
