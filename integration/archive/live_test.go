package archive_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

// importedID follows the manual's recipe for applications.
func importedID(kind, id string) string {
	return uuid.NewSHA1(uuid.MustParse("8f0c6f0e-52b1-4d0b-9a53-6d6174636832"), []byte(kind+":"+id)).String()
}

type storedObject struct {
	Properties         rig.JSON
	Vector             []float64
	Vectors            map[string][]float64
	LastUpdateTimeUnix int64
}

func (c collection) question(t *testing.T, tenant, id string) storedObject {
	t.Helper()
	path := "/v1/objects/" + c.name + "/" + importedID("question", id) + "?include=vector"
	if tenant != "" {
		path += "&tenant=" + tenant
	}
	return rig.Decode[storedObject](t, c.node.Do(t, http.MethodGet, path, nil))
}

func TestAnImportChangesOnlyWhatTheFileHoldsAndHasChanged(t *testing.T) {
	c := newCollection(t, "Live")
	const header = "id,title,body,answer,status,tags,created"
	rows := []string{
		"1,Same?,a,One.,open,\"x, y\",2025-03-04T10:00:00+01:00", "2,Edited?,b,Two.,open,x,2025-03-05",
		"3,Withdrawn?,c,Three.,open,,", "4,Answered?,d,,open,,",
	}
	night := func(flags ...string) rig.Outcome {
		return c.run(t, "import", append(flags, file(t, "a.csv", append([]string{header}, rows...)...),
			"--keep", "status,tags,created")...).OK(t)
	}
	night("--vectorizer", "none", "--question-property", "title,body")
	assert.Contains(t, c.node.Do(t, http.MethodGet, "/v1/schema/Live", nil), `"questionProperties":["title","body"]`)
	for _, id := range []string{"1", "2", "3", "4"} {
		c.node.Do(t, http.MethodPatch, "/v1/objects/Live/"+importedID("question", id),
			rig.JSON{
				"class": "Live", "properties": rig.JSON{"alsoAsked": []string{"In other words?"}},
				"vector": []float64{1, 2},
			})
	}
	c.node.Do(t, http.MethodPatch, "/v1/objects/LiveAnswer/"+importedID("answer", "2"),
		rig.JSON{"class": "LiveAnswer", "properties": rig.JSON{"votes": 5}})
	same := c.question(t, "", "1")
	assert.Equal(t, []any{"x", "y"}, same.Properties["tags"])

	rows = []string{
		rows[0], "2,Edited twice?,b,Better.,closed,,2025-03-05", "3,Withdrawn?,c,,open,,",
		"4,Answered?,d,Four.,open,,", "5,New?,e,,open,,",
	}
	assert.Equal(t, `{"action":"update","id":"2","question":"Edited twice?","changed":["status","tags","title","answer"]}
{"action":"update","id":"3","question":"Withdrawn?","changed":["answer"]}
{"action":"update","id":"4","question":"Answered?","changed":["answer"]}
{"action":"add","id":"5","question":"New?"}
`, night("--diff").Stdout)
	assert.Contains(t, night().Stderr, "1 new, 3 changed, 1 unchanged")
	assert.Contains(t, night().Stderr, "0 new, 0 changed, 5 unchanged")

	bare := c.run(t, "import", file(t, "titles.csv", "id,title", "1,Same?", "2,Edited twice?")).OK(t)
	assert.Equal(t, "Imported 2 questions into Live, 2 with an answer.\n", bare.Stdout)
	assert.Equal(t, same, c.question(t, "", "1"), "an unchanged row is not written")
	for id, links := range map[string]int{"2": 1, "3": 0, "4": 1} {
		question := c.question(t, "", id)
		assert.Equal(t, []any{"In other words?"}, question.Properties["alsoAsked"], id)
		assert.Equal(t, []float64{1, 2}, question.Vector, id)
		answers, _ := question.Properties["bestAnswer"].([]any)
		assert.Len(t, answers, links, id)
	}
	assert.Equal(t, "b", c.question(t, "", "2").Properties["body"])
	assert.ElementsMatch(t, []rig.JSON{{"body": "One."}, {"body": "Better.", "votes": 5.0}, {"body": "Four."}},
		stored(t, c.node.Client, "LiveAnswer"))

	requireFailure(t, c.run(t, "import", file(t, "a.csv", header, rows[0]), "--keep", "status:int"), 1,
		"has the type text, which cannot change")
	requireFailure(t, c.run(t, "import", file(t, "a.csv", header, rows[0]), "--question-property", "title"), 1,
		"match2 enable")
}

