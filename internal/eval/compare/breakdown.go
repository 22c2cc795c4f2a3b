package compare

import (
	"slices"

	"match2/internal/eval/stats"
	"match2/reranker"
)

// Group holds the pairs of one kind, and the queries whose duplicate is of that kind.
type Group struct {
	Name       string                  `json:"name"`
	Queries    int                     `json:"queries"`
	Duplicates int                     `json:"duplicate_pairs"`
	Others     int                     `json:"other_pairs"`
	Arms       map[string]GroupFigures `json:"arms"`
}

// GroupFigures are nil where a group has nothing to measure. Decisions are as in ArmReport.AtBestF1.
type GroupFigures struct {
	NDCG               *float64 `json:"ndcg@10,omitempty"`
	DuplicatesAccepted *float64 `json:"duplicates_accepted,omitempty"`
	OthersRejected     *float64 `json:"others_rejected,omitempty"`
}

// Each group of word overlap reaches up to, but not to, its limit. Titles seldom share half their words.
var (
	overlapNames  = []string{"0-0.1", "0.1-0.2", "0.2-0.3", "0.3-0.5", "0.5-1"}
	overlapLimits = []float64{0.1, 0.2, 0.3, 0.5, 2}
)

func (r *Report) breakDown() {
	r.ByOverlap = r.groups(overlapNames, func(query string, candidate reranker.Document) int {
		overlap := stats.Jaccard(query, candidate.Question)
		return slices.IndexFunc(overlapLimits, func(limit float64) bool { return overlap < limit })
	})
	r.ByAnswer = r.groups([]string{"missing", "present"}, func(_ string, candidate reranker.Document) int {
		if candidate.Answered() {
			return 1
		}
		return 0
	})
}

// groups puts a query into the last group that holds one of its duplicates, and into none if the search
// missed them all.
func (r *Report) groups(names []string, groupOf func(query string, candidate reranker.Document) int) []Group {
	groups := make([]Group, len(names))
	ofPair, ofQuery := make([][]int, len(r.Queries)), slices.Repeat([]int{-1}, len(r.Queries))
	for i, query := range r.Queries {
		for position, candidate := range query.documents {
			group := groupOf(query.Text, candidate)
			if ofPair[i] = append(ofPair[i], group); query.isDuplicate(position) {
				groups[group].Duplicates++
				ofQuery[i] = max(ofQuery[i], group)
			} else {
				groups[group].Others++
			}
		}
		if ofQuery[i] >= 0 {
			groups[ofQuery[i]].Queries++
		}
	}
	for g := range groups {
		groups[g].Name, groups[g].Arms = names[g], map[string]GroupFigures{}
	}
	for _, arm := range r.Arms {
		gains, decisions := make([]float64, len(names)), make([]stats.Confusion, len(names))
		for i, pairs := range arm.pairs {
			for position, pair := range pairs {
				decisions[ofPair[i][position]].Add(arm.heldOut[i%folds], pair)
			}
		}
		for i, group := range ofQuery {
			if group >= 0 && r.Metric == ndcg {
				gains[group] += r.figure(arm, i)
			}
		}
		for g, group := range groups {
			var figures GroupFigures
			if r.Metric == ndcg && group.Queries > 0 {
				figures.NDCG = new(gains[g] / float64(group.Queries))
			}
			if decisions[g].Duplicates() > 0 {
				figures.DuplicatesAccepted = new(decisions[g].Recall())
			}
			if decisions[g].Others() > 0 {
				figures.OthersRejected = new(decisions[g].Specificity())
			}
			group.Arms[arm.Name] = figures
		}
	}
	return groups
}
