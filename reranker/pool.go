package reranker

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	// backoff is how long a replica that failed is asked only as a last resort.
	backoff = 3 * time.Second
	// missesBeforeBackoff in a row tell a hung or overloaded replica from one that met a large request or a short deadline.
	missesBeforeBackoff = 3
	idleConnections     = 64
)

// pool chooses among replicas.
type pool struct {
	client *http.Client
	apiKey string

	mutex    sync.Mutex
	replicas []*replica
	turn     int
}

type replica struct {
	url       *url.URL
	running   int
	misses    int // requests in a row for which it was too busy, or slower than another
	restUntil time.Time
}

func newPool(urls []string, apiKey string) (*pool, error) {
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: time.Minute,
	}
	p := &pool{client: &http.Client{Transport: transport}, apiKey: apiKey}
	for i, address := range urls {
		parsed, err := url.Parse(strings.TrimSpace(address))
		if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
			// The value is left out: it may hold a password.
			return nil, fmt.Errorf("entry %d is not the address of a scoring service, such as http://127.0.0.1:8090", i+1)
		}
		p.replicas = append(p.replicas, &replica{url: parsed})
	}
	if len(p.replicas) == 0 {
		return nil, errors.New("no scoring service is named")
	}
	return p, nil
}

// take returns the least busy replica that has not failed lately, taking turns among equals.
func (p *pool) take(except *replica) *replica {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	now := time.Now()
	resting := func(r *replica) bool { return now.Before(r.restUntil) }
	p.turn++
	var best *replica
	for i := range p.replicas {
		r := p.replicas[(p.turn+i)%len(p.replicas)]
		if r != except && (best == nil || resting(best) && !resting(r) || resting(best) == resting(r) && r.running < best.running) {
			best = r
		}
	}
	best.running++
	return best
}

// conduct is what an attempt says of its replica.
type conduct int

const (
	answered  conduct = iota
	blameless         // the attempt was ended for a reason of the caller's
	missed
	failed
)

func (p *pool) release(r *replica, c conduct) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	r.running--
	switch c {
	case answered:
		r.misses = 0
	case missed:
		r.misses++
	}
	if c == failed || c == missed && r.misses >= missesBeforeBackoff {
		r.restUntil = time.Now().Add(backoff)
	}
}
