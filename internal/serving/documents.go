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

// documentReader turns the documents that clients send into questions with answers.
type documentReader struct {
	rankFields []string // the keys of an object to score, if the request names them
	// storedTexts means that the strings are values of a Weaviate property, and never serialized objects.
	storedTexts bool
	followed    map[string]reranker.Document // the followed collection's questions, by their text
}

// readAll also says which of the documents come from the followed collection.
func (r documentReader) readAll(values []json.RawMessage) (_ []reranker.Document, supplied []bool, _ error) {
	if values == nil {
		return nil, nil, invalid(`"documents" is missing; give a list of strings or of {"question", "answer"}`)
	}
	documents, candidates := make([]reranker.Document, len(values)), 0
	supplied = make([]bool, len(values))
	for i, value := range values {
		var text string
		if r.followed != nil && json.Unmarshal(value, &text) == nil {
			documents[i], supplied[i] = r.followed[text]
		}
		var err error
		if !supplied[i] {
			documents[i], err = r.read(value)
		}
		if errors.Is(err, errTooMany) {
			return nil, nil, err
		} else if err != nil {
			return nil, nil, invalid("document %d: %w", i, err)
		}
		if candidates += len(documents[i].Candidates()); candidates > reranker.MaxCandidates {
			return nil, nil, errTooMany
		}
	}
	return documents, supplied, nil
}

func (r documentReader) read(value json.RawMessage) (reranker.Document, error) {
	var text string
	if isString(value) && json.Unmarshal(value, &text) == nil {
		return r.readText(text)
	}
	fields, err := readObject(value)
	_, hasQuestion := fields[questionKey]
	_, hasText := fields[textKey]
	_, hasAnswer := fields[answerKey]
	_, hasWordings := fields[wordingsKey]
	switch {
	case err != nil:
		return reranker.Document{}, err
	case len(r.rankFields) > 0:
		return fields.document(r.rankFields...)
	case hasQuestion:
		// A misspelt "answer" would otherwise silently lower accuracy.
		if others := fields.keysBesides(questionKey, answerKey, wordingsKey); len(others) > 0 {
			return reranker.Document{}, fmt.Errorf(`it has %.40q beside "question"; `+
				`leave that out, or name the keys to score in "rank_fields"`, others[0])
		}
		return fields.document(questionKey, answerKey, wordingsKey)
	case hasText && !hasAnswer && !hasWordings && fields[textKey].isText:
		return r.readText(fields[textKey].text)
	case hasText:
		return fields.document(textKey, answerKey, wordingsKey)
	default:
		return reranker.Document{}, errNoObject
	}
}

func stringsAmong(values []json.RawMessage) (texts []string) {
	for _, value := range values {
		var text string
		if isString(value) && json.Unmarshal(value, &text) == nil {
			texts = append(texts, text)
		}
	}
	return texts
}

func isString(value json.RawMessage) bool { return bytes.HasPrefix(value, []byte(`"`)) }

func (r documentReader) readText(text string) (reranker.Document, error) {
	if strings.HasPrefix(text, "{") {
		// The lists in a combined text are counted before Split builds them.
		switch err := json.Unmarshal([]byte(text), &struct{ Answers, Wordings list[string] }{}); {
		case errors.Is(err, errTooMany) && document.IsCombined(text):
			return reranker.Document{}, err
		case err == nil:
			if split, err := document.Split(text); err != nil || split.Question != text {
				return split, err
			}
		}
	}
	if !r.storedTexts {
		if unpacked, wasObject := unpack(text); wasObject {
			return unpacked, nil
		}
	}
	return reranker.Document{Question: text}, nil
}

// document reads "answer" and "wordings" as such, and joins the other keys into the question. It skips absent keys.
func (o object) document(keys ...string) (d reranker.Document, err error) {
	var question []string
	for i, key := range keys {
		switch value, present := o[key]; {
		case !present || slices.Contains(keys[:i], key):
		case key == wordingsKey:
			if d.Wordings = value.wordings; !value.isWordings {
				return d, fmt.Errorf("its %q must be a list of up to %d strings", key, reranker.MaxWordings)
			}
		case !value.isText:
			return d, fmt.Errorf("its %.40q must be a string", key)
		case key == answerKey:
			d.Answers = []string{value.text}
		default:
			question = append(question, value.text)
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
