package dedupe

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"match2/internal/weaviate/collection"
)

// key names a question together with its text, so that a run does not reuse stale work for one
// that was edited.
type key string

func keyOf(question collection.Summary) key {
	sum := sha256.Sum256([]byte(question.UUID + question.Text))
	return key(base64.RawURLEncoding.EncodeToString(sum[:9]))
}

// node is a question and what has been done for it.
type node struct {
	collection.Entry
	key      key
	old      bool // An earlier run has checked it, so it is only a candidate.
	searched bool
}

// state is what the steps so far add up to.
type state struct {
	nodes []*node
	byKey map[key]*node
	best  map[[2]string]Pair // By both UUIDs.
}

// newState leaves out the confirmed duplicates.
func newState(questions []collection.Entry, checked Checked) *state {
	s := &state{byKey: map[key]*node{}, best: map[[2]string]Pair{}}
	for _, question := range questions {
		if id := keyOf(question.Summary); !question.IsDuplicate {
			s.byKey[id] = &node{Entry: question, key: id, old: checked[id]}
			s.nodes = append(s.nodes, s.byKey[id])
		}
	}
	return s
}

// apply skips the questions that the collection did not hold when this run began.
func (s *state) apply(done step) {
	question := s.byKey[done.Question]
	if question == nil {
		return
	}
	question.searched = true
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
	result := Result{Pairs: group(s.best), Checked: Checked{}}
	for _, question := range s.nodes {
		if question.old || question.searched {
			result.Checked[question.key] = true
		}
		if !question.old {
			result.Questions++
			if question.searched {
				result.Searched++
			}
		}
	}
	return result
}
