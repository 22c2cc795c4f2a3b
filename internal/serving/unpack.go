package serving

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"match2/reranker"
)

// maxYAMLMarks bounds the nodes that parsing can build, because each needs a punctuation mark.
// Half a megabyte of prose has fewer.
const maxYAMLMarks = 20_000

// unpack reads an object that a client has serialized, because Cohere's v2 takes only strings.
// The Vercel AI SDK writes JSON, and LangChain writes YAML. A question that only looks like an object must lose no
// words. So the object needs a "question", and may have keys other than "id" only if it also has an "answer".
func unpack(text string) (document reranker.Document, wasObject bool) {
	var fields object
	if strings.HasPrefix(text, "{") {
		_ = json.Unmarshal([]byte(text), &fields) // Without fields, it stays a question.
	} else {
		fields = readYAMLObject(text)
	}
	if fields[answerKey] == nil && len(fields.keysBesides(questionKey, wordingsKey, "id")) > 0 {
		return document, false
	}
	document, err := fields.document(questionKey, answerKey, wordingsKey)
	return document, err == nil && document.Question != ""
}

// readYAMLObject takes only what a program would write: one mapping in block style, with a final newline,
// no comments, and a value for each key.
func readYAMLObject(text string) object {
	const start = questionKey + ": "
	hasQuestion := strings.HasPrefix(text, start) || strings.Contains(text, "\n"+start)
	if !strings.HasSuffix(text, "\n") || !hasQuestion || countMarks(text) > maxYAMLMarks {
		return nil
	}
	var root yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&root) != nil || !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) || len(root.Content) != 1 {
		return nil
	}
	mapping := root.Content[0]
	if mapping.Kind != yaml.MappingNode || hasComment(&root) || hasComment(mapping) {
		return nil
	}
	fields := object{}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		if fields[key.Value] != nil || hasComment(key) || hasComment(value) || isBare(value) {
			return nil
		}
		var read any = struct{}{} // neither a text nor wordings
		var wordings []string
		switch {
		case value.Tag == "!!null":
			read = nil
		case value.Kind == yaml.ScalarNode:
			read = value.Value
		case key.Value == wordingsKey && value.Decode(&wordings) == nil:
			read = wordings
		}
		fields[key.Value], _ = json.Marshal(read) // All of these encode.
	}
	return fields
}

func countMarks(text string) (count int) {
	for _, mark := range []string{",", ":", "-", "?", "[", "{"} {
		count += strings.Count(text, mark)
	}
	return count
}

// isBare finds a line such as "This is my file:". A program would write null.
func isBare(value *yaml.Node) bool { return value.Tag == "!!null" && value.Value == "" }

func hasComment(node *yaml.Node) bool {
	return node.HeadComment != "" || node.LineComment != "" || node.FootComment != ""
}
