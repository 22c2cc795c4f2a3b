package rig

import (
	"encoding/json"
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	pb "github.com/weaviate/weaviate/grpc/generated/protocol/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
)

// Hit is one result of a reranked search, over either protocol.
type Hit struct {
	ID                            string
	Score                         float64
	AnswerUsed                    bool
	AnswerID, Model, Arm, QueryID string
	Cut                           []string
	Raw                           json.RawMessage `json:"-"` // all that GraphQL returned
}

// Hits are in the order they were returned.
type Hits []Hit

// IDs returns the hits' ids.
func (hits Hits) IDs() []string {
	ids := make([]string, len(hits))
	for i, hit := range hits {
		ids[i] = hit.ID
	}
	return ids
}

// Scores returns the hits' scores by id.
func (hits Hits) Scores() map[string]float64 {
	scores := map[string]float64{}
	for _, hit := range hits {
		scores[hit.ID] = hit.Score
	}
	return scores
}

// TryGet runs a GraphQL query with one Get. Select _additional { id } to tell the hits apart.
func (c Client) TryGet(t testing.TB, query string, variables JSON) (Hits, error) {
	t.Helper()
	status, text := c.Try(t, http.MethodPost, "/v1/graphql", JSON{"query": query, "variables": variables})
	if status != http.StatusOK {
		return nil, errors.New(text)
	}
	reply := Decode[struct {
		Data   struct{ Get map[string][]json.RawMessage }
		Errors []struct{ Message string }
	}](t, text)
	if len(reply.Errors) > 0 {
		return nil, errors.New(reply.Errors[0].Message)
	}
	hits := Hits{}
	for _, objects := range reply.Data.Get {
		for _, raw := range objects {
			object := Decode[struct {
				Additional struct {
					ID     string
					Rerank []Hit
				} `json:"_additional"`
			}](t, string(raw))
			hit := append(object.Additional.Rerank, Hit{})[0]
			hit.ID, hit.Raw = object.Additional.ID, raw
			hits = append(hits, hit)
		}
	}
	return hits, nil
}

// Get is TryGet for a query that must succeed.
func (c Client) Get(t testing.TB, query string) Hits {
	t.Helper()
	hits, err := c.TryGet(t, query, nil)
	require.NoError(t, err, query)
	return hits
}

// Search runs a gRPC search that must succeed.
func (c Client) Search(t testing.TB, request *pb.SearchRequest) Hits {
	t.Helper()
	reply, err := c.SearchReply(t, request)
	require.NoError(t, err)
	hits := Hits{}
	for _, result := range reply.GetResults() {
		hits = append(hits, Hit{ID: result.GetMetadata().GetId(), Score: result.GetMetadata().GetRerankScore()})
	}
	return hits
}

// SearchReply searches over gRPC. It uses the generated stub, because the Go client cannot ask for rerank there.
func (c Client) SearchReply(t testing.TB, request *pb.SearchRequest) (*pb.SearchReply, error) {
	t.Helper()
	connection, err := grpc.NewClient(c.GRPC, grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	defer connection.Close()
	request.Uses_127Api = true
	if request.GetMetadata() == nil {
		request.Metadata = &pb.MetadataRequest{Uuid: true}
	}
	ctx := metadata.NewOutgoingContext(t.Context(), metadata.New(c.Headers))
	return pb.NewWeaviateClient(connection).Search(ctx, request)
}
