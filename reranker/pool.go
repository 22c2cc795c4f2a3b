package reranker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	// defaultDeadline keeps a hung replica from holding a query that has no deadline of its own.
	defaultDeadline = 2 * time.Minute
	// restAfterFailure is how long a replica that failed is asked only as a last resort.
	restAfterFailure = 3 * time.Second
	idleConnections  = 64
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

func (p *pool) release(r *replica, failed bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	r.running--
	if failed {
		r.restUntil = time.Now().Add(restAfterFailure)
	}
}

// errOvertaken ends the attempt that is still running when the other has answered.
var errOvertaken = errors.New("another replica answered first")

// call asks one replica, and a second if the first fails or is slow. The first good reply counts.
func call[Reply any](ctx context.Context, p *pool, method, path string, body any) (reply Reply, err error) {
	var content []byte
	if body != nil {
		if content, err = json.Marshal(body); err != nil {
			return reply, err
		}
	}
	if _, limited := ctx.Deadline(); !limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, defaultDeadline)
		defer cancel()
	}
	deadline, _ := ctx.Deadline()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(errOvertaken)

	type outcome struct {
		reply Reply
		err   error
	}
	outcomes := make(chan outcome, 2)
	attempt := func(r *replica, first bool) {
		var o outcome
		o.err = p.send(ctx, r, method, path, content, &o.reply)
		// A replica is not to blame for a bad request, nor for a caller who gave up.
		cause := context.Cause(ctx)
		excused := errors.Is(o.err, ErrInvalid) || errors.Is(o.err, ErrUnknownModel) ||
			errors.Is(cause, context.Canceled) || !first && errors.Is(cause, errOvertaken)
		p.release(r, o.err != nil && !excused)
		outcomes <- o
	}
	first := p.take(nil)
	go attempt(first, true)
	running, mayRetry := 1, len(p.replicas) > 1
	slow := time.After(time.Until(deadline) / 2)
	for running > 0 {
		select {
		case <-slow:
		case o := <-outcomes:
			if o.err == nil || errors.Is(o.err, ErrInvalid) {
				return o.reply, o.err
			}
			running--
			err = errors.Join(err, o.err)
		}
		if mayRetry && ctx.Err() == nil {
			go attempt(p.take(first), false)
			running, mayRetry = running+1, false
		}
	}
	return reply, err
}
