package onnx

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"

	"match2/onnx/internal/store"
	"match2/reranker"
)

const (
	// entryOverhead covers the key, slice headers and the cache's own bookkeeping.
	entryOverhead = 240
	// queryBytes holds a few hundred queries.
	queryBytes = 2 << 20
	// encodingVersion empties the stores when it changes. Raise it whenever the same bundle and text
	// would give other bytes: a new layout, or a change to the tokenizer.
	encodingVersion = 1
	// How long an encoding stays in memory after its last use. No query uses a deleted text of a followed collection,
	// and a sweep at most 20 seconds later, so it leaves memory within a minute. Live ones are read from the store.
	followedLifetime, unfollowedLifetime = 35 * time.Second, time.Hour
)

// cacheKey is made of the encoder, the tenant and the content. An edited text is a new key, so nothing is ever stale.
type cacheKey = store.Key

// keyOf takes the limit in tokens because in a bundle of format 1 or 2 questions and answers have one id.
func keyOf(id [sha256.Size]byte, tenant string, limit int, content ...string) (key cacheKey) {
	if tenant != "" {
		// Or else a cache hit would tell one tenant that another holds a text.
		id = sha256.Sum256(append(append(id[:], "tenant "...), tenant...))
	}
	hash := sha256.New()
	hash.Write(binary.BigEndian.AppendUint32(id[:], uint32(limit)))
	for i, part := range content {
		if i < len(content)-1 {
			hash.Write(binary.BigEndian.AppendUint32(nil, uint32(len(part))))
		}
		_, _ = io.WriteString(hash, part) // a hash never fails
	}
	hash.Sum(key[:0])
	return key
}

// cache holds the encodings that were used lately, in memory. Behind that is the store, which only sweeps write.
// A nil cache holds nothing.
type cache struct {
	memory   *otter.Cache[cacheKey, held] // nil if it has no size
	store    *store.Store                 // nil for the cache of queries
	lifetime time.Duration
	batch    *batch // set while a sweep encodes
}

type held struct {
	encoding
	lifetime time.Duration
}

func newCache(bytes uint64, behind *store.Store) *cache {
	c := &cache{store: behind, lifetime: followedLifetime}
	if bytes > 0 {
		c.memory = otter.Must(&otter.Options[cacheKey, held]{
			MaximumWeight: bytes,
			Weigher:       func(_ cacheKey, h held) uint32 { return uint32(cap(h.encoding) + entryOverhead) },
			ExpiryCalculator: otter.ExpiryAccessingFunc(func(entry otter.Entry[cacheKey, held]) time.Duration {
				return entry.Value.lifetime
			}),
		})
	}
	return c
}

// openStore keeps the store in memory if it has no size on disk. It returns nil if neither has a size.
func openStore(config Config) *store.Store {
	switch {
	case config.Store.Bytes > 0:
		return store.Open(store.Config(config.Store), encodingVersion)
	case config.CacheBytes > 0:
		return store.Open(store.Config{Bytes: config.CacheBytes / 4 * 3}, encodingVersion)
	}
	return nil
}

// forRequest gives a request's encodings their lifetime in memory.
func (s shared) forRequest(request reranker.Request) shared {
	if !request.Followed {
		longer := *s.cache
		longer.lifetime = unfollowedLifetime
		s.cache = &longer
	}
	return s
}

func (c *cache) get(key cacheKey) (encoding, bool) {
	e := c.getAll([]cacheKey{key})[0]
	return e, e != nil
}

// getAll leaves nil for what is missing. It asks the store once, for all that memory lacks.
func (c *cache) getAll(keys []cacheKey) []encoding {
	encodings := make([]encoding, len(keys))
	if c == nil {
		return encodings
	}
	var lacking []int
	for i, key := range keys {
		if encodings[i] = c.fromMemory(key); encodings[i] == nil && c.store != nil {
			lacking = append(lacking, i)
		}
	}
	if len(lacking) == 0 {
		return encodings
	}
	for i, e := range c.store.Get(pick(keys, lacking)) {
		if e != nil {
			encodings[lacking[i]] = e
			c.putFor(followedLifetime, keys[lacking[i]], e) // Whoever asks, a stored text is a followed one.
		}
	}
	return encodings
}

func (c *cache) fromMemory(key cacheKey) encoding {
	e := c.batch.get(key)
	if e == nil && c.memory != nil {
		h, _ := c.memory.GetIfPresent(key)
		e = h.encoding
		if h.lifetime > c.lifetime {
			// It was encoded for another client, or before its collection was followed.
			c.memory.Set(key, held{e, c.lifetime})
		}
		c.batch.put(key, e)
	}
	return e
}

func (c *cache) put(key cacheKey, e encoding) {
	if c != nil {
		c.putFor(c.lifetime, key, e)
	}
}

func (c *cache) putFor(lifetime time.Duration, key cacheKey, e encoding) {
	if c.batch.put(key, e); c.memory != nil {
		c.memory.Set(key, held{e, lifetime})
	}
}

// close empties the memory, because nothing expires once its goroutine has stopped.
func (c *cache) close() {
	if c.memory != nil {
		c.memory.InvalidateAll()
		c.memory.StopAllGoroutines()
	}
	if c.store != nil {
		c.store.Close()
	}
}

// load gives the texts their encodings: from memory, the store or their encoders. Call release when done with them.
// Only a bounded number of requests at a time hold many encodings that were not in memory.
func (j *job) load(ctx context.Context, texts []*text) (release func(), err error) {
	inMemory := *j.cache
	inMemory.store = nil
	lacking := j.lookUp(texts, &inMemory)
	// A few are not worth the wait, and background work could hold a slot forever.
	if len(lacking) <= maxShortMisses || j.background {
		return func() {}, j.encode(ctx, priorityShort.orBackground(j.background), texts, j.readStored(lacking), j.cache)
	}
	slots := j.workers.storeReaders
	if err := slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	misses := j.readStored(lacking)
	if priorityFor(len(misses)) == priorityLong {
		// Encoding is slow, so this waits in another line, and holds nothing meanwhile.
		for _, m := range lacking {
			*m.result = nil
		}
		slots.Release(1)
		if slots = j.workers.longRequests; slots.Acquire(ctx, 1) != nil {
			return nil, ctx.Err()
		}
		misses = j.readStored(lacking)
	}
	if err := j.encode(ctx, priorityFor(len(misses)), texts, misses, j.cache); err != nil {
		slots.Release(1)
		return nil, err
	}
	return func() { slots.Release(1) }, nil
}

// readStored returns the misses that remain.
func (j *job) readStored(misses []*miss) []*miss {
	defer addTimeSince(&j.stats.EncodeSeconds, time.Now())
	keys := make([]cacheKey, len(misses))
	for i, m := range misses {
		keys[i] = m.key
	}
	for i, stored := range j.cache.getAll(keys) {
		*misses[i].result = stored
	}
	return slices.DeleteFunc(slices.Clone(misses), (*miss).done)
}
