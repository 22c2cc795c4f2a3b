package enable

import (
	"testing"

	"github.com/stretchr/testify/require"

	"match2/internal/weaviate/collection"
)

func TestDescriptionKeepsItsOwnersText(t *testing.T) {
	cohere := &Reranker{"reranker-cohere", collection.Settings{"model": "a" + recordPrefix + `"b"`}}
	for _, own := range []string{"", "Questions\n", "Odd" + recordPrefix + "nothing", recordPrefix + "null",
		recordPrefix + "{}"} {
		text, replaced := splitDescription(own)
		require.Equal(t, own, text)
		require.Nil(t, replaced)

		text, replaced = splitDescription(joinDescription(own, cohere) + " Added later.")
		require.Equal(t, own+" Added later.", text)
		require.Equal(t, cohere, replaced)
	}
}
