package collection

import (
	"cmp"
	"fmt"
	"slices"

	"match2/internal/weaviate"
	"match2/internal/weaviate/duplicates"
	"match2/reranker"
	"match2/schema"
)

// How the hybrid search weighs vectors against keywords.
const (
	titleFusion = "alpha: 0.75"
	// An imported question's vector is its title's alone. Taking hits from both searches in turn lets a body's words
	// find a question whose title says nothing. A query that is a title alone would lose candidates by that.
	bodyFusion = "alpha: 0.5, fusionType: rankedFusion"
)

func (s *Searcher) query(request Request) weaviate.Query {
	selection, limit := s.firstStage(request), cmp.Or(request.Candidates, DefaultCandidates)+len(request.Exclude)
	filters := slices.Clip(s.filters)
	// For a key that may not filter, they are dropped from the hits.
	if s.hidesDuplicates && s.reviewed && !s.tenantScoped {
		filters = append(filters, clause(duplicates.MarkProperty, "NotEqual", "valueBoolean", "true"))
	}
	if len(filters) > 0 {
		selection += ", where: " + joined("And", filters...)
	}

	fields := append(s.summaryFields(), s.shown...)
	if !request.SkipAnswers {
		fields = append(fields, s.fields()...)
	}
	score := "score"
	if request.Rerank != nil {
		score = s.rerankField(request, limit)
	}
	return weaviate.Query{
		Collection: s.class.Class,
		Arguments:  []string{selection, fmt.Sprintf("limit: %d", limit)},
		Fields:     append(fields, "_additional { id "+score+" }"),
	}
}

func (s *Searcher) firstStage(request Request) string {
	// Keyword search would look up every word of a pasted log.
	text := reranker.Request{Query: request.Text}.Clipped().Query
	arguments := fmt.Sprintf("query: %s, properties: %s", weaviate.Literal(text),
		weaviate.Literal(s.searchedProperties(request)))
	if s.KeywordsOnly() {
		return "bm25: {" + arguments + "}"
	}
	fusion := titleFusion
	if s.ReadsBodies() && !(s.Settings.TitleAlone && reranker.IsTitle(request.Text)) {
		fusion = bodyFusion
	}
	return fmt.Sprintf("hybrid: {%s, %s%s}", arguments, fusion, s.vector.Target())
}

// searchedProperties are those in which the keyword search looks. It refuses one that has no index.
func (s *Searcher) searchedProperties(request Request) []string {
	wordings := schema.Property(s.class, s.Settings.Wordings)
	if request.SkipWordings || wordings == nil || wordings.IndexSearchable != nil && !*wordings.IndexSearchable {
		return s.Settings.QuestionProperties
	}
	return append(slices.Clip(s.Settings.QuestionProperties), wordings.Name)
}

// rerankField always gives topN and minScore, so that the collection's own settings drop no candidates.
func (s *Searcher) rerankField(request Request, limit int) string {
	if request.Rerank.TopN > 0 {
		limit = min(limit, request.Rerank.TopN)
	}
	arguments := fmt.Sprintf("query: %s, topN: %d, minScore: %s",
		weaviate.Literal(request.Text), limit, weaviate.Literal(request.Rerank.MinScore))
	if request.Rerank.Model != "" {
		arguments += ", model: " + weaviate.Literal(request.Rerank.Model)
	}
	if s.addedBodies {
		arguments += ", properties: " + weaviate.Literal(s.Settings.QuestionProperties)
	}
	if len(request.Exclude) > 0 {
		arguments += ", exclude: " + weaviate.Literal(request.Exclude)
	}
	return "rerank(" + arguments + ") { score answerId model cut passage }"
}
