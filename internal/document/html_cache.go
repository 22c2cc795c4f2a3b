package document

import (
	"hash/maphash"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/maypok86/otter/v2"

	"match2/reranker"
)

const (
	htmlCacheBytes = 64 << 20
	// htmlEntryBytes is about what the cache itself takes for an entry.
	htmlEntryBytes = 128
	// htmlLifetime after its last use takes a deleted text out of memory within a minute. Sweeps use the live ones.
	htmlLifetime = 55 * time.Second
)

// HTMLCache keeps the text of HTML values, which would take longer to convert on every query than to score.
// A key is the hash of the whole value, so no entry is ever stale.
type HTMLCache struct {
	// The seeds are random, so nobody can make two values collide. SHA-256 would cost a good part of converting.
	seeds [2]maphash.Seed
	texts *otter.Cache[htmlKey, string]
}

// htmlKey has the tenant, or a query's time would tell one tenant what another holds.
type htmlKey struct {
	tenant string
	hashes [2]uint64
}

// NewHTMLCache returns an empty cache.
func NewHTMLCache() *HTMLCache {
	texts := otter.Must(&otter.Options[htmlKey, string]{
		MaximumWeight:    htmlCacheBytes,
		ExpiryCalculator: otter.ExpiryAccessing[htmlKey, string](htmlLifetime),
		Weigher:          func(_ htmlKey, text string) uint32 { return uint32(htmlEntryBytes + len(text)) },
	})
	return &HTMLCache{[2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, texts}
}

// Close stops the goroutine that removes expired texts.
func (c *HTMLCache) Close() { c.texts.StopAllGoroutines() }

// For returns a Builder's FromHTML for scoring: its text may lack what lies beyond reranker.MaxTextBytes.
func (c *HTMLCache) For(tenant string) func(fragment string) string {
	return func(fragment string) string {
		key := htmlKey{tenant, [2]uint64{maphash.String(c.seeds[0], fragment), maphash.String(c.seeds[1], fragment)}}
		text, found := c.texts.GetIfPresent(key)
		if !found {
			text = strings.TrimSpace(HTMLToText(fragment))
			// The scorer looks at a few more bytes, to cut between characters.
			text = strings.Clone(text[:min(len(text), reranker.MaxTextBytes+utf8.UTFMax)])
			c.texts.Set(key, text)
		}
		return text
	}
}
