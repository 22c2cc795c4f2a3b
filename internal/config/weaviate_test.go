package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/internal/config"
)

func TestWeaviateRelease(t *testing.T) {
	for written, want := range map[string]string{"v1.38.0": "v1.38.0", "1.37.17": "v1.37.17", "1.39.3": "v1.39.3"} {
		release, err := config.WeaviateRelease(written)
		require.NoError(t, err)
		assert.Equal(t, want, release)
	}
	for written, message := range map[string]string{
		"v1.36.23":     "only into releases of v1.37, v1.38, v1.39",
		"1.40.0":       "does not build into Weaviate v1.40.0",
		"1.38":         "give all three numbers",
		"latest":       `"latest" is not a release`,
		"v1.39.0-rc.1": "is not a release",
	} {
		_, err := config.WeaviateRelease(written)
		assert.ErrorContains(t, err, message)
	}
}
