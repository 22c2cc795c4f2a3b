// Package explain shows why Match² gave a score, for a terminal and as HTML.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"match2/internal/render"
	"match2/onnx"
	"match2/reranker"
)

// Format is the version of Explanation as JSON.
const Format = 1

// Explanation is one score, with the values that the model computed on the way to it.
type Explanation struct {
	Format   int    `json:"format"`
	Model    string `json:"model"`
	Query    string `json:"query"`
	Question string `json:"question"`
	Answer   string `json:"answer"`
	Passage  string `json:"passage,omitempty"` // the sentences of the answer that match the query best

	// With wordings, Score is the soft mean over them and the question. All else is of the one that scored BestScore:
	// Wording, or the question if that is empty.
	Wordings  int     `json:"wordings,omitempty"`
	Wording   string  `json:"wording,omitempty"`
	BestScore float64 `json:"best_score,omitempty"`

	Score              float64 `json:"score"`
	ScoreWithoutAnswer float64 `json:"score_without_answer"`
	Threshold          float64 `json:"threshold"` // the model's, from which a score means a duplicate
	Gate               float64 `json:"gate"`      // the weight of comparing the questions directly

	// The tokens are the parts in which the model reads a text. "##" marks one that is joined to the last.
	QueryTokens    []string `json:"query_tokens"`
	QuestionTokens []string `json:"question_tokens"`
	AnswerTokens   []string `json:"answer_tokens"`
	// Cut names the texts that were longer than the model reads. Unread holds, by the same names, the words that were left.
	Cut    []string          `json:"cut"`
	Unread map[string]string `json:"unread"`
	// The patterns are nil with no answer.
	QueryPattern      [][]float32 `json:"query_pattern"`      // query × answer tokens
	QuestionPattern   [][]float32 `json:"question_pattern"`   // question × answer tokens
	PatternSimilarity [][]float32 `json:"pattern_similarity"` // query × question tokens
}

// Engine is the part of onnx.Engine that explains.
type Engine interface {
	reranker.Scorer
	Explain(ctx context.Context, model, query string, candidate reranker.Candidate) (onnx.Explanation, error)
}

// Of scores one candidate with a model.
func Of(ctx context.Context, engine Engine, model, query string, candidate reranker.Candidate) (Explanation, error) {
	inside, err := engine.Explain(ctx, model, query, candidate)
	if err != nil {
		return Explanation{}, err
	}
	models, err := engine.Models(ctx)
	threshold := 0.0
	for _, described := range models {
		if described.Name == cmp.Or(model, reranker.DefaultModel) {
			threshold = described.Threshold
			break
		}
	}
	unread := map[string]string{}
	for name, tokens := range map[string][]string{"query": inside.QueryUnread, "question": inside.QuestionUnread, "answer": inside.AnswerUnread} {
		if len(tokens) > 0 {
			unread[name] = strings.TrimPrefix(strings.ReplaceAll(strings.Join(tokens, " "), " ##", ""), "##")
		}
	}
	return Explanation{
		Passage: inside.Passage, Cut: inside.Cut.Names(), Unread: unread,
		Format: Format, Model: model, Query: query, Question: candidate.Question, Answer: candidate.Answer,
		Score: inside.Score, ScoreWithoutAnswer: inside.ScoreWithoutAnswer, Threshold: threshold, Gate: inside.Gate,
		QueryTokens: inside.QueryTokens, QuestionTokens: inside.QuestionTokens, AnswerTokens: inside.AnswerTokens,
		QueryPattern: inside.QueryPattern, QuestionPattern: inside.QuestionPattern, PatternSimilarity: inside.PatternSimilarity,
	}, err
}

// HasPatterns is false if the questions could only be compared directly.
func (e Explanation) HasPatterns() bool { return len(e.QueryPattern) > 0 && len(e.QuestionPattern) > 0 }

// Decision sets the score against the threshold, without which 0.4 would read as a no.
func (e Explanation) Decision() string {
	side := "below"
	if e.Score >= e.Threshold {
		side = "reaches"
	}
	return fmt.Sprintf("%s the threshold for a duplicate, %g", side, e.Threshold)
}

