package stats

import (
	"slices"
	"strings"
	"unicode"
)

// Jaccard is the share of two texts' distinct words that both have, ignoring case and punctuation.
func Jaccard(a, b string) float64 {
	left, right := words(a), words(b)
	both := shared(left, right)
	return share(both, len(left)+len(right)-both)
}

func words(text string) []string {
	all := strings.FieldsFunc(strings.ToLower(text), func(char rune) bool {
		return !unicode.In(char, unicode.Letter, unicode.Digit, unicode.Mark)
	})
	slices.Sort(all)
	return slices.Compact(all)
}

// Agreement is the overlap of two rankings, averaged over the depths 1 to k, so that the top counts
// most. It is 1 for the same order, and 0 when the first k have nothing in common.
func Agreement[ID comparable](a, b []ID, k int) float64 {
	k = min(k, max(len(a), len(b)))
	if k == 0 {
		return 1
	}
	sum := 0.0
	for depth := 1; depth <= k; depth++ {
		sum += share(shared(first(a, depth), first(b, depth)), depth)
	}
	return sum / float64(k)
}

func shared[T comparable](a, b []T) (count int) {
	for _, item := range a {
		if slices.Contains(b, item) {
			count++
		}
	}
	return count
}
