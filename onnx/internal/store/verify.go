package store

import (
	"encoding/binary"
	"fmt"

	"go.etcd.io/bbolt"
)

// The layout of bbolt's pages, which is in the machine's byte order.
const (
	pageHeaderBytes = 16 // id, flags, count, overflow
	elementBytes    = 16 // of a branch: offset, key size, child; of a leaf: flags, offset, key size, value size
	branchPage      = 1
	leafPage        = 2
)

// verify finds the damage that no guard could recover from: a loop among the pages, which overflows the stack,
// and a size that exhausts memory. A copy of a running store can have either. bbolt's own check has neither defence.
func (x *index) verify(tx *bbolt.Tx) error {
	page, seen := make([]byte, x.db.Info().PageSize), map[uint64]bool{}
	pages := uint64(min(tx.Size(), x.bytes())) / uint64(len(page))
	var walk func(id uint64) error
	walk = func(id uint64) error {
		if id >= pages || seen[id] {
			return fmt.Errorf("page %d is out of place", id)
		}
		seen[id] = true
		if _, err := x.file.ReadAt(page, int64(id)*int64(len(page))); err != nil {
			return err
		}
		children, sound := childrenOf(page, id)
		if !sound {
			return fmt.Errorf("page %d is malformed", id)
		}
		for _, child := range children {
			if err := walk(child); err != nil {
				return err
			}
		}
		return nil
	}
	if err := walk(uint64(tx.Cursor().Bucket().RootPage())); err != nil {
		return err
	}
	// A small bucket has no page of its own.
	if bucket := tx.Bucket(bucketName); bucket != nil && bucket.RootPage() != 0 {
		return walk(uint64(bucket.RootPage()))
	}
	return nil
}

// childrenOf also says whether the page is sound. Keys and places are small, so no page of ours overflows into the next.
func childrenOf(page []byte, id uint64) (children []uint64, sound bool) {
	order := binary.NativeEndian
	flags, count := order.Uint16(page[8:]), int(order.Uint16(page[10:]))
	if order.Uint64(page) != id || flags != branchPage && flags != leafPage || order.Uint32(page[12:]) != 0 ||
		pageHeaderBytes+count*elementBytes > len(page) {
		return nil, false
	}
	for i := range count {
		element := page[pageHeaderBytes+i*elementBytes:]
		field := func(number int) uint64 { return uint64(order.Uint32(element[4*number:])) }
		end := field(1) + field(2) + field(3)
		if flags == branchPage {
			end, children = field(0)+field(1), append(children, order.Uint64(element[8:]))
		}
		if end > uint64(len(element)) {
			return nil, false
		}
	}
	return children, true
}
