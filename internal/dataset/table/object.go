package table

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	// ListMark ends the name under which a list of objects is known, beside the names of its items' keys.
	ListMark = "[]"
	// richMark ends the name of an editor's document, whose text must not be taken for the key's usual markup.
	richMark = "{}"
	// lineKey is a member that gives a nested object its own line, where the parser tells lines.
	lineKey = "\x00line"
	// maxDepth bounds the paths, whose lengths would add up to the square of a file's nesting.
	maxDepth = 32
)

// object is a value of JSON or YAML, with the row that it would be.
type object struct {
	Row
	members map[string]any // Nil if it is no object.
}

func newObject(line int, value any) object {
	o := object{Row: Row{Line: line, lists: map[string][]any{}}}
	if load, is := value.(spilled); is {
		value = load()
	}
	o.members, _ = value.(map[string]any)
	if own, known := o.members[lineKey].(int); known {
		o.Line = own
	}
	if node, isEdge := o.members["node"].(map[string]any); isEdge { // A GraphQL edge stands for its node.
		o.members = node
	}
	o.addMembers("", o.members, 0)
	return o
}

func (o *object) addMembers(prefix string, members map[string]any, depth int) {
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if key != lineKey && depth < maxDepth {
			o.add(prefix+key, members[key], depth)
		}
	}
}

func (o *object) add(path string, value any, depth int) {
	switch value := value.(type) {
	case map[string]any:
		if _, hasContent := value["content"].([]any); hasContent && value["type"] == "doc" {
			var text strings.Builder
			writeRichText(&text, value)
			o.add(path+richMark, text.String(), depth)
		} else {
			o.addMembers(path+".", value, depth+1)
		}
	case []any:
		if len(value) == 0 {
			o.add(path, "", depth)
		}
		if len(value) == 0 || isObject(value[0]) {
			o.add(path+ListMark, "", depth)
			o.lists[path] = append(o.lists[path], value...)
		}
		for _, item := range value {
			o.add(path, item, depth)
		}
	case spilled:
	case nil:
		o.add(path, "", depth)
	case string:
		o.keys, o.cells = append(o.keys, path), append(o.cells, value)
	default:
		o.add(path, fmt.Sprint(value), depth)
	}
}

func isObject(value any) bool {
	_, is := value.(map[string]any)
	return is
}

// writeRichText writes a node of an editor's document, such as Atlassian's, with a line for each block.
func writeRichText(text *strings.Builder, value any) {
	node, _ := value.(map[string]any)
	attributes, _ := node["attrs"].(map[string]any)
	// A mention, an emoji or a link's card has its words among its attributes.
	for _, words := range []any{node["text"], attributes["text"], attributes["url"]} {
		if words, is := words.(string); is {
			text.WriteString(words)
			break
		}
	}
	children, _ := node["content"].([]any)
	for _, child := range children {
		writeRichText(text, child)
	}
	switch node["type"] {
	case "paragraph", "heading", "codeBlock", "code_block", "hardBreak", "hard_break", "taskItem", "decisionItem",
		"blockCard":
		text.WriteByte('\n')
	}
}
