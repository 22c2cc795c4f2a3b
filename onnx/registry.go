package onnx

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"match2/internal/bundle"
)

const (
	reloadInterval = time.Second
	retryInterval  = 10 * time.Second
)

var errClosed = errors.New("the scorer is shutting down")

// registry loads models on first use, and again when their manifests change.
// Each model has its own goroutine for this. A request never waits for a reload, or past its deadline for a load.
type registry struct {
	open func(name string) (*bundle.Bundle, error)
	load func(*bundle.Bundle) (model, error)
	warn func(error) // may be nil

	mutex    sync.Mutex
	entries  map[string]*entry // nil once it is closed
	closing  chan struct{}
	watchers sync.WaitGroup
}

type entry struct {
	ready chan struct{} // closed when the first load has ended
	// The registry's mutex guards these. One of them is set once the entry is ready.
	current *loaded
	err     error
}

type loaded struct {
	model
	bundle *bundle.Bundle
	users  sync.WaitGroup
}

func newRegistry(
	open func(string) (*bundle.Bundle, error), load func(*bundle.Bundle) (model, error), warn func(error),
) *registry {
	return &registry{open: open, load: load, warn: warn, entries: map[string]*entry{}, closing: make(chan struct{})}
}

// bundleOf returns the bundle that the next request would get.
func (r *registry) bundleOf(name string) (*bundle.Bundle, error) {
	r.mutex.Lock()
	if e := r.entries[name]; e != nil && e.current != nil {
		defer r.mutex.Unlock()
		return e.current.bundle, nil
	}
	r.mutex.Unlock()
	b, err := r.open(name)
	if err != nil {
		return nil, err
	}
	return b, b.CheckRequested()
}

// use keeps a model loaded while the function runs.
func (r *registry) use(ctx context.Context, name string, use func(*loaded) error) error {
	r.mutex.Lock()
	e := r.entries[name]
	if e == nil {
		if e = (&entry{ready: make(chan struct{})}); r.entries != nil {
			r.entries[name] = e
			r.watchers.Go(func() { r.watch(name, e) })
		}
	}
	r.mutex.Unlock()
	select {
	case <-e.ready:
	case <-r.closing:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	r.mutex.Lock()
	m, err := e.current, e.err
	if err == nil {
		m.users.Add(1)
		defer m.users.Done()
	}
	r.mutex.Unlock()
	if err != nil {
		return err
	}
	return use(m)
}

// watch loads a model, and replaces it whenever its manifest changes, until the registry closes.
func (r *registry) watch(name string, e *entry) {
	current, err := r.loadIfChanged(r.bundleOf, name, nil)
	r.publish(name, e, current, err)
	close(e.ready)
	if err != nil {
		return
	}
	for wait := reloadInterval; ; {
		select {
		case <-r.closing:
			r.publish(name, e, nil, errClosed)
			current.retire()
			return
		case <-time.After(wait):
		}
		next, err := r.loadIfChanged(r.open, name, current)
		if wait = reloadInterval; err != nil {
			if wait = retryInterval; r.warn != nil {
				r.warn(fmt.Errorf("keeping the loaded model: %w", err))
			}
		} else if next != current {
			r.publish(name, e, next, nil)
			r.watchers.Go(current.retire)
			current = next
		}
	}
}

// publish sets what later requests get. A failed entry is deleted, so the next request tries again
// and unknown names cannot grow the map.
func (r *registry) publish(name string, e *entry, m *loaded, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if e.current, e.err = m, err; err != nil {
		delete(r.entries, name)
	}
}

func (r *registry) loadIfChanged(
	open func(string) (*bundle.Bundle, error), name string, current *loaded,
) (_ *loaded, err error) {
	defer recoverInto(&err)
	b, err := open(name)
	if err != nil || current != nil && current.bundle.ID == b.ID {
		return current, err
	}
	m, err := r.load(b)
	if err != nil {
		return nil, err
	}
	return &loaded{model: m, bundle: b}, nil
}

func (l *loaded) retire() {
	l.users.Wait()
	l.close()
}

func (r *registry) close() {
	r.mutex.Lock()
	if r.entries != nil {
		r.entries = nil
		close(r.closing)
	}
	r.mutex.Unlock()
	r.watchers.Wait()
}
