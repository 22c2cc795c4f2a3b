package serving

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"match2/reranker"
)

// A few bytes of JSON become many times that in a Go slice or map. So what a caller can repeat is counted as it is read.

const (
	// maxNames bounds a document's keys, a request's rank_fields, and the models to warm.
	maxNames     = 256
	maxNameBytes = 256
)

var errTooMany = invalid("there are more than the %d candidates that one request may have; each answer and each wording counts as one", reranker.MaxCandidates)

// list is a JSON array of up to reranker.MaxCandidates items. It is nil if it was absent or null.
type list[Item any] []Item

func (l *list[Item]) UnmarshalJSON(data []byte) error {
	if *l != nil {
		return invalid("the body gives a list twice under one key")
	}
	if data[0] != '[' {
		// Null, or else an error that names the type.
		return json.Unmarshal(data, (*[]Item)(l))
	}
	if holdsOverfullCombinedText(data) {
		return errTooMany
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	_, err := decoder.Token()
	for *l = (list[Item]{}); err == nil && decoder.More(); {
		if len(*l) == reranker.MaxCandidates {
			return errTooMany
		}
		var item Item
		err = decoder.Decode(&item)
		*l = append(*l, item)
	}
	return err
}

// combinedStart is how a combined text begins as a JSON string.
var combinedStart = []byte(`"{\"match2\":`)

// holdsOverfullCombinedText finds a large combined text with too many answers in valid JSON, without copying it.
// Decoding it first would take five times its size. readText counts the small ones, and those spelt in another way.
func holdsOverfullCombinedText(data []byte) bool {
	const besidesAnswers = 4 // three keys and the question
	for len(data) > smallBodyBytes {
		start := bytes.Index(data, combinedStart)
		if start < 0 {
			break
		}
		inAnotherString := start > 0 && data[start-1] == '\\'
		if data = data[start+1:]; inAnotherString {
			continue
		}
		length, quotes := measureQuotedJSON(data)
		if length > smallBodyBytes && quotes/2 > reranker.MaxCandidates+besidesAnswers {
			return true
		}
		data = data[length:]
	}
	return false
}

// measureQuotedJSON reads the rest of a JSON string that itself holds JSON, and counts the quotes around the inner strings.
func measureQuotedJSON(data []byte) (length, quotes int) {
	escaped := false // by a backslash of the inner JSON
	for ; length < len(data) && data[length] != '"'; length++ {
		if data[length] != '\\' {
			escaped = false
			continue
		}
		length++
		if data[length] == '"' && !escaped {
			quotes++
		}
		escaped = data[length] == '\\' && !escaped
	}
	return length, quotes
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

// readObject reads one JSON object that has no key twice, and nothing after it.
func readObject(from io.Reader) (object, error) {
	decoder := json.NewDecoder(from)
	if start, _ := decoder.Token(); start != json.Delim('{') {
		return nil, errNoObject
	}
	fields := object{}
	for decoder.More() {
		token, err := decoder.Token()
		key, isKey := token.(string)
		if err != nil || !isKey {
			return nil, errNoObject
		}
		if _, repeated := fields[key]; repeated {
			return nil, fmt.Errorf("it has the key %.40q twice", key)
		}
		if len(fields) == maxNames {
			return nil, fmt.Errorf("it has more than %d keys", maxNames)
		}
		var value field
		if key == wordingsKey {
			// An array, unlike a slice, drops what it has no room for.
			var wordings [reranker.MaxWordings + 1]*string
			err = decoder.Decode(&wordings)
			value.isWordings = err == nil && wordings[reranker.MaxWordings] == nil
			for _, wording := range slices.DeleteFunc(wordings[:], func(w *string) bool { return w == nil }) {
				value.wordings = append(value.wordings, *wording)
			}
		} else {
			err = decoder.Decode(&value.text)
			value.isText = err == nil
		}
		if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !wrongType {
			return nil, errNoObject
		}
		fields[key] = value
	}
	if end, _ := decoder.Token(); end != json.Delim('}') {
		return nil, errNoObject
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errNoObject
	}
	return fields, nil
}

// checkNames keeps short what is repeated in messages, or hashed with every text.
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
