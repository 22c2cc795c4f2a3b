package store

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"sync/atomic"
	"time"
)

const (
	// segmentsPerStore is how finely the store is evicted, by size and by age.
	segmentsPerStore = 32
	blockBytes       = 4096
	// commitBytesPerEntry is the most that an entry adds to the index in one commit, which copies each page it changes.
	commitBytesPerEntry = 4 * blockBytes
	maxCommitBytes      = 8 << 20
)

// disk is an open folder. Only the writer changes it. A nil disk holds nothing.
type disk struct {
	config   Config
	folder   *folder
	index    *index
	segments atomic.Pointer[[]*segment] // oldest first; replaced, never changed
	// A position counts the bytes written before it, through all segments. head is the next one.
	head        atomic.Int64
	used, limit atomic.Int64
}

func openDisk(config Config, afresh bool, damaged func(folder string)) (*disk, error) {
	f, err := claimFolder(config.Folder, config.Version)
	if err != nil {
		return nil, err
	}
	d := &disk{config: config, folder: f}
	d.segments.Store(new([]*segment))
	if err = d.load(afresh); errors.Is(err, errDamaged) {
		damaged(f.path)
		err = d.load(true)
	}
	if err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

func (d *disk) load(afresh bool) error {
	d.closeFiles()
	names, err := d.folder.list()
	if err != nil {
		return err
	}
	// Neither the index nor the segments are of use without the other.
	if afresh || len(names) == 1 || !slices.Contains(names, indexName) {
		for _, name := range names {
			if err := d.folder.remove(name); err != nil {
				return err
			}
		}
		names = nil
	}
	for _, name := range names {
		if s, err := openSegment(d.folder, name); err != nil {
			return err
		} else if s != nil {
			d.setSegments(append(d.list(), s))
			d.head.Store(s.start + s.size)
		}
	}
	d.index, err = openIndex(d.folder, d.configured()/2, d.commitBytes()/8)
	return err
}

func (d *disk) list() []*segment                { return slices.Clip(*d.segments.Load()) }
func (d *disk) setSegments(segments []*segment) { d.segments.Store(&segments) }

func (d *disk) configured() int64  { return int64(min(d.config.Bytes, math.MaxInt64/4)) }
func (d *disk) commitBytes() int64 { return min(d.configured()/8, maxCommitBytes) }
func (d *disk) commitEntries() int { return int(max(1, d.commitBytes()/commitBytesPerEntry-2)) }
func (d *disk) room() int64        { return d.limit.Load() / 4 * 3 }

func (d *disk) tooLarge(e entry) bool { return recordBytes(e) > d.configured()/4 }
func (d *disk) isBroken() bool        { return d != nil && d.index.broken.Load() }

// isComplete says whether every file is still there.
func (d *disk) isComplete() bool {
	return d.folder.has(indexName) && !slices.ContainsFunc(d.list(), func(s *segment) bool { return !d.folder.has(s.name) })
}

func (d *disk) find(key Key) (record, bool) {
	if d == nil {
		return record{}, false
	}
	at, indexed := d.index.get(key)
	segments := d.list()
	i := sort.Search(len(segments), func(i int) bool { return segments[i].start > at.position }) - 1
	if !indexed || i < 0 || at.position >= d.head.Load() {
		return record{}, false
	}
	return record{segments[i], at}, true
}

// isLeaving says whether a record that is in use should be written again, ahead of its eviction.
func (d *disk) isLeaving(r record, now time.Time) bool {
	return d.head.Load()-r.position > d.room() || r.isOlder(d.config.Expiry/2, now)
}

// write appends as many of the entries as one commit takes, and says whether it began a segment.
func (d *disk) write(entries []entry, now time.Time) (count int, rotated bool, err error) {
	segmentBytes, bytes := d.limit.Load()/segmentsPerStore, recordBytes(entries[0])
	for count = 1; count < min(len(entries), d.commitEntries()); count++ {
		next := bytes + recordBytes(entries[count])
		if next > segmentBytes/2 {
			break
		}
		bytes = next
	}
	if err := d.makeRoom(bytes + 2*blockBytes); err != nil {
		return 0, false, err
	}
	defer d.measure()
	segments := d.list()
	if last := len(segments) - 1; last < 0 || segments[last].size > 0 && segments[last].size+bytes > segmentBytes ||
		segments[last].isOlder(d.config.Expiry/segmentsPerStore, now) {
		s, err := createSegment(d.folder, d.head.Load(), now)
		if err != nil {
			return 0, false, err
		}
		segments, rotated = append(segments, s), true
		d.setSegments(segments)
	}
	last := segments[len(segments)-1]
	places, err := last.append(entries[:count])
	if err == nil {
		d.head.Store(last.start + last.size)
		err = d.index.put(entries[:count], places)
	}
	if err != nil {
		return 0, rotated, err
	}
	return count, rotated, d.sweep()
}

// trim deletes the segments that have expired or no longer fit.
func (d *disk) trim(now time.Time) error {
	for len(d.list()) > 0 && d.list()[0].isOlder(d.config.Expiry, now) {
		if err := d.evict(); err != nil {
			return err
		}
	}
	if err := d.makeRoom(0); err != nil {
		return err
	}
	return d.sweep()
}

// makeRoom evicts until the bytes fit, and a commit after them.
func (d *disk) makeRoom(bytes int64) error {
	for d.measure(); d.used.Load()+bytes+d.commitBytes() > d.limit.Load(); d.measure() {
		if len(d.list()) == 0 {
			return fmt.Errorf("the disk would be over %d%% full, the most that MATCH2_STORE_DISK_PERCENT allows", cmp.Or(d.config.DiskPercent, 100))
		}
		if err := d.evict(); err != nil {
			return err
		}
	}
	return nil
}

func (d *disk) evict() error {
	oldest := d.list()[0]
	if err := d.folder.remove(oldest.name); err != nil {
		return err
	}
	d.setSegments(d.list()[1:])
	oldest.file.Close()
	return nil
}

func (d *disk) sweep() error {
	oldest := d.head.Load()
	if segments := d.list(); len(segments) > 0 {
		oldest = segments[0].start
	}
	return d.index.sweep(oldest, d.commitEntries())
}

func (d *disk) measure() {
	used := 2*blockBytes + d.index.bytes()
	for _, s := range d.list() {
		used += (s.size + blockBytes - 1) / blockBytes * blockBytes
	}
	limit := d.configured()
	if total, free, known := diskSpace(d.folder.lock); known {
		limit = min(limit, max(0, used+free-total/100*int64(100-cmp.Or(d.config.DiskPercent, 100))))
	}
	d.used.Store(used)
	d.limit.Store(limit)
}

func (d *disk) closeFiles() {
	for _, s := range d.list() {
		s.file.Close()
	}
	d.setSegments(nil)
	d.head.Store(0)
	if d.index != nil {
		d.index.close()
	}
}

func (d *disk) close() {
	d.closeFiles()
	d.folder.close()
}
