package warm

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/serving"
	"match2/internal/weaviate"
	"match2/reranker"
)

const questions = 250

// fakeNode is a member of a cluster of node1 and node2, whose questions have the ids 1 to 250.
func fakeNode(t *testing.T, report func(after, count int) serving.NodeWarmth) *weaviate.Client {
	const class = `{"class": "Question", "properties": [{"name": "title", "dataType": ["text"]}],
		"moduleConfig": {"reranker-match2": {"questionProperties": ["title"]}}}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		reply := map[string]string{
			"/v1/meta":            `{"version": "1.39.0", "modules": {"reranker-match2": {}}}`,
			"/v1/nodes":           `{"nodes": [{"name": "node1"}, {"name": "node2"}]}`,
			"/v1/schema":          `{"classes": [` + class + `]}`,
			"/v1/schema/Question": class,
			"/v1/graphql":         fmt.Sprintf(`{"data": {"Aggregate": {"Question": [{"meta": {"count": %d}}]}}}`, questions),
		}[r.URL.Path]
		if cursor := regexp.MustCompile(`after: \\"(\d*)`).FindSubmatch(body); cursor != nil {
			after, _ := strconv.Atoi(string(cursor[1]))
			count := min(pageSize, questions-after)
			warmed, _ := json.Marshal(report(after, count))
			hits := make([]string, count)
			for i := range hits {
				hits[i] = fmt.Sprintf(`{"_additional": {"id": "%d", "rerank": [{"warmed": %q}]}}`, after+i+1, warmed)
			}
			reply = `{"data": {"Get": {"Question": [` + strings.Join(hits, ",") + `]}}}`
		}
		if reply == "" {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, reply)
	}))
	t.Cleanup(server.Close)
	client, err := weaviate.New(weaviate.Config{URL: server.URL})
	require.NoError(t, err)
	return client
}

func warmed(node string, count int, room uint64) serving.NodeWarmth {
	return serving.NodeWarmth{Node: node, Scorers: []reranker.WarmReport{{Texts: count, Encoded: count, Bytes: uint64(count) << 20, Room: room, OnDisk: true}}}
}

func roomy(t *testing.T, name string) *weaviate.Client {
	return fakeNode(t, func(_, count int) serving.NodeWarmth { return warmed(name, count, 1<<30) })
}

type outcome struct {
	scorers []Scorer
	said    []string
	done    int
	err     error
}

func run(ctx context.Context, first *weaviate.Client, others ...*weaviate.Client) (o outcome) {
	o.scorers, o.err = Run(ctx, first, Options{
		Collection: "Question", Nodes: others, OnProgress: func(done, _ int) { o.done = done },
		OnNote: func(note string) { o.said = append(o.said, note) }, OnSkip: func(err error) { o.said = append(o.said, "skipped: "+err.Error()) },
	})
	return o
}

func TestEachNodeGetsEveryPageAndABusyOneGetsItAgain(t *testing.T) {
	var refused atomic.Bool
	busy := fakeNode(t, func(after, count int) serving.NodeWarmth {
		report := warmed("node2", count, 1<<30)
		if after == pageSize {
			report.Scorers[0].Encoded, report.Scorers[0].Unfinished = count/2, !refused.Swap(true)
		}
		return report
	})
	assert.Equal(t, outcome{done: questions, scorers: []Scorer{
		{"node1", questions, questions, questions, questions << 20, false}, {"node2", questions, questions, questions, questions << 20, false},
	}}, run(t.Context(), roomy(t, "node1"), busy))
}

func TestANodeThatWasLeftOutIsNamed(t *testing.T) {
	o := run(t.Context(), roomy(t, "node1"), roomy(t, "node1"))
	require.NoError(t, o.err)
	assert.Equal(t, []string{"skipped: the node node2 was not warmed; give its own address with --node"}, o.said)
}

func TestALoadBalancerIsRefused(t *testing.T) {
	o := run(t.Context(), fakeNode(t, func(after, count int) serving.NodeWarmth {
		return warmed(fmt.Sprint("node", 1+after/pageSize%2), count, 1<<30)
	}))
	assert.ErrorContains(t, o.err, "answered by node1 and by node2")
}

func TestACollectionThatDoesNotFitGetsOneWarning(t *testing.T) {
	o := run(t.Context(), roomy(t, "node1"), fakeNode(t, func(_, count int) serving.NodeWarmth { return warmed("node2", count, 240<<20) }))
	require.NoError(t, o.err)
	require.Len(t, o.said, 1)
	assert.Regexp(t, `does not fit in node2: it needs about 250 MiB, and there is room for 240 MiB.* MATCH2_STORE_SIZE to 375 MiB`, o.said[0])
}

func TestAnInterruptedRunTellsHowFarItGot(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o := run(ctx, fakeNode(t, func(after, count int) serving.NodeWarmth {
		if after > 0 {
			cancel()
			return serving.NodeWarmth{Scorers: []reranker.WarmReport{{Unfinished: true}}}
		}
		return warmed("node1", count, 1<<30)
	}))
	require.ErrorIs(t, o.err, context.Canceled)
	assert.Equal(t, pageSize, o.scorers[0].Questions)
}
