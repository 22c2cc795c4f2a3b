package onnx

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"match2/internal/bundle"
	"match2/reranker"
)

const (
	// windowSize bounds the encodings that one request holds at a time.
	windowSize = 64
	// A run of the match graph has a fixed cost, so a batch holds as many question tokens as fit in a core's cache.
	minMatchRows, maxMatchRows, matchTokens = 4, 25, 1024
)

// The match graph's outputs.
const (
	outLogit = iota
	outLogitWithoutAnswer
	outGate
	outQueryPattern
	outQuestionPattern
	outPatternSimilarity
)

var matchOutputs = []string{
	"logit", "logit_without_answer", "gate", "query_pattern", "question_pattern", "pattern_similarity",
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// split is Match² over texts that are encoded one by one, so that all but the query can be cached.
type split struct {
	shared
	bundle             *bundle.Bundle
	encoders           []*encoder
	questions, answers []reader // The query is read as a question is.
	// match gives the logit. inspect is the same graph with all its outputs, and nil if there are no patterns.
	// The last output of both is the passage, if the model has one.
	match, inspect *graph
}

func featureNames(e bundle.Encoder) []string {
	var names distinct[string]
	for _, feature := range slices.Concat(e.Questions.Features, e.Answers.Features) {
		if feature.Source == "" {
			names.add(feature.Name)
		}
	}
	return names.values
}

func loadSplit(b *bundle.Bundle, resources shared) (model, error) {
	m := &split{shared: resources, bundle: b}
	if err := m.loadGraphs(); err != nil {
		m.close()
		return nil, err
	}
	return m, nil
}

func (m *split) loadGraphs() (err error) {
	b := m.bundle
	for _, described := range b.Encoders {
		e, err := loadEncoder(b.Name, described, m.device, featureNames(described))
		if err != nil {
			return err
		}
		m.encoders, m.questions = append(m.encoders, e), append(m.questions, reader{e.Questions, e})
		if e.Answers.Tokens > 0 {
			m.answers = append(m.answers, reader{e.Answers, e})
		}
	}
	inputs := slices.Concat(
		inputNames("query", m.questions), inputNames("question", m.questions), inputNames("answer", m.answers))
	// The match graph is small, and its inputs are in the cache, in main memory.
	var passage []string
	if m.givesPassages() {
		passage = []string{"passage"}
	}
	m.match, err = loadGraph(b.Name, b, bundle.MatchGraph, "", device{}, inputs, append([]string{"logit"}, passage...))
	if err != nil {
		return err
	}
	if b.Kind == bundle.Split && len(m.answers) > 0 {
		m.inspect, err = loadGraph(b.Name, b, bundle.MatchGraph, "", device{}, inputs, slices.Concat(matchOutputs, passage))
	}
	return err
}

// inputNames names what gather returns for each reader, as ROLE_ENCODER_FEATURE.
// A bundle's only encoder may have no name.
func inputNames(role string, readers []reader) (names []string) {
	for _, r := range readers {
		prefix := strings.TrimSuffix(role+"_"+r.encoder.Name, "_") + "_"
		for _, feature := range r.Features {
			names = append(names, prefix+feature.Name)
		}
		if hasMask(r.Features) {
			names = append(names, prefix+"mask")
		}
	}
	return names
}

func (m *split) close() { closeAll(m.encoders, m.match, m.inspect) }

func (m *split) score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	j := &job{shared: m.forRequest(request), tenant: request.Tenant, background: request.Background}
	query, err := m.encodeQuery(ctx, j, request.Query)
	if err != nil {
		return reranker.Result{}, err
	}
	var scores []reranker.Score
	for window := range slices.Chunk(request.Candidates, windowSize) {
		err := m.withCandidates(ctx, j, window, func(questions, answers []*text) error {
			matched, err := m.matchAll(ctx, j, query, questions, answers)
			scores = append(scores, matched...)
			return err
		})
		if err != nil {
			return reranker.Result{}, err
		}
	}
	return reranker.Result{Scores: scores, Stats: j.stats}, nil
}

// encodeQuery keeps the query out of the candidates' cache and batches,
// so that it is the same to the last bit whatever else is cached.
func (m *split) encodeQuery(ctx context.Context, j *job, content string) (*text, error) {
	if slices.ContainsFunc(m.encoders, func(e *encoder) bool { return e.tokenizer.Blank(content) }) {
		return nil, errNoTokens
	}
	query := newText(content, "", m.questions)
	texts := []*text{query}
	err := j.encode(ctx, priorityInteractive.orBackground(j.background), texts, j.lookUp(texts, j.queries), j.queries)
	// The query counts as encoded even if that was done ahead: cached texts are candidates.
	j.stats.EncodedTexts, j.stats.CachedTexts = j.stats.EncodedTexts+j.stats.CachedTexts, 0
	return query, err
}

