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
	Followed   bool   // as in Request
}

// Document is an archived question with the answers to try. The best score counts.
type Document struct {
	Question string
	Answers  []string
	// Wordings are other ways in which the question was asked. Its score is a soft mean over it and ScoredWordings.
	Wordings []string
}

// Ranked is a document's place in a ranking.
type Ranked struct {
	Index  int // among the documents given
	Score  float64
	Answer int // index of the answer that gave the score, or NoAnswer
	Cut    Cut
	// Wording is the one of the document's that scored highest. It is empty if the question itself did.
	Wording string
}

// Ranking holds the documents that were kept, best first. Ties keep the order they came in.
type Ranking struct {
	Results    []Ranked
	Unanswered int // documents scored on the question alone, kept or not
	Stats      Stats
	ModelID    string // as in Result
}

// Rank scores the documents and orders them.
func Rank(ctx context.Context, scorer Scorer, query Query, documents []Document) (Ranking, error) {
	request := Request{Model: query.Model, Query: query.Text, Candidates: CandidatesOf(documents), Background: query.Background, Tenant: query.Tenant, Followed: query.Followed}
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

	ranking := Ranking{Stats: result.Stats, ModelID: result.ModelID}
	scores := result.Scores
	for i, document := range documents {
		wordings := document.ScoredWordings()
		tried := len(document.answersToScore()) * (1 + len(wordings))
		ranked := best(i, scores[:tried], wordings)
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
		wordings := document.ScoredWordings()
		for _, answer := range document.answersToScore() {
			candidates = append(candidates, Candidate{Question: document.Question, Answer: answer})
			for _, wording := range wordings {
				candidates = append(candidates, Candidate{Question: wording, Answer: answer, WordingOf: document.Question})
			}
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
// The scores are in the order of CandidatesOf.
func best(index int, scores []Score, wordings []string) (ranked Ranked) {
	texts := append([]string{""}, wordings...)
	for answer := range len(scores) / len(texts) {
		score, highest := overWordings(scores[answer*len(texts):][:len(texts)])
		next := Ranked{Index: index, Score: score.Value, Answer: NoAnswer, Cut: score.Cut, Wording: texts[highest]}
		if score.AnswerUsed {
			next.Answer = answer
		}
		if answer == 0 || score.AnswerUsed && (ranked.Answer == NoAnswer || score.Value > ranked.Score) {
			ranked = next
		}
	}
	return ranked
}
