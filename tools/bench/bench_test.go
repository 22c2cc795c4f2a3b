package bench

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"match2/internal/dataset/archive"
	"match2/internal/eval/stats"
	"match2/reranker"
)

func took(milliseconds ...float64) *result {
	return &result{outcome: outcome{Milliseconds: milliseconds}}
}

func TestPercentilesSpanRounds(t *testing.T) {
	var total outcome
	for i := 200; i > 0; i-- {
		total.add(took(float64(i)).outcome)
	}
	require.Equal(t, stats.Latency{Calls: 200, P50: 100, P95: 190, P99: 198}, total.latency())
}

func TestBudget(t *testing.T) {
	const perCandidate, budget = 0.04, 4 * time.Second
	for _, c := range []cell{{uncached, 10, 1}, {uncached, 100, 1}, {uncached, 50, 4}, {cached, 1000, 1}, {uncached, 3, 32}} {
		require.Empty(t, c.overBudget(perCandidate, budget), c)
	}
	require.Equal(t, "skipped: a round would take about 16.0 s", cell{uncached, 100, 4}.overBudget(perCandidate, budget))
	require.Empty(t, cell{uncached, 1000, 32}.overBudget(perCandidate, 0))
}

func TestAims(t *testing.T) {
	results := map[cell]*result{
		aimCell(cached): took(9, 10, 500), aimCell(sentenceTransformers): took(1500),
		aimCell(cachedV1): took(8), aimCell(besideUncached): took(50), aimCell(besideSmall): took(51),
		aimCell(questionInt8): took(60), aimCell(questionBatched): took(40),
		aimCell(hybrid): took(5), aimCell(hybridRerank): took(7.5), aimCell(vector): took(2), aimCell(vectorRerank): took(12),
		{cached, shortSize, 1}: took(20), {cached, longSize, 1}: {missing: "failed"},
	}
	verdicts := func() (column []string) {
		for _, row := range aimsTable(results, storage{12_000, 16_001}).Rows {
			column = append(column, row[3])
		}
		return column
	}
	require.Equal(t, []string{
		"met", "missed", "missed", "not measured", "met", "missed", "not measured", "met", "missed", "not measured", "met", "missed",
	}, verdicts())
	_, figures, _ := aims[2].judge(results)
	require.Equal(t, "4.00 (`question-int8-batched` 40.0 ms / `cached` 10.0 ms)", figures)

	results[aimCell(questionBatched)] = &result{missing: "failed"}
	require.Equal(t, "not measured", verdicts()[2], "the slower rival must not stand in")
}

func TestVerify(t *testing.T) {
	counted := func(cached, encoded int) outcome {
		return outcome{Milliseconds: []float64{1, 1}, Stats: reranker.Stats{CachedTexts: cached, EncodedTexts: encoded, Tokens: 9 * encoded}}
	}
	require.NoError(t, contender{caching: inMemory}.verify(counted(200, 2)))
	require.Error(t, contender{caching: onDisk}.verify(counted(199, 3)))
	require.Error(t, contender{caching: inMemory}.verify(counted(0, 0)), "nothing was reranked")
	require.NoError(t, contender{caching: inMemory, replicas: 3}.verify(counted(200, 6)))
	require.Error(t, contender{caching: inMemory, replicas: 3}.verify(counted(200, 7)))
	kept := counted(200, 2)
	kept.Stats.Tokens = 0
	require.ErrorContains(t, contender{caching: inMemory}.verify(kept), "seen them before")
	fromDisk := counted(200, 2)
	require.Error(t, contender{caching: onDisk}.verify(fromDisk))
	fromDisk.DiskReads = 200
	require.NoError(t, contender{caching: onDisk}.verify(fromDisk))
	require.Error(t, contender{caching: inMemory}.verify(fromDisk))
	require.NoError(t, contender{}.verify(counted(0, 202)))
	require.Error(t, contender{}.verify(counted(1, 201)))
}

func TestAnotherModelTakesOnlyTheDefaultsPlace(t *testing.T) {
	var models []string
	for _, c := range (options{modelName: "ours", contenders: []string{cachedV1, hybrid, besideSmall, besideCrossEncoder}}).choose(cpu) {
		models = append(models, c.model+"/"+c.beside.Model)
	}
	require.Equal(t, []string{"match2-v1/", "/", "ours/ours", "ours/cross-encoder"}, models)
}

