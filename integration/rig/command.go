package rig

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/tools/testenv"
)

// Outcome is how a program ended.
type Outcome struct {
	Stdout, Stderr string
	Code           int
}

// Match2 runs bin/match2 to its end.
func Match2(t testing.TB, args ...string) Outcome {
	t.Helper()
	return Run(t, exec.CommandContext(t.Context(), testenv.Built(t, Match2Binary), args...))
}

// Run runs a program to its end.
func Run(t testing.TB, command *exec.Cmd) Outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	require.NoError(t, command.Start())
	_ = command.Wait() // the exit code tells
	return Outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// OK fails the test unless the program succeeded.
func (o Outcome) OK(t testing.TB) Outcome {
	t.Helper()
	require.Zero(t, o.Code, "%s\n%s", o.Stdout, o.Stderr)
	return o
}
