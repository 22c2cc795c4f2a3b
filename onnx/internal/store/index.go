package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
)

const (
	indexName = "index"
	// prefixBytes of a key are indexed. The record holds all of it, so a collision is only a miss.
	prefixBytes = 8
	placeBytes  = 12
	// keysPerPage is the fewest that a page of the index usually holds.
	keysPerPage   = 32
	maxIndexBytes = min(256<<30, math.MaxInt/2)
	// maxResidentBytes bounds the part of the index that stays mapped in. A lookup may map in faultBytes.
	maxResidentBytes = 32 << 20
	faultBytes       = 64 << 10
)

var bucketName = []byte("places")

// index maps keys to places, in bbolt.
//
// bbolt trusts its file: given a damaged one it panics or faults, at times with its locks held. So every call
// is guarded, and only the writer takes those locks. Readers share a transaction that it renews after each commit.
type index struct {
	db       *bbolt.DB
	file     *os.File
	maxBytes int
	broken   atomic.Bool

	mutex    sync.Mutex
	snapshot *bbolt.Bucket
	// touched counts the bytes that may have been mapped in.
	touched, maxResident int

	sweptBelow, sweepingBelow int64
	sweepFrom                 []byte
}

func openIndex(f *folder, maxBytes, growBy int64) (*index, error) {
	x := &index{maxBytes: int(min(maxBytes, maxIndexBytes)), maxResident: maxResidentBytes}
	var err error
	if x.file, err = f.open(indexName, os.O_CREATE); err != nil {
		return nil, err
	}
	err = x.guard(func() (err error) {
		if x.bytes() > int64(x.maxBytes) {
			return errors.New("it is too large for the store")
		}
		x.db, err = bbolt.Open(indexName, 0o600, &bbolt.Options{
			OpenFile: func(string, int, os.FileMode) (*os.File, error) { return x.file, nil },
			// The mapping holds the largest file, so it never moves, and never waits for the snapshot.
			InitialMmapSize: x.maxBytes, MaxSize: x.maxBytes,
			FreelistType: bbolt.FreelistMapType, NoStatistics: true, Timeout: time.Millisecond,
		})
		if err != nil {
			return err
		}
		x.db.AllocSize = int(growBy)
		return x.db.View(x.verify)
	})
	if err == nil {
		err = x.update(func(*bbolt.Bucket) error { return nil })
	}
	if err != nil {
		x.close()
		return nil, err
	}
	return x, nil
}

// guard breaks the index on a panic, a fault, or any error but the system's, such as that of a full disk.
func (x *index) guard(call func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if _, fromSystem := errors.AsType[syscall.Errno](err); err != nil && !fromSystem {
			x.broken.Store(true)
			err = fmt.Errorf("the index is %w: %w", errDamaged, err)
		}
	}()
	return call()
}

func (x *index) bytes() int64 {
	info, err := x.file.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}

func (x *index) get(key Key) (at place, found bool) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.snapshot == nil || x.broken.Load() {
		return at, false
	}
	_ = x.guard(func() error { // The writer sees that it is broken.
		at, found = placeOf(x.snapshot.Get(key[:prefixBytes]))
		x.touch(1)
		return nil
	})
	return at, found
}

func placeOf(value []byte) (place, bool) {
	if len(value) != placeBytes {
		return place{}, false
	}
	return place{int64(binary.LittleEndian.Uint64(value)), binary.LittleEndian.Uint32(value[8:])}, true
}

// touch keeps resident memory level however large the index is. The caller holds the mutex.
func (x *index) touch(lookups int) {
	if x.touched += lookups * faultBytes; x.touched < x.maxResident {
		return
	}
	if x.touched = 0; x.snapshot.Tx().Size() > int64(x.maxResident) {
		dropPages(x.db.Info().Data, x.maxBytes)
	}
}

func (x *index) put(entries []entry, places []place) error {
	return x.update(func(bucket *bbolt.Bucket) error {
		for i, at := range places {
			value := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(nil, uint64(at.position)), at.bytes)
			if err := bucket.Put(entries[i].key[:prefixBytes], value); err != nil {
				return err
			}
		}
		return nil
	})
}

// sweep deletes the keys of evicted records from some more pages, so that no one commit is long.
func (x *index) sweep(oldest int64, pages int) error {
	if x.sweepFrom == nil {
		if oldest <= x.sweptBelow {
			return nil
		}
		x.sweepingBelow = oldest
	}
	return x.update(func(bucket *bbolt.Bucket) error {
		var evicted [][]byte
		cursor := bucket.Cursor()
		key, value := cursor.Seek(x.sweepFrom)
		for seen := 0; key != nil && seen < pages*keysPerPage; seen++ {
			if at, _ := placeOf(value); len(key) != prefixBytes {
				return errors.New("a key has the wrong length")
			} else if at.position < oldest {
				evicted = append(evicted, bytes.Clone(key))
			}
			key, value = cursor.Next()
		}
		if x.sweepFrom = bytes.Clone(key[:min(len(key), prefixBytes)]); key == nil {
			x.sweptBelow = x.sweepingBelow
		}
		for _, key := range evicted {
			if err := bucket.Delete(key); err != nil {
				return err
			}
		}
		return nil
	})
}

func (x *index) update(change func(*bbolt.Bucket) error) error {
	if x.broken.Load() {
		return errDamaged
	}
	return x.guard(func() error {
		err := x.db.Update(func(tx *bbolt.Tx) error {
			bucket, err := tx.CreateBucketIfNotExists(bucketName)
			if err != nil {
				return err
			}
			return change(bucket)
		})
		if err != nil {
			return err
		}
		tx, err := x.db.Begin(false)
		if err != nil {
			return err
		}
		snapshot := tx.Bucket(bucketName)
		if snapshot == nil {
			return errors.New("its bucket is gone")
		}
		if old := x.share(snapshot); old != nil {
			return old.Tx().Rollback()
		}
		return nil
	})
}

func (x *index) share(snapshot *bbolt.Bucket) (old *bbolt.Bucket) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if old, x.snapshot = x.snapshot, snapshot; snapshot != nil {
		x.touch(maxResidentBytes / faultBytes) // A commit may have read anywhere.
	}
	return old
}

func (x *index) close() {
	snapshot := x.share(nil)
	release := func() error {
		defer x.file.Close()
		if snapshot != nil {
			_ = snapshot.Tx().Rollback() // fails only if it has ended
		}
		if x.db == nil {
			return nil
		}
		return x.db.Close()
	}
	if x.broken.Load() {
		go func() { _ = x.guard(release) }() // It may wait for ever for a lock that a panic left held.
		return
	}
	_ = x.guard(release) // Every commit was synced.
}