// withCandidates passes on the encoded texts of a window of candidates.
func (m *split) withCandidates(
	ctx context.Context, j *job, window []reranker.Candidate, use func(questions, answers []*text) error,
) error {
	var questions, answers distinct[reranker.Candidate]
	questionIndices, answerIndices := make([]int, len(window)), make([]int, len(window))
	afterQuestion := slices.ContainsFunc(m.answers, func(r reader) bool { return r.Context > 0 })
	for i, candidate := range window {
		if !m.bundle.ListsEncoders() {
			// The match graphs of formats 1 and 2 need a token in every question.
			candidate.Question = m.encoders[0].orUnknownToken(candidate.Question)
		}
		questionIndices[i] = questions.add(reranker.Candidate{Question: candidate.Question})
		answer := reranker.Candidate{Answer: candidate.Answer}
		if afterQuestion {
			answer.Question = cmp.Or(candidate.WordingOf, candidate.Question)
		}
		answerIndices[i] = answers.add(answer)
	}
	var texts []*text
	for _, c := range questions.values {
		texts = append(texts, newText(c.Question, "", m.questions))
	}
	for _, c := range answers.values {
		texts = append(texts, newText(c.Answer, c.Question, m.answers))
	}
	release, err := j.load(ctx, texts)
	if err != nil {
		return err
	}
	defer release()
	return use(pick(texts, questionIndices), pick(texts[len(questions.values):], answerIndices))
}

func (m *split) matchAll(
	ctx context.Context, j *job, query *text, questions, answers []*text,
) ([]reranker.Score, error) {
	defer addTimeSince(&j.stats.MatchSeconds, time.Now())
	scores := make([]reranker.Score, len(questions))
	for i, answer := range answers {
		scores[i].AnswerUsed, scores[i].Cut = !answer.empty(), cutOf(query, questions[i], answer)
	}
	order := longestFirst(len(questions), func(i int) int { return questions[i].rows() })
	// A text that says nothing, such as "(no subject)", matches nothing: its score stays 0.
	order = slices.DeleteFunc(order, func(i int) bool { return query.empty() || questions[i].empty() })
	var batches [][]int
	for len(order) > 0 {
		tokens := query.rows() + questions[order[0]].rows()
		rows := min(max(matchTokens/tokens, minMatchRows), maxMatchRows, len(order))
		batches, order = append(batches, order[:rows]), order[rows:]
	}
	return scores, j.workers.each(ctx, len(batches), priorityInteractive.orBackground(j.background), func(i int) error {
		outputs, err := m.matchBatch(m.match, query, pick(questions, batches[i]), pick(answers, batches[i]))
		if err != nil {
			return err
		}
		for row, index := range batches[i] {
			scores[index].Passage = m.passageOf(answers[index], outputs, row)
		}
		return setScores(scores, batches[i], outputs[outLogit])
	})
}

func (m *split) givesPassages() bool {
	isOffsets := func(f bundle.Feature) bool { return f.Source == bundle.FromOffsets }
	hasOffsets := func(r reader) bool { return slices.ContainsFunc(r.Features, isOffsets) }
	return m.bundle.Kind == bundle.Split && slices.ContainsFunc(m.answers, hasOffsets)
}

// passageOf returns the sentences of an answer that the match graph chose, in a row of its batch.
func (m *split) passageOf(answer *text, outputs []tensor, row int) string {
	offsets := outputs[len(outputs)-1].floats
	if !m.givesPassages() || len(offsets) < 2*row+2 {
		return ""
	}
	start, end := int(offsets[2*row]), int(offsets[2*row+1])
	if start < 0 || start > end || end > len(answer.content) { // A bundle's graph may give anything.
		return ""
	}
	return answer.content[start:end]
}

func cutOf(query, question, answer *text) reranker.Cut {
	return reranker.Cut{Query: query.truncated(), Question: question.truncated(), Answer: answer.truncated()}
}

func (m *split) matchBatch(g *graph, query *text, questions, answers []*text) ([]tensor, error) {
	memory, _ := scratches.Get().(*scratch)
	defer scratches.Put(memory)
	memory.used = 0
	var inputs []tensor
	for _, texts := range [][]*text{{query}, questions, answers} {
		encodings := make([]encoding, len(texts))
		for i, r := range texts[0].readers {
			for row, t := range texts {
				encodings[row] = t.encodings[i]
			}
			inputs = append(inputs, gather(r.Features, encodings, memory)...)
		}
	}
	return g.run(inputs)
}
