package tokenizer

import "container/heap"

// merge joins two neighbouring symbols of a word into one.
type merge struct{ rank, id int32 }

type placedMerge struct {
	merge
	place int // of the left symbol
}

// mergeQueue gives the merge of the lowest rank first, and of those the leftmost.
type mergeQueue []placedMerge

func (q mergeQueue) Len() int      { return len(q) }
func (q mergeQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q mergeQueue) Less(i, j int) bool {
	return q[i].rank < q[j].rank || q[i].rank == q[j].rank && q[i].place < q[j].place
}
func (q *mergeQueue) Push(m any) { *q = append(*q, m.(placedMerge)) }
func (q *mergeQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// mergeBytes returns a word's tokens. The queue keeps a very long word from taking quadratic time.
func (b *bytePairs) mergeBytes(word string) (ids []int64) {
	const merged = -1
	type symbol struct {
		id             int32
		previous, next int
	}
	symbols := make([]symbol, 0, len(word))
	for _, value := range []byte(word) {
		if id := b.bytes[value]; id >= 0 {
			symbols = append(symbols, symbol{id, len(symbols) - 1, len(symbols) + 1})
		}
	}
	mergeAt := func(place int) (m placedMerge, possible bool) {
		if place < 0 || symbols[place].next == len(symbols) {
			return m, false
		}
		m.merge, possible = b.merges[[2]int32{symbols[place].id, symbols[symbols[place].next].id}]
		m.place = place
		return m, possible
	}
	var queue mergeQueue
	offer := func(place int) {
		if m, possible := mergeAt(place); possible {
			heap.Push(&queue, m)
		}
	}
	for place := range symbols {
		offer(place)
	}
	for len(queue) > 0 {
		offered := heap.Pop(&queue).(placedMerge)
		if current, possible := mergeAt(offered.place); !possible || current != offered {
			continue // One of its symbols has merged since.
		}
		left := &symbols[offered.place]
		right := &symbols[left.next]
		left.id, left.next, right.id = offered.id, right.next, merged
		if left.next < len(symbols) {
			symbols[left.next].previous = offered.place
		}
		offer(left.previous)
		offer(offered.place)
	}
	for place := 0; place < len(symbols); place = symbols[place].next {
		ids = append(ids, int64(symbols[place].id))
	}
	return ids
}
