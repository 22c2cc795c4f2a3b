// Package warm encodes a collection ahead of queries, in each process that scores it.
package warm

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"match2/internal/weaviate"
	"match2/reranker"
)

// retryAfter is the wait before a page is sent again to a scorer that queries kept busy.
const retryAfter = time.Second

// Options say what to warm, and where.
type Options struct {
	Collection string
	Tenants    []string // all active ones if empty
	Property   string   // as in a query's rerank
	Model      string   // those that the collection's settings use if empty

	Nodes []*weaviate.Client // the cluster's other nodes
	// Replicas are warmed directly. DefaultReplicas are, if there is no other way and those are empty.
	Replicas, DefaultReplicas []string
	ReplicaKey                string

	// These are called one at a time.
	OnProgress func(done, total int)
	OnNote     func(string)
	OnSkip     func(error)
}

// Scorer sums up one process's work.
type Scorer struct {
	Name                      string
	Questions, Texts, Encoded int
	Bytes                     uint64 // an estimate
	Share                     bool   // it holds only its share of the questions
}

// route leads to scorers. It yields what they made of each page of a tenant. An error ends the sequence.
type route func(ctx context.Context, tenant string) iter.Seq2[page, error]

type page struct {
	questions int
	node      string // the Weaviate node that was asked, if any
	scorers   []reranker.WarmReport
}

// Run warms every scorer that it can reach. It keeps no state: run again, it encodes only what is missing.
func Run(ctx context.Context, client *weaviate.Client, options Options) ([]Scorer, error) {
	p, err := newPlan(ctx, client, options)
	if err != nil {
		return nil, err
	}
	t := &tally{Options: options, total: p.questions, routes: len(p.routes)}
	options.OnProgress(0, p.questions)
	failures := make([]error, len(p.routes))
	var walking sync.WaitGroup
	for i, route := range p.routes {
		walking.Go(func() { failures[i] = walk(ctx, route, p.tenants, t.follow(i)) })
	}
	walking.Wait()
	if ctx.Err() != nil {
		return t.scorers(), fmt.Errorf("interrupted (%w)", ctx.Err())
	}
	if !slices.Contains(failures, nil) {
		return t.scorers(), errors.Join(failures...)
	}
	for _, err := range failures {
		if err != nil {
			options.OnSkip(err)
		}
	}
	t.checkNodes(ctx, client)
	return t.scorers(), nil
}

func walk(ctx context.Context, route route, tenants []*weaviate.Client, add func(page) error) error {
	for _, tenant := range tenants {
		for page, err := range route(ctx, tenant.Tenant()) {
			if err == nil {
				err = add(page)
			}
			if err != nil {
				return tenant.InTenant(err)
			}
		}
	}
	return nil
}

// untilFinished repeats a page, and counts what the earlier tries encoded.
func untilFinished(ctx context.Context, try func() (page, error)) (page, error) {
	encoded := map[string]int{}
	for {
		p, err := try()
		if err != nil {
			return p, err
		}
		finished := true
		for i := range p.scorers {
			scorer := &p.scorers[i]
			encoded[scorer.Replica] += scorer.Encoded
			scorer.Encoded, finished = min(encoded[scorer.Replica], scorer.Texts), finished && !scorer.Unfinished
		}
		if finished {
			return p, nil
		}
		select {
		case <-ctx.Done():
			return p, ctx.Err()
		case <-time.After(retryAfter):
		}
	}
}
