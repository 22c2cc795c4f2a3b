package dedupe

import (
	"cmp"
	"maps"
	"slices"

	"match2/internal/weaviate/collection"
)

// Pair says that a search for Question gave Duplicate this score.
type Pair struct {
	// Group is shared by the pairs that are connected through their questions. Group 1 has the best pair.
	Group               int
	Score               float64
	Question, Duplicate collection.Summary
}

// comparePairs puts the best first, and leaves nothing to the order in which searches ended.
func comparePairs(a, b Pair) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score),
		cmp.Compare(a.Question.UUID, b.Question.UUID), cmp.Compare(a.Duplicate.UUID, b.Duplicate.UUID))
}

// group numbers the connected components, and returns the pairs by group.
func group(best map[[2]string]Pair) (pairs []Pair, groups int) {
	pairs = slices.SortedFunc(maps.Values(best), comparePairs)
	sets := disjointSets{}
	for _, pair := range pairs {
		sets.join(pair.Question.UUID, pair.Duplicate.UUID)
	}
	numbers := map[string]int{}
	for i, pair := range pairs {
		root := sets.root(pair.Question.UUID)
		if numbers[root] == 0 {
			numbers[root] = len(numbers) + 1
		}
		pairs[i].Group = numbers[root]
	}
	slices.SortStableFunc(pairs, func(a, b Pair) int { return cmp.Compare(a.Group, b.Group) })
	return pairs, len(numbers)
}

// disjointSets maps each member to its parent. A root has none.
type disjointSets map[string]string

func (d disjointSets) root(member string) string {
	root := member
	for d[root] != "" {
		root = d[root]
	}
	for member != root {
		parent := d[member]
		d[member], member = root, parent
	}
	return root
}

func (d disjointSets) join(a, b string) {
	if a, b = d.root(a), d.root(b); a != b {
		d[a] = b
	}
}
