// Package sweep_test writes to real nodes, and watches their stores and those of their replicas follow.
package sweep_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type JSON = rig.JSON

const (
	module   = "reranker-match2"
	adminKey = "admin-key"
	// patience allows for a busy machine. The sweep's own timing is tested with a fake clock.
	patience = 5 * time.Minute
)

var common = []string{
	"ENABLE_MODULES=" + module, "PROMETHEUS_MONITORING_ENABLED=true", "PROMETHEUS_MONITORING_GROUP=true",
	"AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED=false", "AUTHENTICATION_APIKEY_ENABLED=true",
	"AUTHENTICATION_APIKEY_USERS=admin,reader", "AUTHENTICATION_APIKEY_ALLOWED_KEYS=" + adminKey + ",reader-key",
}

// archive is a collection of questions with one of answers beside it.
type archive struct {
	rig.Client
	node *rig.Node
	name string
}

// newArchive's settings make the scored texts differ from the stored ones, and score both answers of a question.
func newArchive(t *testing.T, node *rig.Node, name string, tenants ...string) archive {
	a := archive{node.As(adminKey), node, name}
	settings := JSON{
		"questionProperties": []string{"title"}, "answer": "answers.body", "textFormat": "html", "answerChoice": "best",
	}
	var listed []JSON
	for _, tenant := range tenants {
		listed = append(listed, JSON{"name": tenant})
	}
	for _, class := range []JSON{
		{"class": name + "Answer", "properties": []JSON{rig.Property("body", "text")}},
		{
			"class": name, "moduleConfig": JSON{module: settings},
			"properties": []JSON{rig.Property("title", "text"), rig.Property("answers", name+"Answer")},
		},
	} {
		class["multiTenancyConfig"] = JSON{"enabled": len(tenants) > 0, "autoTenantActivation": len(tenants) > 0}
		class["vectorIndexType"] = "flat"
		a.Do(t, http.MethodPost, "/v1/schema", class)
		for batch := range slices.Chunk(listed, 100) {
			a.Do(t, http.MethodPost, fmt.Sprintf("/v1/schema/%s/tenants", class["class"]), batch)
		}
	}
	return a
}

// fill adds questions of two candidates each. Their texts are the same in every tenant.
func (a archive) fill(t *testing.T, tenant string, from, to int) {
	questions, answers := map[string]JSON{}, map[string]JSON{}
	for i := from; i < to; i++ {
		name := fmt.Sprint("q", i)
		for _, answer := range []string{name + "a", name + "b"} {
			answers[answer] = JSON{"body": "<p>" + answer + " &amp; run</p>"}
		}
		questions[name] = JSON{
			"title": " <b>" + a.name + name + "</b>?", "answers": rig.Links(a.name+"Answer", name+"a", name+"b"),
		}
	}
	a.Put(t, a.name+"Answer", tenant, answers)
	a.Put(t, a.name, tenant, questions)
}

func (a archive) remove(t *testing.T, class, name string) {
	a.Do(t, http.MethodDelete, "/v1/objects/"+class+"/"+rig.ID(name), nil)
}

func (a archive) run(t *testing.T, command string, flags ...string) rig.Outcome {
	t.Helper()
	return rig.Match2(t, append([]string{command, "--url", a.Address, "--api-key", adminKey, "--collection", a.name},
		flags...)...)
}

func (a archive) query(tenant string) string {
	if tenant != "" {
		tenant = fmt.Sprintf("tenant: %q, ", tenant)
	}
	const fields = `_additional { id rerank(query: "keep a job running") { score } }`
	return fmt.Sprintf("{ Get { %s(%slimit: 200) { %s } } }", a.name, tenant, fields)
}

// encodedByQuery counts the candidates' texts that the processes with these metrics have to encode for a query.
func (a archive) encodedByQuery(t *testing.T, tenant string, metrics ...string) (encoded int) {
	t.Helper()
	sum := func() (sum int) {
		for _, url := range metrics {
			sum += int(rig.Metric(t, url, "match2_texts_total", `source="encoder"`))
		}
		return sum
	}
	before := sum()
	require.NotEmpty(t, a.Get(t, a.query(tenant)))
	return sum() - before - len(metrics) // Each encodes the query.
}

// await returns once a sweep that began after the call has left this many candidates encoded. It starts none.
func (a archive) await(t *testing.T, candidates int) {
	t.Helper()
	label, since := fmt.Sprintf("collection=%q", a.name), time.Now().Unix()
	metric := func(name string) int { return int(rig.Metric(t, a.node.MetricsURL(), name, label)) }
	eventually(t, func() bool {
		return metric("match2_sweep_timestamp_seconds") > int(since) &&
			metric("match2_sweep_candidates") == candidates && metric("match2_sweep_encoded_candidates") == candidates
	})
}

// eventually calls done on the test's own goroutine, so that it may fail the test.
func eventually(t *testing.T, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(200 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "it did not happen in %s", patience)
	}
}

func requireFailure(t *testing.T, outcome rig.Outcome, code int, cause string) {
	t.Helper()
	require.Contains(t, outcome.Stderr, cause)
	require.Equal(t, code, outcome.Code, outcome.Stderr)
}
