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
		if data := []byte(text); json.Valid(data) {
			fields, _ = readObject(data) // Without fields, it stays a question.
		}
	} else {
		fields = readYAMLObject(text)
	}
	if _, hasAnswer := fields[answerKey]; !hasAnswer && len(fields.keysBesides(questionKey, wordingsKey, "id")) > 0 {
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
		if _, repeated := fields[key.Value]; repeated || hasComment(key) || hasComment(value) || isBare(value) {
			return nil
		}
		read := field{text: value.Value, isText: value.Kind == yaml.ScalarNode}
		if value.Tag == "!!null" {
			read = field{isText: true}
		}
		read.isWordings = key.Value == wordingsKey && value.Decode(&read.wordings) == nil
		fields[key.Value] = read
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
