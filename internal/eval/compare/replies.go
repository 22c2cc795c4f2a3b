package compare

import (
	"math"
	"math/rand/v2"
	"slices"

	"match2/internal/eval/stats"
)

const (
	// defaultWithoutDuplicate applies if the labels have no query without a duplicate.
	defaultWithoutDuplicate = 0.5
	// curvePoints bounds a curve's length.
	curvePoints = 200
)

// Traffic is the queries as a bot is asked them.
type Traffic struct {
	// WithoutDuplicate counts the queries on which the bot should be silent.
	// Hidden of them had their duplicates taken out.
	WithoutDuplicate int `json:"queries_without_duplicate"`
	Hidden           int `json:"hidden"`
	// Untested says that such queries are expected, but that none here has a candidate.
	// No threshold is then called safe.
	Untested bool `json:"untested,omitempty"`

	hidden map[int]bool // by position among the queries
}

// Replies are those of a bot that answers with a query's best candidate, if that scores at least a threshold.
type Replies struct {
	// Safe is nil if no threshold can be shown to give the wanted precision.
	Safe *ReplyRates `json:"safe,omitempty"`
	// Likely is set in its place if a threshold reaches that precision on these queries, which may be luck.
	Likely *ReplyRates `json:"likely,omitempty"`
	// Curve runs from the highest threshold down.
	Curve []ReplyCounts `json:"curve"`
}

// ReplyCounts are the replies at one threshold.
type ReplyCounts struct {
	MinScore float64 `json:"min_score"`
	Replies  int     `json:"replies"`
	Right    int     `json:"right"`
}

// ReplyRates add the share of all queries that are answered, and the share of the replies that are right.
type ReplyRates struct {
	ReplyCounts
	Answered  stats.Estimate `json:"answered"`
	Precision stats.Estimate `json:"precision"`
}

// trafficOf takes the duplicates out of some queries' candidates, until the wanted share of queries has none. That
// needs no scoring, as a score does not depend on the other candidates.
// No query is asked twice, so they stay independent.
func trafficOf(queries []scoredQuery, wanted *float64) *Traffic {
	traffic, tested := &Traffic{hidden: map[int]bool{}}, false
	for _, query := range queries {
		if len(query.Duplicates()) == 0 {
			traffic.WithoutDuplicate++
			tested = tested || len(query.Candidates) > 0
		}
	}
	share := 0.0
	if wanted != nil {
		share = *wanted
	} else if !tested {
		share = defaultWithoutDuplicate
	}
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(queries)) {
		if float64(traffic.WithoutDuplicate) >= math.Round(share*float64(len(queries))) {
			break
		}
		// A query that is left with no candidate could not get a wrong reply.
		if query := queries[i]; len(query.Duplicates()) > 0 && len(query.grades) > 0 && slices.Min(query.grades) <= 0 {
			traffic.hidden[i], tested = true, true
			traffic.Hidden++
			traffic.WithoutDuplicate++
		}
	}
	traffic.Untested = share > 0 && !tested
	return traffic
}

// bestCandidates has a pair for each query that has a candidate.
func (t *Traffic) bestCandidates(queries []scoredQuery, arm string) (best []stats.Pair) {
	for i, query := range queries {
		order := query.order(arm)
		if t.hidden[i] {
			order = slices.DeleteFunc(order, query.isDuplicate)
		}
		if len(order) > 0 {
			best = append(best, stats.Pair{Score: query.scores[arm][order[0]], Duplicate: query.isDuplicate(order[0])})
		}
	}
	return best
}

func (t *Traffic) replies(queries []scoredQuery, arm string, precision float64) *Replies {
	best, replies := t.bestCandidates(queries, arm), &Replies{Curve: []ReplyCounts{}}
	step, next := max(1, len(best)/curvePoints), 1
	for score, decisions := range stats.Sweep(best) {
		if count := decisions.Accepted(); count >= next || count == len(best) {
			replies.Curve, next = append(replies.Curve, ReplyCounts{score, count, decisions.TruePositives}), count+step
		}
	}
	if t.Untested {
		return replies
	}
	if threshold, found := stats.SafeThreshold(best, precision); found {
		replies.Safe = ratesAt(threshold, best, len(queries))
	} else if threshold, found := stats.PrecisionThreshold(best, precision); found {
		replies.Likely = ratesAt(threshold, best, len(queries))
	}
	return replies
}

func ratesAt(threshold float64, best []stats.Pair, queries int) *ReplyRates {
	var decisions stats.Confusion
	decisions.Add(threshold, best...)
	replies, right := decisions.Accepted(), decisions.TruePositives
	return &ReplyRates{
		ReplyCounts{roundedDown(threshold, best), replies, right}, stats.Proportion(replies, queries),
		stats.Proportion(right, replies),
	}
}

// roundedDown is a short number to type that accepts the same pairs as the threshold.
func roundedDown(threshold float64, pairs []stats.Pair) float64 {
	for scale := 1e3; scale <= 1e12; scale *= 10 {
		rounded := math.Floor(threshold*scale) / scale
		letIn := func(pair stats.Pair) bool { return rounded <= pair.Score && pair.Score < threshold }
		if rounded <= threshold && !slices.ContainsFunc(pairs, letIn) {
			return rounded
		}
	}
	return threshold
}
