package bench

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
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
	for _, name := range slices.Compact([]string{*model, "match2-v1"}) {
		b.Run(name, func(b *testing.B) { timeModel(b, openEngine(b, name), name, lists, baseline) })
	}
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
			milliseconds = stats.LatencyOf(rig.Decode[[]float64](b, rig.Run(b, python).OK(b).Stdout)).P50
			report(b, milliseconds, "uncached-ms")
		}
	})
	return milliseconds
}

// BenchmarkBeside times a cached list while another client keeps the engine full with slow ones.
func BenchmarkBeside(b *testing.B) {
	const connections, queries = 16, 30
	titles := answeredTitles(b)
	list, nextQuery := listsOf(b, titles, 1, listSize)[0], newQueries(titles)
	for _, other := range []struct {
		name, model string
		size        int
	}{
		{"nothing", *model, 0}, {"uncached-10", *model, 10}, {"uncached-1", *model, 1},
		{"cross-encoder-5", crossEncoder, 5},
	} {
		b.Run(other.name, func(b *testing.B) {
			engine := openEngine(b, other.model)
			_, err := engine.Score(b.Context(), list)
			require.NoError(b, err)
			if other.size > 0 {
				defer keepBusy(b, engine, other.model, listsOf(b, titles, connections, other.size))()
			}
			for b.Loop() {
				var times []float64
				for range queries {
					// The other client takes every thread again, which is the worst case.
					time.Sleep(100 * time.Millisecond)
					list.Query = nextQuery()
					started := time.Now()
					_, err := engine.Score(b.Context(), list)
					times = append(times, timing.MillisecondsSince(started))
					require.NoError(b, err)
				}
				report(b, stats.LatencyOf(times).P50, "cached-ms")
			}
		})
	}
}

// keepBusy sends each list again and again, uncached, until stop is called.
func keepBusy(b *testing.B, engine *onnx.Engine, name string, lists []reranker.Request) (stop func()) {
	ctx, cancel := context.WithCancel(b.Context())
	var clients sync.WaitGroup
	for _, request := range lists {
		clients.Go(func() {
			for ctx.Err() == nil {
				request.Model, request.Tenant = name, rand.Text()
				if _, err := engine.Score(ctx, request); err != nil && ctx.Err() == nil {
					b.Error(err)
					return
				}
			}
		})
	}
	return func() {
		cancel()
		clients.Wait()
	}
}
