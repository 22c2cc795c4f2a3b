package onnx

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"match2/internal/bundle"
	"match2/reranker"
)

const (
	lookForChangesEvery = time.Second
	retryFailedAfter    = 10 * time.Second
)

var errClosed = errors.New("the scorer is shutting down")

// registry loads models on first use, and again when their manifests change.
type registry struct {
	home      bundle.Home
	precision string
	load      func(*bundle.Bundle) (model, error)
	warn      func(error)

	mutex   sync.Mutex
	entries map[string]*entry
	closed  bool
}

type entry struct {
	open  func() (*bundle.Bundle, error)
	added bool

	mutex    sync.Mutex
	current  *loaded
	nextLook time.Time
	closed   bool
}

type loaded struct {
	model
	bundle *bundle.Bundle
	users  sync.WaitGroup
}

func newRegistry(home bundle.Home, precision string, warn func(error), load func(*bundle.Bundle) (model, error)) *registry {
	if warn == nil {
		warn = func(error) {}
	}
	return &registry{home: home, precision: precision, load: load, warn: warn, entries: map[string]*entry{}}
}

func (r *registry) names() []string {
	names := r.home.Names()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for name, e := range r.entries {
		if e.added {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// describe tells of each model as it would serve the next request. A bundle that cannot be read has no ID.
func (r *registry) describe() []reranker.Model {
	var models []reranker.Model
	for _, name := range r.names() {
		described := reranker.Model{Name: name}
		if b, err := r.bundleOf(name); err == nil {
			described.ID, described.Kind, described.Threshold = hex.EncodeToString(b.ID[:8]), b.Kind, b.Threshold
		}
		models = append(models, described)
	}
	return models
}

func (r *registry) bundleOf(name string) (*bundle.Bundle, error) {
	e, err := r.entry(name)
	if err != nil {
		return nil, err
	}
	e.mutex.Lock()
	unused := e.current == nil
	e.mutex.Unlock()
	if unused {
		return r.open(e)
	}
	m, err := r.acquire(e)
	if err != nil {
		return nil, err
	}
	defer m.users.Done()
	return m.bundle, nil
}

func (r *registry) open(e *entry) (*bundle.Bundle, error) {
	b, err := e.open()
	if err != nil {
		return nil, err
	}
	return b.In(r.precision), nil
}

func (r *registry) add(name, folder string) error {
	if slices.Contains(r.names(), name) {
		return fmt.Errorf("there is already a model named %q", name)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.entries[name] = &entry{added: true, open: func() (*bundle.Bundle, error) { return r.home.OpenFolder(name, folder) }}
	return nil
}

// use keeps a model loaded while the function runs.
func (r *registry) use(name string, use func(model) error) error {
	e, err := r.entry(cmp.Or(name, reranker.DefaultModel))
	if err != nil {
		return err
	}
	m, err := r.acquire(e)
	if err != nil {
		return err
	}
	defer m.users.Done()
	return use(m.model)
}

func (r *registry) entry(name string) (*entry, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.closed {
		return nil, errClosed
	}
	if r.entries[name] == nil {
		// Only names that exist get an entry, so callers cannot grow the map.
		if _, err := r.home.Open(name); err != nil {
			return nil, err
		}
		r.entries[name] = &entry{open: func() (*bundle.Bundle, error) { return r.home.Open(name) }}
	}
	return r.entries[name], nil
}

func (r *registry) acquire(e *entry) (*loaded, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.closed {
		return nil, errClosed
	}
	if e.current == nil || time.Now().After(e.nextLook) {
		wait := lookForChangesEvery
		if err := r.refresh(e); err != nil {
			if e.current == nil {
				return nil, err
			}
			r.warn(fmt.Errorf("keeping the loaded model: %w", err))
			wait = retryFailedAfter
		}
		e.nextLook = time.Now().Add(wait)
	}
	e.current.users.Add(1)
	return e.current, nil
}

func (r *registry) refresh(e *entry) error {
	b, err := r.open(e)
	if err != nil || e.current != nil && e.current.bundle.ID == b.ID {
		return err
	}
	m, err := r.load(b)
	if err != nil {
		return err
	}
	if e.current != nil {
		go e.current.retire()
	}
	e.current = &loaded{model: m, bundle: b}
	return nil
}

func (l *loaded) retire() {
	l.users.Wait()
	l.close()
}

func (r *registry) close() {
	r.mutex.Lock()
	entries := slices.Collect(maps.Values(r.entries))
	r.closed, r.entries = true, map[string]*entry{}
	r.mutex.Unlock()
	for _, e := range entries {
		e.mutex.Lock()
		if e.closed = true; e.current != nil {
			e.current.retire()
		}
		e.mutex.Unlock()
	}
}
