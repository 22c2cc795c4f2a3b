package onnx

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"match2/internal/bundle"
	"match2/reranker"
)

const (
	// A run of the match graph has a fixed cost, so a batch holds as many question tokens as fit in a core's cache.
	// More than the usual rows are divided, so that two threads share them.
	minMatchRows, usualMatchRows, matchTokens = 4, 25, 1024
	// Matching so many cached candidates takes about as long as encoding a token.
	candidatesPerToken = 8
)

// split is Match² over texts that are encoded one by one, so that all but the query can be cached.
type split struct {
	shared
	bundle             *bundle.Bundle
	encoders           []*encoder
	questions, answers []reader // The query is read as a question is.
	// compare, unless it is nil, does most of the matching while the first encoder still reads the query.
	// Both are small, and their inputs are in the cache, so they run on the CPU.
	compare, match *graph
}

func (m *split) loadEncoders() error {
	for _, described := range m.bundle.Encoders {
		var outputs []string
		for _, feature := range slices.Concat(described.Questions.Features, described.Answers.Features) {
			if feature.Source == "" && !slices.Contains(outputs, feature.Name) {
				outputs = append(outputs, feature.Name)
			}
		}
		e, err := loadEncoder(m.bundle.Name, described, m.device, outputs...)
		if err != nil {
			return err
		}
		m.encoders, m.questions = append(m.encoders, e), append(m.questions, reader{&e.Questions, e})
		if e.Answers.Tokens > 0 {
			m.answers = append(m.answers, reader{&e.Answers, e})
		}
	}
	return nil
}

func (m *split) load() (err error) {
	if err := m.loadEncoders(); err != nil {
		return err
	}
	b := m.bundle
	if _, listed := b.Files[bundle.CompareGraph]; listed {
		if m.compare, err = loadGraph(b.Name, b, bundle.CompareGraph, "", device{}, nil, nil); err != nil {
			return err
		}
	}
	m.match, err = loadGraph(b.Name, b, bundle.MatchGraph, "", device{}, nil, nil)
	return err
}

func (m *split) close() { closeAll(m.encoders, m.compare, m.match) }

// query is a request's new question, which is encoded while its candidates are looked up and compared.
type query struct {
	*text
	*job
	pending []func() error // by reading; nil once it is known to be encoded
}

// startQuery keeps the query out of the candidates' cache. The caller must call finish.
// inTurn has its encoders run one after the other.
func (m *split) startQuery(ctx context.Context, request reranker.Request, inTurn bool) (*query, error) {
	if slices.ContainsFunc(m.encoders, func(e *encoder) bool { return e.tokenizer.Blank(request.Query) }) {
		return nil, errNoTokens
	}
	q := &query{text: newText(request.Query, "", request.Tenant, m.questions)}
	q.job = m.newJob(request, estimateTokens(q.readings)+len(request.Candidates)/candidatesPerToken)
	defer addTimeSince(&q.stats.EncodeSeconds, time.Now())
	for _, r := range q.readings {
		if r.encoding = m.queries.fromMemory(r.key); r.encoding == nil {
			r.tokenize()
		}
		var wait func() error
		if r.encoding == nil {
			if wait = m.queue.submit(ctx, q.class, r.task(m.queries)); inTurn {
				_ = wait() // finish returns the error
			}
		}
		q.pending = append(q.pending, wait)
	}
	return q, nil
}

// await waits for the query's readings, from the given one on.
func (q *query) await(first int) (err error) {
	defer addTimeSince(&q.stats.EncodeSeconds, time.Now())
	for i := first; i < len(q.pending); i++ {
		if q.pending[i] == nil {
			continue
		}
		if failure := q.pending[i](); failure != nil {
			err = failure
		} else {
			q.pending[i] = nil
		}
	}
	return err
}

// finish counts the query as encoded even if that was done ahead, because cached texts are candidates.
func (q *query) finish() error {
	if err := q.await(0); err != nil {
		return err
	}
	if q.count(q.text); !q.empty() {
		q.stats.EncodedTexts++
	}
	return nil
}

func (m *split) score(ctx context.Context, request reranker.Request) (result reranker.Result, err error) {
	q, err := m.startQuery(ctx, request, false)
	if err != nil {
		return result, err
	}
	defer func() {
		err = cmp.Or(err, q.finish())
		result.Stats = q.stats
	}()
	for window := range slices.Chunk(request.Candidates, m.device.windowSize()) {
		texts, questions, answers := m.textsOf(window, request.Tenant)
		err := q.load(ctx, texts, func() error {
			batches, err := m.matchAll(ctx, q, questions, answers)
			if err != nil {
				return err
			}
			scores, err := scoresOf(batches, q.text, questions, answers)
			result.Scores = append(result.Scores, scores...)
			return err
		})
		if err != nil {
			return result, err
		}
	}
	return result, nil
}

