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

// texts cuts passages out of the demo's sample. They are the same in every run.
type texts struct {
	words  []string
	random *rand.Rand
}

func newTexts(ctx context.Context) (*texts, error) {
	t := &texts{random: rand.New(rand.NewPCG(1, 2))}
	for question, err := range sample.Questions(ctx) {
		if err != nil {
			return nil, err
		}
		t.words = append(t.words, strings.Fields(question.Title+" "+question.Answer)...)
	}
	return t, nil
}

// passage has a length that is even on a scale of logarithms, so that titles are as common as whole tickets.
func (t *texts) passage() string {
	length := int(fewestWords * math.Pow(mostWords/fewestWords, t.random.Float64()))
	return strings.Join(t.words[t.random.IntN(len(t.words)-length):][:length], " ")
}

// list has a duplicate of its query first, and a question without an answer second.
func (t *texts) list(size int) reranker.Request {
	request := reranker.Request{Query: t.passage()}
	for i := range size {
		candidate := reranker.Candidate{Question: t.passage(), Answer: t.passage()}
		switch i {
		case 0:
			candidate.Question = request.Query + ", please?"
		case 1:
			candidate.Answer = ""
		}
		request.Candidates = append(request.Candidates, candidate)
	}
	return request
}

// lists are the same for every model, so that their times can be compared.
func (t *texts) lists(model string, size, count int) []reranker.Request {
	same := texts{words: t.words, random: rand.New(rand.NewPCG(uint64(size), 3))}
	lists := make([]reranker.Request, count)
	for i := range lists {
		lists[i] = same.list(size)
		lists[i].Model = model
	}
	return lists
}
