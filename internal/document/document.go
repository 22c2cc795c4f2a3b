// Package document turns Weaviate's objects into the texts that are scored, as a collection's settings say.
// The module, the sweep and every command choose a question's answers here.
package document

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weaviate/weaviate/entities/models"

	"match2/reranker"
	"match2/schema"
)

// Properties that say which question repeats which. The lists hold values of IDProperty, or else UUIDs.
const (
	IDProperty        = "sourceId"       // a question's id in its archive
	LinksProperty     = "duplicateOf"    // the questions that the archive says it repeats
	OriginalsProperty = "originals"      // those that a person confirmed
	RejectedProperty  = "notDuplicateOf" // those that a person rejected
)

// Object is a stored question or answer.
type Object struct {
	ID         string
	Properties map[string]any
}

// Built is what is scored for a question.
type Built struct {
	reranker.Document
	AnswerIDs []string // of the object that each answer came from
}

// Builder applies a collection's settings.
type Builder struct {
	schema.Settings
	// FromHTML, if set, takes the place of HTMLToText.
	FromHTML func(fragment string) string
}

// Question joins an object's question properties.
func Question(settings schema.Settings, question Object) string {
	return Builder{Settings: settings}.text(question, settings.QuestionProperties...)
}

// Properties lists those that Build reads of a question, but for its reference.
func (b Builder) Properties(class *models.Class) []string {
	names := slices.Clone(b.QuestionProperties)
	for _, name := range []string{b.Wordings, IDProperty, LinksProperty, OriginalsProperty, RejectedProperty} {
		if schema.IDs.Has(schema.Property(class, name)) {
			names = append(names, name)
		}
	}
	if b.Answer.Reference == "" && b.Answer.Property != "" {
		names = append(names, b.AnswerProperties()...)
	}
	return names
}

// Build takes the objects that the question's reference leads to, in the reference's order.
func (b Builder) Build(question Object, linked []Object) (built Built) {
	built.Question = b.text(question, b.QuestionProperties...)
	if b.TitleAlone && len(b.QuestionProperties) > 1 {
		built.Title = b.text(question, b.QuestionProperties[0])
	}
	built.Wordings = b.texts(question, b.Wordings)
	var plain Builder
	built.Links = reranker.Links{
		ID:        cmp.Or(plain.text(question, IDProperty), question.ID),
		Originals: plain.texts(question, LinksProperty, OriginalsProperty),
		Rejected:  plain.texts(question, RejectedProperty),
	}
	if b.Answer.Reference == "" {
		linked = []Object{question}
	}
	built.Answers, built.AnswerIDs = b.choose(linked)
	return built
}

func (b Builder) text(object Object, properties ...string) string {
	return strings.Join(b.texts(object, properties...), "\n")
}

// texts leaves out blank ones.
func (b Builder) texts(object Object, properties ...string) (parts []string) {
	for _, name := range properties {
		for _, part := range Strings(object.Properties[name]) {
			switch {
			case b.TextFormat != schema.FormatHTML:
				part = strings.TrimSpace(part)
			case b.FromHTML != nil:
				part = b.FromHTML(part)
			default:
				part = strings.TrimSpace(HTMLToText(part))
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
