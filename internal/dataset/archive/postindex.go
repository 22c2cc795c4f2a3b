package archive

import (
	"cmp"
	"hash/maphash"

	"match2/internal/dataset/textfile"
)

// postIndex joins rows into threads. A thread's rows may lie anywhere in the file, so they wait on disk.
type postIndex struct {
	entries []postEntry
	seed    maphash.Seed
}

// postEntry knows ids and titles by their hashes. 0 stands for an empty one.
type postEntry struct {
	row       textfile.Span
	own, link uint64 // Its own id, and that of its thread or of the post that it replies to.
	title     uint64
	first     int32 // The entry that stands for its thread.
	next      int32 // The thread's next entry, or 0.
}

func (x *postIndex) hash(text string) uint64 {
	if text == "" {
		return 0
	}
	return maphash.String(x.seed, text)
}

// link chains each thread's entries. It counts the later rows that share their thread's title, and those that do not.
func (x *postIndex) link(toParents, untitled bool) (joined, clashing int) {
	if toParents {
		x.findRoots(untitled)
	}
	last := map[uint64]int32{}
	for i := range x.entries {
		entry := &x.entries[i]
		key := cmp.Or(entry.link, entry.own)
		previous, known := last[key]
		if last[key], entry.first = int32(i), int32(i); !known || key == 0 {
			continue
		}
		x.entries[previous].next, entry.first = int32(i), x.entries[previous].first
		if first := &x.entries[entry.first]; entry.title == 0 || first.title == 0 || entry.title == first.title {
			first.title = cmp.Or(first.title, entry.title)
			joined++
		} else {
			clashing++
		}
	}
	return joined, clashing
}

// findRoots makes each link to a parent one to the post that started the thread.
func (x *postIndex) findRoots(untitled bool) {
	parents := make(map[uint64]uint64, len(x.entries))
	for _, entry := range x.entries {
		parents[entry.own] = entry.link
	}
	for i := range x.entries {
		entry := &x.entries[i]
		if _, known := parents[entry.link]; !known && !untitled && entry.title != 0 {
			entry.link, parents[entry.own] = 0, 0 // With a title of its own, it can do without its parent.
		}
	}
	delete(parents, 0)
	for i := range x.entries {
		var path []uint64
		root := x.entries[i].link
		for parents[root] != 0 {
			// Clearing a link while it is followed ends a circle.
			path, root, parents[root] = append(path, root), parents[root], 0
		}
		for _, id := range path {
			if id != root {
				parents[id] = root
			}
		}
		x.entries[i].link = root
	}
}