func (m *split) warm(ctx context.Context, j *job, candidates []reranker.Candidate) ([]encodings, error) {
	texts, questions, answers := m.textsOf(candidates, j.tenant)
	kept := make([]encodings, len(candidates))
	return kept, j.load(ctx, texts, func() error {
		for i := range kept {
			kept[i] = encodings{}
			for _, r := range slices.Concat(questions[i].readings, answers[i].readings) {
				if r.rows() > 0 {
					kept[i][r.key] = r.encoding
				}
			}
		}
		return nil
	})
}

// textsOf returns the candidates' distinct texts, and each candidate's question and answer among them.
func (m *split) textsOf(candidates []reranker.Candidate, tenant string) (texts, questions, answers []*text) {
	type identity struct {
		content, question string
		isAnswer          bool
	}
	seen := map[identity]*text{}
	textOf := func(id identity, readers []reader) *text {
		if seen[id] == nil {
			seen[id] = newText(id.content, id.question, tenant, readers)
			texts = append(texts, seen[id])
		}
		return seen[id]
	}
	afterQuestion := slices.ContainsFunc(m.answers, func(r reader) bool { return r.Context > 0 })
	for _, c := range candidates {
		if !m.bundle.ListsEncoders() {
			// The match graphs of formats 1 and 2 need a token in every question.
			c.Question = m.encoders[0].orUnknownToken(c.Question)
		}
		answer := identity{content: c.Answer, isAnswer: true}
		if afterQuestion {
			answer.question = cmp.Or(c.WordingOf, c.Question)
		}
		questions = append(questions, textOf(identity{content: c.Question}, m.questions))
		answers = append(answers, textOf(answer, m.answers))
	}
	return texts, questions, answers
}

// matchBatch is some candidates on their way through the graphs.
type matchBatch struct {
	indices []int
	values  values // the inputs, to which each graph adds its outputs
}

func (b matchBatch) run(g *graph) error {
	if g == nil {
		return nil
	}
	outputs, err := g.run(b.values)
	maps.Copy(b.values, outputs)
	return err
}

// matchAll leaves out the questions that say nothing, such as "(no subject)", and all if the query says nothing.
func (m *split) matchAll(ctx context.Context, q *query, questions, answers []*text) ([]matchBatch, error) {
	late := 0 // how many of the query's readings only the match graph waits for
	if m.compare != nil && q.pending[0] != nil {
		late = 1
	}
	if err := q.await(late); err != nil {
		return nil, err
	}
	started, early := time.Now(), q.readings[late:]
	batches := batchesOf(mostRows(early), questions)
	err := m.queue.each(ctx, q.class, len(batches), func(i int) error {
		b := batches[i]
		b.values.gatherEach("query", early)
		b.values.gatherAll("question", questions, b.indices)
		b.values.gatherAll("answer", answers, b.indices)
		if err := b.run(m.compare); err != nil || late > 0 {
			return err
		}
		return b.run(m.match)
	})
	addTimeSince(&q.stats.MatchSeconds, started)
	if err = cmp.Or(err, q.await(0)); err != nil || q.empty() {
		return nil, err
	}
	defer addTimeSince(&q.stats.MatchSeconds, time.Now())
	// What is left takes less time than handing it to another thread would.
	for i := 0; late > 0 && i < len(batches); i++ {
		batches[i].values.gatherEach("query", q.readings[:late])
		err = errors.Join(err, batches[i].run(m.match))
	}
	return batches, err
}

// batchesOf groups questions of similar length, to minimize padding.
func batchesOf(queryRows int, questions []*text) (batches []matchBatch) {
	var order []int
	for i, question := range questions {
		if !question.empty() {
			order = append(order, i)
		}
	}
	length := func(i int) int { return mostRows(questions[i].readings) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(length(b), length(a)) })
	most := max(len(order)-len(order)/2, usualMatchRows)
	for len(order) > 0 {
		rows := min(max(matchTokens/(queryRows+length(order[0])), minMatchRows), most, len(order))
		batches, order = append(batches, matchBatch{order[:rows], values{}}), order[rows:]
	}
	return batches
}

// scoresOf gives 0 to a candidate that is in no batch.
func scoresOf(batches []matchBatch, query *text, questions, answers []*text) ([]reranker.Score, error) {
	scores := make([]reranker.Score, len(questions))
	for i, answer := range answers {
		scores[i].AnswerUsed = !answer.empty()
		scores[i].Cut = reranker.Cut{
			Query: query.truncated(), Question: questions[i].truncated(), Answer: answer.truncated(),
		}
	}
	for _, b := range batches {
		values, err := probabilities(b.values["logit"], len(b.indices))
		if err != nil {
			return nil, err
		}
		for row, i := range b.indices {
			scores[i].Value, scores[i].Passage = values[row], passageOf(answers[i].Written, b.values["passage"], row)
		}
	}
	return scores, nil
}

// passageOf returns the sentences of an answer that the graph chose, if it gives their offsets.
func passageOf(answer string, offsets tensor, row int) string {
	if len(offsets.floats) < 2*row+2 {
		return ""
	}
	start, end := int(offsets.floats[2*row]), int(offsets.floats[2*row+1])
	if start < 0 || start > end || end > len(answer) { // A bundle's graph may give anything.
		return ""
	}
	return answer[start:end]
}
