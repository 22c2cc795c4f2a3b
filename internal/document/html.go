package document

import (
	"strings"

	"golang.org/x/net/html"
)

// HTMLToText returns the text of an HTML fragment, one line per block. Code keeps its layout, and
// banners that name a post's duplicates are dropped. What only looks like a tag, such as
// List<String>, stays. It accepts any input, and takes time in proportion to its length.
func HTMLToText(fragment string) string {
	// Tokens, not a tree: building a tree is quadratic on deep nesting, or refuses it.
	tokens := html.NewTokenizer(strings.NewReader(fragment))
	var text page
	for {
		switch token := tokens.Next(); token {
		case html.ErrorToken:
			text.write(string(tokens.Raw())) // A "<" that nothing closed.
			return text.String()
		case html.TextToken:
			text.write(string(tokens.Text()))
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			raw := string(tokens.Raw())
			name, role := elementOf(raw)
			if role != hidden || token == html.SelfClosingTagToken {
				tokens.NextIsNotRawText()
			}
			switch {
			case role == notAnElement:
				text.write(html.UnescapeString(raw))
			case token == html.EndTagToken:
				text.close(name, role)
			case token == html.SelfClosingTagToken:
				text.open(name, role)
				text.close(name, role)
			default:
				text.open(name, role)
			}
		case html.CommentToken, html.DoctypeToken:
		}
	}
}

// HasMarkup says whether text holds an end tag or a line break of HTML. A lone <b> or <Object>
// does not count: plain text about programs is full of them.
func HasMarkup(text string) bool {
	for {
		start := strings.IndexByte(text, '<')
		if start < 0 {
			return false
		}
		tag := text[start:]
		name, role := elementOf(tag)
		if role != notAnElement && (tag[1] == '/' || name == "br") {
			return true
		}
		text = tag[1:]
	}
}
