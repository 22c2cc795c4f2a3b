package operate_test

import (
	"fmt"
	"maps"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

const (
	vectorizer = "text2vec-transformers"
	query      = "keep a job running after logout"
)

// The texts are model-written. Three of the five questions have a usable answer.
var (
	titles = map[string]string{
		"nohup":  "How do I keep a process alive when I close SSH?",
		"commit": "How do I take back a commit?",
		"quotes": "Why does \"echo {\"match2\": 1}\" print \\n <b>é</b>\x1b[31m?",
		"open":   "Can a job run after logout on a shared host?",
		"blank":  "Which shell keeps a job running?",
	}
	answers = map[string]string{
		"nohup":  "Start it with nohup, or inside tmux.",
		"commit": "Run git reset --soft HEAD~1.",
		"quotes": "Quote it: \"}],\"answers\":[\"x\n日本語",
		"blank":  "  ",
	}
	textFlags = []string{"--question-property", "title", "--answer", "bestAnswer.body"}
)

// archive is a collection of questions, with its answers in NAMEAnswer.
type archive struct {
	cluster
	name   string
	tenant string
}

// newArchive creates both collections. extra goes into the questions' definition.
func newArchive(t *testing.T, c cluster, name string, extra rig.JSON, tenants ...string) archive {
	t.Helper()
	tenancy := rig.JSON{"enabled": len(tenants) > 0, "autoTenantActivation": len(tenants) > 0}
	questions := rig.JSON{"class": name, "multiTenancyConfig": tenancy, "properties": []rig.JSON{
		rig.Property("title", "text"), rig.Property("views", "int"), rig.Property("bestAnswer", name+"Answer"),
	}}
	// On any update Weaviate may count an object twice in its average length, so scores are exact only without that.
	questions["invertedIndexConfig"] = rig.JSON{"bm25": rig.JSON{"b": 0, "k1": 1.2}}
	maps.Copy(questions, extra)
	for _, definition := range []rig.JSON{
		{"class": name + "Answer", "multiTenancyConfig": tenancy, "properties": []rig.JSON{
			rig.Property("body", "text"), rig.Property("votes", "int"),
		}},
		questions,
	} {
		c.Do(t, http.MethodPost, "/v1/schema", definition)
		for _, tenant := range tenants {
			c.Do(t, http.MethodPost, fmt.Sprintf("/v1/schema/%s/tenants", definition["class"]),
				[]rig.JSON{{"name": tenant}})
		}
	}
	return archive{cluster: c, name: name}
}

func (a archive) in(tenant string) archive {
	a.tenant = tenant
	return a
}

// fill stores the texts. A tenant's answers end with its name. own holds fields for every question, such as vectors.
func (a archive) fill(t *testing.T, own rig.JSON) archive {
	t.Helper()
	bodies := map[string]rig.JSON{}
	for name, body := range answers {
		if name != "blank" {
			body += a.tenant
		}
		bodies[name] = rig.JSON{"body": body}
	}
	a.Put(t, a.name+"Answer", a.tenant, bodies)
	for name, title := range titles {
		properties := rig.JSON{"title": title, "views": len(title)}
		if answers[name] != "" {
			properties["bestAnswer"] = rig.Links(a.name+"Answer", name)
		}
		object := rig.JSON{"class": a.name, "id": rig.ID(name), "tenant": a.tenant, "properties": properties}
		maps.Copy(object, own)
		a.Do(t, http.MethodPost, "/v1/objects", object)
	}
	return a
}

func (a archive) run(t *testing.T, command string, flags ...string) rig.Outcome {
	t.Helper()
	return a.match2(t, command, a.name, flags...)
}

func (a archive) answers() archive {
	a.name += "Answer"
	return a
}

func (a archive) edit(t *testing.T, name string, properties rig.JSON) {
	t.Helper()
	a.Do(t, http.MethodPatch, "/v1/objects/"+a.name+"/"+rig.ID(name),
		rig.JSON{"class": a.name, "tenant": a.tenant, "properties": properties})
}

func (a archive) setStatus(t *testing.T, status string) {
	t.Helper()
	a.Do(t, http.MethodPut, "/v1/schema/"+a.name+"/tenants", []rig.JSON{{"name": a.tenant, "activityStatus": status}})
}

// definition has the properties by name, because Weaviate sorts them on any update.
func (a archive) definition(t *testing.T) rig.JSON {
	t.Helper()
	definition, byName := rig.Decode[rig.JSON](t, a.Do(t, http.MethodGet, "/v1/schema/"+a.name, nil)), map[any]any{}
	for _, property := range definition["properties"].([]any) {
		byName[property.(rig.JSON)["name"]] = property
	}
	definition["properties"] = byName
	return definition
}

type object struct {
	ID                 string
	Properties         rig.JSON
	Vector             []float32
	Vectors            rig.JSON
	LastUpdateTimeUnix int64
}

// objects returns all that is stored, by id.
func (a archive) objects(t *testing.T) map[string]object {
	t.Helper()
	path := "/v1/objects?limit=1000&include=vector&class=" + a.name
	if a.tenant != "" {
		path += "&tenant=" + a.tenant
	}
	byID := map[string]object{}
	for _, stored := range rig.Decode[struct{ Objects []object }](t, a.Do(t, http.MethodGet, path, nil)).Objects {
		byID[stored.ID] = stored
	}
	require.NotEmpty(t, byID)
	return byID
}

// objectsWithout leaves out a property that a command writes, and the time of that write.
func (a archive) objectsWithout(t *testing.T, property string) map[string]object {
	t.Helper()
	objects := a.objects(t)
	for id, stored := range objects {
		delete(stored.Properties, property)
		stored.LastUpdateTimeUnix = 0
		objects[id] = stored
	}
	return objects
}

func (a archive) value(t *testing.T, name, property string) any {
	t.Helper()
	return a.objects(t)[rig.ID(name)].Properties[property]
}

func (a archive) search(argument, fields string) string {
	if a.tenant != "" {
		argument += fmt.Sprintf(", tenant: %q", a.tenant)
	}
	return fmt.Sprintf("{ Get { %s(%s) { _additional { id %s } } } }", a.name, argument, fields)
}

// keywordScores searches for words of both questions and answers.
func (a archive) keywordScores(t *testing.T) map[string]string {
	t.Helper()
	scores := map[string]string{}
	for _, hit := range a.Get(t, a.search(`bm25: {query: "job keep nohup reset"}`, "score")) {
		scores[hit.ID] = string(hit.Raw)
	}
	require.Len(t, scores, 3)
	return scores
}

func (a archive) rerankQuery(property string) string {
	return a.search("limit: 1000", fmt.Sprintf("rerank(property: %q, query: %q) { score }", property, query))
}

func (a archive) rerank(t *testing.T, property string) map[string]float64 {
	t.Helper()
	scores := a.Get(t, a.rerankQuery(property)).Scores()
	require.NotEmpty(t, scores)
	return scores
}

func namedVector(module string, settings rig.JSON) rig.JSON {
	return rig.JSON{"vectorizer": rig.JSON{module: settings}, "vectorIndexType": "hnsw"}
}

type vectorLayout struct {
	name       string
	definition rig.JSON
	// own are vectors that no vectorizer would compute, so that computing them anew shows.
	own rig.JSON
}

var vectorLayouts = []vectorLayout{
	{"Given", nil, rig.JSON{"vector": []float32{0.1, 0.2, 0.3}}},
	{"Computed", rig.JSON{"vectorizer": vectorizer}, rig.JSON{"vector": []float32{0.1, 0.2, 0.3}}},
	{
		"Named",
		rig.JSON{"vectorConfig": rig.JSON{
			"all":   namedVector(vectorizer, rig.JSON{}),
			"title": namedVector(vectorizer, rig.JSON{"properties": []string{"title"}}),
			"given": namedVector("none", rig.JSON{}),
			"multi": rig.JSON{
				"vectorizer": rig.JSON{"none": rig.JSON{}}, "vectorIndexType": "hnsw",
				"vectorIndexConfig": rig.JSON{"multivector": rig.JSON{"enabled": true}},
			},
		}},
		rig.JSON{"vectors": rig.JSON{
			"all": []float32{1, 2}, "title": []float32{3, 4}, "given": []float32{5, 6},
			"multi": [][]float32{{1, 2}, {3, 4}},
		}},
	},
}
