package onnx

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"match2/internal/bundle"
	"match2/reranker"
)

const (
	reloadInterval = time.Second
	retryInterval  = 10 * time.Second
)

var errClosed = errors.New("the scorer is shutting down")

// registry loads models on first use, and again when their manifests change.
// Each model has its own goroutine for this. A request never waits for a reload, or past its deadline for a load.
type registry struct {
	home      bundle.Home
	precision string
	load      func(*bundle.Bundle) (model, error)
	warn      func(error)

	mutex    sync.Mutex
	folders  map[string]string // of the bundles that were added, by name
	entries  map[string]*entry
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
	home bundle.Home, precision string, warn func(error), load func(*bundle.Bundle) (model, error),
) *registry {
	if warn == nil {
		warn = func(error) {}
	}
	return &registry{
		home: home, precision: precision, load: load, warn: warn,
		folders: map[string]string{}, entries: map[string]*entry{}, closing: make(chan struct{}),
	}
}

func (r *registry) names() []string {
	names := r.home.Names()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for name := range r.folders {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

func (r *registry) add(name, folder string) error {
	if slices.Contains(r.names(), name) {
		return fmt.Errorf("there is already a model named %q", name)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.folders[name] = folder
	return nil
}

// describe lists each model as the next request would get it. A bundle that cannot be read has no ID.
func (r *registry) describe() []reranker.Model {
	var models []reranker.Model
	for _, name := range r.names() {
		described := reranker.Model{Name: name}
		b, err := r.bundleOf(name)
		if errors.Is(err, reranker.ErrUnknownModel) {
			continue // It has not been fetched.
		}
		if err == nil {
			described.ID, described.Kind, described.Threshold = hex.EncodeToString(b.ID[:8]), b.Kind, b.Threshold
			described.Multilingual = b.Multilingual()
		}
		models = append(models, described)
	}
	return models
}

func (r *registry) bundleOf(name string) (*bundle.Bundle, error) {
	var current *loaded
	r.mutex.Lock()
	if e := r.entries[name]; e != nil {
		current = e.current
	}
	r.mutex.Unlock()
	if current != nil {
		return current.bundle, nil
	}
	return r.open(name, true)
}

// open reads a model's current manifest.
func (r *registry) open(name string, firstLoad bool) (b *bundle.Bundle, err error) {
	r.mutex.Lock()
	folder, added := r.folders[name]
	r.mutex.Unlock()
	if added {
		b, err = r.home.OpenFolder(name, folder)
	} else {
		b, err = r.home.Open(name)
	}
	if err == nil && firstLoad {
		err = b.CheckRequested()
	}
	if err != nil {
		return nil, err
	}
	return b.In(r.precision), nil
}

// use keeps a model loaded while the function runs.
func (r *registry) use(ctx context.Context, name string, use func(*loaded) error) error {
	e := r.entry(cmp.Or(name, reranker.DefaultModel))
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

func (r *registry) entry(name string) *entry {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	e := r.entries[name]
	if e == nil {
		e = &entry{ready: make(chan struct{})}
		if !r.closed() {
			r.entries[name] = e
			r.watchers.Go(func() { r.watch(name, e) })
		}
	}
	return e
}

// watch loads a model, and replaces it whenever its manifest changes, until the registry closes.
func (r *registry) watch(name string, e *entry) {
	current, err := r.loadIfChanged(name, nil)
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
		next, err := r.loadIfChanged(name, current)
		if wait = reloadInterval; err != nil {
			r.warn(fmt.Errorf("keeping the loaded model: %w", err))
			wait = retryInterval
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

func (r *registry) loadIfChanged(name string, current *loaded) (_ *loaded, err error) {
	defer recoverInto(&err)
	b, err := r.open(name, current == nil)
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

func (r *registry) closed() bool {
	select {
	case <-r.closing:
		return true
	default:
		return false
	}
}

func (r *registry) close() {
	r.mutex.Lock()
	if !r.closed() {
		close(r.closing)
	}
	r.mutex.Unlock()
	r.watchers.Wait()
}
