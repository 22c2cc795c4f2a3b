package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var yamlLine = regexp.MustCompile(`^(---(\s|$)|\.\.\.$|%YAML |-(\s|$)|[^,;|\t:]+:( |$))`)

// looksLikeYAML goes by the lines that are not indented. It is false for a table under a title like "Report: March".
func looksLikeYAML(content string) bool {
	fitting, all := 0, 0
	for line := range strings.SplitSeq(content, "\n") {
		if strings.TrimSpace(line) == "" || line[0] == ' ' || line[0] == '#' {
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

// readYAML has a limit because the parser holds a whole document, at many times its size.
func (r *reader) readYAML(text io.Reader, yield sink) error {
	content, err := io.ReadAll(io.LimitReader(text, maxRowBytes+1))
	if len(content) > maxRowBytes {
		err = fmt.Errorf("a YAML file may have up to %d MB; convert it to JSON Lines", maxRowBytes>>20)
	}
	if err != nil {
		return err
	}
	var rows []result
	collect := func(row Row, err error) bool {
		rows = append(rows, result{row, err})
		return true
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); err == nil; {
		var document yaml.Node
		if err = decoder.Decode(&document); err != nil {
			break
		}
		if keepAsWritten(&document); document.Content[0].Kind == yaml.SequenceNode {
			document = *document.Content[0]
		}
		for _, node := range document.Content {
			var value any
			if err = cmp.Or(err, node.Decode(&value)); value != nil {
				r.emit(newObject(node.Line, value), Row{}, collect)
			}
		}
	}
	if !errors.Is(err, io.EOF) {
		return fmt.Errorf("the YAML is malformed or cut short (%w); fix it, or export it again", err)
	}
	for i, next := range rows {
		if next.row.Unended = i == len(rows)-1; !yield(next.row, next.err) { // Nothing marks the end of a YAML file.
			break
		}
	}
	return nil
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
