package compare

import (
	"cmp"
	"hash/crc32"
	"math"
	"slices"

	"match2/internal/eval/stats"
	"match2/reranker"
)

// curvePoints bounds a curve's length.
const curvePoints = 200

// Traffic is the queries as a threshold is tested on them. Labelled queries seldom lack a duplicate as often as
// live ones, and any reply to such a query is wrong.
type Traffic struct {
	// WithoutDuplicate counts the queries that have none. Hidden of them had their duplicates taken out.
	WithoutDuplicate int `json:"queries_without_duplicate"`
	Hidden           int `json:"hidden"`
	// Untested says that the wanted share of such queries was not reached. No threshold is then called safe.
	Untested bool `json:"untested,omitempty"`

	hidden                   map[string]bool // by query
	hasAnswers, shareIsGiven bool
}

// Replies are those of a bot that sends the answer of the best candidate that has one, if that reaches a threshold.
// All counts are of the queries as they were given. Only the choice of Safe and Likely rests on the Traffic.
type Replies struct {
	// Safe is nil if no threshold can be shown to give the wanted precision.
	Safe *ReplyRates `json:"safe,omitempty"`
	// Likely is set in its place if a threshold reaches that precision, which may be luck.
	Likely *ReplyRates `json:"likely,omitempty"`
	// Curve runs from the highest threshold down.
	Curve []ReplyCounts `json:"curve"`

	tested []stats.Pair // the replies to the Traffic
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

// trafficOf takes the duplicates out of some queries' candidates, until the wanted share has none. That needs no
// scoring, as a score depends on the other candidates only through a shared title or a known link.
// No query is asked twice, so they stay independent.
func trafficOf(queries []QueryReport, e Experiment) *Traffic {
	t := &Traffic{hidden: map[string]bool{}, shareIsGiven: e.ShareIsGiven}
	var hideable []QueryReport
	for _, query := range queries {
		t.hasAnswers = t.hasAnswers || slices.ContainsFunc(query.documents, reranker.Document.Answered)
		if len(query.Duplicates) == 0 {
			t.WithoutDuplicate++
		} else if query.found() < len(query.Candidates) { // With no other candidate, no reply could be wrong.
			hideable = append(hideable, query)
		}
	}
	// A hash picks at random, and picks nearly the same queries after some are added or the file is sorted.
	hash := func(query QueryReport) uint32 { return crc32.ChecksumIEEE([]byte(query.Text)) }
	slices.SortStableFunc(hideable, func(a, b QueryReport) int { return cmp.Compare(hash(a), hash(b)) })
	wanted := max(0, int(math.Round(e.WithoutDuplicate*float64(len(queries))))-t.WithoutDuplicate)
	t.Hidden, t.Untested = min(wanted, len(hideable)), wanted > len(hideable)
	t.WithoutDuplicate += t.Hidden
	for _, query := range hideable[:t.Hidden] {
		t.hidden[query.ID] = true
	}
	return t
}

// botReplies has a pair for each query that could get a reply. In an archive without any answers, such as a
// tracker's, the bot can only point to a question.
func (t *Traffic) botReplies(queries []QueryReport, arm string, hidden map[string]bool) (replies []stats.Pair) {
	for _, query := range queries {
		for _, position := range query.order(arm) {
			right := query.isDuplicate(position)
			if (query.documents[position].Answered() || !t.hasAnswers) && (!right || !hidden[query.ID]) {
				replies = append(replies, stats.Pair{Score: query.Scores[arm][position], Duplicate: right})
				break
			}
		}
	}
	return replies
}

func (t *Traffic) replies(queries []QueryReport, arm string, precision float64) *Replies {
	sent, tested := t.botReplies(queries, arm, nil), t.botReplies(queries, arm, t.hidden)
	rates := func(threshold float64) *ReplyRates {
		c := countAt(roundedDown(threshold, tested), sent)
		return &ReplyRates{c, stats.Proportion(c.Replies, len(queries)), stats.Proportion(c.Right, c.Replies)}
	}
	replies := &Replies{Curve: curveOf(sent), tested: tested}
	if t.Untested {
		return replies
	}
	if threshold, found := stats.SafeThreshold(tested, precision); found {
		replies.Safe = rates(threshold)
	} else if threshold, found := stats.PrecisionThreshold(tested, precision); found {
		replies.Likely = rates(threshold)
	}
	return replies
}

func curveOf(replies []stats.Pair) []ReplyCounts {
	curve, next := []ReplyCounts{}, 1
	for score, decisions := range stats.Sweep(replies) {
		if count := decisions.Accepted(); count >= next || count == len(replies) {
			curve = append(curve, ReplyCounts{score, count, decisions.TruePositives})
			next = count + max(1, len(replies)/curvePoints)
		}
	}
	return curve
}

func countAt(threshold float64, replies []stats.Pair) ReplyCounts {
	var decisions stats.Confusion
	decisions.Add(threshold, replies...)
	return ReplyCounts{threshold, decisions.Accepted(), decisions.TruePositives}
}

// roundedDown is a short number to type that accepts the same pairs as the threshold.
func roundedDown(threshold float64, pairs []stats.Pair) float64 {
	for scale := 1e3; scale <= 1e12; scale *= 10 {
		rounded := math.Floor(threshold*scale) / scale
		if rounded <= threshold && countAt(rounded, pairs).Replies == countAt(threshold, pairs).Replies {
			return rounded
		}
	}
	return threshold
}
