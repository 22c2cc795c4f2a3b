package remote_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/reranker"
)

func (engine) Warm(_ context.Context, request reranker.WarmRequest) ([]reranker.WarmReport, error) {
	return []reranker.WarmReport{{Texts: len(request.Candidates), Room: 7, OnDisk: true}}, nil
}

func TestWarmingReachesEveryReplicaWhateverTheOthersDo(t *testing.T) {
	good, full, other := startReplica(t, working(8)), startReplica(t, working(0)), startReplica(t, http.NotFoundHandler())
	warmer := scorerAt(t, "key", good, full, other)
	// Equal candidates all belong to one replica, and the others are asked all the same.
	reports, err := warmer.Warm(t.Context(), reranker.WarmRequest{Candidates: make([]reranker.Candidate, 600)})
	require.NoError(t, err)
	assert.Contains(t, []int{0, 600}, reports[0].Texts)
	assert.Equal(t, []reranker.WarmReport{
		{Replica: good.URL, Share: true, Texts: reports[0].Texts, Room: 7, OnDisk: true},
		{Replica: full.URL, Share: true, Unfinished: true},
		{Replica: other.URL, Share: true, Error: "scoring service " + other.URL + ": it answered 404 Not Found; " +
			"check that it is match2 serve, of the same release"},
	}, reports)

	warmer = scorerAt(t, "key", good)
	reports, err = warmer.Warm(t.Context(), reranker.WarmRequest{Candidates: make([]reranker.Candidate, 600)})
	require.NoError(t, err)
	assert.Equal(t, []reranker.WarmReport{{Replica: good.URL, Texts: 600, Room: 7, OnDisk: true}}, reports)
}
