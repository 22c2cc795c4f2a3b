package warm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"match2/internal/weaviate"
	"match2/reranker"
)

// sampleQuestions are enough to tell how large the collection will be.
const sampleQuestions = 200

// tally sums up the pages of all routes, and says what the user should know.
type tally struct {
	Options
	total, routes int

	mutex sync.Mutex
	done  int
	seen  []*scorer
	nodes []string
}

// scorer is a process as one route reaches it. Several nodes may lead to the same replica.
type scorer struct {
	Scorer
	route     int
	inProcess bool
	said      map[string]bool // shared by all routes to it
}

// follow returns the function that takes one route's pages.
func (t *tally) follow(route int) func(page) error {
	var node string
	return func(p page) error {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		inProcess := slices.ContainsFunc(p.scorers, func(w reranker.WarmReport) bool { return w.Replica == "" })
		if node == "" {
			node, t.nodes = p.node, append(t.nodes, p.node)
		}
		if inProcess && p.node != node {
			return fmt.Errorf("one address was answered by %s and by %s, so neither gets all questions; "+
				"give --url and --node the nodes' own addresses, not a load balancer's", node, p.node)
		}
		if !slices.ContainsFunc(p.scorers, func(w reranker.WarmReport) bool { return w.Error == "" }) {
			var failures []string
			for _, warmth := range p.scorers {
				failures = append(failures, warmth.Error)
			}
			return errors.New("no scorer could be warmed: " + strings.Join(failures, "; "))
		}
		for _, warmth := range p.scorers {
			t.add(t.scorer(route, cmp.Or(warmth.Replica, p.node), inProcess), p.questions, warmth)
		}
		t.done += p.questions
		t.OnProgress(min(t.done/t.routes, t.total), t.total)
		return nil
	}
}

func (t *tally) scorer(route int, name string, inProcess bool) *scorer {
	said := map[string]bool{}
	for _, s := range t.seen {
		if s.Name == name && s.route == route {
			return s
		} else if s.Name == name {
			said = s.said
		}
	}
	s := &scorer{Scorer{Name: name}, route, inProcess, said}
	t.seen = append(t.seen, s)
	return s
}

func (s *scorer) isFirst(topic string) bool {
	first := !s.said[topic]
	s.said[topic] = true
	return first
}

func (t *tally) add(s *scorer, questions int, warmth reranker.WarmReport) {
	if warmth.Error != "" {
		if s.isFirst("error") {
			t.OnSkip(fmt.Errorf("%s is not fully warmed: %s", s.Name, warmth.Error))
		}
		return
	}
	s.Questions, s.Texts, s.Encoded, s.Bytes = s.Questions+questions, s.Texts+warmth.Texts, s.Encoded+warmth.Encoded, s.Bytes+warmth.Bytes
	s.Share = warmth.Share
	if !warmth.OnDisk && s.isFirst("memory") {
		t.OnNote(fmt.Sprintf("warning: %s has no store (MATCH2_STORE_SIZE is 0), so it stays warm only until it restarts", s.Name))
	}
	needed := uint64(float64(s.Bytes) / float64(s.Questions) * float64(t.total))
	if s.Questions < min(sampleQuestions, t.total) || needed <= warmth.Room || !s.isFirst("room") {
		return
	}
	what := "the collection"
	if s.Share {
		what = "its share of the collection"
	}
	// A store keeps three quarters of its size. The rest of the margin is for the estimate.
	advice := fmt.Sprintf("set its MATCH2_STORE_SIZE to %s or more, on a disk that has room", humanize.IBytes(needed/2*3))
	t.OnNote(fmt.Sprintf("warning: %s does not fit in %s: it needs about %s, and there is room for %s, "+
		"so later questions will push out earlier ones; %s", what, s.Name, humanize.IBytes(needed), humanize.IBytes(warmth.Room), advice))
}

// checkNodes names the nodes that were left cold. Weaviate lists its nodes, but not their addresses.
func (t *tally) checkNodes(ctx context.Context, client *weaviate.Client) {
	if !slices.ContainsFunc(t.seen, func(s *scorer) bool { return s.inProcess }) {
		return
	}
	members, err := client.Nodes(ctx)
	if err != nil {
		t.OnNote("cannot tell whether the cluster has more nodes to warm: " + err.Error())
	}
	for _, member := range members {
		if !slices.Contains(t.nodes, member.Name) {
			t.OnSkip(fmt.Errorf("the node %s was not warmed; give its own address with --node", member.Name))
		}
	}
}

// scorers returns each process once, sorted by name.
func (t *tally) scorers() (all []Scorer) {
	for _, s := range t.seen {
		i := slices.IndexFunc(all, func(other Scorer) bool { return other.Name == s.Name })
		if i < 0 {
			all = append(all, s.Scorer)
			continue
		}
		encoded := all[i].Encoded + s.Encoded
		if s.Questions > all[i].Questions {
			all[i] = s.Scorer
		}
		all[i].Encoded = encoded
	}
	slices.SortFunc(all, func(a, b Scorer) int { return cmp.Compare(a.Name, b.Name) })
	return all
}
