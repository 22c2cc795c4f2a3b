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

// looksLikeYAML goes by the lines that are not indented. It is false for a table under a title like "Report: March".
func looksLikeYAML(content string) bool {
	fitting, all := 0, 0
	for line := range strings.SplitSeq(content, "\n") {
		if isBlank(line) || line[0] == ' ' || line[0] == '#' {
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
		content, err := io.ReadAll(io.LimitReader(text, maxYAMLBytes+1))
		if len(content) > maxYAMLBytes {
			err = fmt.Errorf("a YAML file may have up to %d MB; convert it to JSON Lines", maxYAMLBytes>>20)
		}
		var nodes []*yaml.Node
		for decoder := yaml.NewDecoder(bytes.NewReader(content)); err == nil; {
			var document yaml.Node
			if err = malformedYAML(decoder.Decode(&document)); err != nil {
				break
			}
			if keepAsWritten(&document); document.Content[0].Kind == yaml.SequenceNode {
				document = *document.Content[0]
			}
			nodes = append(nodes, document.Content...)
		}
		if !errors.Is(err, io.EOF) {
			yield(object{}, err)
			return
		}
		for i, node := range nodes {
			var value any
			err := malformedYAML(node.Decode(&value))
			next := newObject(node.Line, value)
			next.unended = i == len(nodes)-1 // Nothing marks the end of a YAML file.
			if (value != nil || err != nil) && !yield(next, err) {
				return
			}
		}
	}
}

func malformedYAML(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the YAML is malformed or cut short (%w); fix it, or export it again", err)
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
