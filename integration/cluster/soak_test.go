package cluster_test

import (
	"context"
	"errors"
	"flag"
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

	"match2/examples/helpdesk/sample"
	"match2/integration/rig"
	"match2/reranker"
	"match2/reranker/remote"
	"match2/tools/testenv"
)

const (
	soakClients = 32
	soakSamples = 30
	// A replaced model stays until its last request ends, so reloads lie some samples apart.
	samplesPerReload = 3
	samplesPerKill   = 8
	// The cache must fill early, or a leak would pass for its growth.
	cacheBytes = 64 << 20
	allowance  = 500e6
)

var (
	soakTime    = flag.Duration("soak-time", 10*time.Minute, "how long BenchmarkSoak runs")
	soakQueries = []string{query, "git", strings.Repeat("why does my container exit at once ", 12)}
	soakTenants = []string{"", "acme", "bolt"}
)

// soak knows the right score of every pair that it sends.
type soak struct {
	scorer   reranker.Scorer
	pool     []reranker.Candidate
	expected map[[2]string][]reranker.Score // by model and query

	checked, cancelled, newTenants, probed, dropped atomic.Int64
}

// BenchmarkSoak loads two replicas with mixed requests and tenants, cancellations and slow clients, and checks every
// score. The steady replica's model is reloaded and its memory watched. The other is killed and started again.
func BenchmarkSoak(b *testing.B) {
	home := rig.EmptyHome(b)
	bundle := filepath.Join(home, "models", "match2")
	require.NoError(b, os.CopyFS(bundle, os.DirFS(testenv.Path(b, "models/match2"))))
	steady := rig.StartService(b, "MATCH2_HOME="+home, fmt.Sprint("MATCH2_CACHE_SIZE=", cacheBytes))
	mortal := rig.StartService(b, "MATCH2_CACHE_SIZE=128MiB")
	s := newSoak(b, steady.URL(), mortal.URL())

	var level float64 // the most memory between reloads; loading a model briefly takes more
	for b.Loop() {
		ctx, stop := context.WithTimeout(b.Context(), *soakTime)
		clients, ctx := errgroup.WithContext(ctx)
		for i := range soakClients {
			clients.Go(func() error { return s.client(ctx, rand.New(rand.NewPCG(1, uint64(i)))) })
		}
		clients.Go(func() error { return s.probeTenants(ctx, steady.URL()) })
		for _, opening := range slowOpenings {
			clients.Go(func() error { return s.slowClient(ctx, steady.URL(), opening) })
		}
		var resident []int
		kills := 0
		for ctx.Err() == nil {
			time.Sleep(*soakTime / soakSamples)
			resident = append(resident, int(memory(b, steady.PID(), "VmRSS")/1e6))
			if len(resident)%samplesPerReload == 0 {
				changeManifest(b, bundle)
			}
			if len(resident)%samplesPerKill == 0 {
				mortal.Kill()
				kills++
				require.NoError(b, mortal.Start(b.Context()))
			}
		}
		err := clients.Wait()
		stop()
		require.NoError(b, err)
		b.Logf("resident MB every %s: %v", *soakTime/soakSamples, resident)
		b.Logf("checked %d scores, cancelled %d requests, probed %d new tenants, "+
			"dropped %d slow clients, killed a replica %d times",
			s.checked.Load(), s.cancelled.Load(), s.probed.Load(), s.dropped.Load(), kills)
		level = float64(slices.Max(resident)) * 1e6
	}
	peak := memory(b, steady.PID(), "VmHWM")
	b.ReportMetric((peak-cacheBytes)/1e6, "peak-MB-over-cache")
	b.ReportMetric((level-cacheBytes)/1e6, "level-MB-over-cache")
	require.Positive(b, min(s.checked.Load(), s.probed.Load(), s.dropped.Load()),
		"the soak was too short to check everything")
	require.Less(b, level, cacheBytes+allowance)
	require.Zero(b, steady.Stop())
}

func newSoak(b *testing.B, urls ...string) *soak {
	scorer, err := remote.New(urls, "")
	require.NoError(b, err)
	b.Cleanup(func() { scorer.Close() })
	s := &soak{scorer: scorer, expected: map[[2]string][]reranker.Score{}}
	for question, err := range sample.Questions(b.Context()) {
		require.NoError(b, err)
		s.pool = append(s.pool,
			reranker.Candidate{Question: question.Title, Answer: strings.Repeat(question.Answer+" ", len(s.pool)%6)})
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
		request := reranker.Request{
			Model: "match2", Query: soakQueries[random.IntN(len(soakQueries))], Tenant: s.tenant(random),
		}
		size := []int{1, 10, 50, 50, 200}[random.IntN(5)]
		if random.IntN(20) == 0 {
			request.Model, size = "cross-encoder", 10
		}
		picks := make([]int, size)
		for i := range picks {
			picks[i] = random.IntN(len(s.pool))
			request.Candidates = append(request.Candidates, s.pool[picks[i]])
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
			want := s.expected[[2]string{request.Model, request.Query}][picks[i]]
			if math.Abs(score.Value-want.Value) > 1e-5 {
				return fmt.Errorf("%s scored candidate %d as %v, not %v", request.Model, picks[i], score, want)
			}
			s.checked.Add(1)
		}
	}
	return nil
}

// tenant is sometimes a new one, all of whose texts miss the cache.
func (s *soak) tenant(random *rand.Rand) string {
	if random.IntN(3) == 0 {
		return s.newTenant()
	}
	return soakTenants[random.IntN(len(soakTenants))]
}

func (s *soak) newTenant() string { return fmt.Sprint("new", s.newTenants.Add(1)) }

// probeTenants has new tenants send a candidate that the others hold, and which must still be encoded for each.
func (s *soak) probeTenants(ctx context.Context, url string) error {
	scorer, err := remote.New([]string{url}, "")
	if err != nil {
		return err
	}
	defer scorer.Close()
	for ; err == nil; time.Sleep(time.Second) {
		var result reranker.Result
		if result, err = scorer.Score(ctx, reranker.Request{Query: query, Candidates: s.pool[1:2], Tenant: s.newTenant()}); err == nil {
			if result.Stats.CachedTexts > 0 {
				return fmt.Errorf("a new tenant found %d texts cached", result.Stats.CachedTexts)
			}
			s.probed.Add(1)
		}
	}
	if errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx)) {
		return nil // The soak has ended.
	}
	return err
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
	found := regexp.MustCompile(field + `:\s*(\d+)`).FindStringSubmatch(string(status))
	kilobytes, err := strconv.ParseFloat(found[1], 64)
	require.NoError(b, err)
	return kilobytes * 1024
}
