package serving

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
)

const (
	// maxValues bounds what decoding builds, because a few bytes of JSON take many times as much in a slice or a map.
	maxValues = 100_000
	// Names are repeated in messages, or hashed with every text.
	maxNames, maxNameBytes = 256, 256
)

// hasTooManyValues counts the commas outside of strings.
func hasTooManyValues(data []byte) bool {
	commas, inString := 0, false
	for i := 0; i < len(data); i++ {
		switch {
		case data[i] == '\\':
			i++
		case data[i] == '"':
			inString = !inString
		case data[i] == ',' && !inString:
			commas++
		}
	}
	return commas >= maxValues
}

func decode(body []byte, target any) error {
	if hasTooManyValues(body) {
		return invalid("the body has more than %d values; send fewer documents, or fewer keys with each", maxValues)
	}
	err := json.Unmarshal(body, target)
	wrongType, isWrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err == nil:
		return nil
	case !isWrongType:
		return invalid("the body is not readable JSON: %w", err)
	case wrongType.Field == "":
		return invalid("the body must be a JSON object")
	default:
		// The path also names the Go structs that are embedded.
		key := wrongType.Field[strings.LastIndex(wrongType.Field, ".")+1:]
		return invalid("%q cannot be a JSON %.40s", key, wrongType.Value)
	}
}

func encode(reply any) ([]byte, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	// Otherwise a reply that repeats a request's text could be six times its size.
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(reply)
	return body.Bytes(), err
}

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
