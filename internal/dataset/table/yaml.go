package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxYAMLBytes is a limit because the parser holds a whole document, at many times its size.
const maxYAMLBytes = 32 << 20

var yamlLine = regexp.MustCompile(`^(---(\s|$)|\.\.\.$|%YAML |-(\s|$)|[^,;|\t:]+:( |$))`)

// fenceLine is Markdown's, around YAML that was copied from it. One inside a text is indented.
var fenceLine = regexp.MustCompile("(?m)^```\\w*$")

// looksLikeYAML goes by the lines that are not indented. It is false for a table under a title such as "Report: March".
func looksLikeYAML(content string) bool {
	fitting, all := 0, 0
	for line := range strings.SplitSeq(content, "\n") {
		if isDecoration(line) || line[0] == ' ' {
			continue
		}
		if all++; yamlLine.MatchString(line) {
			fitting++
		}
		if fitting == 0 || all == headerSearchRows {
			break
		}
	}
	return 4*fitting > 3*all
}

func yamlObjects(text io.Reader) objectSequence {
	return func(yield func(object, error) bool) {
		objects, err := parseYAML(text)
		if err != nil {
			yield(object{}, err)
			return
		}
		for _, next := range objects {
			if !yield(next, nil) {
				return
			}
		}
	}
}

func parseYAML(text io.Reader) (objects []object, _ error) {
	content, err := io.ReadAll(io.LimitReader(text, maxYAMLBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxYAMLBytes {
		return nil, fmt.Errorf("a YAML file may have up to %d MB; split it, or convert it to JSON Lines", maxYAMLBytes>>20)
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(fenceLine.ReplaceAll(content, nil))); ; {
		var document yaml.Node
		var value any
		if err = decoder.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err == nil {
			keepAsWritten(&document)
			err = document.Decode(&value)
		}
		if err != nil {
			return nil, fmt.Errorf("the YAML is malformed or cut short (%w); mend it, or export it again", err)
		}
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		for i, item := range items {
			if members, is := item.(map[string]any); is {
				objects = append(objects, newObject(0, members))
			} else if item != nil {
				node := document.Content[0]
				if node.Kind == yaml.SequenceNode {
					node = node.Content[i]
				}
				objects = append(objects, object{line: node.Line, err: errors.New(`it has no keys; write each row as "- name: value"`)})
			}
		}
	}
}

// keepAsWritten makes every value a string, so that 007 and 1e5 stay so, and gives each mapping its line.
func keepAsWritten(node *yaml.Node) {
	for _, child := range node.Content {
		keepAsWritten(child)
	}
	switch {
	case node.Kind == yaml.MappingNode:
		node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: lineKey},
			&yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Value: strconv.Itoa(node.Line)})
	case node.Kind == yaml.ScalarNode && node.Tag != "!!null" && node.Tag != "!!merge":
		node.Tag = "!!str"
	}
}
