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

func TestHTMLIsConvertedOnceForEachTenant(t *testing.T) {
	const paragraphs = 1000
	cache, question := NewHTMLCache(), titled(strings.Repeat("<p>Run <code>nohup</code></p>", paragraphs))
	assert.Less(t, testing.AllocsPerRun(3, func() { cache.Build("acme", inHTML, question, nil) }), paragraphs/10.0)
	tenant := "acme"
	assert.Greater(t, testing.AllocsPerRun(3, func() { tenant += "2"; cache.Build(tenant, inHTML, question, nil) }), float64(paragraphs))
}
