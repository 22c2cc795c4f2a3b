package gpucheck

import (
	"context"
	"math"
	"math/rand/v2"
	"strings"

	"match2/examples/helpdesk/sample"
	"match2/reranker"
)

const fewestWords, mostWords = 4, 200

// texts cuts passages out of the demo's sample.
type texts struct {
	words  []string
	random *rand.Rand
}

func sampleWords(ctx context.Context) (words []string, _ error) {
	for question, err := range sample.Questions(ctx) {
		if err != nil {
			return nil, err
		}
		words = append(words, strings.Fields(question.Title+" "+question.Answer)...)
	}
	return words, nil
}

// passage has a length that is even on a scale of logarithms, so that titles are as common as whole tickets.
func (t *texts) passage() string {
	length := int(fewestWords * math.Pow(mostWords/fewestWords, t.random.Float64()))
	return strings.Join(t.words[t.random.IntN(len(t.words)-length):][:length], " ")
}

// listsOf returns the same lists for every model and in every run.
// Each has a duplicate of its query first, and a question without an answer second.
func listsOf(words []string, model string, size int) []reranker.Request {
	t := texts{words, rand.New(rand.NewPCG(uint64(size), 3))}
	lists := make([]reranker.Request, listsPerSize)
	for i := range lists {
		query, candidates := t.passage(), make([]reranker.Candidate, max(size, 2))
		for j := range candidates {
			candidates[j] = reranker.Candidate{Question: t.passage(), Answer: t.passage()}
		}
		candidates[0].Question, candidates[1].Answer = query+", please?", ""
		lists[i] = reranker.Request{Model: model, Query: query, Candidates: candidates[:size]}
	}
	return lists
}
