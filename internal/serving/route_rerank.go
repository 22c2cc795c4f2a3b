package serving

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"

	"match2/internal/serving/cohere"
	"match2/internal/serving/wire"
	"match2/reranker"
)

// clientsDefaults start the model names that Cohere's, Jina's and Infinity's clients send when they are given none.
var clientsDefaults = []string{cohere.ModelPrefix, "jina-reranker-", "default/not-specified"}

// rerankRequest is the wire format with what the other rerank APIs add to it. Every rerank route reads this.
type rerankRequest struct {
	wire.Request[list[json.RawMessage]]

	WordingOf       list[string] `json:"wording_of"`       // the wire format's, bounded
	RankFields      list[string] `json:"rank_fields"`      // Cohere v1
	ReturnDocuments *bool        `json:"return_documents"` // Cohere v1, Jina and Infinity
	RawScores       *bool        `json:"raw_scores"`       // Infinity and TEI

	Texts      list[json.RawMessage] `json:"texts"`       // TEI
	ReturnText bool                  `json:"return_text"` // TEI
	Property   *string               `json:"property"`    // Weaviate's reranker-transformers
}

type rerankReply = wire.Reply[reranker.Stats]

// rerankV2 answers the wire format itself. The other routes adapt a request to it, and its reply back.
func (s *service) rerankV2(ctx context.Context, request rerankRequest) (any, error) {
	return s.rerank(ctx, request)
}

// rerankV1 answers the clients of Cohere v1, Jina and vLLM.
func (s *service) rerankV1(ctx context.Context, request rerankRequest) (any, error) {
	return s.rerank(ctx, request.withV1Defaults())
}

// withV1Defaults follows Jina and vLLM, whose clients expect the documents back unasked. To vLLM, a top_n of 0 means all.
func (r rerankRequest) withV1Defaults() rerankRequest {
	r.ReturnDocuments = cmp.Or(r.ReturnDocuments, new(true))
	if r.TopN != nil && *r.TopN == 0 {
		r.TopN = nil
	}
	return r
}

func (s *service) rerank(ctx context.Context, request rerankRequest) (rerankReply, error) {
	query, err := request.query()
	if err != nil {
		return rerankReply{}, err
	}
	documents, err := documentReader{rankFields: request.RankFields, storedTexts: request.Property != nil}.readAll(request.Documents)
	if err != nil {
		return rerankReply{}, err
	}
	scorer := s.scorer
	if request.WordingOf != nil {
		scorer = wordingScorer{scorer, request.WordingOf}
	}
	ranking, err := reranker.Rank(ctx, scorer, query, documents)
	isClientsDefault := slices.ContainsFunc(clientsDefaults, func(prefix string) bool { return strings.HasPrefix(query.Model, prefix) })
	if errors.Is(err, reranker.ErrUnknownModel) && isClientsDefault {
		query.Model = reranker.DefaultModel
		ranking, err = reranker.Rank(ctx, scorer, query, documents)
	}
	if err != nil {
		return rerankReply{}, err
	}
	reply := rerankReply{
		ID:      rand.Text(),
		Model:   cmp.Or(query.Model, reranker.DefaultModel),
		Results: make([]wire.Result, len(ranking.Results)),
		Usage:   wire.Usage{PromptTokens: ranking.Stats.Tokens, TotalTokens: ranking.Stats.Tokens},
		Meta:    wire.Meta[reranker.Stats]{MissingAnswers: ranking.Unanswered, Stats: ranking.Stats, ModelID: ranking.ModelID},
	}
	for i, ranked := range ranking.Results {
		reply.Results[i] = request.resultOf(ranked)
	}
	return reply, nil
}

// wordingScorer gives the candidates of a remote scorer their WordingOf back.
type wordingScorer struct {
	reranker.Scorer
	wordingOf []string
}

func (s wordingScorer) Score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	if len(s.wordingOf) != len(request.Candidates) {
		return reranker.Result{}, invalid(`"wording_of" has %d items for %d candidates`, len(s.wordingOf), len(request.Candidates))
	}
	for i, question := range s.wordingOf {
		request.Candidates[i].WordingOf = question
	}
	return s.Scorer.Score(ctx, request)
}

func (r rerankRequest) query() (reranker.Query, error) {
	query := reranker.Query{Model: r.Model, Text: r.Query, Background: r.Background, Tenant: r.Tenant}
	if r.TopN != nil {
		if query.TopN = *r.TopN; query.TopN < 1 {
			return query, invalid("top_n is %d; it must be 1 or more", query.TopN)
		}
	}
	return query, cmp.Or(checkNames("model", r.Model), checkNames("tenant", r.Tenant), checkNames("rank_fields", r.RankFields...))
}

func (r rerankRequest) resultOf(ranked reranker.Ranked) wire.Result {
	result := wire.Result{
		Index: ranked.Index, Score: &ranked.Score, AnswerUsed: ranked.Answer != reranker.NoAnswer, Cut: ranked.Cut.Names(), Wording: ranked.Wording,
	}
	if r.RawScores != nil && *r.RawScores {
		result.Score = new(logit(ranked.Score))
	}
	if r.ReturnDocuments != nil && *r.ReturnDocuments {
		sent := r.Documents[ranked.Index]
		if result.Document = sent; isString(sent) {
			result.Document = map[string]json.RawMessage{textKey: sent}
		}
	}
	return result
}

// logit undoes the sigmoid. It stays finite where a score has rounded to 0 or 1.
func logit(score float64) float64 {
	const margin = 1e-15
	score = min(max(score, margin), 1-margin)
	return math.Log(score / (1 - score))
}
