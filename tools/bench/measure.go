package bench

import (
	"context"
	"fmt"
	"slices"
	"time"
)

const (
	// turnSeconds lets a fast contender go on through more lists in each turn, for enough samples.
	turnSeconds = 0.4
	// specialSeconds give a fast special contender enough samples. A slow one is steady, and has one.
	specialSeconds = 3
	// settle lets the last contender's threads stop spinning.
	settle = 20 * time.Millisecond
	// A store writes in the background, so warming up may take several passes with pauses between.
	warmUpPasses = 4
	storeDelay   = 300 * time.Millisecond
	// warmUpSize is enough to load the code of a contender that caches nothing.
	warmUpSize = 10
	// fewestRequests gives an essential cell a median.
	fewestRequests = 3
)

// entrant is a contender in a run.
type entrant struct {
	contender
	player
	runsOn    string
	peakBytes uint64
	// secondsPerCandidate is from its last round, and predicts its next.
	secondsPerCandidate float64
	warmSizes           map[int]bool
}

// measure fills every cell. One that fails does not cost the others their figures.
func (b *bench) measure(ctx context.Context) {
	type entry struct {
		*entrant
		cell
	}
	var compared, special, others []entry
	for _, size := range b.sizes {
		for _, clients := range b.clients {
			for _, e := range b.entrants {
				c := cell{e.name, size, clients}
				switch {
				case e.special() && size == b.specialSize() && clients == b.clients[0]:
					c.clients = 1
					special = append(special, entry{e, c})
				case e.special():
					continue
				case c.compared():
					compared = append(compared, entry{e, c})
				case b.short && size != b.specialSize():
					continue
				default:
					others = append(others, entry{e, c})
				}
				b.results[c] = new(result)
			}
		}
	}
	for _, e := range compared {
		b.attempt(ctx, e.cell, func() error { return b.warm(ctx, e.entrant, e.size) })
	}
	for turn := 0; turn < b.queries && len(compared) > 0 && ctx.Err() == nil; turn++ {
		fmt.Fprintf(b.progress, "Turn %d of %d\n", turn+1, b.queries)
		for i := range compared {
			e := compared[(turn+i)%len(compared)]
			b.record(ctx, e.entrant, e.cell, round{First: turn, Requests: 1, Seconds: turnSeconds})
		}
	}
	for _, e := range special {
		fmt.Fprintln(b.progress, "Timing", e.cell.name)
		b.attempt(ctx, e.cell, func() error { return b.warm(ctx, e.entrant, e.size) })
		b.record(ctx, e.entrant, e.cell, round{Requests: 1, Seconds: specialSeconds, Beside: e.beside})
	}
	for _, e := range others {
		// A skipped cell must not cost the warm-up of its size.
		if e.secondsPerCandidate == 0 {
			b.attempt(ctx, e.cell, func() error { return b.warm(ctx, e.entrant, b.sizes[0]) })
		}
		if reason := e.overBudget(e.secondsPerCandidate, b.budget); reason != "" {
			b.results[e.cell].missing = reason
			continue
		}
		r := round{Requests: e.clients, Seconds: b.time.Seconds()}
		if e.essential() {
			r.Requests = max(r.Requests, fewestRequests)
		}
		b.attempt(ctx, e.cell, func() error {
			fmt.Fprintf(b.progress, "Timing %s: %d candidates, %d at once\n", e.cell.name, e.size, e.clients)
			return b.warm(ctx, e.entrant, e.size)
		})
		b.record(ctx, e.entrant, e.cell, r)
	}
}

func (b *bench) attempt(ctx context.Context, c cell, step func() error) {
	if ctx.Err() != nil || b.results[c].missing != "" {
		return
	}
	if err := step(); err != nil {
		b.results[c] = &result{missing: "failed: " + err.Error()}
		b.failures = append(b.failures, fmt.Errorf("%s, %d candidates, %d at once: %w", c.name, c.size, c.clients, err))
	}
}

func (b *bench) record(ctx context.Context, e *entrant, c cell, r round) {
	b.attempt(ctx, c, func() error {
		time.Sleep(settle)
		r.Size, r.Clients, r.Tickets = c.size, c.clients, e.tickets
		o, err := e.timed(ctx, r)
		if err != nil {
			return err
		}
		b.results[c].add(o)
		return e.verify(o)
	})
}

func (e *entrant) timed(ctx context.Context, r round) (outcome, error) {
	o, err := e.play(ctx, r)
	if err == nil {
		e.secondsPerCandidate = o.Seconds / float64(len(o.Milliseconds)*r.Size)
		e.peakBytes = peakMemory(e.pid())
	}
	return o, err
}

// warm plays untimed rounds, which leave a cached contender with every list of the size.
func (b *bench) warm(ctx context.Context, e *entrant, size int) error {
	r := round{Size: size, Clients: 1, Requests: b.queries, WarmUp: true, Tickets: e.tickets}
	if e.caching == nowhere && e.host != inWeaviate {
		r.Size, r.Requests, r.Tickets = min(warmUpSize, slices.Max(b.sizes)), 1, false
	}
	if e.warmSizes[r.Size] {
		return nil
	}
	e.warmSizes[r.Size] = true
	fmt.Fprintf(b.progress, "Warming %s: %d candidates\n", e.name, r.Size)
	for pass := 1; ; pass++ {
		o, err := e.timed(ctx, r)
		if err != nil {
			return err
		}
		// A lone first request also loads the model, and predicts nothing.
		if err = e.verify(o); err == nil && pass*len(o.Milliseconds) > 1 || pass == warmUpPasses {
			return err
		}
		time.Sleep(storeDelay)
	}
}
