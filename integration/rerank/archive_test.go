// Package rerank_test runs rerank queries on a real Weaviate. All texts in it are model-written.
package rerank_test

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	pb "github.com/weaviate/weaviate/grpc/generated/protocol/v1"

	"match2/integration/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type JSON = rig.JSON

const (
	module    = "reranker-match2"
	query     = "How do I keep a job running after logout?"
	hybrid    = `hybrid: {query: "` + query + `"}`
	tolerance = 1e-5
)

type entry struct{ title, topic, answer string }

var entries = map[string]entry{
	"nohup": {"How do I stop a script from dying when my SSH session ends?", "shell",
		"Start it with nohup or inside tmux, so the job keeps running after you log out."},
	"kill": {"How do I stop a job that keeps running?", "shell",
		"Find its process id with ps, then send it SIGTERM with kill."},
	"cron": {"How do I run a job every night?", "shell", "Add a line to your crontab with the hour and the command."},
	"logout": {"How do I log out of the desktop?", "desktop",
		"Open the menu in the top right corner and choose Log Out."},
	"career": {"How do I keep my job after a long illness?", "life",
		"Talk to your employer early, and ask for a phased return."},
	"shoes": {"How do I keep running after a knee injury?", "life",
		"Rest first, then build up the distance slowly on soft ground."},
}

// archive is a pair of linked collections that belong to one test.
type archive struct {
	rig.Client
	t                  *testing.T
	questions, answers string
	tenant             string
}

// newArchive defines the collections, without objects. change may alter both definitions first.
func newArchive(t *testing.T, client rig.Client, settings JSON, change ...func(questions, answers JSON)) archive {
	name := regexp.MustCompile(`\W`).ReplaceAllString(t.Name(), "")
	a := archive{Client: client, t: t, questions: name, answers: name + "Answer"}
	answers := JSON{"class": a.answers, "vectorizer": "none", "properties": []JSON{
		rig.Property("body", "text"), rig.Property("votes", "int"), rig.Property("accepted", "boolean"),
	}}
	questions := JSON{
		"class": a.questions, "vectorizer": "text2vec-transformers", "moduleConfig": JSON{
			module: withDefaults(settings),
		},
		"properties": []JSON{
			rig.Property("title", "text"), rig.Property("body", "text"), rig.Property("tags", "text[]"),
			rig.Property("topic", "text"), rig.Property("views", "int"), rig.Property("bestAnswer", a.answers),
		},
	}
	for _, change := range change {
		change(questions, answers)
	}
	a.Do(t, http.MethodPost, "/v1/schema", answers)
	a.Do(t, http.MethodPost, "/v1/schema", questions)
	return a
}

// filledArchive holds the entries, on the shared node.
func filledArchive(t *testing.T, settings JSON, change ...func(questions, answers JSON)) archive {
	return newArchive(t, rig.SharedNode(t).Client, settings, change...).fill()
}

func withDefaults(settings JSON) JSON {
	all := JSON{"questionProperties": []string{"title"}, "answer": "bestAnswer.body"}
	maps.Copy(all, settings)
	return all
}

func multiTenant(definitions ...JSON) {
	for _, definition := range definitions {
		definition["multiTenancyConfig"] = JSON{"enabled": true, "autoTenantCreation": true}
	}
}

func withTenants(questions, answers JSON) { multiTenant(questions, answers) }

func withoutVectors(questions, _ JSON) { questions["vectorizer"] = "none" }

func (a archive) as(tenant string) archive { a.tenant = tenant; return a }

func (a archive) fill() archive {
	answers := map[string]JSON{}
	for name, e := range entries {
		answers[name+"-answer"] = JSON{"body": e.answer}
	}
	a.Put(a.t, a.answers, a.tenant, answers)
	return a.fillQuestions()
}

func (a archive) fillQuestions() archive {
	questions := map[string]JSON{}
	for name, e := range entries {
		questions[name] = JSON{"title": e.title, "topic": e.topic, "bestAnswer": rig.Links(a.answers, name+"-answer")}
	}
	a.Put(a.t, a.questions, a.tenant, questions)
	return a
}

func (a archive) configure(settings JSON) {
	status, reply := a.Configure(a.t, a.questions, module, withDefaults(settings))
	require.Equal(a.t, http.StatusOK, status, reply)
}

// graphQL returns a query that selects no property. arguments are those of rerank, and may be empty.
func (a archive) graphQL(search, arguments string) string {
	if arguments != "" {
		arguments = "(" + arguments + ")"
	}
	return a.selecting(search,
		"_additional { id rerank"+arguments+" { score answerUsed answerId passage model arm queryId } }")
}

func (a archive) selecting(search, fields string) string {
	if a.tenant != "" {
		search += fmt.Sprintf(", tenant: %q", a.tenant)
	}
	return fmt.Sprintf("{ Get { %s(%s) { %s } } }", a.questions, search, fields)
}

func (a archive) rerank(search, arguments string) rig.Hits {
	a.t.Helper()
	return a.Get(a.t, a.graphQL(search, arguments))
}

func (a archive) refusal(search, arguments string) error {
	_, err := a.TryGet(a.t, a.graphQL(search, arguments), nil)
	return err
}

// grpc completes a request as Weaviate's clients do: with a property, and here with no query.
func (a archive) grpc(request *pb.SearchRequest) *pb.SearchRequest {
	request.Collection, request.Tenant = a.questions, a.tenant
	request.Rerank = cmp.Or(request.GetRerank(), &pb.Rerank{Property: "title"})
	return request
}

func (a archive) grpcHybrid() *pb.SearchRequest {
	return a.grpc(&pb.SearchRequest{
		HybridSearch: &pb.Hybrid{Query: query, AlphaParam: new(float32(0.75)), UseAlphaParam: true},
	})
}

// scoreOf asks match2 serve, which is given the texts and so reads nothing from Weaviate.
func scoreOf(t *testing.T, model, query, question, answer string) float64 {
	request := JSON{"model": model, "query": query, "documents": []JSON{{"question": question, "answer": answer}}}
	reply := rig.Client{Address: rig.SharedService(t).URL()}.Do(t, http.MethodPost, "/v2/rerank", request)
	return rig.Decode[struct {
		Results []struct {
			Score float64 `json:"relevance_score"`
		}
	}](t, reply).Results[0].Score
}

// assertScored holds that the hits are these entries, best first, each scored with its own answer.
func assertScored(t *testing.T, hits rig.Hits, model, query string, names ...string) {
	t.Helper()
	expected := map[string]float64{}
	for _, name := range names {
		expected[rig.ID(name)] = scoreOf(t, model, query, entries[name].title, entries[name].answer)
	}
	require.ElementsMatch(t, slices.Collect(maps.Keys(expected)), hits.IDs())
	assert.InDeltaMapValues(t, expected, hits.Scores(), tolerance)
	assert.True(t, slices.IsSortedFunc(hits, func(a, b rig.Hit) int { return cmp.Compare(b.Score, a.Score) }))
}

func allBut(left ...string) []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(entries)), func(name string) bool {
		return slices.Contains(left, name)
	})
}

func metric(t *testing.T, name string, labels ...string) float64 {
	return rig.Metric(t, rig.SharedNode(t).MetricsURL(), name, labels...)
}
