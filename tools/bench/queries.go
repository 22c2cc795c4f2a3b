package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"match2/internal/dataset/archive"
)

// unseen hands out queries that its engine has not met, as an engine keeps the encodings of recent ones.
// A list takes as long for one title as for another of its length, so any will do.
type unseen struct {
	titles []string
	used   atomic.Int64
}

// titlesOf returns each title once, in an order that mixes the sites and is the same in every run.
func titlesOf(questions []archive.Question) (titles []string) {
	for _, question := range questions {
		titles = append(titles, question.Title)
	}
	titles = slices.Compact(slices.Sorted(slices.Values(titles)))
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(titles), func(i, j int) { titles[i], titles[j] = titles[j], titles[i] })
	return titles
}

func (u *unseen) next() string {
	count := int(u.used.Add(1) - 1)
	title := u.titles[count%len(u.titles)]
	if pass := count / len(u.titles); pass > 0 {
		return fmt.Sprint(title, " ", pass)
	}
	return title
}
