package document

import (
	"encoding/json"
	"fmt"
	"strings"

	"match2/reranker"
)

const combinedFormat = 1

// combined is a question with its answers as one string, for rerankers that send nothing else.
type combined struct {
	Format   int      `json:"match2"`
	Question *string  `json:"question"`
	Answers  []string `json:"answers"`
	// Wordings need no new format: a scorer that passes over them still scores the question.
	Wordings []string `json:"wordings,omitempty"`
}

// IsCombined says whether a text claims the combined form, without building its answers.
func IsCombined(text string) bool {
	var head struct {
		Format   int     `json:"match2"`
		Question *string `json:"question"`
	}
	return json.Unmarshal([]byte(text), &head) == nil && head.Format > 0 && head.Question != nil
}

// Split reads the combined form. Any other text is a question without an answer.
func Split(text string) (reranker.Document, error) {
	var c combined
	isObject := strings.HasPrefix(text, "{") && json.Unmarshal([]byte(text), &c) == nil
	switch {
	case !isObject || c.Format <= 0 || c.Question == nil:
		return reranker.Document{Question: text}, nil
	case c.Format > combinedFormat:
		return reranker.Document{}, fmt.Errorf(
			"the combined text has format %d, and this release reads format %d; upgrade match2",
			c.Format, combinedFormat)
	}
	return reranker.Document{Question: *c.Question, Answers: c.Answers, Wordings: c.Wordings}, nil
}
