package wire

import "fmt"

// InDocumentOrder returns one result for each document that was sent, each with its Score.
// It refuses results that leave a document out, which would otherwise count as a score of 0.
func InDocumentOrder(results []Result, documents int) ([]Result, error) {
	if len(results) != documents {
		return nil, fmt.Errorf("the reply has %d results for %d documents", len(results), documents)
	}
	ordered := make([]Result, documents)
	for _, result := range results {
		if result.Index < 0 || result.Index >= documents || ordered[result.Index].Score != nil || result.Score == nil {
			return nil, fmt.Errorf("the reply's result for index %d is out of range, repeated or has no relevance_score", result.Index)
		}
		ordered[result.Index] = result
	}
	return ordered, nil
}
