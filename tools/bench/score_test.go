package bench

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/eval/stats"
	"match2/internal/eval/timing"
	"match2/onnx"
	"match2/reranker"
	"match2/tools/testenv"
)

func BenchmarkTitles(b *testing.B) {
	lists := listsOf(b, answeredTitles(b), *listCount, listSize)
	baseline := sentenceTransformers(b, lists, 160)
	b.Run(*model, func(b *testing.B) { timeModel(b, openEngine(b, *model), *model, lists, baseline) })
	b.Run("query-alone", func(b *testing.B) { timeQueryAlone(b, lists[0]) })
	b.Run("cross-encoder-int8", func(b *testing.B) {
		timeModel(b, openEngine(b, crossEncoder, inInt8), crossEncoder, lists, baseline)
	})
	b.Run("cross-encoder-int8-questions", func(b *testing.B) {
		timeModel(b, openEngine(b, crossEncoder, inInt8), crossEncoder, withoutAnswers(lists), baseline)
	})
}

func BenchmarkTickets(b *testing.B) {
	const count = 3
	lists := listsOf(b, asTickets(answeredTitles(b), count*(listSize+1)), count, listSize)
	baseline := sentenceTransformers(b, lists, 2*ticketWords)
	b.Run(*model, func(b *testing.B) { timeModel(b, openEngine(b, *model), *model, lists, baseline) })
}

func BenchmarkLongLists(b *testing.B) {
	for _, size := range []int{100, 1000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			timeModel(b, openEngine(b, *model), *model, listsOf(b, answeredTitles(b), 2, size), 0)
		})
	}
}

// timeModel also reports how many times as fast as the baseline the model is, unless that is 0.
func timeModel(b *testing.B, engine *onnx.Engine, name string, lists []reranker.Request, baseline float64) {
	lastTenant := ""
	score := func(ctx context.Context, request reranker.Request) (reranker.Result, error) {
		request.Model = name
		result, err := engine.Score(ctx, request)
		if request.Tenant == lastTenant && name == reranker.DefaultModel {
			assert.Less(b, 10*result.Stats.EncodedTexts, result.Stats.CachedTexts, "raise MATCH2_CACHE_SIZE")
		}
		lastTenant = request.Tenant
		return result, err
	}
	for b.Loop() {
		times, err := timing.Lists(b.Context(), score, lists)
		require.NoError(b, err)
		for state, latency := range map[string]stats.Latency{"cached": times.Cached, "uncached": times.Uncached} {
			if latency.Calls > 0 {
				report(b, latency.P50, state+"-ms")
			}
			if latency.Calls > 0 && baseline > 0 {
				report(b, baseline/latency.P50, state+"-speedup")
			}
		}
	}
}

// timeQueryAlone alternates between a new query with no candidates, and the same with the list's, cached.
func timeQueryAlone(b *testing.B, list reranker.Request) {
	engine, nextQuery := openEngine(b, *model), newQueries(answeredTitles(b))
	timeScore(b, engine, list)
	for b.Loop() {
		var alone, cached []float64
		for range 100 {
			list.Query = nextQuery()
			alone = append(alone, timeScore(b, engine, reranker.Request{Model: *model, Query: list.Query, Tenant: "a"}))
			cached = append(cached, timeScore(b, engine, list))
		}
		report(b, median(alone), "alone-ms")
		report(b, median(cached), "cached-ms")
		report(b, median(cached)/median(alone), "cached/alone")
	}
}

func timeScore(b *testing.B, engine *onnx.Engine, request reranker.Request) (milliseconds float64) {
	started := time.Now()
	_, err := engine.Score(b.Context(), request)
	assert.NoError(b, err)
	return timing.MillisecondsSince(started)
}

func median(milliseconds []float64) float64 { return stats.LatencyOf(milliseconds).P50 }

func withoutAnswers(lists []reranker.Request) (bare []reranker.Request) {
	for _, list := range lists {
		request := reranker.Request{Query: list.Query}
		for _, candidate := range list.Candidates {
			request.Candidates = append(request.Candidates, reranker.Candidate{Question: candidate.Question})
		}
		bare = append(bare, request)
	}
	return bare
}

// sentenceTransformers times the cross-encoder as most people run it. It returns 0 if -bench leaves it out.
func sentenceTransformers(b *testing.B, lists []reranker.Request, pairTokens int) (milliseconds float64) {
	b.Run("sentence-transformers", func(b *testing.B) {
		pairs := make([][][2]string, len(lists))
		for i, list := range lists {
			for _, c := range list.Candidates {
				pairs[i] = append(pairs[i], [2]string{list.Query, c.Question + " " + c.Answer})
			}
		}
		config, err := onnx.ConfigFromEnv()
		require.NoError(b, err)
		threads := cmp.Or(config.Threads, runtime.GOMAXPROCS(0))
		device, _, _ := strings.Cut(openEngine(b, reranker.DefaultModel).Device(), ",")
		job, err := json.Marshal(rig.JSON{"lists": pairs, "tokens": pairTokens, "threads": threads, "device": device})
		require.NoError(b, err)
		for b.Loop() {
			python := exec.CommandContext(b.Context(), testenv.Built(b, ".venv/bin/python"), "-m",
				"match2_train.bench_worker")
			python.Stdin, python.Env = bytes.NewReader(job),
				append(os.Environ(), fmt.Sprint("OMP_NUM_THREADS=", threads))
			milliseconds = median(rig.Decode[[]float64](b, rig.Run(b, python).OK(b).Stdout))
			report(b, milliseconds, "uncached-ms")
		}
	})
	return milliseconds
}
