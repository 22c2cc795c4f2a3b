package sweep

import (
	"encoding/json"
	"fmt"
	"iter"
	"time"

	"github.com/google/uuid"
	"github.com/weaviate/weaviate/entities/models"
)

const (
	// So many random ids for each shard miss one of the shards about once in 20,000 checks.
	probesPerShard = 10
	// A node takes longer than this to leave the cluster and return.
	probeInterval = time.Second
)

// FromAllShards ends pages with an error if a shard of the collection was out of reach while they were read.
//
// Weaviate silently leaves out of a list each shard whose nodes have left the cluster, so its questions would look
// deleted. Reading one object from such a shard does fail. readAbsent must do that, from any one replica.
func FromAllShards[Page any](
	class *models.Class, readAbsent func(id string) error, pages iter.Seq2[Page, error],
) iter.Seq2[Page, error] {
	var sharding struct{ ActualCount int }
	config, _ := json.Marshal(class.ShardingConfig) // It came from JSON.
	if json.Unmarshal(config, &sharding) == nil && sharding.ActualCount <= 1 {
		return pages
	}
	return func(yield func(Page, error) bool) {
		var checked time.Time
		reachable := func() bool {
			for range probesPerShard * sharding.ActualCount {
				if err := readAbsent(uuid.NewString()); err != nil {
					var none Page
					yield(none, fmt.Errorf("a shard of %s cannot be read: %w", class.Class, err))
					return false
				}
			}
			checked = time.Now()
			return true
		}
		if !reachable() {
			return
		}
		for page, err := range pages {
			if !yield(page, err) || err != nil || time.Since(checked) > probeInterval && !reachable() {
				return
			}
		}
		reachable()
	}
}
