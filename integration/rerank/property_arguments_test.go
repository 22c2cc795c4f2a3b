package rerank_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	pb "github.com/weaviate/weaviate/grpc/generated/protocol/v1"
)

// This rests on how Weaviate checks and returns gRPC's properties, so make test-releases runs it too.
func TestArgumentsAfterThePropertyLeaveTheReplyAsItWas(t *testing.T) {
	a := filledArchive(t, nil)
	for _, selected := range [][]string{{"title"}, {"topic"}} {
		request := a.grpcHybrid()
		request.Properties = &pb.PropertiesRequest{NonRefProperties: selected}
		plain, err := a.SearchReply(t, request)
		require.NoError(t, err)
		request.Rerank.Property = "title.experimentKey=ann%40example.org&queryId=1"
		keyed, err := a.SearchReply(t, request)
		require.NoError(t, err)

		require.Len(t, keyed.GetResults(), len(entries))
		expected, got := plain.GetResults()[0], keyed.GetResults()[0]
		assert.InDelta(t, expected.GetMetadata().GetRerankScore(), got.GetMetadata().GetRerankScore(), tolerance)
		assert.Equal(t, propertiesOf(expected), propertiesOf(got))
	}
}

func propertiesOf(result *pb.SearchResult) map[string]string {
	texts := map[string]string{}
	for name, value := range result.GetProperties().GetNonRefProps().GetFields() {
		texts[name] = value.GetTextValue()
	}
	return texts
}
