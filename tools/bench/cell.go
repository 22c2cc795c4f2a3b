package bench

import (
	"fmt"
	"time"

	"match2/internal/eval/stats"
)

// The sizes that the aims speak of, at one client.
const (
	aimSize   = 50
	shortSize = 100
	longSize  = 1000
)

// cell is one contender at one size and number of clients.
type cell struct {
	name          string
	size, clients int
}

// result is a cell's outcome, or the reason why it has none.
type result struct {
	outcome
	missing string
}

func (o outcome) latency() stats.Latency { return stats.LatencyOf(o.Milliseconds) }

// compared cells take turns, so that the machine's drift hits all alike.
func (c cell) compared() bool {
	return c.clients == 1 && (c.size == aimSize || c.name == cached && (c.size == shortSize || c.size == longSize))
}

// essential cells are run whatever the budget.
func (c cell) essential() bool {
	return c.compared() || c.clients == 1 && c.size <= shortSize || c.clients <= 4 && c.size <= aimSize
}

// overBudget says why a cell is skipped, if it is. Clients share the threads, so their times add up.
func (c cell) overBudget(secondsPerCandidate float64, budget time.Duration) string {
	predicted := secondsPerCandidate * float64(c.size*c.clients)
	if budget == 0 || c.essential() || predicted <= budget.Seconds() {
		return ""
	}
	return fmt.Sprintf("skipped: a round would take about %.1f s", predicted)
}
