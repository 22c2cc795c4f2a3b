package onnx

import (
	"context"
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

func loadJoint(b *bundle.Bundle, resources shared) (model, error) {
	m := &joint{shared: resources, bundle: b}
	if err := m.loadGraphs(); err != nil {
		m.close()
		return nil, err
	}
	return m, nil
}

func (m *joint) loadGraphs() (err error) {
	b, passes := m.bundle, m.bundle.Joint
	var inputs []string
	if passes.Pair != "" {
		if m.pair, err = loadEncoder(b.Name, b.Encoders[0], m.device, []string{"logit", "pooled"}); err != nil {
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
	m.bridge, err = loadEncoder(b.Name, b.Encoders[len(b.Encoders)-1], m.device, []string{passes.Bridge})
	if err != nil {
		return err
	}
	m.primary = m.bridge
	weightsFolder, err := m.bridge.WeightsFolder()
	if err != nil {
		return err
	}
	m.match, err = loadGraph(b.Name, b, bundle.MatchGraph, weightsFolder, device{}, inputs, []string{"logit"})
	return err
}

func (m *joint) close() {
	closeAll([]*encoder{m.pair, m.bridge}, m.match)
}

// jointJob is one request's work on a joint model.
type jointJob struct {
	*joint
	cache          *cache
	query          []int64
	queryTruncated bool
	tenant         string
	background     bool
	stats          reranker.Stats
}

// jointCandidate is a candidate on its way through the passes.
type jointCandidate struct {
	question, answer []int64
	inputs           []tensor // of the match graph, to which each pass appends
	score            *reranker.Score
}

func (m *joint) score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	j := &jointJob{joint: m, cache: m.forRequest(request).cache, tenant: request.Tenant, background: request.Background}
	if j.query = j.tokenize(request.Query, m.primary.Questions.Tokens, &j.queryTruncated); len(j.query) == 0 {
		return reranker.Result{}, errNoTokens
	}
	scores := make([]reranker.Score, len(request.Candidates))
	for start := 0; start < len(scores); start += windowSize {
		window := make([]*jointCandidate, min(windowSize, len(scores)-start))
		for i := range window {
			if err := ctx.Err(); err != nil {
				return reranker.Result{}, err
			}
			window[i] = j.candidate(request.Candidates[start+i], &scores[start+i])
		}
		if err := j.scoreWindow(ctx, window); err != nil {
			return reranker.Result{}, err
		}
	}
	return reranker.Result{Scores: scores, Stats: j.stats}, nil
}

// warm caches the candidates' patterns. A variant without patterns keeps nothing.
func (m *joint) warm(ctx context.Context, into *cache, tenant string, candidates []reranker.Candidate) error {
	if m.bundle.Joint.Bridge != bundle.BridgePatterns {
		return nil
	}
	j := &jointJob{joint: m, cache: into, tenant: tenant, background: true}
	all := make([]*jointCandidate, len(candidates))
	for i, given := range candidates {
		all[i] = j.candidate(given, new(reranker.Score))
	}
	return j.archivedPatterns(ctx, withAnswers(all))
}

func withAnswers(candidates []*jointCandidate) []*jointCandidate {
	return slices.DeleteFunc(candidates, func(c *jointCandidate) bool { return len(c.answer) == 0 })
}

func (j *jointJob) tokenize(content string, limit int, truncated *bool) (ids []int64) {
	if ids, *truncated = j.primary.tokenizer.Encode(content, limit); *truncated {
		j.stats.CutTexts++
	}
	return ids
}

// candidate truncates each text on its own, so that both questions meet the same answer tokens.
func (j *jointJob) candidate(given reranker.Candidate, score *reranker.Score) *jointCandidate {
	passes, question := j.bundle.Joint, j.primary.orUnknownToken(given.Question)
	score.Cut.Query = j.queryTruncated
	c := &jointCandidate{question: j.tokenize(question, j.primary.Questions.Tokens, &score.Cut.Question), score: score}
	if passes.Bridge != "" || passes.Pair == bundle.PairConcatenated {
		c.answer = j.tokenize(given.Answer, j.primary.Answers.Tokens, &score.Cut.Answer)
	}
	if score.AnswerUsed = len(c.answer) > 0; !score.AnswerUsed && passes.Pair == "" {
		// Match²_A has nothing else to go on.
		c.answer, _ = j.primary.tokenizer.Encode(question, j.primary.Answers.Tokens)
	}
	return c
}

func (j *jointJob) scoreWindow(ctx context.Context, window []*jointCandidate) error {
	// Patterns are large, so few requests hold a window of them at once.
	// Background work could hold a slot forever.
	if j.match != nil && !j.background && len(window) > maxShortMisses {
		if err := j.workers.longRequests.Acquire(ctx, 1); err != nil {
			return err
		}
		defer j.workers.longRequests.Release(1)
	}
	if j.pair != nil {
		if err := j.readPairs(ctx, window); err != nil {
			return err
		}
	}
	if j.match == nil {
		return nil
	}
	answered := withAnswers(window)
	if err := j.readQueryWithAnswers(ctx, answered); err != nil {
		return err
	}
	if j.bundle.Joint.Bridge == bundle.BridgePatterns {
		if err := j.archivedPatterns(ctx, answered); err != nil {
			return err
		}
	}
	defer addTimeSince(&j.stats.MatchSeconds, time.Now())
	return j.workers.each(ctx, len(answered), priorityLong.orBackground(j.background), func(i int) error {
		outputs, err := j.match.run(answered[i].inputs)
		if err != nil {
			return err
		}
		return answered[i].setScore(outputs[0])
	})
}

func (c *jointCandidate) setScore(logit tensor) error {
	values, err := probabilities(logit, 1)
	if err == nil {
		c.score.Value = values[0]
	}
	return err
}
