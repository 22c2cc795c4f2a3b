package serving

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"match2/internal/document"
	"match2/reranker"
)

const (
	questionKey = "question"
	answerKey   = "answer"
	textKey     = "text"
	wordingsKey = "wordings"
)

var errTooMany = invalid("there are more than the %d candidates that one request may have; "+
	"each answer and each wording counts as one", reranker.MaxCandidates)

// documentReader turns the documents that clients send into questions with answers.
type documentReader struct {
	rankFields []string // the keys of an object to score, if the request names them
	// storedTexts means that the strings are values of a Weaviate property, and never serialized objects.
	storedTexts bool
	followed    map[string][]reranker.Document // the followed collection's questions, by their text
}

// origin says which of a request's values a document was read from, and whether the followed collection supplied it.
type origin struct {
	index    int
	followed bool
}

// readAll gives a text that several followed questions have a document for each.
func (r documentReader) readAll(values []json.RawMessage) (documents []reranker.Document, origins []origin, err error) {
	candidates := 0
	for i, value := range values {
		text, isText := asString(value)
		read, followed := r.followed[text]
		if followed = followed && isText; !followed {
			read = make([]reranker.Document, 1)
			if isText {
				read[0], err = r.readText(text)
			} else {
				read[0], err = r.readObject(value)
			}
		}
		if err != nil {
			return nil, nil, invalid("document %d: %w", i, err)
		}
		if candidates += len(reranker.CandidatesOf(read)); candidates > reranker.MaxCandidates {
			return nil, nil, errTooMany
		}
		for _, document := range read {
			documents, origins = append(documents, document), append(origins, origin{i, followed})
		}
	}
	return documents, origins, nil
}

func isString(value json.RawMessage) bool { return bytes.HasPrefix(value, []byte(`"`)) }

func asString(value json.RawMessage) (text string, isText bool) {
	isText = isString(value) && json.Unmarshal(value, &text) == nil
	return text, isText
}

func stringsAmong(values []json.RawMessage) (texts []string) {
	for _, value := range values {
		if text, isText := asString(value); isText {
			texts = append(texts, text)
		}
	}
	return texts
}

func (r documentReader) readText(text string) (reranker.Document, error) {
	if strings.HasPrefix(text, "{") && hasTooManyValues([]byte(text)) {
		if document.IsCombined(text) {
			return reranker.Document{}, fmt.Errorf("it has more than %d values", maxValues)
		}
		return reranker.Document{Question: text}, nil
	}
	split, err := document.Split(text)
	if err == nil && split.Question == text && !r.storedTexts {
		if unpacked, wasObject := unpack(text); wasObject {
			return unpacked, nil
		}
	}
	return split, err
}

func (r documentReader) readObject(value json.RawMessage) (reranker.Document, error) {
	var fields object
	_ = json.Unmarshal(value, &fields) // Anything else leaves it nil.
	text, isText := asString(fields[textKey])
	switch {
	case fields != nil && len(r.rankFields) > 0:
		return fields.document(r.rankFields...)
	case fields[questionKey] != nil:
		// A misspelt "answer" would otherwise silently lower accuracy.
		if others := fields.keysBesides(questionKey, answerKey, wordingsKey); len(others) > 0 {
			return reranker.Document{}, fmt.Errorf(`it has %.40q beside "question"; `+
				`leave that out, or name the keys to score in "rank_fields"`, others[0])
		}
		return fields.document(questionKey, answerKey, wordingsKey)
	case isText && fields[answerKey] == nil && fields[wordingsKey] == nil:
		return r.readText(text)
	case fields[textKey] != nil:
		return fields.document(textKey, answerKey, wordingsKey)
	default:
		return reranker.Document{}, errors.New(`it must be a string, or an object with a "question" or a "text"`)
	}
}

type object map[string]json.RawMessage

// document reads "answer" and "wordings" as such, and joins the other keys into the question.
// It skips absent keys, and takes a null for an empty text.
func (o object) document(keys ...string) (d reranker.Document, err error) {
	var question []string
	for i, key := range keys {
		var text string
		switch {
		case o[key] == nil || slices.Contains(keys[:i], key):
		case key == wordingsKey:
			if json.Unmarshal(o[key], &d.Wordings) != nil || len(d.Wordings) > reranker.MaxWordings {
				return d, fmt.Errorf("its %q must be a list of up to %d strings", key, reranker.MaxWordings)
			}
		case json.Unmarshal(o[key], &text) != nil:
			return d, fmt.Errorf("its %.40q must be a string", key)
		case key == answerKey:
			d.Answers = []string{text}
		default:
			question = append(question, text)
		}
	}
	if question == nil {
		return d, errors.New(`it has no question under any key of "rank_fields"`)
	}
	d.Question = strings.Join(slices.DeleteFunc(question, func(part string) bool { return part == "" }), "\n")
	return d, nil
}

func (o object) keysBesides(known ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o)), func(key string) bool { return slices.Contains(known, key) })
}
