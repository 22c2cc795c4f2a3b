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
	// Title, if set, is the Question without its body. A query of one line is scored against both, and the better
	// score counts, because a body lowers the score of a query that has none.
	Title   string
	Answers []string
	// Wordings are other ways in which the question was asked. Its score is a soft mean over it and ScoredWordings.
	Wordings []string
	Links    Links

	namesakes int // how many other questions of its list have its Title
}

// Ranked is a document's result in a ranking.
type Ranked struct {
	Index  int // among the documents given
	Score  float64
	Answer int // index of the answer that gave the score, or NoAnswer
	Cut    Cut
	// TitleAlone says that the document's Title gave the score, in the place of its Question.
	TitleAlone bool
	// Wording is the wording that scored highest, or the duplicate that gave its score in PreferAnswered.
	// It is empty if the question itself did.
	Wording string
	// Passage is the part of the answer that addresses the query, exactly as written. It is empty if there is none.
	Passage string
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
	request := Request{
		Model: query.Model, Query: query.Text,
		Background: query.Background, Tenant: query.Tenant, Followed: query.Followed,
	}
	documents = ScoredFor(query.Text, documents)
	counts := make([]int, len(documents))
	for i, document := range documents {
		candidates := document.Candidates()
		request.Candidates = append(request.Candidates, candidates...)
		counts[i] = len(candidates)
	}
	if err := request.Validate(); err != nil {
		return Ranking{}, err
	}
	result, err := scorer.Score(ctx, request)
	if err != nil {
		return Ranking{}, err
	}
	if len(result.Scores) != len(request.Candidates) {
		return Ranking{}, fmt.Errorf("the scorer gave %d scores for %d candidates",
			len(result.Scores), len(request.Candidates))
	}

	ranking := Ranking{Stats: result.Stats, ModelID: result.ModelID}
	results, values, scores := make([]Ranked, len(documents)), make([]float64, len(documents)), result.Scores
	for i, document := range documents {
		results[i] = document.Reduce(scores[:counts[i]])
		values[i], scores = results[i].Score, scores[counts[i]:]
	}
	for i, source := range PreferAnswered(documents, values) {
		results[i].Wording = documents[source].Question
	}
	for i, ranked := range results {
		ranked.Index, ranked.Score = i, values[i]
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

// CandidatesOf returns the candidates of all the documents.
func CandidatesOf(documents []Document) (candidates []Candidate) {
	for _, document := range documents {
		candidates = append(candidates, document.Candidates()...)
	}
	return candidates
}

// questions returns the Question, and the Title if that is another text.
func (d Document) questions() []string {
	if d.Title == "" || d.Title == d.Question {
		return []string{d.Question}
	}
	return []string{d.Question, d.Title}
}

// Candidates returns what is scored for the document: each answer with the question, and then with each wording.
// The same follows for the Title.
func (d Document) Candidates() (candidates []Candidate) {
	answers, wordings := d.Answers, d.ScoredWordings()
	if len(answers) == 0 {
		answers = []string{""}
	}
	for _, question := range d.questions() {
		for _, answer := range answers {
			candidates = append(candidates, Candidate{Question: question, Answer: answer})
			for _, wording := range wordings {
				candidates = append(candidates, Candidate{Question: wording, Answer: answer, WordingOf: question})
			}
		}
	}
	return candidates
}

// Reduce combines the scores of the document's Candidates into one. It leaves Index at 0.
// Each answer gets the soft mean over the wordings, and the best answer counts.
func (d Document) Reduce(scores []Score) (best Ranked) {
	wordings := append([]string{""}, d.ScoredWordings()...) // The first is the question itself.
	answers := max(1, len(d.Answers))
	for i, own := range slices.Collect(slices.Chunk(scores, len(wordings))) {
		score, highest := softMean(own)
		next := Ranked{
			Score: score.Value, Answer: NoAnswer, Cut: score.Cut, TitleAlone: i >= answers, Wording: wordings[highest],
		}
		if next.TitleAlone {
			next.Score /= float64(1 + d.namesakes)
		}
		if score.AnswerUsed {
			next.Answer, next.Passage = i%answers, score.Passage
		}
		// An empty answer does not compete with real ones.
		hadAnswer := best.Answer != NoAnswer
		if i == 0 || score.AnswerUsed && !hadAnswer || score.AnswerUsed == hadAnswer && next.Score > best.Score {
			best = next
		}
	}
	return best
}