func TestOnlyAChangedTitleIsVectorizedAgainBehindAnAlias(t *testing.T) {
	c, calls := newCollection(t, "Counted"), new(atomic.Int64)
	vectorizer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"dims": 2, "vector": [1, %d]}`, calls.Add(1))
	}))
	t.Cleanup(vectorizer.Close)
	tenants := rig.JSON{"enabled": true}
	c.node.Do(t, http.MethodPost, "/v1/schema", rig.JSON{
		"class": "CountedReply", "multiTenancyConfig": tenants, "properties": []rig.JSON{rig.Property("body", "text")},
	})
	c.node.Do(t, http.MethodPost, "/v1/schema", rig.JSON{
		"class": "Counted", "multiTenancyConfig": tenants,
		"vectorConfig": rig.JSON{
			"title": rig.JSON{"vectorIndexType": "hnsw", "vectorizer": rig.JSON{
				"text2vec-transformers": rig.JSON{"inferenceUrl": vectorizer.URL, "properties": []string{"title"}},
			}},
			"own": rig.JSON{"vectorIndexType": "hnsw", "vectorizer": rig.JSON{"none": rig.JSON{}}},
		},
		"properties": []rig.JSON{
			rig.Property("title", "text"), rig.Property("body", "text"), rig.Property("sourceId", "text"),
			rig.Property("bestAnswer", "CountedReply"),
		},
	})
	c.node.Do(t, http.MethodPost, "/v1/aliases", rig.JSON{"alias": "Current", "class": "Counted"})
	night := func(rows ...string) {
		source := file(t, "a.csv", append([]string{"id,title,body,answer,status"}, rows...)...)
		newCollection(t, "Current").run(t, "import", source, "--tenant", "north", "--keep", "status",
			"--prune", "--prune-limit", "1").OK(t)
	}
	night("1,Why?,a,,open", "2,Gone?,b,Soon.,open")
	c.node.Do(t, http.MethodPatch, "/v1/objects/Counted/"+importedID("question", "1"),
		rig.JSON{"class": "Counted", "tenant": "north", "vectors": rig.JSON{"own": []float64{7, 7}}})
	before, callsBefore := c.question(t, "north", "1"), calls.Load()

	night("1,Why?,edited,So.,closed")
	night("1,Why?,edited,,closed")
	assert.Equal(t, callsBefore, calls.Load())
	assert.Equal(t, before.Vectors, c.question(t, "north", "1").Vectors)

	night("1,Why not?,edited,,closed")
	assert.Equal(t, map[string][]float64{"own": {7, 7}, "title": {1, float64(callsBefore + 1)}},
		c.question(t, "north", "1").Vectors)
}

func TestPruningDeletesOnlyWhatHasSurelyLeft(t *testing.T) {
	c := newCollection(t, "Pruned").with("--id-prefix", "a:")
	rows := append([]string{"id,question,answer"}, numbered("%d,Why %[1]d?,Because %[1]d.", 6)...)
	c.run(t, "import", file(t, "a.csv", rows...), "--vectorizer", "none").OK(t)
	c.with("--id-prefix", "b:").run(t, "import", file(t, "b.csv", rows[:2]...)).OK(t)
	c.node.Put(t, "Pruned", "", map[string]rig.JSON{"own": {"title": "An application's own", "sourceId": "a:own"}})

	requireFailure(t, c.run(t, "import", file(t, "a.csv", rows[0]), "--prune"), 1, "it holds no questions")
	requireFailure(t, c.run(t, "import", file(t, "a.csv", rows[:3]...), "--prune"), 1,
		"lacks 4 of the 6 stored questions")
	requireFailure(t, c.run(t, "import", file(t, "a.csv", append(rows[:6:6], `5,"Why`)...), "--prune"), 1,
		"rows that were skipped")
	dry := c.run(t, "import", file(t, "a.csv", rows[:6]...), "--prune", "--dry-run").OK(t)
	assert.JSONEq(t, `{"action": "delete", "id": "a:5", "question": "Why 5?"}`, dry.Stdout)
	assert.Len(t, stored(t, c.node.Client, "Pruned"), 8)

	assert.Contains(t, c.run(t, "import", file(t, "a.csv", rows[:3]...), "--prune", "--prune-limit", "4").OK(t).Stderr,
		"4 deleted")
	assert.Len(t, stored(t, c.node.Client, "Pruned"), 4)
	assert.Len(t, stored(t, c.node.Client, "PrunedAnswer"), 3)
}

func TestQuestionsKeepTheIDsOfTheFirstRelease(t *testing.T) {
	c := newCollection(t, "Upgraded")
	// These columns alone give the ids that the first release gave the whole files.
	c.run(t, "import", file(t, "old.csv", "id,title,body", "9001,Why?,a"), "--vectorizer", "none").OK(t)
	c.run(t, "import", file(t, "old.csv", "title,body", "How?,b")).OK(t)

	for _, source := range []string{
		file(t, "a.csv", "id,number,node_id,title,body,answer", "9001,1,x,Why not?,a,So."),
		file(t, "b.csv", "Issue id,title,body,answer", "2,How?,b,Thus."),
	} {
		assert.Contains(t, c.run(t, "import", source).OK(t).Stderr, "keep the ids which an earlier release gave them")
	}
	assert.Len(t, stored(t, c.node.Client, "Upgraded"), 2)
	assert.Equal(t, "Why not?", c.question(t, "", "9001").Properties["title"])
	assert.Len(t, stored(t, c.node.Client, "UpgradedAnswer"), 2)
}

func TestAnImportOutlastsABusyServerAndWarms(t *testing.T) {
	c := newCollection(t, "Busy")
	address, err := url.Parse(c.node.URL())
	require.NoError(t, err)
	proxy, requests := httputil.NewSingleHostReverseProxy(address), new(atomic.Int64)
	busy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "batch") && requests.Add(1)%2 == 1 {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(busy.Close)

	source := file(t, "a.csv", "id,question,answer", "1,Why is the ferry late?,Fog on the sound.")
	outcome := c.run(t, "import", source, "--url", busy.URL, "--vectorizer", "none", "--warm").OK(t)
	assert.Contains(t, outcome.Stderr, "503 Service Unavailable; trying again")
	assert.Contains(t, outcome.Stdout, "1 of 1 candidate encoded")
}
