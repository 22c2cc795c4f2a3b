package operate_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/weaviate"
	"match2/internal/weaviate/doctor"
	"match2/tools/testenv"
)

type findings []doctor.Finding

// doctor also holds the exit code against the findings.
func (c cluster) doctor(t *testing.T, collection string, flags ...string) (all findings) {
	t.Helper()
	outcome := c.match2(t, "doctor", collection, append(flags, "--json")...)
	require.NotEmpty(t, outcome.Stdout, outcome.Stderr)
	for line := range strings.Lines(outcome.Stdout) {
		all = append(all, rig.Decode[doctor.Finding](t, line))
	}
	hasProblem := slices.ContainsFunc(all, func(f doctor.Finding) bool { return f.Level == doctor.Problem })
	require.Equal(t, hasProblem, outcome.Code == 1, outcome.Stderr)
	return all
}

// has returns the finding of a level and check whose text or advice holds the words.
func (all findings) has(t *testing.T, level doctor.Level, check, words string) doctor.Finding {
	t.Helper()
	at := slices.IndexFunc(all, func(f doctor.Finding) bool {
		return f.Level == level && f.Check == check && strings.Contains(f.Text+"\n"+f.Advice, words)
	})
	require.NotEqual(t, -1, at, "no %s on %s with %q in %+v", level, check, words, all)
	return all[at]
}

// follow runs the commands that a finding advises.
func (c cluster) follow(t *testing.T, finding doctor.Finding) {
	t.Helper()
	for command := range strings.SplitSeq(finding.Advice, "; then ") {
		words := strings.Fields(command)
		require.Equal(t, "match2", words[0])
		c.match2(t, words[1], "", words[2:]...).OK(t)
	}
}

// answering returns the cluster with one route's reply replaced, for states that no local process can be in.
func (c cluster) answering(t *testing.T, path string, status int, reply string) cluster {
	return c.through(t, func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != path {
			return false
		}
		w.WriteHeader(status)
		fmt.Fprint(w, reply)
		return true
	})
}

func TestDoctorsAdviceEnablesTheModule(t *testing.T) {
	a := newArchive(t, ours(t), "Advised", nil).fill(t, nil)
	definition := a.definition(t)
	found := a.doctor(t, a.name)
	require.Equal(t, definition, a.definition(t))
	found.has(t, doctor.OK, "version", "Weaviate is v1.39.0, and make build WEAVIATE=v1.39.0 builds the module into it")
	found.has(t, doctor.OK, "nodes", "1 of 1 healthy")
	found.has(t, doctor.OK, "modules", "reranker-match2 is enabled")
	require.Contains(t, found.has(t, doctor.Note, "rerankers", "would lose rerank if a second").Text,
		"Advised, AdvisedAnswer")
	a.follow(t,
		found.has(t, doctor.Note, "suggestion", "bestAnswer.body gives a usable answer in 3 of 5 questions (60%)"))

	found = a.doctor(t, a.name)
	found.has(t, doctor.OK, "settings", "fit")
	found.has(t, doctor.OK, "answers", "3 of 5 questions (60%)")
	require.NotContains(t, found.has(t, doctor.Note, "rerankers", "AdvisedAnswer").Text, "Advised,")
	require.Contains(t, a.run(t, "doctor", "--sample", "2").OK(t).Stdout, "of 2 questions sampled")

	a.Put(t, "AdvisedAnswer", "",
		map[string]rig.JSON{"nohup": {"body": "<p>Use nohup.</p>"}, "commit": {"body": "<p>Reset.</p>"}, "quotes": {}})
	found = a.doctor(t, a.name)
	found.has(t, doctor.Warning, "answers", "2 of 5 questions (40%)")
	a.follow(t, found.has(t, doctor.Warning, "format", "HTML tags"))
	require.NotContains(t, a.run(t, "doctor").OK(t).Stdout, "HTML")

	a.run(t, "enable", "--answer", "none").OK(t)
	a.doctor(t, a.name).has(t, doctor.Note, "answers", "scored alone")
	a.Configure(t, a.name, module, rig.JSON{"answer": "later.body"})
	a.doctor(t, a.name).has(t, doctor.Problem, "settings", "Advised.later does not exist yet")
}

