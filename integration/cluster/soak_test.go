package cluster_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"match2/integration/rig"
	"match2/internal/dataset/archive"
	"match2/internal/demo/sample"
	"match2/reranker"
	"match2/tools/testenv"
)

const (
	soakTime    = 10 * time.Minute
	soakClients = 32
	sampleEvery = 20 * time.Second
	// Longer than most requests take under this load, since a replaced model stays until its last one ends.
	reloadEvery = 3 * sampleEvery
	cacheBytes  = 1 << 30
	allowance   = 500e6
)

var soakQueries = []string{query, "git", strings.Repeat("why does my container exit at once ", 12)}

// soak knows the right score of every pair that it sends.
type soak struct {
	scorer                     reranker.Scorer
	pool                       []reranker.Candidate
	expected                   map[[2]string][]reranker.Score // by model and query
	checked, cancelled, unseen atomic.Int64
}

// BenchmarkSoak loads match2 serve with mixed requests, cancellations and reloads, and checks every score.
func BenchmarkSoak(b *testing.B) {
	home := rig.EmptyHome(b)
	bundle := filepath.Join(home, "models", "match2")
	require.NoError(b, os.CopyFS(bundle, os.DirFS(testenv.Path(b, "models/match2"))))
	service := rig.StartService(b, "MATCH2_HOME="+home, fmt.Sprint("MATCH2_CACHE_SIZE=", cacheBytes))
	s := newSoak(b, service.URL())

	var level float64 // the most memory between reloads; loading a model briefly takes more
	for b.Loop() {
		ctx, stop := context.WithTimeout(b.Context(), soakTime)
		clients, ctx := errgroup.WithContext(ctx)
		for i := range soakClients {
			clients.Go(func() error { return s.client(ctx, rand.New(rand.NewPCG(1, uint64(i)))) })
		}
		var resident []int
		for ctx.Err() == nil {
			time.Sleep(sampleEvery)
			resident = append(resident, int(memory(b, service.PID(), "VmRSS")/1e6))
			if time.Duration(len(resident))*sampleEvery%reloadEvery == 0 {
				changeManifest(b, bundle)
			}
		}
		err := clients.Wait()
		stop()
		require.NoError(b, err)
		b.Logf("resident MB every %s: %v; checked %d scores, cancelled %d requests", sampleEvery, resident, s.checked.Load(), s.cancelled.Load())
		level = float64(slices.Max(resident)) * 1e6
	}
	peak := memory(b, service.PID(), "VmHWM")
	b.ReportMetric((peak-cacheBytes)/1e6, "peak-MB-over-cache")
	b.ReportMetric((level-cacheBytes)/1e6, "level-MB-over-cache")
	require.Less(b, level, cacheBytes+allowance)
	require.Zero(b, service.Stop())
}

func newSoak(b *testing.B, url string) *soak {
	scorer, err := reranker.NewRemote([]string{url}, "")
	require.NoError(b, err)
	s := &soak{scorer: scorer, expected: map[[2]string][]reranker.Score{}}
	for question, err := range archive.ReadDump(b.Context(), sample.FS, archive.Options{}) {
		require.NoError(b, err)
		s.pool = append(s.pool, reranker.Candidate{Question: question.Title, Answer: strings.Repeat(question.Answer+" ", len(s.pool)%6)})
	}
	for _, model := range []string{"match2", "cross-encoder"} {
		for _, query := range soakQueries {
			result, err := scorer.Score(b.Context(), reranker.Request{Model: model, Query: query, Candidates: s.pool})
			require.NoError(b, err)
			s.expected[[2]string{model, query}] = result.Scores
		}
	}
	return s
}

func (s *soak) client(ctx context.Context, random *rand.Rand) error {
	for ctx.Err() == nil {
		request := reranker.Request{Model: "match2", Query: soakQueries[random.IntN(len(soakQueries))]}
		size := []int{1, 10, 50, 50, 200}[random.IntN(5)]
		if random.IntN(20) == 0 {
			request.Model, size = "cross-encoder", 10
		}
		picks := make([]int, size)
		for i := range picks {
			picks[i] = random.IntN(len(s.pool))
			request.Candidates = append(request.Candidates, s.variant(s.pool[picks[i]], random))
		}
		patience := time.Hour
		if random.IntN(5) == 0 {
			patience = time.Duration(random.IntN(2000)) * time.Millisecond
		}
		own, cancel := context.WithTimeout(ctx, patience)
		result, err := s.scorer.Score(own, request)
		gaveUp := own.Err() != nil
		cancel()
		if err != nil && !gaveUp {
			return err
		} else if err != nil {
			s.cancelled.Add(1)
		}
		for i, score := range result.Scores {
			if want := s.expected[[2]string{request.Model, request.Query}][picks[i]]; math.Abs(score.Value-want.Value) > 1e-5 {
				return fmt.Errorf("%s scored candidate %d as %v, not %v", request.Model, picks[i], score, want)
			}
			s.checked.Add(1)
		}
	}
	return nil
}

// variant sometimes adds white space that no text had before: a miss in the cache, with the same right score.
func (s *soak) variant(candidate reranker.Candidate, random *rand.Rand) reranker.Candidate {
	if random.IntN(3) == 0 {
		candidate.Answer += strings.NewReplacer("0", " ", "1", "\t").Replace(strconv.FormatInt(s.unseen.Add(1), 2))
	}
	return candidate
}

// changeManifest makes the bundle a new model that gives the same scores.
func changeManifest(b *testing.B, bundle string) {
	path := filepath.Join(bundle, "manifest.json")
	manifest, err := os.ReadFile(path)
	require.NoError(b, err)
	require.NoError(b, os.WriteFile(path+".new", append(manifest, '\n'), 0o600))
	require.NoError(b, os.Rename(path+".new", path))
}

func memory(b *testing.B, pid int, field string) (bytes float64) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	require.NoError(b, err, "the service has ended")
	kilobytes, err := strconv.ParseFloat(regexp.MustCompile(field + `:\s*(\d+)`).FindStringSubmatch(string(status))[1], 64)
	require.NoError(b, err)
	return kilobytes * 1024
}
