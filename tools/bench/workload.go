package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"match2/internal/dataset/archive"
	"match2/reranker"
)

// poolDepth is how many hits of each query join the pool, all of which a cached contender must encode first.
const poolDepth = 100

// ticketTokens is as much as the default model reads of a question. A ticket has as many words, and so at least as many tokens.
const ticketTokens = 256

// workload is what every contender scores. A list of a given size is the start of a full one.
type workload struct {
	Pool  []reranker.Candidate `json:"pool"`
	Lists []list               `json:"lists"`
}

type list struct {
	Query  string    `json:"query"`
	Vector []float32 `json:"vector"`
	Hits   []int     `json:"hits"` // best first
}

// loadWorkload searches for each query once, and keeps the hits for later runs.
func (b *bench) loadWorkload(ctx context.Context, queries []archive.Question) (workload, error) {
	file := filepath.Join(b.folder, fmt.Sprintf("hits-%s.json", digest(queries)))
	var lists []list
	if content, err := os.ReadFile(file); err == nil && json.Unmarshal(content, &lists) == nil {
		return pooled(b.questions, lists, slices.Max(b.sizes))
	}
	server, err := b.weaviate(ctx)
	if err != nil {
		return workload{}, err
	}
	lists = make([]list, len(queries))
	for i, query := range queries {
		if lists[i], err = server.rankAll(ctx, query.Title, b.questions); err != nil {
			return workload{}, fmt.Errorf("searching for %q: %w", query.Title, err)
		}
	}
	content, err := json.Marshal(lists)
	if err == nil {
		err = os.WriteFile(file, content, 0o600)
	}
	if err != nil {
		return workload{}, err
	}
	return pooled(b.questions, lists, slices.Max(b.sizes))
}

// pooled turns hits in the archive into hits in a pool of each query's best answered ones. Up to poolDepth a list is
// the search's own; a longer one goes on with the rest of the pool, in that search's order.
func pooled(questions []archive.Question, lists []list, size int) (workload, error) {
	var w workload
	places := map[int]int{}
	for depth := min(size, poolDepth); len(w.Pool) < size; depth += poolDepth / 10 {
		if depth > len(questions)+poolDepth {
			return w, fmt.Errorf("the searches found only %d answered questions; lower --sizes", len(w.Pool))
		}
		for _, l := range lists {
			answered := slices.DeleteFunc(slices.Clone(l.Hits), func(hit int) bool { return questions[hit].Answer == "" })
			for _, hit := range answered[:min(depth, len(answered))] {
				if _, has := places[hit]; !has {
					places[hit] = len(w.Pool)
					w.Pool = append(w.Pool, reranker.Candidate{Question: questions[hit].Title, Answer: questions[hit].Answer})
				}
			}
		}
	}
	for _, l := range lists {
		var hits []int
		for _, hit := range l.Hits {
			if place, has := places[hit]; has {
				hits = append(hits, place)
			}
		}
		if len(hits) < size {
			return w, fmt.Errorf("the search for %q found only %d of the pool; lower --sizes", l.Query, len(hits))
		}
		w.Lists = append(w.Lists, list{l.Query, l.Vector, hits[:size]})
	}
	return w, nil
}

// asTickets makes one list of tickets from the first list. The set has only titles, so each is continued with the pool's answers.
func (w workload) asTickets(size int) workload {
	var words []string
	for i := 0; len(words) < (size+1)*ticketTokens; i++ {
		words = append(words, strings.Fields(w.Pool[i%len(w.Pool)].Answer)...)
	}
	ticket := func(title string, place int) string {
		return title + " " + strings.Join(words[place*ticketTokens:][:ticketTokens], " ")
	}
	tickets := workload{Lists: []list{{Query: ticket(w.Lists[0].Query, size)}}}
	for place, hit := range w.Lists[0].Hits[:size] {
		tickets.Pool = append(tickets.Pool, reranker.Candidate{Question: ticket(w.Pool[hit].Question, place), Answer: w.Pool[hit].Answer})
		tickets.Lists[0].Hits = append(tickets.Lists[0].Hits, place)
	}
	return tickets
}

// candidates returns those of the lists of a size, each once.
func (w workload) candidates(size int) (all []reranker.Candidate) {
	for _, request := range w.requests("", size) {
		for _, candidate := range request.Candidates {
			if !slices.Contains(all, candidate) {
				all = append(all, candidate)
			}
		}
	}
	return all
}

func (w workload) withoutAnswers() workload {
	w.Pool = slices.Clone(w.Pool)
	for i := range w.Pool {
		w.Pool[i].Answer = ""
	}
	return w
}

func (w workload) requests(model string, size int) []reranker.Request {
	requests := make([]reranker.Request, len(w.Lists))
	for i, l := range w.Lists {
		requests[i] = reranker.Request{Model: model, Query: l.Query}
		for _, hit := range l.Hits[:size] {
			requests[i].Candidates = append(requests[i].Candidates, w.Pool[hit])
		}
	}
	return requests
}
