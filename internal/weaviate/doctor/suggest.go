package doctor

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/internal/weaviate"
	"match2/internal/weaviate/collection"
	"match2/schema"
)

// Suggestions go by names. The lists are in order of preference.
var (
	answerWord    = regexp.MustCompile(`(?i)answer|repl(y|ies)|solution|response`)
	notProse      = regexp.MustCompile(`(?i:^(id|url|uuid)$)|(Id|ID|_id|Url|URL|_url|By|_by|At|_at)s?$`)
	questionNames = []string{"title", "question", "subject", "summary", "text", "body", "content"}
	answerNames   = []string{"body", "answer", "text", "content"}
)

// newReference is the name suggested for a reference that enable would add.
const newReference = "linkedAnswers"

// candidate is a place where a collection's answers may be.
type candidate struct {
	answer   string
	linkFrom string // set if only the answers link to the questions
}

func (e *examination) candidatesFor(class *models.Class) (candidates []candidate) {
	// A collection of answers often has a property named like one.
	if answerWord.MatchString(class.Class) && !strings.Contains(strings.ToLower(class.Class), "question") &&
		e.Collection == "" {
		return nil
	}
	for _, name := range textsOf(class) {
		if answerWord.MatchString(name) {
			candidates = append(candidates, candidate{answer: name})
		}
	}
	for _, other := range e.all() {
		body := preferred(textsOf(other), answerNames)
		if body == "" {
			continue
		}
		for _, name := range referencesTo(class, other) {
			if answerWord.MatchString(name) || other != class && answerWord.MatchString(other.Class) {
				candidates = append(candidates, candidate{answer: name + "." + body})
			}
		}
		for _, name := range referencesTo(other, class) {
			if other != class && answerWord.MatchString(other.Class) {
				candidates = append(candidates, candidate{newReference + "." + body, other.Class + "." + name})
			}
		}
	}
	return candidates
}

func textsOf(class *models.Class) (names []string) {
	for _, p := range class.Properties {
		if schema.CheckText(class, p.Name) == nil && !notProse.MatchString(p.Name) &&
			!slices.Contains(weaviate.CombinedProperties(class), p.Name) {
			names = append(names, p.Name)
		}
	}
	return names
}

func referencesTo(from, to *models.Class) (names []string) {
	for _, p := range from.Properties {
		if weaviate.IsReference(p) && slices.Contains(p.DataType, to.Class) {
			names = append(names, p.Name)
		}
	}
	return names
}

// preferred returns the name that holds the earliest word, else the first name, else "".
func preferred(names, words []string) string {
	for _, word := range words {
		hasWord := func(name string) bool { return strings.Contains(strings.ToLower(name), word) }
		if at := slices.IndexFunc(names, hasWord); at >= 0 {
			return names[at]
		}
	}
	return cmp.Or(names...)
}

// suggest tries each candidate on a sample, and names the one that gives most questions an answer.
func (e *examination) suggest(ctx context.Context, class *models.Class, candidates []candidate) {
	question := preferred(slices.DeleteFunc(textsOf(class), answerWord.MatchString), questionNames)
	if question == "" {
		e.add(Note, "suggestion", class.Class, "has no text property that could be a question", "")
		return
	}
	var best, backward candidate
	var most counts
	for _, c := range candidates {
		if c.linkFrom != "" {
			backward = cmp.Or(backward, c)
			continue
		}
		layout, err := collection.Settings{"questionProperties": []string{question}, "answer": c.answer}.Layout(class,
			e.collections.Lookup)
		if err != nil {
			continue
		}
		counts, ok := e.sample(ctx, class, layout, "")
		if !ok {
			return
		}
		if best.answer == "" || counts.answered > most.answered {
			best, most = c, counts
		}
	}
	flags := fmt.Sprintf(" --collection %s --question-property %s --answer ", class.Class, question)
	command := "match2 enable" + flags
	switch {
	case e.hasModule():
	case weaviate.IsMultiTenant(class):
		command = "match2 serve cannot follow tenants, so run bin/weaviate; then " + command
	default:
		command = "match2 serve --url " + e.client.URL() + flags
	}
	switch {
	case backward.answer != "" && most.answered == 0:
		link := "match2 enable" + flags + backward.answer + " --link-from " + backward.linkFrom
		if !e.hasModule() {
			link += " --link-only; then " + command + backward.answer
		}
		e.add(Note, "suggestion", class.Class,
			"its answers link to it by "+backward.linkFrom+", but it does not link to them", link)
	case best.answer == "":
		e.add(Note, "suggestion", class.Class, "no property or reference is named like an answer; without one, "+
			"questions are scored alone", command+"none")
	default:
		command += best.answer
		if most.mostlyHTML() {
			command += " --set textFormat=html"
		}
		e.add(Note, "suggestion", class.Class,
			fmt.Sprintf("%s gives a usable answer in %s", best.answer, most.of(most.answered)), command)
	}
}
