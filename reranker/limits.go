package reranker

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// MaxCandidates bounds one request. A question counts once for each of its answers to score, and so does each wording.
	MaxCandidates = 5000
	// MaxWordings is how many of a question's wordings are scored.
	MaxWordings = 20
	// MaxTextBytes is how much of a text a scorer looks at. A model's own limit in tokens nearly always comes first.
	MaxTextBytes = 16 << 10
)

// Clipped returns the request with every text cut to MaxTextBytes, between characters.
func (r Request) Clipped() Request {
	r.Query, r.Candidates = clip(r.Query), slices.Clone(r.Candidates)
	for i, candidate := range r.Candidates {
		r.Candidates[i] = Candidate{clip(candidate.Question), clip(candidate.Answer), clip(candidate.WordingOf)}
	}
	return r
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
		return fmt.Errorf("%w: %d candidates are more than the %d that one query may have, counting each answer and wording; lower its limit",
			ErrInvalid, len(r.Candidates), MaxCandidates)
	}
	return nil
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
