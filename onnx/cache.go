package onnx

import (
	"crypto/sha256"
	"encoding/binary"
	"io"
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
type cache struct {
	memory   *otter.Cache[cacheKey, held] // nil if it has no size
	store    *store.Store                 // nil for the cache of queries
	lifetime time.Duration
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
func (c *cache) forRequest(request reranker.Request) *cache {
	if request.Followed {
		return c
	}
	longer := *c
	longer.lifetime = unfollowedLifetime
	return &longer
}

// getAll leaves nil for what is missing. It asks the store once, for all that memory lacks.
func (c *cache) getAll(keys []cacheKey) []encoding {
	encodings := make([]encoding, len(keys))
	var lacking []cacheKey
	var places []int
	for i, key := range keys {
		if encodings[i] = c.fromMemory(key); encodings[i] == nil {
			lacking, places = append(lacking, key), append(places, i)
		}
	}
	if lacking == nil || c.store == nil {
		return encodings
	}
	for i, e := range c.store.Get(lacking) {
		if encodings[places[i]] = e; e != nil {
			c.putFor(followedLifetime, lacking[i], e) // Whoever asks, a stored text is a followed one.
		}
	}
	return encodings
}

func (c *cache) fromMemory(key cacheKey) encoding {
	if c.memory == nil {
		return nil
	}
	h, _ := c.memory.GetIfPresent(key)
	if h.lifetime > c.lifetime {
		// It was encoded for another client, or before its collection was followed.
		c.put(key, h.encoding)
	}
	return h.encoding
}

func (c *cache) put(key cacheKey, e encoding) { c.putFor(c.lifetime, key, e) }

func (c *cache) putFor(lifetime time.Duration, key cacheKey, e encoding) {
	if c.memory != nil {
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
