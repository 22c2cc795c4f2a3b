package localnode

import (
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnotherProcessCannotDrawAPortThatHasNoServerYet(t *testing.T) {
	const variable = "DRAWN_PORT"
	if drawn, err := strconv.Atoi(os.Getenv(variable)); err == nil {
		require.False(t, claim(drawn))
		return
	}
	var port int
	require.NoError(t, FreePorts(&port))
	require.NoError(t, probe(port), "it is free for its server")
	other := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	other.Env = append(os.Environ(), variable+"="+strconv.Itoa(port))
	printed, err := other.CombinedOutput()
	require.NoError(t, err, string(printed))
}
