// Package train_test runs match2 train with the real trainer, and serves what it makes.
package train_test

import (
	"fmt"
	"os"
	"path/filepath"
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
			const asked = "%[1]s-%[2]s,To %[1]s or not to %[1]s: can I %[1]s the %[2]s?,"
			rows += fmt.Sprintf(asked+"Ask the front desk to %[1]s the %[2]s.,\n", action, names[0])
			rows += fmt.Sprintf(asked+",%[1]s-%[3]s\n", action, names[1], names[0])
		}
	}
	path := filepath.Join(t.TempDir(), "desk.csv")
	require.NoError(t, os.WriteFile(path, []byte(rows), 0o600))
	return path
}

var actions = strings.Fields(`clean return order lock rename move share insure label charge test recycle borrow weigh
	paint hide ship sell find reset shake freeze photograph donate wrap measure polish inspect bury decorate unplug rent
	audit drill heat tilt translate copy mute steal`)

// ownHome keeps trained models out of the user's MATCH2_HOME, and shares its downloads.
func ownHome(t *testing.T) {
	t.Helper()
	t.Setenv("OMP_NUM_THREADS", "1")
	t.Setenv("MATCH2_HOME", rig.EmptyHome(t))
}

// interruptedTrainer is the real one, but once it has tuned, it interrupts match2 and waits to be stopped.
func interruptedTrainer(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "trainer")
	script := fmt.Sprintf("#!/bin/sh\nexec '%s' '%s' \"$@\"\n",
		testenv.Built(t, ".venv/bin/python"), testenv.Path(t, "integration/train/testdata/interrupted.py"))
	require.NoError(t, os.WriteFile(path, []byte(script), 0o700))
	return path
}

// One run is begun from a file and finished from a collection, which then tries the model as the guide does.
func TestAnArchiveTeachesItsOwnWords(t *testing.T) {
	ownHome(t)
	file, home := helpDesk(t, actions...), os.Getenv("MATCH2_HOME")
	interrupted := rig.Match2(t, "train", file, "--name", "desk", "--trainer", interruptedTrainer(t))
	require.NotZero(t, interrupted.Code)
	require.Contains(t, interrupted.Stderr, "the same command goes on from here")
	require.NoDirExists(t, filepath.Join(home, "models", "desk"))

	node := rig.StartNode(t, rig.WeaviateBinary, rig.Modules(t)...)
	rig.Match2(t, "import", file, "--url", node.URL()).OK(t)
	finished := rig.Match2(t, "train", "--url", node.URL(), "--name", "desk").OK(t)
	require.Contains(t, finished.Stderr, "Resuming after step", "a file and a collection give the same batches")
	t.Log(finished.Stdout)
	require.Contains(t, finished.Stdout, "it is better than the default")
	require.NoDirExists(t, filepath.Join(home, "training", "desk"))

	rig.Match2(t, "enable", "--url", node.URL(), "--set", `experiment={"name": "own-1", "arms": [
		{"name": "default", "model": "match2"}, {"name": "own", "model": "desk"}]}`).OK(t)
	rig.Match2(t, "enable", "--url", node.URL(), "--set", "experiment=null", "--set", "model=desk").OK(t)
	found := rig.Match2(t, "search", "--url", node.URL(), "--json", "To clean or not to clean: may I clean a unit?")
	hits := rig.Decode[[]struct{ ID, Model string }](t, found.OK(t).Stdout)
	require.Equal(t, "desk", hits[0].Model)
	require.Contains(t, []string{"clean-unit", "clean-router"}, hits[0].ID)

	manifest := filepath.Join(home, "models", "desk", "manifest.json")
	trained, small := read(t, manifest), helpDesk(t, actions[:2]...)
	refused := rig.Match2(t, "train", small, "--name", "desk")
	require.Equal(t, 2, refused.Code)
	require.Contains(t, refused.Stderr, "--replace")
	rig.Match2(t, "train", small, "--name", "desk", "--replace", "--trainer", "true").OK(t)
	require.Equal(t, trained, read(t, manifest), "a run that gains nothing replaces nothing")
}

func TestTooSmallAnArchiveKeepsTheDefault(t *testing.T) {
	ownHome(t)
	require.Contains(t, rig.Match2(t, "train", helpDesk(t, actions[:2]...)).OK(t).Stdout, "cannot help")
	installed := filepath.Join(os.Getenv("MATCH2_HOME"), "models", "own", "manifest.json")
	require.Equal(t, read(t, testenv.Path(t, "models/match2/manifest.json")), read(t, installed))
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestBadInputInstallsNothing(t *testing.T) {
	ownHome(t)
	file, models := helpDesk(t, actions[:2]...), filepath.Join(os.Getenv("MATCH2_HOME"), "models")
	for cause, args := range map[string][]string{
		"no model was installed":       {file, "--trainer", "false"},
		`"match2" is a built-in model`: {file, "--name", "Match2"},
		`"cosine" is a built-in model`: {file, "--out", filepath.Join(models, "cosine")},
		"cannot write a bundle":        {file, "--out", file},
		"--public has no use here":     {"--public", "status=open"},
		"cannot name a model":          {file, "--name", "../up"},
		"cannot find nowhere":          {file, "--trainer", "nowhere"},
		"--collection has no use here": {file, "--collection", "Ticket"},
	} {
		outcome := rig.Match2(t, append([]string{"train"}, args...)...)
		require.NotZero(t, outcome.Code)
		require.Contains(t, outcome.Stderr, cause)
	}
	installed, err := os.ReadDir(models)
	require.NoError(t, err)
	require.Empty(t, installed)
}
