package onnx

import (
	"crypto/sha256"
	"encoding/binary"
	"io"
	"sync/atomic"

	"github.com/maypok86/otter/v2"

	"match2/onnx/internal/store"
)

const (
	// entryOverhead covers the key, slice headers and the cache's own bookkeeping.
	entryOverhead = 240
	// queryBytes holds a few hundred queries.
	queryBytes = 2 << 20
	// encodingVersion empties the stores when it changes. Raise its number whenever the same bundle and text
	// would give other bytes: a new layout, or a change to the tokenizer.
	encodingVersion = "0.1.0/1"
)

// cacheKey is made of the encoder, the tenant and the content alone. An edited text is a new key, so nothing is ever stale.
type cacheKey [sha256.Size]byte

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

// cache holds encoded texts in memory, on disk behind that, or both. A nil cache holds nothing.
type cache struct {
	memory      *otter.Cache[cacheKey, *held]
	memoryBytes uint64
	disk        *store.Store
}

// held is an encoding in memory. Its uses there must reach the store, or the hottest would be evicted from it.
type held struct {
	encoding
	storedIn atomic.Uint64 // the store's epoch
}

func newCache(bytes uint64) *cache {
	if bytes == 0 {
		return nil
	}
	return &cache{memoryBytes: bytes, memory: otter.Must(&otter.Options[cacheKey, *held]{
		MaximumWeight: bytes,
		Weigher:       func(_ cacheKey, h *held) uint32 { return uint32(cap(h.encoding) + entryOverhead) },
	})}
}

// backedBy opens the store, if there is to be one. It comes before the cache's first use.
func (c *cache) backedBy(config StoreConfig) *cache {
	if config.Bytes == 0 {
		return c
	}
	if c == nil {
		c = new(cache)
	}
	c.disk = store.Open(store.Config{
		Folder: config.Folder, Bytes: config.Bytes, DiskPercent: config.DiskPercent, Expiry: config.Expiry,
		Version: encodingVersion, Warn: config.Warn,
	})
	return c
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
	var places []int
	var lacking []store.Key
	for i, key := range keys {
		if encodings[i] = c.fromMemory(key); encodings[i] == nil && c.disk != nil {
			places, lacking = append(places, i), append(lacking, store.Key(key))
		}
	}
	if len(lacking) == 0 {
		return encodings
	}
	epoch := c.disk.Epoch()
	for i, e := range c.disk.GetAll(lacking) {
		if e != nil {
			encodings[places[i]] = e
			c.hold(keys[places[i]], e, epoch)
		}
	}
	return encodings
}

func (c *cache) fromMemory(key cacheKey) encoding {
	if c.memory == nil {
		return nil
	}
	h, found := c.memory.GetIfPresent(key)
	if !found {
		return nil
	}
	if c.disk != nil {
		if epoch := c.disk.Epoch(); h.storedIn.Load() != epoch && c.disk.Keep(store.Key(key), h.encoding) {
			h.storedIn.Store(epoch)
		}
	}
	return h.encoding
}

func (c *cache) put(key cacheKey, e encoding) {
	if c == nil {
		return
	}
	var epoch uint64
	if c.disk != nil {
		if epoch = c.disk.Epoch(); !c.disk.Put(store.Key(key), e) {
			epoch = 0 // Its next use offers it again.
		}
	}
	c.hold(key, e, epoch)
}

func (c *cache) hold(key cacheKey, e encoding, epoch uint64) {
	if c.memory != nil {
		h := &held{encoding: e}
		h.storedIn.Store(epoch)
		c.memory.Set(key, h)
	}
}

func (c *cache) hasStore() bool { return c != nil && c.disk != nil }

func (c *cache) close() {
	if c.hasStore() {
		c.disk.Close()
	}
}
