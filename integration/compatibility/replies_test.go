package compatibility_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/tools/testenv"
)

// assertKeeps checks that a JSON value has every key of a released one, and that same holds for the values under them.
func assertKeeps(t *testing.T, path string, was, is any, same func(t *testing.T, path string, was, is any)) {
	t.Helper()
	switch was := was.(type) {
	case rig.JSON:
		fields, _ := is.(rig.JSON)
		for key, value := range was {
			if assert.Contains(t, fields, key, path) {
				assertKeeps(t, path+"."+key, value, fields[key], same)
			}
		}
	case []any:
		items, isList := is.([]any)
		require.True(t, isList && len(items) >= len(was), "%s is %v", path, is)
		for i, item := range was {
			assertKeeps(t, fmt.Sprintf("%s[%d]", path, i), item, items[i], same)
		}
	default:
		same(t, path, was, is)
	}
}

func sameType(t *testing.T, path string, was, is any) { assert.IsType(t, was, is, path) }

func sameValue(t *testing.T, path string, was, is any) {
	if _, isNumber := was.(float64); isNumber {
		assert.InDelta(t, was, is, 1e-6, path)
	} else {
		assert.Equal(t, was, is, path)
	}
}

func assertKeepsShape(t *testing.T, file, output string) {
	t.Helper()
	assertKeeps(t, file, rig.Decode[any](t, released(t, file)), rig.Decode[any](t, output), sameType)
}

// replay sends the recorded requests again.
func replay(t *testing.T, client rig.Client, file string) {
	t.Helper()
	type exchange struct {
		Method, Path string
		Status       int
		Body, Reply  any
	}
	for _, e := range rig.Decode[[]exchange](t, released(t, file)) {
		status, reply := client.Try(t, e.Method, e.Path, e.Body)
		require.Equal(t, e.Status, status, "%s: %s", e.Path, reply)
		if e.Reply != nil {
			assertKeeps(t, e.Path, e.Reply, rig.Decode[any](t, reply), sameType)
		}
	}
}

func TestRoutesAndMetrics(t *testing.T) {
	service := rig.Client{Address: rig.SharedService(t).URL()}
	replay(t, service, "routes.json")
	metrics := service.Do(t, http.MethodGet, "/metrics", nil)
	for _, metric := range lines(released(t, "metrics.txt")) {
		assert.Contains(t, metrics, "# TYPE "+metric)
	}
}

func TestComparesJSON(t *testing.T) {
	// The figures are the models', and may change.
	outcome := rig.Match2(t, "compare", "testdata/pairs.csv", "--arm", "match2", "--arm", "cosine", "--json", "-").OK(t)
	assertKeepsShape(t, "compare.json", outcome.Stdout)
	assert.Equal(t, 1, rig.Decode[struct{ Format int }](t, outcome.Stdout).Format)
}

func TestAnImportedCollection(t *testing.T) {
	testenv.Slow(t)
	node, imported := rig.SharedNode(t), importedArchive(t)
	for _, class := range imported.Classes {
		node.Do(t, http.MethodPost, "/v1/schema", class)
	}
	for _, object := range imported.Objects {
		node.Do(t, http.MethodPost, "/v1/objects", object)
	}
	run := func(args ...string) string { return rig.Match2(t, append(args, "--url", node.URL())...).OK(t).Stdout }

	replay(t, node.Client, "graphql.json")
	assertKeepsShape(t, "search.json", run("search", "lost password", "--json"))
	assertKeepsShape(t, "dedupe.json", lines(run("dedupe", "--min-score", "0"))[0])
	assertKeepsShape(t, "explain.json", run("explain", "lost password", "--id", "1", "--json", "-"))

	run("import", "testdata/archive.csv")
	now := rig.Decode[archive](t, node.Do(t, http.MethodGet, "/v1/objects", nil))
	assert.Len(t, now.Objects, len(imported.Objects), "importing again adds no copies")
	for _, object := range imported.Objects {
		stored := rig.Decode[rig.JSON](t, node.Do(t, http.MethodGet, "/v1/objects/"+object.Class+"/"+object.ID, nil))
		assertKeeps(t, object.ID, object.Properties, stored["properties"], sameValue)
	}
}
