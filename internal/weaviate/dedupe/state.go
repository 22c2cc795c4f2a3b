package dedupe

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"match2/internal/weaviate/collection"
)

// key names a question together with its text, so that a run does not go on with stale work for one
// that was edited.
type key string

func keyOf(question collection.Summary) key {
	sum := sha256.Sum256([]byte(question.UUID + question.Text))
	return key(base64.RawURLEncoding.EncodeToString(sum[:9]))
}

// step is a finished request, and a line of the journal.
type step struct {
	Question key             `json:"question"`
	Likely   map[key]float64 `json:"likely,omitempty"` // The candidates that reached the lowest score.

	// Journals of release 0.1.0 list a question's candidates in one step, and score them in later ones.
	Found  []key `json:"found,omitempty"`
	Scored []key `json:"scored,omitempty"`
}

// node is a question and what has been done for it.
type node struct {
	collection.Entry
	key      key
	old      bool // An earlier run has checked it, so it is only a candidate.
	searched bool
	unscored []key
}

func (n *node) isChecked() bool { return n.old || n.searched && len(n.unscored) == 0 }

// state is what the steps so far add up to.
type state struct {
	nodes []*node
	byKey map[key]*node
	best  map[[2]string]Pair // By both UUIDs.
}

func newState() *state { return &state{byKey: map[key]*node{}, best: map[[2]string]Pair{}} }

func (s *state) add(question collection.Entry, checked Checked) {
	added := &node{Entry: question, key: keyOf(question.Summary)}
	added.old = checked[added.key]
	s.nodes, s.byKey[added.key] = append(s.nodes, added), added
}

// apply passes over the questions that the collection did not hold when this run began.
func (s *state) apply(done step) {
	question := s.byKey[done.Question]
	if question == nil {
		return
	}
	question.searched = true
	if len(done.Scored) == 0 {
		question.unscored = done.Found
	}
	question.unscored = slices.DeleteFunc(question.unscored, func(k key) bool {
		return slices.Contains(done.Scored, k)
	})
	for likely, score := range done.Likely {
		if duplicate := s.byKey[likely]; duplicate != nil && !rejected(question, duplicate) {
			s.keep(&question.Entry, &duplicate.Entry, score)
		}
	}
}

func rejected(a, b *node) bool {
	return slices.Contains(a.Rejected, b.ID) || slices.Contains(b.Rejected, a.ID)
}

// keep remembers the better of a pair's two directions. They differ, as only the candidate brings its
// answer.
func (s *state) keep(asked, found *collection.Entry, score float64) {
	pair := pairOf(asked, found, score)
	pair.FromDuplicate = pair.Duplicate == asked
	both := [2]string{pair.Original.UUID, pair.Duplicate.UUID}
	if other, seen := s.best[both]; !seen || score > other.Score || score == other.Score && asked.UUID < found.UUID {
		s.best[both] = pair
	}
}

func (s *state) result() Result {
	result := Result{Checked: Checked{}}
	for _, question := range s.nodes {
		if !question.old {
			result.Questions++
		}
		if question.isChecked() {
			result.Checked[question.key] = true
		}
	}
	result.Searched = len(result.Checked) - (len(s.nodes) - result.Questions)
	result.Pairs = group(s.best)
	return result
}
