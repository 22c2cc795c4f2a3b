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
	if hasTooManyItems(data) || holdsOverfullCombinedText(data) {
		return errTooMany
	}
	var views []view
	err := json.Unmarshal(data, &views)
	*l = make(list[Item], len(views))
	for i := 0; err == nil && i < len(views); i++ {
		if raw, isRaw := any(&(*l)[i]).(*json.RawMessage); isRaw {
			*raw = json.RawMessage(views[i])
		} else {
			err = json.Unmarshal(views[i], &(*l)[i])
		}
	}
	return err
}

// view is a JSON value where it lies in the body, which nothing changes. A json.Decoder would copy it three times over.
type view []byte

func (v *view) UnmarshalJSON(data []byte) error {
	*v = data
	return nil
}

// hasTooManyItems reads a valid JSON array only as far as the limit. Every parser at hand would first go through all of it.
func hasTooManyItems(array []byte) bool {
	depth, commas, inString := 0, 0, false
	for i := 0; i < len(array) && commas < reranker.MaxCandidates; i++ {
		switch char := array[i]; {
		case char == '\\':
			i++
		case char == '"':
			inString = !inString
		case inString:
		case char == '[' || char == '{':
			depth++
		case char == ']' || char == '}':
			depth--
		case char == ',' && depth == 1:
			commas++
		}
	}
	return commas == reranker.MaxCandidates
}

// combinedStart is how a combined text begins as a JSON string.
var combinedStart = []byte(`"{\"match2\":`)

// holdsOverfullCombinedText finds a large combined text with too many answers in valid JSON, without copying it.
// Decoding it first would take several times its size. readText counts the small ones, and those spelt in another way.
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
