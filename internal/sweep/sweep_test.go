package sweep

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/reranker"
)

// world is a database with scorers, in synctest's time. Lock it to read or change it.
type world struct {
	sync.Mutex
	*Sweeper
	titles             map[string][]string // of the collection Forum, by tenant
	inactive           []string
	listErr, secondErr error // of listing, and of reading each second page
	readTime           time.Duration
	reading            time.Duration
	stores             []*fakeStore
	warnings           []string
}

type fakeStore struct {
	*world
	held       map[reranker.Scope]map[int64]string
	capacity   int
	down       bool
	panicsIn   string        // the name of a method
	encodeTime time.Duration // for each candidate
	encoded    int
}

func (f *fakeStore) enter(method string) {
	if f.panicsIn == method {
		panic("a bug in " + method)
	}
}

func (f *fakeStore) Scopes(context.Context, string) ([]reranker.Scope, error) {
	f.Lock()
	defer f.Unlock()
	f.enter("Scopes")
	if f.down {
		return nil, errors.New("connection refused")
	}
	return slices.Collect(maps.Keys(f.held)), nil
}

func (f *fakeStore) Reconcile(
	_ context.Context, r reranker.ReconcileRequest,
) (result reranker.ReconcileResult, _ error) {
	f.Lock()
	defer f.Unlock()
	f.enter("Reconcile")
	maps.DeleteFunc(f.held[r.Scope], func(id int64, _ string) bool {
		_, live := slices.BinarySearch(r.Live, id)
		return id >= r.First && id <= r.Last && !live
	})
	result.Missing = reranker.Without(r.Live, slices.Sorted(maps.Keys(f.held[r.Scope])))
	result.Full = len(f.held[r.Scope]) >= f.capacity
	return result, nil
}

func (f *fakeStore) Encode(ctx context.Context, r reranker.EncodeRequest) error {
	select {
	case <-time.After(f.encodeTime * time.Duration(len(r.Candidates))):
	case <-ctx.Done():
		return ctx.Err()
	}
	f.Lock()
	defer f.Unlock()
	f.enter("Encode")
	if f.held[r.Scope] == nil {
		f.held[r.Scope] = map[int64]string{}
	}
	for _, candidate := range r.Candidates {
		if f.encoded++; len(f.held[r.Scope]) >= f.capacity {
			return reranker.ErrFull
		}
		f.held[r.Scope][candidate.ID()] = candidate.Question
	}
	return nil
}

func (w *world) list(context.Context) ([]Collection, error) {
	w.Lock()
	defer w.Unlock()
	active := slices.DeleteFunc(slices.Sorted(maps.Keys(w.titles)), func(t string) bool {
		return slices.Contains(w.inactive, t)
	})
	return []Collection{{Name: "Forum", Active: active, Inactive: w.inactive, Pages: w.pages}}, w.listErr
}

func (w *world) pages(_ context.Context, tenant string) iter.Seq2[[]reranker.Document, error] {
	w.Lock()
	defer w.Unlock()
	var documents []reranker.Document
	for _, title := range w.titles[tenant] {
		documents = append(documents, reranker.Document{Question: title})
	}
	readTime, err := w.readTime, w.secondErr
	w.reading += readTime
	return func(yield func([]reranker.Document, error) bool) {
		time.Sleep(readTime)
		if half := len(documents) / 2; yield(documents[:half], nil) {
			yield(documents[half:], err)
		}
	}
}

// inWorld runs a test beside a Sweeper. Titles that end in 1 belong to the second scorer, if there is one.
func inWorld(t *testing.T, scorers int, prepare func(*world), test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{titles: map[string][]string{}}
		config := Config{Source: w.list,
			Warn: func(err error) { w.change(func() { w.warnings = append(w.warnings, err.Error()) }) }}
		config.ScorerOf = func(c reranker.Candidate) int { return strings.Count(c.Question[len(c.Question)-1:], "1") }
		for i := range scorers {
			w.stores = append(w.stores,
				&fakeStore{world: w, held: map[reranker.Scope]map[int64]string{}, capacity: 1e6})
			config.Scorers = append(config.Scorers, Scorer{fmt.Sprint("replica", i), w.stores[i]})
		}
		prepare(w)
		w.Sweeper = New(config)
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { w.Run(ctx) })
		defer running.Wait()
		defer stop()
		test(t, w)
	})
}

func (w *world) change(change func()) {
	w.Lock()
	defer w.Unlock()
	change()
}

// aMinuteAfter makes a change, and waits a minute.
func (w *world) aMinuteAfter(change func()) {
	synctest.Wait()
	w.change(change)
	time.Sleep(time.Minute)
	synctest.Wait()
}

