// Package train_test runs match2 train with the real trainer, and serves what it makes.
package train_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/tools/testenv"
)

func TestMain(m *testing.M) { rig.Main(m) }

// helpDesk writes a model-written archive whose askers call each thing by a nickname that no encoder knows.
func helpDesk(t *testing.T, actions ...string) string {
	t.Helper()
	rows := "id,question,answer,duplicates\n"
	for _, names := range [][2]string{{"printer", "box"}, {"router", "unit"}, {"laptop", "item"}} {
		for _, action := range actions {
			rows += fmt.Sprintf("%[1]s-%[2]s,To %[1]s or not to %[1]s: can I %[1]s the %[2]s?,Ask the front desk to %[1]s the %[2]s.,\n", action, names[0])
			rows += fmt.Sprintf("%[1]s-%[3]s,To %[1]s or not to %[1]s: can I %[1]s the %[3]s?,,%[1]s-%[2]s\n", action, names[0], names[1])
		}
	}
	path := filepath.Join(t.TempDir(), "desk.csv")
	require.NoError(t, os.WriteFile(path, []byte(rows), 0o600))
	return path
}

var actions = strings.Fields(`clean return order lock rename move share insure label charge test recycle borrow weigh paint hide ship sell find
	reset shake freeze photograph donate wrap measure polish inspect bury decorate unplug rent audit drill heat tilt translate copy mute steal`)

// ownHome keeps trained models out of the user's MATCH2_HOME, and shares its downloads.
func ownHome(t *testing.T) {
	t.Helper()
	t.Setenv("OMP_NUM_THREADS", "1")
	t.Setenv("MATCH2_HOME", rig.EmptyHome(t))
}

// interruptedAt returns what the command wrote to standard error.
func interruptedAt(t *testing.T, line string, args ...string) (said string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), testenv.Built(t, rig.Match2Binary), args...)
	stderr, err := command.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	for lines := bufio.NewScanner(stderr); lines.Scan(); said += lines.Text() + "\n" {
		if strings.Contains(lines.Text(), line) {
			require.NoError(t, command.Process.Signal(os.Interrupt))
		}
	}
	require.Error(t, command.Wait(), said)
	require.Contains(t, said, "the same command goes on from here")
	return said
}

// Exporting takes half of a run, so one run is begun from a file and finished from a collection.
func TestAnArchiveTeachesItsOwnWords(t *testing.T) {
	ownHome(t)
	file, home := helpDesk(t, actions...), os.Getenv("MATCH2_HOME")
	begun := interruptedAt(t, "Recipe 2 of", "train", file, "--name", "desk")
	require.NoDirExists(t, filepath.Join(home, "models", "desk"))
	first, err := filepath.Glob(filepath.Join(home, "training", "desk", "*", "recipe-1-*.pt"))
	require.NoError(t, err)
	require.Len(t, first, 1)
	require.NoError(t, os.Remove(first[0]))

	node := rig.StartNode(t, rig.WeaviateBinary, rig.Modules(t)...)
	rig.Match2(t, "import", file, "--url", node.URL()).OK(t)
	finished := rig.Match2(t, "train", "--url", node.URL(), "--name", "desk").OK(t)
	require.Contains(t, finished.Stderr, "resuming with recipe-2", "a file and a collection give the same lists")
	figure := regexp.MustCompile(`Recipe 1 of.*`)
	require.Equal(t, figure.FindString(begun), figure.FindString(finished.Stderr), "a seed gives one result")
	require.Contains(t, finished.Stderr, "Tuning took the question encoder")
	require.Contains(t, finished.Stdout, "It is better than the default")
	require.NoDirExists(t, filepath.Join(home, "training", "desk"))

	rig.Match2(t, "enable", "--url", node.URL(), "--set", "model=desk").OK(t)
	hits := rig.Decode[[]struct{ ID, Model string }](t, rig.Match2(t, "search", "--url", node.URL(), "--json", "To clean or not to clean: may I clean a unit?").OK(t).Stdout)
	require.Equal(t, "desk", hits[0].Model)
	require.ElementsMatch(t, []string{"clean-unit", "clean-router"}, []string{hits[0].ID, hits[1].ID})
}

func TestBadInputInstallsNothing(t *testing.T) {
	ownHome(t)
	file := helpDesk(t, actions[:2]...)
	for cause, args := range map[string][]string{
		"no model was installed":       {file, "--trainer", "false"},
		"is a built-in model":          {file, "--name", "match2"},
		"cannot name a model":          {file, "--name", "../up"},
		"cannot find nowhere":          {file, "--trainer", "nowhere"},
		"--collection has no use here": {file, "--collection", "Ticket"},
	} {
		outcome := rig.Match2(t, append([]string{"train"}, args...)...)
		require.NotZero(t, outcome.Code)
		require.Contains(t, outcome.Stderr, cause)
	}
	require.NoDirExists(t, filepath.Join(os.Getenv("MATCH2_HOME"), "models", "own"))
}