// WordingInWords says which wording matched. It is empty for a question without any.
func (e Explanation) WordingInWords() string {
	if e.Wordings == 0 {
		return ""
	}
	best := "the question itself"
	if e.Wording != "" {
		best = "the wording “" + render.Shorten(e.Wording, 300) + "”"
	}
	return fmt.Sprintf("The score is a soft mean over the question and %s. The best match, which the rest explains, is %s, with %s.",
		render.Count(e.Wordings, "other wording", "other wordings"), best, render.Score(e.BestScore))
}

// GateInWords says how much the answer counted.
func (e Explanation) GateInWords() string {
	switch share := 1 - e.Gate; {
	case share < 0.05:
		return "The answer was left out, as it does not seem to belong to its question."
	case share < 0.25:
		return fmt.Sprintf("The answer counted a little (%.0f%%); the rest came from comparing the two questions.", 100*share)
	default:
		return fmt.Sprintf("The answer counted for %.0f%%; the rest came from comparing the two questions.", 100*share)
	}
}

// WithoutPatterns says why there are none.
func (e Explanation) WithoutPatterns() string {
	if len(e.QueryTokens) == 0 || len(e.QuestionTokens) == 0 {
		return "A question holds nothing but mail prefixes or \"(no subject)\", so it matches nothing."
	}
	return "There is no answer, so only the two questions were compared."
}

// Cuts says, for each text that was too long, where the model stopped reading.
func (e Explanation) Cuts() (sentences []string) {
	const shown = 200
	subjects := map[string]string{"query": "The new question", "question": "The archived question", "answer": "The answer"}
	for _, name := range e.Cut {
		sentence := subjects[name] + " is longer than the model reads."
		if rest := e.Unread[name]; rest != "" {
			sentence += fmt.Sprintf(" Not read: %s", render.Shorten(rest, shown))
		}
		sentences = append(sentences, sentence)
	}
	return sentences
}

// WriteText prints the scores, the passage, and the parts of the answer that match best.
func (e Explanation) WriteText(w io.Writer) error {
	var text strings.Builder
	line := func(name, format string, args ...any) {
		fmt.Fprintf(&text, "%-28s %s\n", name, fmt.Sprintf(format, args...))
	}
	line("Score", "%s (%s)", render.Score(e.Score), e.Decision())
	if e.Wordings > 0 {
		text.WriteString(render.Line(e.WordingInWords()) + "\n")
	}
	if e.HasPatterns() {
		line("Score without the answer", "%s", render.Score(e.ScoreWithoutAnswer))
		text.WriteString(e.GateInWords() + "\n")
		if e.Passage != "" {
			text.WriteString("\nThe passage that addresses the new question\n  " + render.Line(e.Passage) + "\n")
		}
		e.writeBestParts(&text)
	} else {
		text.WriteString(e.WithoutPatterns() + "\n")
	}
	for _, sentence := range e.Cuts() {
		text.WriteString("\n" + render.Line(sentence) + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// matched is a part of the answer, with its best match among a question's tokens.
type matched struct {
	word
	match float32
}

func (e Explanation) matches(pattern [][]float32) (words []matched) {
	answer := wordsOf(e.AnswerTokens)
	for i, match := range byWords(pattern, []word{{end: len(pattern)}}, answer)[0] {
		words = append(words, matched{answer[i], match})
	}
	return words
}

func (e Explanation) writeBestParts(w io.Writer) {
	const most, longest = 4, 100
	query, question := e.matches(e.QueryPattern), e.matches(e.QuestionPattern)
	var order []int
	for i, part := range query {
		if strings.ContainsFunc(part.text, isWordCharacter) {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(query[b].match, query[a].match) })
	fmt.Fprint(w, "\nThe parts of the answer that the new question matches best\n   new  archived\n")
	for _, i := range order[:min(most, len(order))] {
		part := render.Shorten(render.Line(query[i].text), longest)
		fmt.Fprintf(w, "%6.2f %9.2f  %s\n", query[i].match, question[i].match, part)
	}
}

func isWordCharacter(char rune) bool { return unicode.IsLetter(char) || unicode.IsDigit(char) }