func (w *world) held(scorer int, tenant string) []string {
	w.Lock()
	defer w.Unlock()
	return slices.Sorted(maps.Values(w.stores[scorer].held[reranker.Scope{Collection: "Forum", Tenant: tenant}]))
}

func numbered(prefix string, count int) (titles []string) {
	for i := range count {
		titles = append(titles, fmt.Sprint(prefix, i))
	}
	return titles
}

func TestTheStoreFollowsWritesAndTenants(t *testing.T) {
	inWorld(t, 1, func(*world) {}, func(t *testing.T, w *world) {
		w.aMinuteAfter(func() { w.titles = map[string][]string{"acme": {"a", "b", "b"}, "bolt": {"a"}, "cold": {"c"}} })
		assert.Equal(t, []string{"a", "b"}, w.held(0, "acme"))

		w.aMinuteAfter(func() {
			w.titles, w.inactive = map[string][]string{"acme": {"b", "edited"}, "cold": nil}, []string{"cold"}
		})
		assert.Equal(t, []string{"b", "edited"}, w.held(0, "acme"))
		assert.Empty(t, w.held(0, "bolt"), "dropped")
		assert.Equal(t, []string{"c"}, w.held(0, "cold"), "an inactive tenant is not read, and keeps its entries")

		w.aMinuteAfter(func() { clear(w.stores[0].held) })
		assert.Equal(t, []string{"b", "edited"}, w.held(0, "acme"), "a scorer that lost its store is filled again")
		report := w.report("Forum")
		assert.Equal(t, []int{1, 1, 2, 2},
			[]int{report.Active, report.Inactive, report.Scorers[0].Candidates, report.Scorers[0].Encoded})
		assert.WithinDuration(t, time.Now(), report.Scorers[0].Swept, minRest)
		assert.Zero(t, w.report("Forum", "cold").Scorers[0].Candidates)
		assert.Empty(t, w.report("Other").Scorers)

		registry := prometheus.NewPedanticRegistry()
		registry.MustRegister(w.Sweeper)
		metrics, err := registry.Gather()
		require.NoError(t, err)
		assert.Equal(t, "match2_sweep_encoded_candidates", metrics[1].GetName())
		assert.EqualValues(t, 2, metrics[1].GetMetric()[0].GetGauge().GetValue())
	})
}

func TestAFailedSweepErasesNothingAndWarnsOnce(t *testing.T) {
	inWorld(t, 1, func(*world) {}, func(t *testing.T, w *world) {
		w.aMinuteAfter(func() { w.titles[""] = []string{"a", "b", "c", "d"} })
		w.aMinuteAfter(func() { w.secondErr = errors.New("shard is down") })
		assert.Equal(t, "shard is down", w.report("Forum").Scorers[0].Error)
		w.aMinuteAfter(func() { w.titles, w.listErr = nil, errors.New("no leader") })
		assert.Equal(t, "no leader", w.report("Forum").Error)
		assert.Len(t, w.held(0, ""), 4)
		w.change(func() { assert.Len(t, w.warnings, 2) })
	})
}

func TestAReplicaThatIsDownHoldsUpNoOther(t *testing.T) {
	inWorld(t, 2, func(*world) {}, func(t *testing.T, w *world) {
		w.aMinuteAfter(func() { w.titles[""] = []string{"a0", "a1"} })
		w.aMinuteAfter(func() { w.titles[""], w.stores[1].down = []string{"b0", "b1"}, true })
		assert.Equal(t, [][]string{{"b0"}, {"a1"}}, [][]string{w.held(0, ""), w.held(1, "")})
		assert.NotEmpty(t, w.report("Forum").Scorers[1].Error)
		w.aMinuteAfter(func() { w.stores[1].down = false })
		assert.Equal(t, []string{"b1"}, w.held(1, ""))
		assert.Empty(t, w.report("Forum").Scorers[1].Error)
	})
}

func TestAFullStoreWarnsOnceAndEncodesNoMore(t *testing.T) {
	inWorld(t, 1, func(w *world) { w.stores[0].capacity = 10 }, func(t *testing.T, w *world) {
		w.aMinuteAfter(func() { w.titles[""] = numbered("q", 30) })
		time.Sleep(10 * time.Minute)
		status := w.report("Forum").Scorers[0]
		assert.True(t, status.Full)
		assert.Equal(t, 10, status.Encoded)
		w.aMinuteAfter(func() {
			assert.Equal(t, 11, w.stores[0].encoded)
			assert.Len(t, w.warnings, 1)
			w.stores[0].capacity = 100
		})
		assert.Len(t, w.held(0, ""), 30)
	})
}

