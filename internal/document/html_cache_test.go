package document

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"match2/reranker"
	"match2/schema"
)

var inHTML = schema.Settings{
	TextFormat: schema.FormatHTML, QuestionProperties: []string{"title", "body"},
	Answer: schema.AnswerPath{Property: "title"}, AnswerLimit: 1,
}

func titled(title string) Object {
	return Object{Properties: map[string]any{"title": title, "body": "<p>More</p>"}}
}

func TestCachedHTMLIsScoredAsIfConverted(t *testing.T) {
	scored := func(b Builder, title string) reranker.Request {
		return reranker.Request{Candidates: b.Build(titled(title), nil).Candidates()}.Clipped()
	}
	titles := []string{"", " <br> ", "<b>Why</b> &amp; how?", "<b>Why</b> &amp; when?"}
	for short := range 6 {
		start := "<pre>" + strings.Repeat("a", reranker.MaxTextBytes-short)
		titles = append(titles, start+"🎉🎉🎉", start+strings.Repeat(" ", 20)+"b")
	}
	cache := NewHTMLCache()
	for _, title := range append(titles, titles...) {
		assert.Equal(t, scored(Builder{inHTML, nil}, title), scored(Builder{inHTML, cache.For("")}, title))
	}
}

func TestConvertedHTMLIsKeptOnceForEachTenant(t *testing.T) {
	cache := NewHTMLCache()
	for _, tenant := range []string{"acme", "acme", "bolt"} {
		Builder{inHTML, cache.For(tenant)}.Build(titled("<p>Why?</p>"), nil)
	}
	assert.Equal(t, 4, cache.texts.EstimatedSize(), "a title and a body for each")
}
