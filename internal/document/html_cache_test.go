package document

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"match2/reranker"
	"match2/schema"
)

var inHTML = schema.Settings{
	TextFormat: schema.FormatHTML, QuestionProperties: []string{"title", "body"}, Answer: schema.AnswerPath{Property: "title"}, AnswerLimit: 1,
}

func titled(title string) Object {
	return Object{Properties: map[string]any{"title": title, "body": "<p>More</p>"}}
}

func TestCachedHTMLIsScoredAsIfConverted(t *testing.T) {
	scored := func(d reranker.Document, _ []string) reranker.Request {
		return reranker.Request{Candidates: reranker.CandidatesOf([]reranker.Document{d})}.Clipped()
	}
	titles := []string{"", " <br> ", "<b>Why</b> &amp; how?", "<b>Why</b> &amp; when?"}
	for short := range 6 {
		start := "<pre>" + strings.Repeat("a", reranker.MaxTextBytes-short)
		titles = append(titles, start+"🎉🎉🎉", start+strings.Repeat(" ", 20)+"b")
	}
	cache := NewHTMLCache()
	for _, title := range append(titles, titles...) {
		assert.Equal(t, scored(Build(inHTML, titled(title), nil)), scored(cache.Build("", inHTML, titled(title), nil)))
	}
}

func TestConvertedHTMLIsKeptOnceForEachTenant(t *testing.T) {
	cache := NewHTMLCache()
	for _, tenant := range []string{"acme", "acme", "bolt"} {
		cache.Build(tenant, inHTML, titled("<p>Why?</p>"), nil)
	}
	assert.Equal(t, 4, cache.texts.EstimatedSize(), "a title and a body for each")
}
