package reranker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// NoAnswer is Ranked.Answer for a document that was scored on its question alone.
const NoAnswer = -1

// Query says how to rank documents.
type Query struct {
	Model      string
	Text       string
	TopN       int // 0 keeps all
	MinScore   float64
	Background bool   // as in Request
	Tenant     string // as in Request
}

// Document is an archived question with the answers to try. The best score counts.
type Document struct {
	Question string
	Answers  []string
}

// Ranked is a document's place in a ranking.
type Ranked struct {
	Index  int // among the documents given
	Score  float64
	Answer int // index of the answer that gave the score, or NoAnswer
	Cut    Cut
}

// Ranking holds the documents that were kept, best first. Ties keep the order they came in.
type Ranking struct {
	Results    []Ranked
	Unanswered int // documents scored on the question alone, kept or not
	Stats      Stats
	StandIn    string // as in Result
}

// Rank scores the documents and orders them.
func Rank(ctx context.Context, scorer Scorer, query Query, documents []Document) (Ranking, error) {
	request := Request{Model: query.Model, Query: query.Text, Candidates: CandidatesOf(documents), Background: query.Background, Tenant: query.Tenant}
	if err := request.Validate(); err != nil {
		return Ranking{}, err
	}
	result, err := scorer.Score(ctx, request)
	if err != nil {
		return Ranking{}, err
	}
	if len(result.Scores) != len(request.Candidates) {
		return Ranking{}, fmt.Errorf("the scorer gave %d scores for %d candidates", len(result.Scores), len(request.Candidates))
	}

	ranking := Ranking{Stats: result.Stats, StandIn: result.StandIn}
	scores := result.Scores
	for i, document := range documents {
		tried := len(document.answersToScore())
		ranked := best(i, scores[:tried])
		scores = scores[tried:]
		if ranked.Answer == NoAnswer {
			ranking.Unanswered++
		}
		if ranked.Score >= query.MinScore {
			ranking.Results = append(ranking.Results, ranked)
		}
	}
	slices.SortStableFunc(ranking.Results, func(a, b Ranked) int { return cmp.Compare(b.Score, a.Score) })
	if query.TopN > 0 && query.TopN < len(ranking.Results) {
		ranking.Results = ranking.Results[:query.TopN]
	}
	return ranking, nil
}

// CandidatesOf returns what Rank scores for the documents, which is what there is to warm.
func CandidatesOf(documents []Document) (candidates []Candidate) {
	for _, document := range documents {
		for _, answer := range document.answersToScore() {
			candidates = append(candidates, Candidate{document.Question, answer})
		}
	}
	return candidates
}

func (d Document) answersToScore() []string {
	if len(d.Answers) == 0 {
		return []string{""}
	}
	return d.Answers
}

// best prefers any score that used an answer, so that an empty answer does not compete with real ones.
func best(index int, scores []Score) Ranked {
	ranked := Ranked{Index: index, Score: scores[0].Value, Answer: NoAnswer, Cut: scores[0].Cut}
	for i, score := range scores {
		if score.AnswerUsed && (ranked.Answer == NoAnswer || score.Value > ranked.Score) {
			ranked.Score, ranked.Answer, ranked.Cut = score.Value, i, score.Cut
		}
	}
	return ranked
}
