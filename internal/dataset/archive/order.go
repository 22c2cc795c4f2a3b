package archive

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// sortPosts orders posts by their numbers, else by their times, else by numeric ids, as some exports start
// with the newest.
// It says whether the file had them so, with no number left out.
func (t *tableReading) sortPosts(posts []post) (inOrder bool, _ error) {
	if len(posts) < 2 {
		return true, nil
	}
	number := func(text string) (float64, error) { return strconv.ParseFloat(text, 64) }
	positions := ranks(posts, func(p post) (float64, error) { return number(p.position) })
	ids := ranks(posts, func(p post) (float64, error) { return number(p.id) })
	order, err := orderBy(positions, nil), error(nil)
	if positions == nil {
		order, err = t.orderByTime(posts, ids)
	}
	if order == nil {
		return true, err
	}
	unsorted := slices.Clone(posts)
	for to, from := range order {
		posts[to] = unsorted[from]
	}
	gaps := positions != nil && int(slices.Max(positions)-slices.Min(positions)) >= len(posts)
	return slices.IsSorted(order) && !gaps, nil
}

// orderByTime refuses times that it cannot read, and dates such as 3/4/2025 if their order depends on which is the day.
func (t *tableReading) orderByTime(posts []post, ids []float64) (order []int, _ error) {
	if !slices.ContainsFunc(posts, func(other post) bool { return other.time != posts[0].time }) {
		return orderBy(ids, nil), nil
	}
	shown, problem := posts[0].time, "cannot be read"
	for _, dayOrder := range t.dayOrders {
		times := ranks(posts, func(p post) (float64, error) {
			moment, err := parseDate(p.time, dayOrder)
			if err != nil {
				shown = p.time
				return strconv.ParseFloat(p.time, 64) // As a spreadsheet counts days.
			}
			return float64(moment.UnixMicro()), nil
		})
		if next := orderBy(times, ids); order == nil {
			order = next
		} else if next != nil && !slices.Equal(next, order) {
			order, problem = nil, "leaves day and month in doubt"
		}
	}
	if order == nil {
		return nil, fmt.Errorf("the posts cannot be put in order, as the time %.40q %s; "+
			"write times as 2025-03-04 09:00, or pass --time-column none if the oldest post comes first", shown,
			problem)
	}
	return order, nil
}

// ranks is nil unless every post has one.
func ranks(posts []post, rankOf func(post) (float64, error)) (all []float64) {
	for _, p := range posts {
		rank, err := rankOf(p)
		if err != nil {
			return nil
		}
		all = append(all, rank)
	}
	return all
}

// orderBy returns the indices of the ranks, the lowest first. Equal ones go by ties, else in the file's direction.
func orderBy(ranks, ties []float64) (order []int) {
	for i := range ranks {
		order = append(order, i)
	}
	if len(ranks) > 0 && ranks[0] > ranks[len(ranks)-1] {
		slices.Reverse(order)
	}
	slices.SortStableFunc(order, func(a, b int) int {
		if ranks[a] == ranks[b] && ties != nil {
			return cmp.Compare(ties[a], ties[b])
		}
		return cmp.Compare(ranks[a], ranks[b])
	})
	return order
}
