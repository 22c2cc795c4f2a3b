package onnx

import (
	"crypto/sha256"
	"encoding/binary"
	"io"

	"github.com/maypok86/otter/v2"
)

// entryOverhead covers the key, slice headers and the cache's own bookkeeping.
const entryOverhead = 200

// cacheKey is made of the model and the content alone. An edited text is a new key, so nothing is ever stale.
type cacheKey [sha256.Size]byte

func keyOf(model [sha256.Size]byte, t text) (key cacheKey) {
	hash := sha256.New()
	hash.Write(binary.BigEndian.AppendUint32(model[:], uint32(t.limit)))
	_, _ = io.WriteString(hash, t.content) // a hash never fails
	hash.Sum(key[:0])
	return key
}

// cache holds encoded texts up to a number of bytes. A nil cache holds nothing.
type cache struct {
	entries *otter.Cache[cacheKey, encoding]
}

func newCache(bytes uint64) *cache {
	if bytes == 0 {
		return nil
	}
	return &cache{otter.Must(&otter.Options[cacheKey, encoding]{
		MaximumWeight: bytes,
		Weigher:       func(_ cacheKey, e encoding) uint32 { return uint32(cap(e) + entryOverhead) },
	})}
}

func (c *cache) get(key cacheKey) (encoding, bool) {
	if c == nil {
		return nil, false
	}
	return c.entries.GetIfPresent(key)
}

func (c *cache) put(key cacheKey, e encoding) {
	if c != nil {
		c.entries.Set(key, e)
	}
}
