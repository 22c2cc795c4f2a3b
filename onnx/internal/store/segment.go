package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"time"
)

// A record is its value, its key, and a CRC-32C of both. The value comes first, so that it is aligned when read.
const trailerBytes = len(Key{}) + crc32.Size

// segmentName holds a segment's first position and the second of its creation, so names sort by age.
const segmentName = "%016x-%d"

var (
	errDamaged = errors.New("damaged")
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// segment is a file of records. It is never synced: a record that a crash has torn fails its checksum.
type segment struct {
	name    string
	file    *os.File
	start   int64
	created time.Time
	size    int64 // the writer's alone
}

// place is where the index says that a record is.
type place struct {
	position int64
	bytes    uint32
}

type record struct {
	*segment
	place
}

func recordBytes(e entry) int64 { return int64(len(e.value) + trailerBytes) }

func createSegment(f *folder, start int64, now time.Time) (*segment, error) {
	name := fmt.Sprintf(segmentName, start, now.Unix())
	file, err := f.open(name, os.O_CREATE|os.O_EXCL)
	return &segment{name: name, file: file, start: start, created: time.Unix(now.Unix(), 0)}, err
}

// openSegment returns nil for a name that is not a segment's.
func openSegment(f *folder, name string) (*segment, error) {
	var start, created int64
	if count, _ := fmt.Sscanf(name, segmentName, &start, &created); count != 2 {
		return nil, nil
	}
	file, err := f.open(name, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, err
	}
	return &segment{name, file, start, time.Unix(created, 0), info.Size()}, nil
}

// isOlder is never true for an age of 0. A clock that was set back does not keep a segment for longer.
func (s *segment) isOlder(age time.Duration, now time.Time) bool {
	return age > 0 && now.Sub(s.created).Abs() > max(age, time.Second)
}

func (s *segment) append(entries []entry) ([]place, error) {
	var size int64
	places := make([]place, len(entries))
	for i, e := range entries {
		places[i] = place{s.start + s.size + size, uint32(recordBytes(e))}
		size += recordBytes(e)
	}
	content := make([]byte, 0, size)
	for _, e := range entries {
		start := len(content)
		content = append(append(content, e.value...), e.key[:]...)
		content = binary.LittleEndian.AppendUint32(content, crc32.Checksum(content[start:], castagnoli))
	}
	if _, err := s.file.WriteAt(content, s.size); err != nil {
		_ = s.file.Truncate(s.size) // If this fails too, the next write goes over what is left.
		return nil, err
	}
	s.size += size
	return places, nil
}

// read trusts neither the index nor the file.
func (r record) read(key Key) ([]byte, error) {
	length := int(r.bytes) - trailerBytes
	if length < 0 || length > QueueBytes {
		return nil, fmt.Errorf("its length is %w", errDamaged)
	}
	// Its capacity is then what the allocator really took, for a caller who counts memory.
	content := slices.Grow([]byte(nil), int(r.bytes))[:r.bytes]
	if _, err := r.file.ReadAt(content, r.position-r.start); errors.Is(err, os.ErrClosed) {
		return nil, err // just evicted
	} else if err != nil {
		return nil, fmt.Errorf("its file is %w: %w", errDamaged, err)
	}
	summed := content[:len(content)-crc32.Size]
	if Key(summed[length:]) != key || binary.LittleEndian.Uint32(content[len(summed):]) != crc32.Checksum(summed, castagnoli) {
		return nil, fmt.Errorf("its checksum shows that it is %w", errDamaged)
	}
	return content[:length], nil
}
