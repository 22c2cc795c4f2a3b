package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
	"match2/schema"
)

// newReference is the name suggested for a reference that enable would add.
const newReference = "linkedAnswers"

// candidates are the places where a collection's answers may be, as settings.
type candidates struct {
	direct   []collection.Settings
	linked   collection.Settings // the first in which only the answers link to the questions
	linkFrom string              // and the reference by which they do
}

func (e *examination) candidates() (found candidates) {
	isAnswer := collection.AnswerWord.MatchString
	for _, name := range collection.ProseOf(e.class) {
		if isAnswer(name) {
			found.direct = append(found.direct, collection.Settings{"answer": name})
		}
	}
	for _, name := range e.names {
		other := e.collections[name]
		body := collection.Preferred(collection.ProseOf(other), "body", "answer", "text", "content")
		if body == "" {
			continue
		}
		via := func(reference string) collection.Settings {
			return collection.GuessChoice(reference, other).With(collection.Settings{"answer": reference + "." + body})
		}
		holdsAnswers := other != e.class && collection.HoldsAnswers(other)
		for _, reference := range referencesTo(e.class, name) {
			if holdsAnswers || isAnswer(reference) {
				found.direct = append(found.direct, via(reference))
			}
		}
		if back := referencesTo(other, e.class.Class); holdsAnswers && len(back) > 0 && found.linked == nil {
			found.linked, found.linkFrom = via(newReference), name+"."+back[0]
		}
	}
	return found
}

func referencesTo(from *models.Class, to string) []string {
	return slices.DeleteFunc(schema.Reference.Names(from), func(name string) bool {
		return !slices.Contains(schema.Property(from, name).DataType, to)
	})
}

// suggest tries each candidate on a sample, and names the one that gives most questions an answer.
func (e *examination) suggest(ctx context.Context) {
	found, question := e.candidates(), collection.GuessQuestion(e.class, nil)
	// Most of a cluster's collections hold no questions. One of answers often has a property named like an answer.
	name := strings.ToLower(e.class.Class)
	holdsAnswers := collection.AnswerWord.MatchString(name) && !strings.Contains(name, "question")
	if e.Collection == "" && (found.direct == nil && found.linked == nil || holdsAnswers) {
		return
	}
	if question == nil {
		e.add(Note, "suggestion", "has no text property that could be a question")
		return
	}
	best, most := question.With(collection.Settings{"answer": "none"}), &sample{answered: -1}
	for _, answer := range found.direct {
		s := e.sample(ctx, question.With(answer))
		if s == nil {
			return
		}
		if s.answered > most.answered {
			best, most = question.With(answer), s
		}
	}
	command := e.command("enable")
	switch {
	case e.hasModule():
	case weaviate.IsMultiTenant(e.class):
		command = "match2 serve cannot follow tenants, so run bin/weaviate; then " + command
	default:
		command = e.command("serve --url " + e.client.URL())
	}
	switch {
	case found.linked != nil && most.answered <= 0:
		flags, from := flagsOf(question.With(found.linked)), found.linkFrom
		advice := []string{e.command("enable"), flags, "--link-from", from}
		if !e.hasModule() {
			advice = append(advice, "--link-only; then", command, flags)
		}
		e.add(Note, "suggestion", "its answers link to it by "+from+", but it does not link to them", advice...)
	case most.answered < 0:
		e.add(Note, "suggestion", "no property or reference is named like an answer; without one, "+
			"questions are scored alone", command, flagsOf(best))
	default:
		if most.mostlyHTML() {
			best["textFormat"] = schema.FormatHTML
		}
		source := fmt.Sprint(best["answer"])
		if condition := best["answerWhere"]; condition != nil {
			source += fmt.Sprint(" with ", condition)
		}
		e.add(Note, "suggestion", source+" gives a usable answer in "+most.of(most.answered), command, flagsOf(best))
	}
}

// flagsOf writes suggested settings as the flags of enable and serve. Several question properties imply titleAlone.
func flagsOf(settings collection.Settings) string {
	var flags []string
	if properties, given := settings["questionProperties"].([]string); given {
		flags = []string{
			"--question-property", strings.Join(properties, ","), fmt.Sprint("--answer ", settings["answer"]),
		}
	}
	for _, key := range []string{"answerWhere", "answerOrderBy", "textFormat"} {
		if value := settings[key]; value != nil {
			flags = append(flags, fmt.Sprintf("--set %s=%s", key, value))
		}
	}
	return strings.Join(flags, " ")
}
