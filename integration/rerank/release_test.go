package rerank_test

import (
	"debug/buildinfo"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/tools/testenv"
)

// make dist takes the release's licence by the version in the program.
func TestTheProgramNamesTheReleaseThatItRuns(t *testing.T) {
	info, err := buildinfo.ReadFile(testenv.Built(t, rig.WeaviateBinary))
	require.NoError(t, err)
	meta := rig.Decode[struct{ Version string }](t, rig.SharedNode(t).Do(t, http.MethodGet, "/v1/meta", nil))
	assert.Equal(t, "v"+meta.Version, info.Main.Version)
}
