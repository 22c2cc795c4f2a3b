package reranker

import (
	"fmt"
	"strings"
)

// MaxCandidates bounds one request. A question with several answers to score counts once for each.
const MaxCandidates = 5000

// Validate refuses a request that no scorer can serve, with an error that wraps ErrInvalid.
func (r Request) Validate() error {
	if isBlank(r.Query) {
		return fmt.Errorf("%w: the query is empty; give the text of the new question", ErrInvalid)
	}
	if len(r.Candidates) > MaxCandidates {
		return fmt.Errorf("%w: %d candidates are more than the %d that one query may have; lower its limit",
			ErrInvalid, len(r.Candidates), MaxCandidates)
	}
	return nil
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
