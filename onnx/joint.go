package onnx

import (
	"context"
	"fmt"
	"slices"
	"time"

	"match2/internal/bundle"
	"match2/reranker"
)

// joint is Match² as published, or one of the paper's variants. One BERT reads the two questions together, and
// another reads each question with the answer. Only the archived question's pattern is the same for every query.
type joint struct {
	shared
	bundle       *bundle.Bundle
	pair, bridge *encoder // a variant may lack either
	match        *graph   // nil without a bridge
	primary      *encoder // either of them, for its tokenizer and lengths
}

func (m *joint) load() (err error) {
	b, passes := m.bundle, m.bundle.Joint
	var inputs []string
	if passes.Pair != "" {
		if m.pair, err = loadEncoder(b.Name, b.Encoders[0], m.device, "logit", "pooled"); err != nil {
			return err
		}
		m.primary, inputs = m.pair, []string{"pair"}
	}
	switch passes.Bridge {
	case bundle.BridgePatterns:
		inputs = append(inputs, "query_pattern", "question_pattern")
	case bundle.BridgePooled:
		inputs = append(inputs, "query_answer")
	default:
		return nil
	}
	if m.bridge, err = loadEncoder(b.Name, b.Encoders[len(b.Encoders)-1], m.device, passes.Bridge); err != nil {
		return err
	}
	m.primary = m.bridge
	m.match, err = loadGraph(b.Name, b, bundle.MatchGraph, m.bridge.weightsFolder, device{}, inputs, []string{"logit"})
	return err
}

func (m *joint) close() { closeAll([]*encoder{m.pair, m.bridge}, m.match) }

// jointCandidate is a candidate on its way through the passes.
type jointCandidate struct {
	reranker.Score
	question, answer []int64
	// The passes run at once, and each sets its own input of the match graph.
	pair, withQuery, archived tensor
}

func (m *joint) tokenize(j *job, content string, limit int, truncated *bool) (ids []int64) {
	if ids, *truncated = m.primary.tokenizer.Encode(content, limit); *truncated {
		j.stats.CutTexts++
	}
	return ids
}

// candidate truncates each text on its own, so that both questions meet the same answer tokens.
func (m *joint) candidate(j *job, given reranker.Candidate) *jointCandidate {
	c, passes, question := new(jointCandidate), m.bundle.Joint, m.primary.orUnknownToken(given.Question)
	c.question = m.tokenize(j, question, m.primary.Questions.Tokens, &c.Cut.Question)
	if passes.Bridge != "" || passes.Pair == bundle.PairConcatenated {
		c.answer = m.tokenize(j, given.Answer, m.primary.Answers.Tokens, &c.Cut.Answer)
	}
	if c.AnswerUsed = len(c.answer) > 0; !c.AnswerUsed && passes.Pair == "" {
		// Match²_A has nothing else to go on.
		c.answer, _ = m.primary.tokenizer.Encode(question, m.primary.Answers.Tokens)
	}
	return c
}

func (m *joint) score(ctx context.Context, request reranker.Request) (result reranker.Result, err error) {
	j, truncated := m.newJob(request, len(request.Candidates)*m.primary.Answers.Tokens), false
	query := m.tokenize(j, request.Query, m.primary.Questions.Tokens, &truncated)
	if len(query) == 0 {
		return result, errNoTokens
	}
	for window := range slices.Chunk(request.Candidates, m.device.windowSize()) {
		scored, err := m.scoreWindow(ctx, j, query, window)
		if err != nil {
			return result, err
		}
		for _, c := range scored {
			c.Cut.Query = truncated
			result.Scores = append(result.Scores, c.Score)
		}
	}
	result.Stats = j.stats
	return result, nil
}

func (m *joint) scoreWindow(
	ctx context.Context, j *job, query []int64, window []reranker.Candidate,
) (all []*jointCandidate, err error) {
	release, err := j.hold(ctx, j.class, len(window)) // Patterns are large.
	if err != nil {
		return nil, err
	}
	defer release()
	var answered []*jointCandidate
	var tasks []*task
	for _, given := range window {
		c := m.candidate(j, given)
		if all = append(all, c); m.pair != nil {
			tasks = append(tasks, m.readPair(query, c))
		}
		if m.match != nil && len(c.answer) > 0 {
			answered, tasks = append(answered, c), append(tasks, m.readWithQuery(query, c))
			tasks = append(tasks, m.readArchived(j, c)...)
		}
	}
	if err := j.encodePairs(ctx, tasks); err != nil {
		return nil, err
	}
	defer addTimeSince(&j.stats.MatchSeconds, time.Now())
	return all, m.queue.each(ctx, j.class, len(answered), func(i int) error {
		c := answered[i]
		outputs, err := m.match.run(values{
			"pair": c.pair, "query_answer": c.withQuery, "query_pattern": c.withQuery, "question_pattern": c.archived,
		})
		if err != nil {
			return err
		}
		return setScore(&c.Score, outputs)
	})
}