func TestALargeBacklogDelaysNeitherErasingNorOtherTenants(t *testing.T) {
	inWorld(t, 1, func(w *world) { w.stores[0].encodeTime = 5 * time.Millisecond }, func(t *testing.T, w *world) {
		const large = idsPerRequest + 100
		w.aMinuteAfter(func() { w.titles["zoo"] = []string{"old"} })
		w.change(func() { w.titles["large"] = numbered("q", large) })
		time.Sleep(2 * minRest)
		w.aMinuteAfter(func() { w.titles["zoo"] = []string{"new"} })
		assert.Equal(t, []string{"new"}, w.held(0, "zoo"))
		assert.Less(t, len(w.held(0, "large")), large)
		time.Sleep(45 * time.Second)
		assert.Len(t, w.held(0, "large"), large)
		w.change(func() { assert.Equal(t, large+2, w.stores[0].encoded, "nothing twice") })
	})
}

func TestAnIdleSweepRestsInProportionUnlessItIsWoken(t *testing.T) {
	prepare := func(w *world) {
		w.titles[""], w.readTime = slices.Repeat([]string{"a"}, smallArchive+1), 30*time.Second
	}
	inWorld(t, 1, prepare, func(t *testing.T, w *world) {
		const watched = 10*time.Hour + time.Minute
		time.Sleep(watched)
		w.change(func() { assert.InDelta(t, 0.04, w.reading.Seconds()/watched.Seconds(), 0.005) })
		started := w.Answer(reranker.SweepRequest{Collection: "Forum", Now: true}).Started
		time.Sleep(31 * time.Second)
		assert.Equal(t, started+1, w.report("Forum").Compared)
	})
}

func TestASmallArchiveIsErasedWithinAMinuteOnABusyMachine(t *testing.T) {
	inWorld(t, 1, func(w *world) { w.readTime = 7 * time.Second }, func(t *testing.T, w *world) {
		for _, title := range numbered("q", 30) {
			w.aMinuteAfter(func() { w.titles[""] = []string{title} })
			assert.Equal(t, []string{title}, w.held(0, ""))
		}
	})
}

func TestASlowFirstSweepDoesNotDelayTheNext(t *testing.T) {
	prepare := func(w *world) { w.titles[""], w.readTime = []string{"a"}, 30*time.Second }
	inWorld(t, 1, prepare, func(t *testing.T, w *world) {
		w.aMinuteAfter(func() { w.titles[""], w.readTime = []string{"b"}, 0 })
		assert.Equal(t, []string{"b"}, w.held(0, ""))
	})
}

func TestAPanicInAScorerIsReported(t *testing.T) {
	for _, method := range []string{"Scopes", "Reconcile", "Encode"} {
		inWorld(t, 1, func(w *world) { w.stores[0].panicsIn = method }, func(t *testing.T, w *world) {
			w.aMinuteAfter(func() { w.titles[""] = []string{"a", "b"} })
			assert.Contains(t, w.report("Forum").Scorers[0].Error, "a bug in "+method)
			w.aMinuteAfter(func() { w.stores[0].panicsIn = "" })
			assert.Equal(t, []string{"a", "b"}, w.held(0, ""))
		})
	}
}

func TestAReplicaThatCannotEncodeKeepsOutNoOther(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		long := strings.Repeat("x", maxPendingBytes/2)
		w.titles[""] = []string{"a" + long, "b" + long, "a1"}
		w.stores[0].panicsIn, w.readTime = "Encode", 100*time.Millisecond
	}, func(t *testing.T, w *world) {
		time.Sleep(10 * time.Second)
		assert.Equal(t, []string{"a1"}, w.held(1, ""))
		assert.Less(t, w.report("Forum").Started, 5, "it rests between sweeps")
	})
}

func TestAnAbandonedSourceIsErasedEvenIfItsCollectionHasOurName(t *testing.T) {
	abandoned := reranker.Scope{Source: "retired", Collection: "Forum"}
	inWorld(t, 1, func(w *world) { w.titles[""] = []string{"a"} }, func(t *testing.T, w *world) {
		w.aMinuteAfter(func() { w.stores[0].held[abandoned] = map[int64]string{1: "b"} })
		w.change(func() { assert.Empty(t, w.stores[0].held[abandoned]) })
		assert.Equal(t, []string{"a"}, w.held(0, ""))
	})
}

func TestACollectionWithoutActiveTenantsCountsAsSwept(t *testing.T) {
	inWorld(t, 1, func(*world) {}, func(t *testing.T, w *world) {
		w.aMinuteAfter(func() { w.inactive = []string{"cold"} })
		assert.WithinDuration(t, time.Now(), w.report("Forum").Scorers[0].Swept, minRest)
	})
}