func TestDoctorsAdviceLinksAndFollowsOnStock(t *testing.T) {
	a := newArchive(t, stock(t), "Backward",
		rig.JSON{"properties": []rig.JSON{rig.Property("userId", "text"), rig.Property("subject", "text")}})
	a.doctor(t, a.name).has(t, doctor.Note, "suggestion", "--question-property subject --answer none")
	a.Put(t, a.name, "", map[string]rig.JSON{"open": {"subject": titles["open"]}})
	a.linkBack(t, map[string]string{"tmux": "open"})

	found := a.doctor(t, a.name)
	found.has(t, doctor.OK, "modules", "reranker-transformers is served by match2 serve")
	found.has(t, doctor.Note, "rerankers", "with 2 rerankers enabled, these name none and so have no rerank: Backward")
	advised := found.has(t, doctor.Note, "suggestion", "link to it by BackwardAnswer.question")
	link, flags, _ := strings.Cut(advised.Advice, "; then match2 serve ")
	a.follow(t, doctor.Finding{Advice: link})
	service := a.startFollower(t, strings.Fields(flags)...)
	found = a.doctor(t, a.name, "--replica", service.URL())
	found.has(t, doctor.OK, "cache", "has encoded 1 of 1 candidates; swept")
	found.has(t, doctor.OK, "answers", "1 of 1")

	// As release 0.1.0 left it, and as the changelog clears it.
	combined := rig.Property("match2Text", "text")
	combined["description"] = weaviate.CombinedMark
	a.Do(t, http.MethodPost, "/v1/schema/Backward/properties", combined)
	a.edit(t, "open", rig.JSON{"match2Text": `{"match2":1,"question":"Why?","answers":["So."]}`})
	a.doctor(t, a.name).has(t, doctor.Warning, "combined", "1 of 1")
	a.edit(t, "open", rig.JSON{"match2Text": nil})
	require.NotContains(t, a.run(t, "doctor").OK(t).Stdout, "match2Text")

	a.Do(t, http.MethodDelete, "/v1/schema/BackwardAnswer", nil)
	requireFailure(t, a.run(t, "warm", "--replica", service.URL()), 1, "BackwardAnswer")
	a.doctor(t, a.name, "--replica", service.URL()).has(t, doctor.Problem, "cache", "does not exist yet")
	// GraphQL would be at odds with a reference into nothing, for the other tests too.
	a.Do(t, http.MethodDelete, "/v1/schema/Backward", nil)
}

func TestDoctorOnOddCollections(t *testing.T) {
	a := newArchive(t, stock(t), "Odd", rig.JSON{"moduleConfig": rig.JSON{
		"reranker-transformers": rig.JSON{}, "reranker-cohere": rig.JSON{"baseURL": rig.SharedService(t).URL()},
	}}, "acme", "cold")
	a.in("acme").fill(t, nil)
	a.in("cold").setStatus(t, "INACTIVE")
	found := a.doctor(t, a.name)
	found.has(t, doctor.Problem, "rerankers", "left to chance")
	found.has(t, doctor.Note, "tenants", "not read: cold")
	found.has(t, doctor.Note, "suggestion", "3 of 5")
	require.Contains(t, a.Do(t, http.MethodGet, "/v1/schema/Odd/tenants/cold", nil), "COLD")
	a.doctor(t, a.name, "--tenant", "nobody").has(t, doctor.Warning, "read", `no tenant "nobody"`)
	a.answering(t, "/v1/graphql", http.StatusForbidden, "no").doctor(t, a.name).
		has(t, doctor.Warning, "read", "tenant acme")

	empty := newArchive(t, ours(t), "Empty", nil)
	empty.run(t, "enable", textFlags...).OK(t)
	empty.doctor(t, empty.name).has(t, doctor.Note, "answers", "no questions")
	empty.Do(t, http.MethodPost, "/v1/schema",
		rig.JSON{"class": "Figure", "properties": []rig.JSON{rig.Property("size", "int")}})
	empty.doctor(t, "Figure").has(t, doctor.Note, "suggestion", "no text property")
	require.False(t,
		slices.ContainsFunc(empty.doctor(t, ""), func(f doctor.Finding) bool { return f.Collection == "Figure" }))
}