// warm keeps the candidates' patterns. A variant without patterns keeps nothing.
func (m *joint) warm(ctx context.Context, j *job, candidates []reranker.Candidate) ([]encodings, error) {
	all := make([]*jointCandidate, len(candidates))
	var tasks []*task
	for i, given := range candidates {
		all[i] = m.candidate(j, given)
		tasks = append(tasks, m.readArchived(j, all[i])...)
	}
	err := j.encodePairs(ctx, tasks)
	kept := make([]encodings, len(all))
	for i, c := range all {
		if c.archived.floats != nil {
			kept[i] = encodings{m.patternKey(j, c): c.encodedPattern()}
		}
	}
	return kept, err
}

func (m *joint) pass(e *encoder, first, second []int64, finish func(values) error) *task {
	return &task{encoder: e.network, sequence: m.primary.tokenizer.Pair(first, second), finish: finish}
}

// readPair gives the candidate v_q, and the score that stands unless its answer bridges the two questions.
func (m *joint) readPair(query []int64, c *jointCandidate) *task {
	second := c.question
	if m.bundle.Joint.Pair == bundle.PairConcatenated {
		second = slices.Concat(c.question, c.answer)
	}
	return m.pass(m.pair, query, second, func(outputs values) error {
		c.pair = outputs["pooled"]
		return setScore(&c.Score, outputs)
	})
}

func (m *joint) readWithQuery(query []int64, c *jointCandidate) *task {
	return m.pass(m.bridge, query, c.answer, func(outputs values) (err error) {
		if c.withQuery = outputs[m.bundle.Joint.Bridge]; m.bundle.Joint.Bridge == bundle.BridgePatterns {
			c.withQuery, err = extractPattern(c.withQuery, len(query), len(c.answer))
		}
		return err
	})
}

// readArchived returns the task that gives the candidate Pa, or none if that is cached or not needed.
func (m *joint) readArchived(j *job, c *jointCandidate) []*task {
	if m.bundle.Joint.Bridge != bundle.BridgePatterns || len(c.answer) == 0 {
		return nil
	}
	key, n, w := m.patternKey(j, c), len(c.question), len(c.answer)
	if cached := j.cache.getAll([]cacheKey{key})[0]; cached != nil {
		j.stats.CachedTexts++
		// A copy, because cached bytes need not be aligned.
		floats := make([]float32, len(cached.values())/4)
		copy(viewAs[byte](floats), cached.values())
		c.archived = tensor{shape: shapeOf(len(floats)/(n*w), n, w), floats: floats}
		return nil
	}
	return []*task{m.pass(m.bridge, c.question, c.answer, func(outputs values) (err error) {
		if c.archived, err = extractPattern(outputs[bundle.BridgePatterns], n, w); err == nil {
			j.cache.put(key, c.encodedPattern())
		}
		return err
	})}
}

func (m *joint) patternKey(j *job, c *jointCandidate) cacheKey {
	return keyOf(m.bundle.ID, j.tenant, 0, fmt.Sprint(c.question, c.answer))
}

func (c *jointCandidate) encodedPattern() encoding {
	return append(newEncoding(len(c.question), false, len(c.archived.bytes())), c.archived.bytes()...)
}

// extractPattern takes P (layers, m, w) out of products (1, layers, rows, tokens).
// Those multiply each token after [CLS] with every token.
func extractPattern(products tensor, m, w int) (tensor, error) {
	firstOfAnswer := m + 2
	if len(products.shape) != 4 || int(products.shape[2]) < m || int(products.shape[3]) < firstOfAnswer+w {
		return tensor{}, errShape
	}
	layers, rows, tokens := int(products.shape[1]), int(products.shape[2]), int(products.shape[3])
	floats := make([]float32, 0, layers*m*w)
	for layer := range layers {
		for row := range m {
			floats = append(floats, products.floats[(layer*rows+row)*tokens+firstOfAnswer:][:w]...)
		}
	}
	return tensor{shape: shapeOf(layers, m, w), floats: floats}, nil
}
