package store

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	tendEvery = time.Second
	// gatherFor lets many values share one commit of the index.
	gatherFor = 200 * time.Millisecond
)

var errNoFolder = errors.New("the store has no folder")

// writer is the one goroutine that changes the files.
type writer struct {
	*Store
	period  time.Duration
	epochAt time.Time
}

func (w *writer) run(ctx context.Context) {
	defer close(w.stopped)
	ticker := time.NewTicker(w.period)
	defer ticker.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticker.C:
			w.tend()
		case <-w.queue.arrived:
			pause(ctx, gatherFor, w.queue.urgent)
			if !w.writeQueued() {
				pause(ctx, w.period, nil)
			}
		}
	}
	w.writeQueued()
	w.detach()
}

func pause(ctx context.Context, longest time.Duration, until <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-until:
	case <-time.After(longest):
	}
}

func (w *writer) writeQueued() (ok bool) {
	var err error
	w.queue.drain(func(entries []entry) {
		for len(entries) > 0 && err == nil {
			var count int
			count, err = w.writeSome(entries)
			entries = entries[count:]
		}
		if err != nil {
			w.failed.Add(uint64(len(entries)))
			w.newEpoch() // Those who hold the lost values offer them again.
			w.warnOfWrite(err)
		}
	})
	return err == nil
}

// writeSome returns how many entries it has dealt with.
func (w *writer) writeSome(entries []entry) (int, error) {
	if w.disk.Load().isBroken() {
		w.tend()
	}
	d := w.disk.Load()
	if d == nil {
		return 0, errNoFolder
	}
	if d.tooLarge(entries[0]) {
		w.failed.Add(1)
		w.warn("large", errors.New("an encoded text is too large for the store; raise MATCH2_STORE_SIZE"))
		return 1, nil
	}
	count, rotated, err := d.write(entries, w.now())
	if rotated {
		w.newEpoch()
	}
	w.written.Add(uint64(count))
	return count, err
}

func (w *writer) warnOfWrite(err error) {
	// The other faults are told of by tend.
	if d := w.disk.Load(); d != nil && !d.isBroken() {
		w.warn("write", fmt.Errorf("cannot write to the store in %s, so new encodings stay only in memory until it can: %w", d.folder.path, err))
	}
}

// tend mends the store by starting anew, and deletes what has expired or no longer fits.
func (w *writer) tend() {
	d, afresh := w.disk.Load(), false
	switch {
	case d == nil:
	case !d.folder.isInPlace():
		w.warn("deleted", fmt.Errorf("the store in %s was deleted, and starts empty", d.folder.path))
		w.detach()
		return // Whoever is deleting it gets time to finish.
	case d.isBroken() || !d.isComplete():
		w.warnOfDamage(d.folder.path)
		w.detach()
		d, afresh = nil, true
	}
	if d == nil {
		var err error
		if d, err = openDisk(w.config, afresh, w.warnOfDamage); err != nil {
			w.warn("open", fmt.Errorf("cannot use the store in %s, so encodings stay only in memory until it can; "+
				"set MATCH2_STORE to a folder that can be written: %w", w.config.Folder, err))
			return
		}
		// Readers see it once nothing in it has expired.
		defer w.newEpoch()
		defer w.disk.Store(d)
	}
	if err := d.trim(w.now()); err != nil {
		w.warnOfWrite(err)
	}
	if expiry := w.config.Expiry; expiry > 0 && w.now().Sub(w.epochAt).Abs() > expiry/segmentsPerStore {
		w.newEpoch()
	}
}

func (w *writer) warnOfDamage(folder string) {
	w.warn("damaged", fmt.Errorf("the store in %s is damaged, and starts empty", folder))
}

func (w *writer) newEpoch() {
	w.epoch.Add(1)
	w.epochAt = w.now()
}

func (w *writer) detach() {
	if d := w.disk.Swap(nil); d != nil {
		d.close()
		w.newEpoch()
	}
}
