package dedupe

import (
	"cmp"
	"maps"
	"slices"

	"match2/internal/weaviate/collection"
)

// Pair proposes that Duplicate repeats Original.
type Pair struct {
	// Group is shared by the pairs of one original and those among its duplicates. Group 1 has the best pair.
	Group               int
	Score               float64
	Original, Duplicate *collection.Entry
	// Secondary pairs need no review, as others already join the same questions or groups.
	Secondary bool
	// FromDuplicate says that the search for Duplicate gave the score, and not that for Original.
	FromDuplicate bool
}

// pairOf puts the better original first.
func pairOf(a, b *collection.Entry, score float64) Pair {
	if compareOriginals(a, b) > 0 {
		a, b = b, a
	}
	return Pair{Score: score, Original: a, Duplicate: b}
}

// compareOriginals prefers a question that its archive does not call a duplicate, then one with an answer, then one
// with more wordings, and then the lower id, which is often the older.
func compareOriginals(a, b *collection.Entry) int {
	return cmp.Or(falseFirst(a.IsLinked, b.IsLinked), falseFirst(a.AnswerStart == "", b.AnswerStart == ""),
		cmp.Compare(b.Wordings, a.Wordings),
		cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID), cmp.Compare(a.UUID, b.UUID))
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// comparePairs puts the best first, and leaves nothing to the order in which searches ended.
func comparePairs(a, b Pair) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), compareOriginals(a.Original, b.Original),
		compareOriginals(a.Duplicate, b.Duplicate))
}

// group returns the pairs by group. The groups that are secondary throughout come last.
//
// Every question in a group is paired with the group's original itself, so no chain of pairs joins unlike questions.
// A pair whose questions belong to two groups is a group of its own.
func group(best map[[2]string]Pair) []Pair {
	pairs := slices.SortedFunc(maps.Values(best), comparePairs)
	joined := originalsOf(pairs)
	originalOf := func(question *collection.Entry) *collection.Entry { return cmp.Or(joined[question], question) }
	bridged := map[Pair]bool{}
	for i, pair := range pairs {
		if a, b := originalOf(pair.Original), originalOf(pair.Duplicate); a == b {
			pairs[i].Secondary = pair.Original != a
		} else {
			pairs[i].Secondary, bridged[pairOf(a, b, 0)] = bridged[pairOf(a, b, 0)], true
		}
	}
	slices.SortStableFunc(pairs, func(a, b Pair) int { return falseFirst(a.Secondary, b.Secondary) })
	numbers, count := map[*collection.Entry]int{}, 0
	for i, pair := range pairs {
		original := originalOf(pair.Original)
		within := original == originalOf(pair.Duplicate)
		if pairs[i].Group = numbers[original]; !within || numbers[original] == 0 {
			count++
			pairs[i].Group = count
		}
		if within {
			numbers[original] = pairs[i].Group
		}
	}
	slices.SortStableFunc(pairs, func(a, b Pair) int { return cmp.Compare(a.Group, b.Group) })
	return pairs
}

// originalsOf lets each question join the best-scoring of its proposed originals that has not itself joined another.
// The pairs come best first.
func originalsOf(pairs []Pair) map[*collection.Entry]*collection.Entry {
	joined := map[*collection.Entry]*collection.Entry{}
	// In this order, an original is settled before its duplicates.
	byDuplicate := func(a, b Pair) int { return compareOriginals(a.Duplicate, b.Duplicate) }
	for _, pair := range slices.SortedStableFunc(slices.Values(pairs), byDuplicate) {
		if joined[pair.Duplicate] == nil && joined[pair.Original] == nil {
			joined[pair.Duplicate] = pair.Original
		}
	}
	return joined
}
