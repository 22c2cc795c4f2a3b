package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"match2/internal/dataset/archive"
)

// This file judges, for one question, whether the archive shows that a stored value has gone or only fails to show it.

// answerPart names the answer among a question's properties.
const answerPart = "answer"

// wholePart stands for the whole question, as every stored one has this property.
const wholePart = SourceIDProperty

// storedText returns a stored property, or the answer, as text.
func (e *entry) storedText(part string) string {
	if part == answerPart {
		return asText(e.storedAnswer[BodyProperty])
	}
	return asText(e.stored[part])
}

func asText(value any) string {
	switch value := canonical(value, "").(type) {
	case nil:
		return ""
	case []string:
		return strings.Join(value, "\n")
	default:
		return fmt.Sprint(value)
	}
}

// openings returns the question's first post, as the archive has it and as it is stored.
func (e *entry) openings() (own, stored string) {
	if own, stored = e.Body, e.storedText(BodyProperty); e.Lacks.Title {
		return cmp.Or(own, e.Title), cmp.Or(stored, e.storedText(titleProperty))
	}
	return own, stored
}

// hide decides on a question that is not public. A private first post may only be the latest note on a public question.
// An empty mark, as under "Published", removes a question only if that is allowed, since its column may have been lost.
func (e *entry) hide(mayUnpublish bool) (r risks) {
	own, opening := e.openings()
	thread := cmp.Or(e.Thread, &archive.Thread{})
	hidesAnswer := thread.Hides(e.storedText(answerPart))
	switch {
	case e.Visibility == archive.Private:
		e.removed = !thread.Guessed || thread.Hides(opening) || own != "" && similar(own, opening)
	case e.Thread == nil && !e.Unended && e.stored != nil:
		e.removed, r.shortened = mayUnpublish, []string{wholePart}
	default:
		e.removed = hidesAnswer
	}
	if e.removed = e.removed && e.stored != nil; !e.removed {
		e.Question = archive.Question{
			ID: e.ID, Title: e.storedText(titleProperty), Visibility: e.Visibility, Thread: e.Thread,
			Lacks: archive.Parts{Body: true, Answer: !hidesAnswer, Duplicates: true, Wordings: true},
		}
	}
	return r
}

// keepTitle keeps a stored title where the archive's is empty, and its body only stands in for it.
func (e *entry) keepTitle() {
	title, body := e.storedText(titleProperty), e.storedText(BodyProperty)
	if e.Lacks.Title && body != "" && !strings.HasPrefix(body, title) {
		e.Title, e.Body, e.Lacks.Title = title, cmp.Or(e.Body, e.Title), false
	}
}

// doubts returns the parts that may differ only because the file lacks some of the thread's posts.
func (e *entry) doubts() []string {
	thread, answer := e.Thread, e.storedText(answerPart)
	if thread == nil || thread.Whole || e.stored == nil || e.Visibility != archive.Public {
		return nil
	}
	own, opening := e.openings()
	lacksStart := thread.Guessed && !similar(own, opening) && !thread.Has(opening) &&
		(opening != "" || answer != "" && !thread.Has(answer))
	var parts []string
	if lacksStart {
		if parts = []string{BodyProperty}; e.Lacks.Title {
			parts = append(parts, titleProperty)
		}
	}
	switch {
	case thread.Marked || e.Lacks.Answer:
	case thread.Hides(answer):
		if lacksStart {
			e.Answer = "" // Who asked is not known, so no other reply can take its place.
		}
	case lacksStart:
		parts = append(parts, answerPart)
	case answer != "" && !thread.Has(answer) && !thread.Final && !similar(e.Answer, answer):
		parts = append(parts, answerPart)
	}
	return parts
}

// risks are the parts of a question whose stored values the archive would lose.
type risks struct {
	doubtful  []string // See doubts.
	shortened []string // Emptied, or left with only their start or a filler.
	cutOff    []string // The file seems to end inside them.
}

func (t *target) risksOf(e *entry) (r risks) {
	doubts, changes := e.doubts(), t.differences(e)
	answer := e.storedText(answerPart)
	// An answer whose post is in the file has been passed over for a reason.
	isExplained := e.Thread != nil && (e.Thread.Hides(answer) || e.Thread.Has(answer) && !e.Unended)
	if e.answerDiffers() && (!isExplained || slices.Contains(doubts, answerPart)) {
		changes[answerPart] = e.Answer
	}
	for part, value := range changes {
		stored, text := e.storedText(part), asText(value)
		rest, isStart := strings.CutPrefix(stored, text)
		if part == t.wordings {
			isStart = isStart || strings.Count(text, "\n") < strings.Count(stored, "\n")
		}
		switch {
		case slices.Contains(doubts, part), part == t.wordings && isStart && e.Thread != nil: // Each may be a row.
			r.doubtful = append(r.doubtful, part)
		case stored == "":
		case e.Unended && (isStart || isStartInMarkup(text, stored)), isStart && endsInsideWord(text, rest):
			r.cutOff = append(r.cutOff, part)
		case e.Unended && (e.Thread != nil && (part == answerPart || part == BodyProperty) || e.isUnrelated()):
			// The cut may be in an author, a mark or the id.
			r.cutOff = append(r.cutOff, part)
		case isStart, isText(part) && isStandIn(text, stored):
			r.shortened = append(r.shortened, part)
		}
	}
	slices.Sort(r.cutOff)
	return r
}

func isText(part string) bool {
	return part == titleProperty || part == BodyProperty || part == answerPart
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

// hold leaves the stored values of these parts as they are.
func (e *entry) hold(parts ...string) {
	if e.held = append(e.held, parts...); slices.Contains(parts, answerPart) {
		e.Answer, e.Lacks.Answer = "", true
	}
}
