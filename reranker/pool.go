package reranker

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/dgryski/go-rendezvous"
)

const (
	// backoff is how long a replica that failed is asked only as a last resort.
	backoff = 3 * time.Second
	// missesBeforeBackoff in a row tell a hung or overloaded replica from one that met a large request or a short deadline.
	missesBeforeBackoff = 3
	idleConnections     = 64
)

// pool divides work among replicas.
type pool struct {
	client *http.Client
	apiKey string

	mutex    sync.Mutex
	replicas []*replica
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
		added := &replica{url: parsed}
		if !slices.ContainsFunc(p.replicas, func(r *replica) bool { return r.address() == added.address() }) {
			p.replicas = append(p.replicas, added)
		}
	}
	if len(p.replicas) == 0 {
		return nil, errors.New("no scoring service is named")
	}
	return p, nil
}

// choices returns the replicas to divide work among, besides those that have been tried.
// They are the healthy ones, or else, as a last resort, all.
func (p *pool) choices(tried []*replica) (replicas []*replica, healthy bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	untried := slices.DeleteFunc(slices.Clone(p.replicas), func(r *replica) bool { return slices.Contains(tried, r) })
	if replicas = slices.DeleteFunc(slices.Clone(untried), (*replica).avoided); len(replicas) > 0 {
		return replicas, true
	}
	return untried, false
}

// avoided is true during a rest, and after it while one request finds out whether the replica is back.
// Nearly every query has a share for each replica, so they must not all wait for one that still hangs.
func (r *replica) avoided() bool {
	return time.Now().Before(r.restUntil) || r.misses >= missesBeforeBackoff && r.running > 0
}

// divide gives each place to a replica, by rendezvous hashing of its key. So the order of the replicas does not matter,
// and when one comes or goes only its own share moves. Changing the hash would leave every store cold.
func divide(replicas []*replica, keys []string, places []int) map[*replica][]int {
	named := map[string]*replica{}
	for _, r := range replicas {
		named[r.address()] = r
	}
	hash := rendezvous.New(slices.Collect(maps.Keys(named)), xxhash.Sum64String)
	shares := map[*replica][]int{}
	for _, place := range places {
		r := named[hash.Lookup(keys[place])]
		shares[r] = append(shares[r], place)
	}
	return shares
}

// address names a replica to the hash and to callers. It has no user name or password.
func (r *replica) address() string {
	return r.url.Scheme + "://" + strings.ToLower(r.url.Host) + strings.TrimRight(r.url.Path, "/")
}

func (p *pool) take(r *replica) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	r.running++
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
	case failed:
		r.misses = missesBeforeBackoff
	}
	if c != blameless && r.misses >= missesBeforeBackoff {
		r.restUntil = time.Now().Add(backoff)
	}
}
