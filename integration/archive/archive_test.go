// Package archive_test runs match2 import, search and dedupe against a real Weaviate.
package archive_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/tools/testenv"
)

func TestMain(m *testing.M) { rig.Main(m) }

const sampleArchive, sampleQuestions = "examples/helpdesk/sample/tickets.jsonl", 72

// collection runs commands on one collection.
type collection struct {
	node  *rig.Node
	name  string
	flags []string
}

func newCollection(t *testing.T, name string) collection {
	t.Helper()
	return collection{node: rig.SharedNode(t), name: name}
}

func (c collection) with(flags ...string) collection {
	c.flags = flags
	return c
}

func (c collection) args(command string, args ...string) []string {
	return append(append([]string{command, "--url", c.node.URL(), "--collection", c.name}, c.flags...), args...)
}

func (c collection) run(t *testing.T, command string, args ...string) rig.Outcome {
	t.Helper()
	return rig.Match2(t, c.args(command, args...)...)
}

type hit struct {
	ID, UUID, Question, Answer, Model string
	Score                             float64
}

func (c collection) search(t *testing.T, args ...string) []hit {
	t.Helper()
	return rig.Decode[[]hit](t, c.run(t, "search", append([]string{"--json"}, args...)...).OK(t).Stdout)
}

func idsOf(hits []hit) []string {
	var ids []string
	for _, found := range hits {
		ids = append(ids, found.ID)
	}
	return ids
}

// stored returns the properties of a collection's objects, read without our code.
func stored(t *testing.T, client rig.Client, class string) []rig.JSON {
	t.Helper()
	reply := rig.Decode[struct {
		Objects []struct{ Properties rig.JSON }
	}](t,
		client.Do(t, http.MethodGet, "/v1/objects?limit=1000&class="+class, nil))
	var objects []rig.JSON
	for _, object := range reply.Objects {
		objects = append(objects, object.Properties)
	}
	return objects
}

var importSample sync.Once

// sample is the sample archive, imported once. Tests must not change what it holds.
func sample(t *testing.T) collection {
	t.Helper()
	c := newCollection(t, "Question")
	importSample.Do(func() {
		c.run(t, "import", testenv.Path(t, sampleArchive)).OK(t)
		// Its links are the tests' labels, and as wordings they would give themselves away.
		c.run(t, "enable", "--set", "wordings=null").OK(t)
	})
	return c
}

func file(t *testing.T, name string, lines ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return path
}

func requireFailure(t *testing.T, outcome rig.Outcome, code int, message string) {
	t.Helper()
	require.Contains(t, outcome.Stderr, message)
	require.Equal(t, code, outcome.Code, outcome.Stderr)
}

func jsonLines[T any](t *testing.T, text string) []T {
	t.Helper()
	var values []T
	for line := range strings.Lines(text) {
		values = append(values, rig.Decode[T](t, line))
	}
	return values
}

func numbered(format string, count int) []string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf(format, i)
	}
	return lines
}
