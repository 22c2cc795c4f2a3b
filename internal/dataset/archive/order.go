package archive

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// sortPosts orders posts by their numbers, else by their times, else by numeric ids, as some exports start
// with the newest. It says whether the file had them so, with no number left out.
//
// It refuses times that it cannot read, and dates such as 3/4/2025 if their order depends on which part is the day.
func (t *tableReading) sortPosts(posts []post) (inOrder bool, _ error) {
	if len(posts) < 2 {
		return true, nil
	}
	positions, ids := ranks(posts, "position", ""), ranks(posts, "postID", "")
	order := orderBy(positions, nil)
	time := posts[0].row.Text("time")
	if order == nil && slices.ContainsFunc(posts, func(p post) bool { return p.row.Text("time") != time }) {
		for _, dayOrder := range t.dayOrders {
			if next := orderBy(ranks(posts, "time", dayOrder), ids); order == nil {
				order = next
			} else if next != nil && !slices.Equal(next, order) {
				order = nil
			}
		}
		if order == nil {
			return false, fmt.Errorf("the posts cannot be put in order, as times such as %.40q cannot all be read, or "+
				"leave day and month in doubt; write them as 2025-03-04 09:00, "+
				"or pass --time-column none if the oldest post comes first", time)
		}
	} else if order == nil {
		order = orderBy(ids, nil)
	}
	unsorted := slices.Clone(posts)
	for to, from := range order {
		posts[to] = unsorted[from]
	}
	gaps := positions != nil && int(slices.Max(positions)-slices.Min(positions)) >= len(posts)
	return slices.IsSorted(order) && !gaps, nil
}

// ranks returns a column's numbers, or with a dayOrder its dates. It is nil unless every post has one.
func ranks(posts []post, key, dayOrder string) (all []float64) {
	for _, p := range posts {
		rank, err := strconv.ParseFloat(p.row.Text(key), 64) // A spreadsheet may count days.
		if dayOrder != "" {
			if moment, dateErr := parseDate(p.row.Text(key), dayOrder); dateErr == nil {
				rank, err = float64(moment.UnixMicro()), nil
			}
		}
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
