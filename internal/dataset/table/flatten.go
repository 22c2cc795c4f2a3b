package table

import (
	"fmt"
	"strings"
)

// listMark ends the name under which a list of objects is known, beside the names of its items' keys.
const listMark = "[]"

// lineKey is a member that gives a nested object its own line, where the parser tells lines.
const lineKey = "\x00line"

// maxDepth bounds the paths, whose lengths would add up to the square of a file's nesting.
const maxDepth = 32

// object is a JSON object, flattened: {"a": [{"b": 1}, {"b": 2}]} has "a.b" with the items 1 and 2.
type object struct {
	line    int
	members map[string]any
	fields  map[string][]string
	lists   map[string][]any // The lists of objects, by their names with listMark.
	err     error            // Why it has no fields.
}

func newObject(line int, members map[string]any) object {
	if own, known := members[lineKey].(int); known {
		line = own
	}
	flat := object{line: line, members: members, fields: make(map[string][]string, len(members)), lists: map[string][]any{}}
	flat.addMembers("", members, 0)
	return flat
}

func (o object) addMembers(prefix string, members map[string]any, depth int) {
	for key, member := range members {
		if key != lineKey && depth < maxDepth {
			o.add(prefix+key, member, depth)
		}
	}
}

func (o object) add(path string, value any, depth int) {
	switch value := value.(type) {
	case map[string]any:
		if _, hasContent := value["content"].([]any); hasContent && value["type"] == "doc" {
			var text strings.Builder
			writeRichText(&text, value)
			o.add(path, text.String(), depth)
		} else {
			o.addMembers(path+".", value, depth+1)
		}
	case []any:
		if len(value) == 0 {
			o.add(path, nil, depth)
		}
		if len(value) == 0 || isObject(value[0]) {
			o.fields[path+listMark], o.lists[path+listMark] = nil, append(o.lists[path+listMark], value...)
		}
		for _, item := range value {
			o.add(path, item, depth)
		}
	case nil:
		o.fields[path] = append(o.fields[path], "")
	case string:
		o.fields[path] = append(o.fields[path], value)
	default:
		o.fields[path] = append(o.fields[path], fmt.Sprint(value))
	}
}

func isObject(value any) bool {
	_, is := value.(map[string]any)
	return is
}

// objectsOf returns the objects of a list, or the value itself if it is one. A GraphQL edge stands for its node.
func objectsOf(value any) (objects []map[string]any) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		members, is := item.(map[string]any)
		if node, isEdge := members["node"].(map[string]any); isEdge {
			members = node
		}
		if is {
			objects = append(objects, members)
		}
	}
	return objects
}

// writeRichText writes a node of an editor's document, such as Atlassian's, with a line for each block.
func writeRichText(text *strings.Builder, node map[string]any) {
	attributes, _ := node["attrs"].(map[string]any)
	// A mention, an emoji or a link's card has its words among its attributes.
	for _, words := range []any{node["text"], attributes["text"], attributes["url"]} {
		if words, is := words.(string); is {
			text.WriteString(words)
			break
		}
	}
	for _, child := range objectsOf(node["content"]) {
		writeRichText(text, child)
	}
	switch node["type"] {
	case "paragraph", "heading", "codeBlock", "code_block", "hardBreak", "hard_break", "taskItem", "decisionItem", "blockCard":
		text.WriteByte('\n')
	}
}
