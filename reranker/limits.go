package reranker

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// MaxCandidates bounds one request. Document.Candidates defines how many a document counts for.
	MaxCandidates = 5000
	// MaxWordings is how many of a question's wordings are scored.
	MaxWordings = 20
	// MaxTextBytes is how much of a text a scorer reads. A model's own token limit is nearly always lower.
	MaxTextBytes = 16 << 10
)

// Clipped returns the request with every text truncated to MaxTextBytes, at a character boundary.
func (r Request) Clipped() Request {
	r.Query, r.Candidates = clip(r.Query), slices.Clone(r.Candidates)
	for i, candidate := range r.Candidates {
		r.Candidates[i] = Candidate{clip(candidate.Question), clip(candidate.Answer), clip(candidate.WordingOf)}
	}
	return r
}

// ScoreClipped calls score with the Clipped request, and reports in the result which texts that truncated.
// A scorer cannot see that by itself, because what is left of a text may be within the model's token limit.
func ScoreClipped(request Request, score func(Request) (Result, error)) (Result, error) {
	result, err := score(request.Clipped())
	if err != nil {
		return Result{}, err
	}
	clipped := map[string]bool{}
	report := func(cut *bool, text string) {
		if !*cut && len(text) > MaxTextBytes {
			*cut = true
			clipped[text] = true
		}
	}
	for i := range result.Scores {
		scored, candidate := &result.Scores[i], request.Candidates[i]
		report(&scored.Cut.Query, request.Query)
		report(&scored.Cut.Question, candidate.Question)
		if scored.AnswerUsed {
			report(&scored.Cut.Answer, candidate.Answer)
		}
	}
	result.Stats.CutTexts += len(clipped)
	return result, nil
}

func clip(text string) string {
	if len(text) <= MaxTextBytes {
		return text
	}
	end := MaxTextBytes
	for end > MaxTextBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// Validate refuses a request that no scorer can serve, with an error that wraps ErrInvalid.
func (r Request) Validate() error {
	if isBlank(r.Query) {
		return fmt.Errorf("%w: the query is empty; give the text of the new question", ErrInvalid)
	}
	if len(r.Candidates) > MaxCandidates {
		return fmt.Errorf("%w: %d candidates are more than the %d that one query may have, "+
			"counting each answer and wording; lower its limit", ErrInvalid, len(r.Candidates), MaxCandidates)
	}
	return nil
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
