package serving

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/buger/jsonparser"

	"match2/reranker"
)

// A few bytes of JSON take many times as much in a Go slice or map, so lists and keys are counted before they are kept.

const (
	// maxNames bounds a document's keys, a request's rank_fields, and the models of a sweep.
	maxNames     = 256
	maxNameBytes = 256
)

var errTooMany = invalid("there are more than the %d candidates that one request may have; "+
	"each answer and each wording counts as one", reranker.MaxCandidates)

// list is a JSON array of up to reranker.MaxCandidates items. It is nil if it was absent or null.
type list[Item any] []Item

func (l *list[Item]) UnmarshalJSON(data []byte) error {
	if *l != nil {
		return invalid("the body gives a list twice under one key")
	}
	if bytes.Count(data, []byte(",")) >= reranker.MaxCandidates {
		// Decoding into an array skips the items beyond its length.
		var items [reranker.MaxCandidates + 1]present
		if json.Unmarshal(data, &items) == nil && items[reranker.MaxCandidates] {
			return errTooMany
		}
	}
	return json.Unmarshal(data, (*[]Item)(l))
}

// present becomes true when any JSON value is decoded into it.
type present bool

func (p *present) UnmarshalJSON([]byte) error {
	*p = true
	return nil
}

// object is a document's keys with their texts. The text of a null is empty.
type object map[string]field

type field struct {
	text   string
	isText bool // false for a number, a boolean, a list or an object

	wordings   []string
	isWordings bool // for a null or a short list of strings, under wordingsKey
}

var errNoObject = errors.New(`it must be a string, or an object with a "question" or a "text"`)

// readObject reads valid JSON that is an object with no key twice.
func readObject(data []byte) (object, error) {
	if !bytes.HasPrefix(data, []byte("{")) {
		return nil, errNoObject
	}
	fields := object{}
	err := jsonparser.ObjectEach(data, func(key, value []byte, kind jsonparser.ValueType, end int) error {
		if _, repeated := fields[string(key)]; repeated {
			return fmt.Errorf("it has the key %.40q twice", key)
		}
		if len(fields) == maxNames {
			return fmt.Errorf("it has more than %d keys", maxNames)
		}
		if kind == jsonparser.String {
			value = data[end-len(value)-len(`""`) : end]
		}
		fields[string(key)] = readField(string(key), value)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return fields, nil
}

func readField(key string, value []byte) (f field) {
	if key != wordingsKey {
		f.isText = json.Unmarshal(value, &f.text) == nil
		return f
	}
	var wordings [reranker.MaxWordings + 1]*string
	f.isWordings = json.Unmarshal(value, &wordings) == nil && wordings[reranker.MaxWordings] == nil
	for _, wording := range slices.DeleteFunc(wordings[:], func(w *string) bool { return w == nil }) {
		f.wordings = append(f.wordings, *wording)
	}
	return f
}

// checkNames bounds names, which are repeated in messages or hashed with every text.
func checkNames(key string, names ...string) error {
	if len(names) > maxNames {
		return invalid("%q has more than %d names", key, maxNames)
	}
	for _, name := range names {
		if len(name) > maxNameBytes {
			return invalid("a name in %q is longer than %d bytes", key, maxNameBytes)
		}
	}
	return nil
}
