// Package store keeps the encodings of followed collections in SQLite, in a bounded number of bytes.
//
// It holds only derived data. Whatever goes wrong, a value is returned as it was put or not at all.
package store

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"match2/reranker"
)

// Key is the hash of a text. Its first half finds the value. Its second half encrypts the value, and is never stored.
// So what a file system or a disk retains of an erased value is of no use without the text.
type Key [32]byte

func (k Key) name() []byte { return k[:16] }

func (k Key) cipher() cipher.AEAD {
	block, _ := aes.NewCipher(k[16:]) // Neither call fails with an AES key of this length.
	gcm, _ := cipher.NewGCMWithRandomNonce(block)
	return gcm
}

// Config says where a store is and what bounds it.
type Config struct {
	// Folder gets a number after its name while another process holds it. If it is empty, the store is in memory.
	Folder string
	// Bytes bounds the size of all files together.
	Bytes uint64
	// DiskPercent stops the store from growing once its disk is this full. 0 means 100.
	DiskPercent int
	// Warn is told of the first fault of each kind.
	Warn func(error)
}

// Store is safe for concurrent use.
type Store struct {
	config  Config
	version int

	// writing is held by every method but Get and Stats, and before replacing.
	writing sync.Mutex
	refused int64 // the bytes that the last refused write needed
	closed  bool
	// lastSweeps holds when each source last listed its scopes, or was first seen by this process.
	lastSweeps map[string]time.Time

	replacing sync.RWMutex
	db        *database // nil while it cannot be opened

	corrupt                atomic.Bool
	damagedNames, warned   sync.Map
	bytes, limit           atomic.Int64
	read, written, damaged atomic.Uint64
}

// Open never fails: a folder that cannot be used is reported to Warn, and tried again by each sweep.
// A store that was written with another version is emptied.
func Open(config Config, version int) *Store {
	s := &Store{config: config, version: version}
	if err := s.write(func(*database) error { return nil }); err != nil {
		s.warn("open", err)
	}
	return s
}

// Get returns the value of each key, or nil where there is none.
func (s *Store) Get(keys []Key) [][]byte {
	values := make([][]byte, len(keys))
	s.replacing.RLock()
	defer s.replacing.RUnlock()
	if s.db == nil {
		return values
	}
	var reading sync.WaitGroup
	share := max(minKeysPerReader, (len(keys)+readers-1)/readers)
	for first := 0; first < len(keys); first += share {
		end := min(first+share, len(keys))
		reading.Go(func() {
			if err := s.get(keys[first:end], values[first:end]); isCorrupt(err) {
				s.corrupt.Store(true)
			} else if err != nil {
				s.warn("read", fmt.Errorf("the store cannot be read, so texts are encoded again: %w", err))
			}
		})
	}
	reading.Wait()
	return values
}

func (s *Store) get(keys []Key, values [][]byte) error {
	names := make([]any, len(keys))
	for i, key := range keys {
		names[i] = key.name()
	}
	query := "SELECT name, value FROM encodings WHERE name IN (?" + strings.Repeat(",?", len(keys)-1) + ")"
	// The driver allocates each value afresh, so it can be kept, and decrypted in place.
	var name, sealed sql.RawBytes
	return each(s.db.reader, query, names, []any{&name, &sealed}, func() {
		var value []byte
		for i, key := range keys {
			if slices.Equal(key.name(), name) {
				if value == nil {
					value = s.decrypt(key, sealed)
				}
				values[i] = value
			}
		}
	})
}

func (s *Store) decrypt(key Key, sealed []byte) []byte {
	value, err := key.cipher().Open(sealed[:0], nil, sealed, nil)
	if err != nil {
		s.damaged.Add(1)
		s.damagedNames.Store(string(key.name()), true)
		s.warn("entry", errors.New("the store has a damaged entry; such texts are encoded again"))
		return nil
	}
	s.read.Add(1)
	return value
}

// write runs work on the database, after repairing whatever has been found wrong with it.
func (s *Store) write(work func(*database) error) (err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.closed {
		return errors.New("the store is closed")
	}
	if corrupt := s.corrupt.Swap(false); corrupt || s.db == nil || !s.db.isInPlace() {
		if err := s.reopen(corrupt); err != nil {
			return fmt.Errorf("the store in %s cannot be opened: %w", s.config.Folder, err)
		}
	}
	for name := range s.damagedNames.Range {
		if s.db.dropUsersOf([]byte(name.(string))) == nil {
			s.damagedNames.Delete(name)
		}
	}
	err = errors.Join(work(s.db), s.db.emptyLog(), s.measure())
	if isCorrupt(err) {
		s.corrupt.Store(true)
	}
	return err
}

func (s *Store) reopen(corrupt bool) (err error) {
	s.replacing.Lock()
	defer s.replacing.Unlock()
	if s.db != nil {
		if s.db.close(); corrupt {
			s.warn("corrupt", errors.New("the store is damaged, and starts empty"))
			err = removeFiles(s.db.folder)
		}
	}
	if s.db, s.refused = nil, 0; err != nil {
		return err
	}
	if s.db, err = s.open(); err != nil {
		return err
	}
	return s.measure()
}

// measure finds the store's size and its limit. A full disk stops the store from growing, but never shrinks it.
func (s *Store) measure() error {
	var pages int64
	if err := s.db.writer.QueryRow("PRAGMA page_count").Scan(&pages); err != nil {
		return err
	}
	used, limit := pages*pageBytes, s.config.databaseBytes()
	if spare, known := spareDiskBytes(s.db.folder, s.config.DiskPercent); known {
		limit = min(limit, used+spare)
	}
	s.bytes.Store(used)
	s.limit.Store(limit)
	return nil
}

// spareBlocks measures fullness as df does. The blocks that a file system reserves count as neither used nor available.
func spareBlocks(used, available uint64, percent int) uint64 {
	keptFree := (used + available) * uint64(100-cmp.Or(percent, 100)) / 100
	return available - min(keptFree, available)
}

func (s *Store) freeBytes() int64 { return s.limit.Load() - s.bytes.Load() }

// Stats returns the store's state as of its last write or sweep.
func (s *Store) Stats() reranker.StoreStats {
	stats := reranker.StoreStats{Read: s.read.Load(), Written: s.written.Load(), Damaged: s.damaged.Load()}
	s.replacing.RLock()
	defer s.replacing.RUnlock()
	if s.db != nil {
		stats.Folder, stats.Bytes, stats.Limit = s.db.folder, uint64(s.bytes.Load()), uint64(s.limit.Load())
	}
	return stats
}

// Close frees the folder for the next process.
func (s *Store) Close() {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.replacing.Lock()
	defer s.replacing.Unlock()
	if s.db != nil {
		s.db.close()
	}
	s.db, s.closed = nil, true
}

func (s *Store) warn(kind string, err error) {
	if _, repeated := s.warned.LoadOrStore(kind, true); !repeated && s.config.Warn != nil {
		s.config.Warn(err)
	}
}
