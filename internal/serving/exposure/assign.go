package exposure

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
)

// Unit is a one-way hash of a caller's key, for the log.
func Unit(experiment, key string) string {
	sum := digest(experiment, key)
	return hex.EncodeToString(sum[:16])
}

// Assign returns the index of the share that a key falls into. It must never change:
// running experiments depend on it, across nodes and releases.
func Assign(experiment, key string, shares []float64) int {
	sum := digest(experiment, key)
	position := float64(binary.BigEndian.Uint64(sum[:8])>>11) / (1 << 53)
	last := 0
	for i, share := range shares {
		if position < share {
			return i
		}
		if share > 0 {
			last = i
		}
		position -= share
	}
	return last // rounding left the shares' sum just short of 1
}

func digest(experiment, key string) [sha256.Size]byte {
	return sha256.Sum256([]byte(experiment + "\x00" + key))
}
