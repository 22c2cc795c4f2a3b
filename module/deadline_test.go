package module

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/weaviate/weaviate/usecases/modulecomponents/additional/rank"

	"match2/reranker"
)

// loadsFor takes this long over a model, and cannot be interrupted.
type loadsFor time.Duration

func (l loadsFor) Load(string) error {
	time.Sleep(time.Duration(l))
	return nil
}

func (loadsFor) EncodeQuery(context.Context, reranker.Query) (int, error) { return 0, nil }

// ignoringContext stands for a run of a graph, which cannot be interrupted either.
func ignoringContext(context.Context) error {
	time.Sleep(time.Hour)
	return nil
}

func TestTheModelsCheckAndScoringShareTimeoutMs(t *testing.T) {
	for _, loading := range []time.Duration{0, 60 * time.Millisecond, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			n := newNode(t, fields{"timeoutMs": 100, "onFailure": "searchOrder"})
			n.local, n.scorer.fail = loadsFor(loading), ignoringContext
			started := time.Now()
			assert.Equal(t, searchOrder, namesOf(n.mustQuery(t, `model: "other"`)))
			assert.Equal(t, 100*time.Millisecond, time.Since(started), loading)
			time.Sleep(time.Hour) // for what was left running
		})
	}
}

func TestAFallbackComesWhileItCanStillBeDelivered(t *testing.T) {
	for name, c := range map[string]struct {
		timeoutMs                  int
		writeTimeout, caller, ends time.Duration
	}{
		"Weaviate's default":  {writeTimeout: time.Minute, ends: 54 * time.Second},
		"a longer timeoutMs":  {timeoutMs: 90_000, writeTimeout: time.Minute, ends: 54 * time.Second},
		"a shorter timeoutMs": {timeoutMs: 2000, writeTimeout: time.Minute, ends: 2 * time.Second},
		"a gRPC deadline":     {caller: 30 * time.Second, ends: 27 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			settings := fields{"onFailure": "searchOrder"}
			if c.timeoutMs > 0 {
				settings["timeoutMs"] = c.timeoutMs
			}
			n := newNode(t, settings)
			n.scorer.fail = ignoringContext
			ctx := context.WithValue(t.Context(), http.ServerContextKey, &http.Server{WriteTimeout: c.writeTimeout})
			if c.caller > 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(t.Context(), c.caller)
				defer cancel()
			}
			started := time.Now()
			hits, err := n.get(ctx, &rank.Params{})
			require.NoError(t, err, name)
			assert.Len(t, hits, len(searchOrder), name)
			assert.Equal(t, c.ends, time.Since(started), name)
			time.Sleep(time.Hour) // for what was left running
		})
	}
}

func TestAReadThatHangsIsStartedAgainWithinTimeoutMs(t *testing.T) {
	for election, want := range map[time.Duration]time.Duration{
		time.Millisecond: time.Second, 5 * time.Second: 7 * time.Second, time.Minute: 10 * time.Second,
	} {
		synctest.Test(t, func(t *testing.T) {
			n, started := newNode(t, fields{"timeoutMs": 10_000, "onFailure": "searchOrder"}), time.Now()
			n.weaviate.leaderlessUntil = started.Add(election)
			first := n.mustQuery(t, "")[0]
			assert.Equal(t, want, time.Since(started), election)
			assert.Equal(t, election < time.Minute, first.AnswerID == "settings", election)
			time.Sleep(time.Hour) // for what was left running
		})
	}
}

func TestAnUnknownModelFallsBackUnlessTheCallerNamedIt(t *testing.T) {
	n := newNode(t, fields{"model": "other", "onFailure": "searchOrder"})
	n.scorer.fail = func(context.Context) error { return reranker.ErrUnknownModel }
	assert.Equal(t, searchOrder, namesOf(n.mustQuery(t, "")))
	_, err := n.query(t, `model: "other"`)
	assert.ErrorContains(t, err, "unknown model")
}
