package search

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"match2/internal/document"
	"match2/internal/weaviate"
	"match2/internal/weaviate/importer"
	"match2/schema"
)

func (s *Searcher) questionFields() []string {
	fields := slices.Clone(s.settings.QuestionProperties)
	if s.hasSourceID {
		fields = append(fields, importer.SourceIDProperty)
	}
	return fields
}

func (s *Searcher) answerFields() []string {
	path := s.settings.Answer
	if path.Reference == "" {
		return strings.Fields(path.Property)
	}
	var fragments []string
	for _, class := range s.answerCollections {
		fragments = append(fragments, fmt.Sprintf("... on %s { %s _additional { id } }", class.Class, path.Property))
	}
	return []string{path.Reference + " { " + strings.Join(fragments, " ") + " }"}
}

// object is a GraphQL result, whose keys depend on the collection. What is missing reads as empty.
type object map[string]any

func (o object) additional() object {
	additional, _ := o["_additional"].(map[string]any)
	return additional
}

// scored is the rerank's result, else the search's.
func (o object) scored() object {
	if results := o.additional().list("rerank"); len(results) > 0 {
		return results[0]
	}
	return o.additional()
}

func (o object) list(key string) []object {
	var objects []object
	items, _ := o[key].([]any)
	for _, item := range items {
		if fields, ok := item.(map[string]any); ok {
			objects = append(objects, fields)
		}
	}
	return objects
}

// text joins text and text[] properties.
func (o object) text(keys ...string) string {
	var parts []string
	for _, key := range keys {
		items, isList := o[key].([]any)
		if !isList {
			items = []any{o[key]}
		}
		for _, item := range items {
			if text, _ := item.(string); text != "" {
				parts = append(parts, text)
			}
		}
	}
	return strings.Join(parts, "\n")
}

func (s *Searcher) plain(text string) string {
	if s.settings.TextFormat == schema.FormatHTML {
		return document.HTMLToText(text)
	}
	return text
}

func (s *Searcher) question(found object) Question {
	uuid := found.additional().text("id")
	return Question{
		ID:   cmp.Or(found.text(importer.SourceIDProperty), uuid),
		UUID: uuid,
		Text: s.plain(found.text(s.settings.QuestionProperties...)),
	}
}

func (s *Searcher) hit(found object, reranked bool) (Hit, error) {
	hit := Hit{Question: s.question(found)}
	scored := found.scored()
	var err error
	// The score is a number from the rerank, but a string from the search.
	if hit.Score, err = strconv.ParseFloat(fmt.Sprint(scored["score"]), 64); err != nil {
		return Hit{}, fmt.Errorf("the object %s came back without a score; check that %s is its collection's only reranker",
			hit.UUID, schema.ModuleName)
	}
	if reranked && hit.Score < 0 {
		return Hit{}, &weaviate.QueryError{Reason: `the rerank failed, and the collection's "onFailure" kept ` +
			"the search's order, which tells nothing of duplicates; Weaviate's log has the cause"}
	}
	hit.Model = scored.text("model")
	hit.Answer = s.plain(s.answer(found, scored.text("answerId")))
	return hit, nil
}

func (s *Searcher) answer(found object, usedID string) string {
	path := s.settings.Answer
	if path.Reference == "" {
		return found.text(path.Property)
	}
	first := ""
	for _, linked := range found.list(path.Reference) {
		if usedID != "" && linked.additional().text("id") == usedID {
			return linked.text(path.Property)
		}
		first = cmp.Or(first, linked.text(path.Property))
	}
	return first
}
