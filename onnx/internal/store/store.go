// Package store keeps immutable values on disk under the hashes of their content, in a bounded number of bytes.
//
// It is only a cache: whatever goes wrong, a value is returned as it was put or not at all.
// Values lie in a log of segment files, which are read without a mapping and deleted whole, oldest first.
// bbolt holds the index.
package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// MinBytes is the smallest size at which a store works.
	MinBytes = 1 << 20
	// readsAtOnce lets a disk overlap the reads of values that the kernel has not cached.
	readsAtOnce = 8
)

// Key names a value. It must be a hash, and so name no other.
type Key [32]byte

// Config says where a store lies and what bounds it.
type Config struct {
	// Folder gets a number after its name while another process holds it.
	Folder string
	// Bytes bounds the size of all files together. 0 means no store.
	Bytes uint64
	// DiskPercent shrinks the store rather than let the disk get fuller than this. 0 means 100.
	DiskPercent int
	// Expiry is the longest that a value stays after its last use. 0 means for ever.
	Expiry time.Duration
	// Version names the meaning of the values. A store that was written with another is emptied.
	Version string
	// Warn is told of the first fault of each kind.
	Warn func(error)
}

// Stats describes a store. The counts are of values, since it was opened.
type Stats struct {
	Folder string // empty while there is none
	Bytes  uint64 // on disk
	Limit  uint64 // Config.Bytes, or less on a full disk
	Room   uint64 // for values, of which none pushes out another

	Read, Written uint64
	Damaged       uint64
	Overflowed    uint64 // not written, because the queue was full
	Failed        uint64 // not written, because of a fault
}

// Store is safe for concurrent use.
type Store struct {
	config Config
	now    func() time.Time
	queue  *queue
	disk   atomic.Pointer[disk] // nil while the folder cannot be used
	epoch  atomic.Uint64
	warned sync.Map

	read, written, damaged, overflowed, failed atomic.Uint64

	stop    context.CancelFunc
	stopped chan struct{}
}

// Open never fails: a folder that cannot be used is reported to Warn, and tried again.
func Open(config Config) *Store { return open(config, time.Now, tendEvery) }

func open(config Config, now func() time.Time, period time.Duration) *Store {
	ctx, stop := context.WithCancel(context.Background())
	s := &Store{config: config, now: now, queue: newQueue(), stop: stop, stopped: make(chan struct{})}
	s.epoch.Store(1)
	w := &writer{Store: s, period: period}
	w.tend()
	go w.run(ctx)
	return s
}

// Get returns a value, which must not be changed. That counts as a use.
func (s *Store) Get(key Key) ([]byte, bool) {
	if value, queued := s.queue.get(key); queued {
		return value, true
	}
	d := s.disk.Load()
	found, exists := d.find(key)
	if !exists {
		return nil, false
	}
	value, err := found.read(key)
	if errors.Is(err, errDamaged) {
		s.damaged.Add(1)
		s.warn("entry", fmt.Errorf("the store in %s has a damaged entry; such texts are encoded again: %w", d.folder.path, err))
	}
	if err != nil {
		return nil, false
	}
	s.read.Add(1)
	if d.isLeaving(found, s.now()) {
		s.Put(key, value)
	}
	return value, true
}

// GetAll is Get for each key. A value that is missing is nil.
func (s *Store) GetAll(keys []Key) [][]byte {
	values := make([][]byte, len(keys))
	var reading sync.WaitGroup
	for first := range min(readsAtOnce, len(keys)) {
		reading.Go(func() {
			for i := first; i < len(keys); i += readsAtOnce {
				values[i], _ = s.Get(keys[i])
			}
		})
	}
	reading.Wait()
	return values
}

// Put queues a value, which must not change afterwards. It never waits, and returns false if the queue is full.
func (s *Store) Put(key Key, value []byte) bool {
	queued := s.queue.add(key, value)
	if !queued {
		s.overflowed.Add(1)
	}
	return queued
}

// Keep tells of the use of a value that the caller holds in memory. It is a Put if the store lacks it or soon would.
func (s *Store) Keep(key Key, value []byte) bool {
	d := s.disk.Load()
	if found, exists := d.find(key); exists && !d.isLeaving(found, s.now()) {
		return true
	}
	return s.Put(key, value)
}

// Epoch is never 0. While it stays the same, a value that was got, put or kept needs no further Keep.
func (s *Store) Epoch() uint64 { return s.epoch.Load() }

// Flush waits until what is queued has been written, or given up.
func (s *Store) Flush(ctx context.Context) error {
	select {
	case <-s.queue.flushed():
	case <-s.stopped:
	case <-ctx.Done():
		return ctx.Err()
	}
	return nil
}

// Stats returns the store's present state.
func (s *Store) Stats() Stats {
	stats := Stats{
		Read: s.read.Load(), Written: s.written.Load(), Damaged: s.damaged.Load(),
		Overflowed: s.overflowed.Load(), Failed: s.failed.Load(),
	}
	if d := s.disk.Load(); d != nil {
		stats.Folder, stats.Bytes, stats.Limit, stats.Room = d.folder.path, uint64(d.used.Load()), uint64(d.limit.Load()), uint64(d.room())
	}
	return stats
}

// Close writes what is queued, and frees the folder for the next process.
func (s *Store) Close() {
	s.stop()
	<-s.stopped
}

func (s *Store) warn(kind string, err error) {
	if _, repeated := s.warned.LoadOrStore(kind, true); !repeated && s.config.Warn != nil {
		s.config.Warn(err)
	}
}