func TestDoctorOnOtherVersionsAndNodes(t *testing.T) {
	a := newArchive(t, stock(t), "Versions", nil)
	running := func(version string) findings {
		return a.answering(t, "/v1/meta", http.StatusOK, fmt.Sprintf(`{"version": %q}`, version)).doctor(t, a.name)
	}
	running("1.99.0").has(t, doctor.Warning, "version", "does not build into Weaviate v1.99.0")
	running("1.37.4").has(t, doctor.OK, "version", "make build WEAVIATE=v1.37.4")
	running("dev").has(t, doctor.Note, "version", "find out which release")
	old := running("1.30.2")
	old.has(t, doctor.Warning, "version", "only into releases of v1.37, v1.38, v1.39")
	old.has(t, doctor.Warning, "nodes", "node1 runs 1.39.0")
	old.has(t, doctor.Note, "modules", "reranker-match2 is not enabled")

	sick := a.answering(t, "/v1/nodes", http.StatusOK, `{"nodes": [{"name": "n2\u001b[2J", "status": "UNAVAILABLE"}]}`)
	require.Contains(t, sick.match2(t, "doctor", a.name).OK(t).Stdout, `warning  nodes: n2\u001b[2J is unavailable`)
	a.answering(t, "/v1/nodes", http.StatusForbidden, "no").doctor(t, a.name).
		has(t, doctor.Note, "nodes", "not checked")
	a.answering(t, "/v1/cluster/statistics", http.StatusForbidden, "no").doctor(t, a.name, "--leaving").
		has(t, doctor.Problem, "snapshots", "not checked")
	requireFailure(t, rig.Match2(t, "doctor", "--url", rig.SharedService(t).URL()), 1, "is not a Weaviate server")
}

// homeWithOtherBundle returns a MATCH2_HOME whose cross-encoder differs from the built-in one.
func homeWithOtherBundle(t *testing.T) string {
	t.Helper()
	home := rig.EmptyHome(t)
	bundle := filepath.Join(home, "models", "cross-encoder")
	require.NoError(t, os.CopyFS(bundle, os.DirFS(testenv.Path(t, "models/cross-encoder"))))
	manifest, err := os.ReadFile(filepath.Join(bundle, "manifest.json"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(bundle, "manifest.json"), append(manifest, '\n'), 0o600))
	return home
}

func TestDoctorComparesBundles(t *testing.T) {
	a, same := newArchive(t, ours(t), "Bundles", nil), rig.SharedService(t).URL()
	other := rig.StartService(t, "MATCH2_HOME="+homeWithOtherBundle(t))
	a.doctor(t, a.name, "--replica", same, "--node", a.Address).
		has(t, doctor.OK, "replicas", "the same bundles at --node 1, Weaviate, "+same)

	found := a.doctor(t, a.name, "--replica", same+","+other.URL())
	require.Contains(t, found.has(t, doctor.Problem, "replicas", "the bundle of cross-encoder").Text, "at "+other.URL())
	require.NotContains(t, fmt.Sprint(found), "the bundle of match2")

	other.Kill()
	plain := a.answering(t, "/v1/meta", http.StatusOK, `{"version": "1.39.0"}`)
	found = a.doctor(t, a.name, "--replica", strings.Replace(other.URL(), "//", "//user:secret@", 1), "--node",
		plain.Address)
	found.has(t, doctor.Problem, "replicas", "connection refused")
	found.has(t, doctor.Problem, "replicas", "--node 1 lists no models")
	require.NotContains(t, fmt.Sprint(found), "secret")
}

func TestDoctorFindsTheReplicasByItself(t *testing.T) {
	good, other := rig.SharedService(t), rig.StartService(t, "MATCH2_HOME="+homeWithOtherBundle(t))
	frozen := rig.StartService(t)
	urls := strings.Replace(other.URL(), "//", "//user:secret@", 1) + "," + frozen.URL() + "," + good.URL()
	node := cluster{Client: rig.StartNode(t, rig.WeaviateBinary, "ENABLE_MODULES="+module, "MATCH2_URL="+urls).Client}
	node.doctor(t, "").has(t, doctor.Problem, "replicas", "at "+other.URL())

	other.Kill()
	require.NoError(t, syscall.Kill(frozen.PID(), syscall.SIGSTOP))
	found := node.doctor(t, "")
	found.has(t, doctor.OK, "modules", "is enabled")
	found.has(t, doctor.Problem, "replicas", "connection refused")
	found.has(t, doctor.Problem, "replicas", "Weaviate gets no models from scoring service "+frozen.URL())
	require.NotContains(t, fmt.Sprint(found), "secret")
	found.has(t, doctor.OK, "replicas", "Weaviate reaches "+good.URL())
}

func TestDoctorFindsAnswersThatAQueryCannotActivate(t *testing.T) {
	a := newArchive(t, ours(t), "Sleepy", nil, "acme")
	a.run(t, "enable", textFlags...).OK(t)
	require.NotContains(t, fmt.Sprint(a.doctor(t, a.name)), "autoTenantActivation")

	const path = "/v1/schema/SleepyAnswer"
	definition := rig.Decode[rig.JSON](t, a.Do(t, http.MethodGet, path, nil))
	definition["multiTenancyConfig"] = rig.JSON{"enabled": true, "autoTenantActivation": false}
	a.Do(t, http.MethodPut, path, definition)
	a.doctor(t, a.name).has(t, doctor.Problem, "tenants", "multiTenancyConfig of SleepyAnswer")
}