func TestPoolHoldsAnsweredHitsInTheirOrder(t *testing.T) {
	questions := []archive.Question{{Title: "a", Answer: "A"}, {Title: "b"}, {Title: "c", Answer: "C"}, {Title: "d", Answer: "D"}}
	lists := []list{{Hits: []int{1, 2, 0, 3}}, {Hits: []int{0, 1, 2, 3}}}
	w, err := pooled(questions, lists, 2)
	require.NoError(t, err)
	require.Len(t, w.Pool, 2)
	require.Equal(t, []reranker.Candidate{{Question: "c", Answer: "C"}, {Question: "a", Answer: "A"}}, w.requests(match2, 2)[0].Candidates)
	require.Equal(t, []reranker.Candidate{{Question: "a"}}, w.withoutAnswers().requests(match2, 1)[1].Candidates)
	_, err = pooled(questions, lists, 4)
	require.ErrorContains(t, err, "only 3 answered questions")
}

func TestDrive(t *testing.T) {
	o, err := drive(t.Context(), round{Clients: 3, First: 2, Requests: 4}, []int{1, 10, 100},
		func(_ context.Context, tokens int) (reranker.Stats, error) {
			return reranker.Stats{Tokens: tokens}, nil
		})
	require.NoError(t, err)
	require.Len(t, o.Milliseconds, 4)
	require.Equal(t, 211, o.Stats.Tokens)

	_, err = drive(t.Context(), round{Clients: 2, Requests: 2}, []int{0},
		func(context.Context, int) (reranker.Stats, error) { return reranker.Stats{}, errors.ErrUnsupported })
	require.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestNoQueryComesTwice(t *testing.T) {
	queries, seen := unseen{titles: titlesOf([]archive.Question{{Title: "a"}, {Title: "b"}, {Title: "a"}})}, map[string]bool{}
	for range 7 {
		seen[queries.next()] = true
	}
	require.Len(t, seen, 7)
}

func TestARoundBesideANeighbourFailsIfThatIsNotServed(t *testing.T) {
	for takes, fault := range map[time.Duration]string{time.Second: "", time.Hour: "the other client was not served"} {
		synctest.Test(t, func(t *testing.T) {
			o, err := neighbour{}.beside(t.Context(), []reranker.Request{{}}, []reranker.Request{{}},
				func(ctx context.Context, request reranker.Request) (reranker.Stats, error) {
					if request.Tenant != "" {
						select {
						case <-time.After(takes):
						case <-ctx.Done():
						}
					}
					return reranker.Stats{}, ctx.Err()
				})
			if fault != "" {
				require.ErrorContains(t, err, fault)
				return
			}
			require.NoError(t, err)
			require.InDelta(t, neighbourConnections, o.NeighbourLists, 2)
			require.InDelta(t, 10, len(o.Milliseconds), 1)
		})
	}
}

func TestMetricsSince(t *testing.T) {
	before := parseMetrics("match2_texts_total{model=\"match2\",source=\"encoder\"} 5\n")
	after := parseMetrics("# HELP match2_texts_total 3\nmatch2_texts_total{model=\"match2\",source=\"encoder\"} 7\n" +
		"match2_texts_total{model=\"match2\",source=\"cache\"} 1e+02\nmatch2_read_answers_seconds_sum 0.5\n")
	require.Equal(t, outcome{Stats: reranker.Stats{CachedTexts: 100, EncodedTexts: 2}, ReadSeconds: 0.5}, after.since(before))
}

func TestRefusals(t *testing.T) {
	for message, args := range map[string][]string{
		"MATCH2_TEST_DATA":    {"--data", t.TempDir()},
		`no contender "fast"`: {"--contenders", "fast"},
		"--sizes must be":     {"--sizes", "0"},
		"--clients and":       {"--clients", "0"},
	} {
		command := Command()
		command.SetArgs(args)
		command.SetOut(io.Discard)
		require.ErrorContains(t, command.ExecuteContext(t.Context()), message)
	}
}
