package table

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	// listMark ends the name under which a list of objects is known, beside the names of its items' keys.
	listMark = "[]"
	// richMark ends the name of an editor's document, whose text must not be taken for the key's usual markup.
	richMark = "{}"
	// lineKey is a member that gives a nested object its own line, where the parser tells lines.
	lineKey = "\x00line"
	// maxDepth bounds the paths, whose lengths would add up to the square of a file's nesting.
	maxDepth = 32
)

// object is a JSON object, flattened like a row of CSV: {"a": [{"b": 1}, {"b": 2}]} has "a.b" twice.
type object struct {
	line         int
	members      map[string]any
	names, cells []string
	lists        map[string][]any // The lists of objects, by their paths.
	unended      bool
	err          error // Why it has no members.
}

func newObject(line int, value any) object {
	members, isObject := value.(map[string]any)
	if !isObject {
		return object{line: line, err: errors.New("it is not a JSON object; give each of a row's values a name")}
	}
	if own, known := members[lineKey].(int); known {
		line = own
	}
	if node, isEdge := members["node"].(map[string]any); isEdge { // A GraphQL edge stands for its node.
		members = node
	}
	flat := object{line: line, members: members, lists: map[string][]any{}}
	flat.names, flat.cells = make([]string, 0, 2*len(members)), make([]string, 0, 2*len(members))
	flat.addMembers("", members, 0)
	return flat
}

func (o *object) addMembers(prefix string, members map[string]any, depth int) {
	keys := slices.AppendSeq(make([]string, 0, len(members)), maps.Keys(members))
	slices.Sort(keys)
	for _, key := range keys {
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
			o.add(path+listMark, "", depth)
			o.lists[path] = append(o.lists[path], value...)
		}
		for _, item := range value {
			o.add(path, item, depth)
		}
	case nil:
		o.add(path, "", depth)
	case string:
		o.names, o.cells = append(o.names, path), append(o.cells, value)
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
