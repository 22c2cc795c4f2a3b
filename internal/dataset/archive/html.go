package archive

import (
	"html"
	"regexp"
	"strings"

	"match2/internal/dataset/table"
	"match2/internal/document"
)

// HTMLMode says which texts of a table are HTML.
type HTMLMode string

// The modes. The zero value is HTMLAuto.
const (
	HTMLAuto   HTMLMode = "auto"
	HTMLAlways HTMLMode = "always"
	HTMLNever  HTMLMode = "never"
)

// htmlSampleRows is how many rows decide whether a column is HTML.
const htmlSampleRows = 200

var (
	paragraphs = regexp.MustCompile(`(?is)^(<blockquote>\s*)?<p[ >].*</[a-z0-9]+>$`)
	codeFence  = regexp.MustCompile("(?m)^ {0,3}```")
	entity     = regexp.MustCompile(`&([a-zA-Z]+|#[0-9]+|#[xX][0-9a-fA-F]+);`)
)

// htmlCleaner judges by the column, because one text cannot tell: "Use <b>x</b>" may be HTML, or a
// plain answer about HTML.
type htmlCleaner struct {
	mode          HTMLMode
	texts, marked [firstKeptColumn]int
	keptMarkup    int
}

func newHTMLCleaner(mode HTMLMode, sample []table.Row) htmlCleaner {
	c := htmlCleaner{mode: mode}
	for _, row := range sample[:min(len(sample), htmlSampleRows)] {
		for _, column := range []int{questionColumn, subjectColumn, bodyColumn, openingColumn, answerColumn, wordingsColumn, repliesColumn, postText} {
			c.observe(row.Text(column), column)
		}
		for _, item := range row.Items {
			c.observe(item.Text(postText), postsColumn)
		}
	}
	return c
}

func (c *htmlCleaner) observe(text string, column int) {
	if text != "" {
		c.texts[column]++
	}
	if document.HasMarkup(text) {
		c.marked[column]++
	}
}

func (c *htmlCleaner) text(text string, column int) string {
	inHTMLColumn := c.marked[column] > 0 && 2*c.marked[column] >= c.texts[column]
	switch marked := document.HasMarkup(text); {
	case c.mode == HTMLNever:
	case c.mode == HTMLAlways, marked && (inHTMLColumn && !hasMarkdownCode(text) || paragraphs.MatchString(text)):
		text = document.HTMLToText(text)
	case marked:
		c.keptMarkup++
	case inHTMLColumn && !hasMarkdownCode(text):
		text = entity.ReplaceAllStringFunc(text, html.UnescapeString)
	case entity.MatchString(text) && html.UnescapeString(text) != text:
		c.keptMarkup++
	}
	return tidy(text)
}

// hasMarkdownCode knows a text whose code would lose its lines and tags if it were read as HTML.
func hasMarkdownCode(text string) bool {
	return strings.Contains(text, "```") && !strings.Contains(text, "<pre") && codeFence.MatchString(text)
}
