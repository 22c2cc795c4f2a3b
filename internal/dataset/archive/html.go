package archive

import (
	"html"
	"iter"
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
	texts, marked [answerColumn + 1]int
	keptMarkup    int
}

// afterSampling yields the same rows, but only once the first of them have been looked at.
func (c *htmlCleaner) afterSampling(rows iter.Seq2[table.Row, error]) iter.Seq2[table.Row, error] {
	type result struct {
		row table.Row
		err error
	}
	return func(yield func(table.Row, error) bool) {
		next, stop := iter.Pull2(rows)
		defer stop()
		var sample []result
		for len(sample) < htmlSampleRows {
			row, err, more := next()
			if !more {
				break
			}
			if sample = append(sample, result{row, err}); err == nil {
				c.observe(row)
			}
		}
		for _, early := range sample {
			if !yield(early.row, early.err) {
				return
			}
		}
		for row, err, more := next(); more; row, err, more = next() {
			if !yield(row, err) {
				return
			}
		}
	}
}

func (c *htmlCleaner) observe(row table.Row) {
	for column := questionColumn; column <= answerColumn; column++ {
		text := row.Text(column)
		if text != "" {
			c.texts[column]++
		}
		if document.HasMarkup(text) {
			c.marked[column]++
		}
	}
}

func (c *htmlCleaner) text(row table.Row, column int) string {
	text := row.Text(column)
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
