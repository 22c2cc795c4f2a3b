package serving

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"match2/internal/serving/cohere"
	"match2/reranker"
)

// clientDefaults are the prefixes of the default model names in Cohere's, Jina's and Infinity's clients.
var clientDefaults = []string{cohere.ModelPrefix, "jina-reranker-", "default/not-specified"}

func isClientDefault(model string) bool {
	return slices.ContainsFunc(clientDefaults, func(prefix string) bool { return strings.HasPrefix(model, prefix) })
}

// rerankRequest is Cohere's request with the other rerank APIs' additions. Every rerank route reads this.
type rerankRequest struct {
	cohere.Request[[]json.RawMessage]

	RankFields      []string `json:"rank_fields"`      // Cohere v1
	ReturnDocuments *bool    `json:"return_documents"` // Cohere v1, Jina and Infinity
	RawScores       *bool    `json:"raw_scores"`       // Infinity and TEI

	Texts      []json.RawMessage `json:"texts"`       // TEI
	ReturnText bool              `json:"return_text"` // TEI
	Property   *string           `json:"property"`    // Weaviate's reranker-transformers

	bareDocuments bool // A string is given back as it was sent, and not as {"text": ...}.
}

// rerankV1 follows Cohere v1, Jina and vLLM, whose clients expect the documents back by default.
// To vLLM, a top_n of 0 means all.
func (s *service) rerankV1(ctx context.Context, request rerankRequest) (cohere.Reply, error) {
	request.ReturnDocuments = cmp.Or(request.ReturnDocuments, new(true))
	if request.TopN != nil && *request.TopN == 0 {
		request.TopN = nil
	}
	return s.rerank(ctx, request)
}

// rerank answers in Cohere's v2 format. The other routes adapt a request to it, and its reply back.
func (s *service) rerank(ctx context.Context, request rerankRequest) (cohere.Reply, error) {
	query, err := request.query()
	if err != nil {
		return cohere.Reply{}, err
	}
	reader := documentReader{rankFields: request.RankFields, storedTexts: request.Property != nil}
	if query.Tenant == "" && s.Lookup != nil {
		// Even a text that no sweep has seen may be the collection's, and may be deleted before one does.
		query.Followed = true
		if texts := stringsAmong(request.Documents); len(texts) > 0 {
			if reader.followed, err = s.Lookup(ctx, texts); err != nil {
				return cohere.Reply{}, fmt.Errorf("cannot read the followed collection: %w", err)
			}
		}
	}
	documents, origins, err := reader.readAll(request.Documents)
	if err != nil {
		return cohere.Reply{}, err
	}
	ranking, err := reranker.Rank(ctx, s.scorer, query, documents)
	if errors.Is(err, reranker.ErrUnknownModel) && isClientDefault(query.Model) {
		query.Model = reranker.DefaultModel
		ranking, err = reranker.Rank(ctx, s.scorer, query, documents)
	}
	if err != nil {
		return cohere.Reply{}, err
	}
	reply := cohere.Reply{
		ID:      rand.Text(),
		Model:   cmp.Or(query.Model, reranker.DefaultModel),
		Results: []cohere.Result{},
		Usage:   cohere.Usage{PromptTokens: ranking.Stats.Tokens, TotalTokens: ranking.Stats.Tokens},
		Meta:    cohere.Meta{MissingAnswers: ranking.Unanswered, Stats: ranking.Stats, ModelID: ranking.ModelID},
	}
	// A stock reranker cannot tell apart the questions that have one text, so the best of them counts.
	listed := map[int]bool{}
	for _, ranked := range ranking.Results {
		from := origins[ranked.Index]
		if ranked.Index = from.index; from.followed {
			// The service's key gives no right to read the collection.
			ranked.Passage, ranked.Wording = "", ""
		}
		if !listed[from.index] && (request.TopN == nil || len(listed) < *request.TopN) {
			listed[from.index], reply.Results = true, append(reply.Results, request.resultOf(ranked))
		}
	}
	return reply, nil
}

func (r rerankRequest) query() (reranker.Query, error) {
	query := reranker.Query{Model: r.Model, Text: r.Query, Background: r.Background, Tenant: r.Tenant}
	if r.Documents == nil {
		return query, invalid(`"documents" is missing; give a list of strings or of {"question", "answer"}`)
	} else if len(r.Documents) > reranker.MaxCandidates {
		return query, errTooMany
	}
	if r.TopN != nil && *r.TopN < 1 {
		return query, invalid("top_n is %d; it must be 1 or more", *r.TopN)
	}
	return query, cmp.Or(
		checkNames("model", r.Model), checkNames("tenant", r.Tenant), checkNames("rank_fields", r.RankFields...))
}

func (r rerankRequest) resultOf(ranked reranker.Ranked) cohere.Result {
	result := cohere.Result{
		Index: ranked.Index, Score: &ranked.Score, AnswerUsed: ranked.Answer != reranker.NoAnswer,
		Cut: ranked.Cut.Names(), Wording: ranked.Wording, Passage: ranked.Passage,
	}
	if r.RawScores != nil && *r.RawScores {
		result.Score = new(logit(ranked.Score))
	}
	if r.ReturnDocuments != nil && *r.ReturnDocuments {
		sent := r.Documents[ranked.Index]
		if result.Document = sent; isString(sent) && !r.bareDocuments {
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
