package onnx

import (
	"context"
	"slices"
	"time"

	"match2/reranker"
)

// fewMisses is how many encodings a request may hold beyond those in memory, without waiting for a slot.
const fewMisses = 8

// job is one request's work.
type job struct {
	shared
	tenant string
	class  priority // before its cache misses are known
	stats  reranker.Stats
}

// newJob takes the tokens that the request must encode even if all its candidates are cached.
func (s shared) newJob(request reranker.Request, tokens int) *job {
	s.cache = s.cache.forRequest(request)
	return &job{shared: s, tenant: request.Tenant, class: priorityFor(tokens, request.Background)}
}

func addTimeSince(seconds *float64, start time.Time) { *seconds += time.Since(start).Seconds() }

// hold waits for one of a class's slots. They bound the requests that hold many encodings outside the cache.
// Background work takes none, because it could hold one forever.
func (j *job) hold(ctx context.Context, class priority, encodings int) (release func(), err error) {
	if encodings <= fewMisses || class == priorityBackground {
		return func() {}, nil
	}
	select {
	case j.slots[class] <- struct{}{}:
		return func() { <-j.slots[class] }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// load gives the texts their encodings, from memory, the store or their encoders, and then calls use.
func (j *job) load(ctx context.Context, texts []*text, use func() error) error {
	started := time.Now()
	for _, r := range missing(texts...) {
		r.encoding = j.cache.fromMemory(r.key)
	}
	lacking := missing(texts...)
	keys := make([]cacheKey, len(lacking))
	for i, r := range lacking {
		keys[i] = r.key
	}
	for class := j.class; ; {
		release, err := j.hold(ctx, class, len(lacking))
		if err != nil {
			return err
		}
		for i, stored := range j.cache.getAll(keys) {
			lacking[i].encoding = stored
		}
		needed := max(class, priorityFor(estimateTokens(missing(texts...)), false))
		if needed == class || len(lacking) <= fewMisses {
			defer release()
			if err := j.encode(ctx, needed, texts); err != nil {
				return err
			}
			addTimeSince(&j.stats.EncodeSeconds, started)
			return use()
		}
		// Encoding is slow, so this waits for a slot of a later class, and holds nothing meanwhile.
		for _, r := range lacking {
			r.encoding = nil
		}
		release()
		class = needed
	}
}

// encode makes the encodings that the texts lack, and counts the texts.
func (j *job) encode(ctx context.Context, class priority, texts []*text) error {
	unread := slices.DeleteFunc(slices.Clone(texts), func(t *text) bool { return missing(t) == nil })
	err := j.queue.each(ctx, class, len(unread), func(i int) error {
		for _, r := range missing(unread[i]) {
			r.tokenize()
		}
		return nil
	})
	if err != nil {
		return err
	}
	var tasks []*task
	for _, r := range missing(unread...) {
		tasks = append(tasks, r.task(j.cache))
	}
	if err := j.queue.submit(ctx, class, tasks...)(); err != nil {
		return err
	}
	for _, t := range texts {
		if encoded := j.count(t); encoded {
			j.stats.EncodedTexts++
		} else if !t.empty() {
			j.stats.CachedTexts++
		}
	}
	return nil
}

// count adds a text's tokens and its truncation to the statistics, and reports whether this job encoded it.
func (j *job) count(t *text) (encoded bool) {
	for _, r := range t.readings {
		if r.encoded {
			encoded = true
			j.stats.Tokens += len(r.sequence.IDs)
		}
	}
	if t.truncated() {
		j.stats.CutTexts++
	}
	return encoded
}

// encodePairs runs and counts the passes of a model that reads two texts together.
func (j *job) encodePairs(ctx context.Context, tasks []*task) error {
	defer addTimeSince(&j.stats.EncodeSeconds, time.Now())
	for _, t := range tasks {
		j.stats.EncodedTexts++
		j.stats.Tokens += len(t.sequence.IDs)
	}
	return j.queue.submit(ctx, j.class, tasks...)()
}
