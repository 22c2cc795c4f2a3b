// Package warm_test runs match2 warm against real nodes and services, and restarts them on their stores.
package warm_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/tools/testenv"
)

func TestMain(m *testing.M) { rig.Main(m) }

type JSON = rig.JSON

const (
	module   = "reranker-match2"
	adminKey = "admin-key"
)

var keyed = []string{
	"AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED=false", "AUTHENTICATION_APIKEY_ENABLED=true",
	"AUTHENTICATION_APIKEY_USERS=admin,reader", "AUTHENTICATION_APIKEY_ALLOWED_KEYS=" + adminKey + ",reader-key",
}

// archive is a collection of questions with one of answers beside it.
type archive struct {
	rig.Client
	name     string
	replicas string // the commands' MATCH2_URL
}

func newArchive(t *testing.T, node *rig.Node, name string, moduleConfig JSON, tenants ...string) archive {
	a := archive{Client: node.As(adminKey), name: name}
	for _, class := range []JSON{
		{"class": name + "Answer", "properties": []JSON{rig.Property("body", "text")}},
		{"class": name, "properties": []JSON{rig.Property("title", "text"), rig.Property("answers", name+"Answer")}, "moduleConfig": moduleConfig},
	} {
		class["multiTenancyConfig"] = JSON{"enabled": len(tenants) > 0}
		a.Do(t, http.MethodPost, "/v1/schema", class)
		for _, tenant := range tenants {
			a.Do(t, http.MethodPost, fmt.Sprintf("/v1/schema/%s/tenants", class["class"]), []JSON{{"name": tenant}})
		}
	}
	return a
}

// settings make the scored texts differ from the stored ones, and have two answers scored for each question.
func settings(more JSON) JSON {
	more["questionProperties"], more["answer"], more["textFormat"], more["answerChoice"] = []string{"title"}, "answers.body", "html", "best"
	return JSON{module: more}
}

// fill adds questions that have three texts each, which no other question has.
func (a archive) fill(t *testing.T, tenant string, from, to, answerWords int) {
	questions, answers := map[string]JSON{}, map[string]JSON{}
	for i := from; i < to; i++ {
		name := fmt.Sprint(a.name, tenant, i)
		for _, answer := range []string{name + "a", name + "b"} {
			answers[answer] = JSON{"body": "<p>" + answer + " &amp;" + strings.Repeat(" run", answerWords) + "</p>"}
		}
		questions[name] = JSON{"title": " <b>" + name + "</b>?", "answers": rig.Links(a.name+"Answer", name+"a", name+"b")}
	}
	a.Put(t, a.name+"Answer", tenant, answers)
	a.Put(t, a.name, tenant, questions)
}

func (a archive) run(t *testing.T, command string, flags ...string) rig.Outcome {
	t.Helper()
	arguments := append([]string{command, "--url", a.Address, "--api-key", adminKey, "--collection", a.name}, flags...)
	program := exec.CommandContext(t.Context(), testenv.Built(t, rig.Match2Binary), arguments...)
	program.Env = append(os.Environ(), "MATCH2_URL="+a.replicas)
	return rig.Run(t, program)
}

func (a archive) rerank(t *testing.T, tenant, property string) rig.Hits {
	t.Helper()
	if tenant != "" {
		tenant = fmt.Sprintf("tenant: %q, ", tenant)
	}
	return a.Get(t, fmt.Sprintf(`{ Get { %s(%slimit: 200) { _additional { id rerank(property: %q, query: "keep a job running") { score } } } } }`,
		a.name, tenant, property))
}

// encodedBy returns how many texts the process with these metrics encodes for queries while work runs.
func encodedBy(t *testing.T, metrics string, work func()) int {
	t.Helper()
	before := rig.Metric(t, metrics, "match2_texts_total", `source="encoder"`)
	work()
	return int(rig.Metric(t, metrics, "match2_texts_total", `source="encoder"`) - before)
}

func requireFailure(t *testing.T, outcome rig.Outcome, code int, cause string) {
	t.Helper()
	require.Contains(t, outcome.Stderr, cause)
	require.Equal(t, code, outcome.Code, outcome.Stderr)
}
