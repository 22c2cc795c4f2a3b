// Package document turns Weaviate's objects into the texts that are scored, as a collection's settings say.
package document

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"match2/reranker"
	"match2/schema"
)

// Object is a stored question or answer.
type Object struct {
	ID         string
	Properties map[string]any
}

// reading is a collection's settings, with the way in which its HTML becomes text.
type reading struct {
	schema.Settings
	fromHTML func(string) string
}

func trimmedHTMLToText(fragment string) string { return strings.TrimSpace(HTMLToText(fragment)) }

// Question joins an object's question properties.
func Question(settings schema.Settings, question Object) string {
	return textOf(reading{settings, trimmedHTMLToText}, question, settings.QuestionProperties...)
}

// Build returns what is scored for a question, and the id of the object that each answer came from.
// linked holds the objects that the question's reference leads to, in the reference's order.
func Build(
	settings schema.Settings, question Object, linked []Object,
) (document reranker.Document, answerIDs []string) {
	return build(reading{settings, trimmedHTMLToText}, question, linked)
}

func build(settings reading, question Object, linked []Object) (document reranker.Document, answerIDs []string) {
	document.Question = textOf(settings, question, settings.QuestionProperties...)
	document.Wordings = textsOf(settings, question, settings.Wordings)
	switch {
	case settings.Answer.Property == "":
		return document, nil
	case settings.Answer.Reference == "":
		linked = []Object{question}
	case settings.AnswerOrderBy != "":
		linked = slices.SortedStableFunc(slices.Values(linked), func(a, b Object) int {
			key := settings.AnswerOrderBy
			return cmp.Compare(rankOf(b.Properties[key]), rankOf(a.Properties[key]))
		})
	}
	for _, object := range linked {
		if len(answerIDs) == settings.AnswerLimit {
			break
		}
		text := textOf(settings, object, settings.Answer.Property)
		if text != "" && !slices.Contains(answerIDs, object.ID) {
			document.Answers, answerIDs = append(document.Answers, text), append(answerIDs, object.ID)
		}
	}
	return document, answerIDs
}

func textOf(settings reading, object Object, properties ...string) string {
	return strings.Join(textsOf(settings, object, properties...), "\n")
}

func textsOf(settings reading, object Object, properties ...string) (parts []string) {
	for _, name := range properties {
		for _, part := range Strings(object.Properties[name]) {
			if settings.TextFormat == schema.FormatHTML {
				part = settings.fromHTML(part)
			} else {
				part = strings.TrimSpace(part)
			}
			if part != "" {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// Strings takes a text or text[] value in each form that Weaviate gives it. Null has no strings.
func Strings(value any) (texts []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []string:
		return value
	case []any:
		for _, item := range value {
			texts = append(texts, Strings(item)...)
		}
	}
	return texts
}

// rankOf puts true above false, and null below everything.
func rankOf(value any) float64 {
	switch value := value.(type) {
	case float64:
		return value
	case int64:
		return float64(value)
	case json.Number:
		if number, err := value.Float64(); err == nil {
			return number
		}
	case bool:
		if value {
			return 1
		}
		return 0
	}
	return math.Inf(-1)
}
