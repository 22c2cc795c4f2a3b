package module

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-openapi/strfmt"
	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/sirupsen/logrus"
	"github.com/stretchr/testify/require"
	"github.com/tailor-platform/graphql"
	"github.com/tailor-platform/graphql/language/ast"
	"github.com/weaviate/weaviate/entities/additional"
	"github.com/weaviate/weaviate/entities/dto"
	"github.com/weaviate/weaviate/entities/models"
	"github.com/weaviate/weaviate/entities/modulecapabilities"
	"github.com/weaviate/weaviate/entities/moduletools"
	"github.com/weaviate/weaviate/entities/multi"
	"github.com/weaviate/weaviate/entities/search"
	"github.com/weaviate/weaviate/entities/searchparams"
	weaviateconfig "github.com/weaviate/weaviate/usecases/config"

	"match2/internal/config"
	"match2/module/hook"
	"match2/reranker"
)

type fields = map[string]any

func idOf(name string) string { return uuid.NewSHA1(uuid.NameSpaceURL, []byte(name)).String() }

func linksTo(names ...string) (links models.MultipleRef) {
	for _, name := range names {
		links = append(links, &models.SingleRef{Beacon: strfmt.URI("weaviate://localhost/Answer/" + idOf(name))})
	}
	return links
}

// The search always finds the questions in this order. The best match for "reset password" is the last.
var (
	searchOrder = []string{"invoice", "login", "reset"}
	stored      = map[string]fields{
		"invoice": {"title": "find invoice", "body": "for march"},
		"login": {"title": "login fails", "body": "after a reset",
			"answers": linksTo("deleted", "cookies", "renew")},
		"reset":    {"title": "reset password", "answers": linksTo("settings")},
		"cookies":  {"text": "clear cookies", "votes": 1.0},
		"renew":    {"text": "renew password", "votes": 9.0},
		"settings": {"text": "open settings"},
	}
)

func nameOf(id string) string {
	for name := range stored {
		if idOf(name) == id {
			return name
		}
	}
	return ""
}

func class(name string, propertiesAndTypes ...string) *models.Class {
	class := &models.Class{Class: name}
	for pair := range slices.Chunk(propertiesAndTypes, 2) {
		class.Properties = append(class.Properties, &models.Property{Name: pair[0], DataType: pair[1:]})
	}
	return class
}

// questionClass has the given settings laid over those that say where its texts are.
func questionClass(settings fields) *models.Class {
	merged := fields{"questionProperties": []string{"title"}, "answer": "answers.text"}
	maps.Copy(merged, settings)
	questions := class("Question", "title", "text", "body", "text", "views", "int", "answers", "Answer")
	questions.ModuleConfig = fields{hook.Name: merged}
	return questions
}

// fakeWeaviate is each part of a hook.Host.
type fakeWeaviate struct {
	classes               map[string]*models.Class
	forbidden             string // a collection that the caller may not read
	batchFails, readFails bool
	isFollower            bool
	lostToSearch          string    // an object whose shard a search leaves out
	leaderlessUntil       time.Time // A read that starts before then takes an hour, whatever its context says.

	mutex        sync.Mutex
	batchTenants []string
}

var errReplicaDown = errors.New("replica is down")

func (w *fakeWeaviate) ReadOnlyClass(name string) *models.Class { return w.classes[name] }

func (w *fakeWeaviate) GetAll() []modulecapabilities.Module { return nil }

func (w *fakeWeaviate) Authorize(_ context.Context, _ *models.Principal, _ string, resources ...string) error {
	if w.forbidden != "" && strings.Contains(strings.Join(resources, " "), w.forbidden) {
		return errors.New("forbidden")
	}
	return nil
}

func (w *fakeWeaviate) MultiGet(
	_ context.Context, ids []multi.Identifier, _ additional.Properties, tenant string,
) ([]search.Result, error) {
	w.askLeader()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.batchTenants = append(w.batchTenants, tenant)
	if w.batchFails {
		return nil, errReplicaDown
	}
	results := make([]search.Result, len(ids))
	for i, id := range ids {
		results[i] = storedResult(id.ID)
	}
	return results, nil
}

func (w *fakeWeaviate) Object(_ context.Context, _ string, id strfmt.UUID, _ search.SelectProperties,
	_ additional.Properties,
	_ *additional.ReplicationProperties, _ string,
) (*search.Result, error) {
	if w.askLeader(); w.readFails {
		return nil, errReplicaDown
	}
	return new(storedResult(string(id))), nil
}

func (w *fakeWeaviate) Search(_ context.Context, params dto.GetParams) (results []search.Result, _ error) {
	for _, id := range params.Filters.Root.Value.Value.([]string) {
		if name := nameOf(id); name != "" && name != w.lostToSearch {
			results = append(results, storedResult(id))
		}
	}
	return results, nil
}

func (w *fakeWeaviate) GetQueryMaximumResults() int { return 2 }

// fakeCluster has the part of a cluster that queries use.
type fakeCluster struct {
	changingLeader
	weaviate *fakeWeaviate
}

func (c fakeCluster) IsLeader() bool { return !c.weaviate.isFollower }

func (w *fakeWeaviate) askLeader() {
	if time.Now().Before(w.leaderlessUntil) {
		time.Sleep(time.Hour)
	}
}

func storedResult(id string) search.Result {
	if nameOf(id) == "" {
		return search.Result{}
	}
	return search.Result{ID: strfmt.UUID(id), Schema: maps.Clone(stored[nameOf(id)])}
}

// fakeScorer scores the share of the query's words that a candidate has. Its passage is the answer's second word.
type fakeScorer struct {
	fail func(context.Context) error

	mutex    sync.Mutex
	requests []reranker.Request
}

func (s *fakeScorer) Models(context.Context) ([]reranker.Model, error) {
	return []reranker.Model{{Name: reranker.DefaultModel}, {Name: "other"}}, nil
}

func (s *fakeScorer) Score(ctx context.Context, request reranker.Request) (reranker.Result, error) {
	s.mutex.Lock()
	s.requests = append(s.requests, request)
	s.mutex.Unlock()
	if s.fail != nil {
		return reranker.Result{}, s.fail(ctx)
	}
	result, words := reranker.Result{}, strings.Fields(request.Query)
	for _, candidate := range request.Candidates {
		score := reranker.Score{AnswerUsed: candidate.Answer != "", Cut: reranker.Cut{Query: len(words) > 3}}
		for _, word := range words {
			if strings.Contains(candidate.Question+" "+candidate.Answer, word) {
				score.Value += 1 / float64(len(words))
			}
		}
		_, score.Passage, _ = strings.Cut(candidate.Answer, " ")
		result.Scores = append(result.Scores, score)
	}
	return result, nil
}

func (s *fakeScorer) asked() []reranker.Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

// node is the module between its fakes. Change them, and params, before a query.
type node struct {
	*module
	weaviate *fakeWeaviate
	scorer   *fakeScorer
	params   dto.GetParams
}

func newNode(t *testing.T, settings fields) *node {
	n := &node{
		weaviate: &fakeWeaviate{classes: map[string]*models.Class{
			"Question": questionClass(settings), "Answer": class("Answer", "text", "text", "votes", "int"),
		}},
		scorer: &fakeScorer{},
		params: dto.GetParams{ClassName: "Question", HybridSearch: &searchparams.HybridSearch{Query: "reset password"}},
	}
	host := hook.Host{
		Objects: n.weaviate, Authorizer: n.weaviate, Schema: n.weaviate, Modules: n.weaviate, Searcher: n.weaviate,
		Cluster: fakeCluster{weaviate: n.weaviate},
	}
	n.module = New(
		func() hook.Host { return host },
		func(config.Env, logrus.FieldLogger) (reranker.Scorer, error) { return n.scorer, nil },
	).(*module)
	log := logrus.New()
	log.SetOutput(io.Discard)
	require.NoError(t, n.Init(t.Context(),
		moduletools.NewInitParams(nil, nil, &weaviateconfig.Config{}, log, prometheus.NewRegistry())))
	t.Cleanup(func() { require.NoError(t, n.Close()) })
	return n
}

// get does what Weaviate does: it has the query prepared, loads only the selected properties, and
// has the hits reranked.
func (n *node) get(ctx context.Context, rerankParams any) ([]search.Result, error) {
	params := n.params
	params.AdditionalProperties.ModuleParams = fields{hook.Field: rerankParams}
	if err := n.PrepareQuery(ctx, nil, &params); err != nil {
		return nil, err
	}
	var hits []search.Result
	for _, name := range searchOrder {
		selected := fields{}
		for _, property := range params.Properties {
			selected[property.Name] = stored[name][property.Name]
		}
		hits = append(hits, search.Result{ID: strfmt.UUID(idOf(name)), Schema: selected})
	}
	explore := n.AdditionalProperties()[hook.Field].SearchFunctions.ExploreGet
	return explore(ctx, hits, params.AdditionalProperties.ModuleParams[hook.Field], nil, nil, nil)
}

// result is one hit as a client of GraphQL sees it, with names for ids.
type result struct {
	Name, AnswerID, Passage, Model, Arm, QueryID string
	Score                                        float64
	AnswerUsed                                   bool
	Cut                                          []string
}

// query runs rerank with the given arguments through a GraphQL schema that has the module's field.
func (n *node) query(t *testing.T, arguments string) ([]result, error) {
	t.Helper()
	property := n.AdditionalProperties()[hook.Field]
	var names []string
	hits := &graphql.Field{
		Type: graphql.NewList(graphql.NewObject(graphql.ObjectConfig{
			Name: "Hit", Fields: graphql.Fields{hook.Field: property.GraphQLFieldFunction("Question")},
		})),
		Resolve: func(p graphql.ResolveParams) (any, error) {
			written := p.Info.FieldASTs[0].SelectionSet.Selections[0].(*ast.Field).Arguments
			hits, err := n.get(p.Context, property.GraphQLExtractFunction(written, nil))
			var sources []any
			for _, hit := range hits {
				names, sources = append(names, nameOf(string(hit.ID))), append(sources, hit.AdditionalProperties)
			}
			return sources, err
		},
	}
	schema, err := graphql.NewSchema(graphql.SchemaConfig{Query: graphql.NewObject(graphql.ObjectConfig{Name: "Get",
		Fields: graphql.Fields{"hits": hits}})})
	require.NoError(t, err)
	if arguments != "" {
		arguments = "(" + arguments + ")"
	}
	source := fmt.Sprintf("{ hits { rerank%s { score answerUsed answerId passage cut model arm queryId } } }",
		arguments)
	reply := graphql.Do(graphql.Params{Schema: schema, RequestString: source, Context: t.Context()})
	if len(reply.Errors) > 0 {
		return nil, reply.Errors[0]
	}
	text, err := json.Marshal(reply.Data)
	require.NoError(t, err)
	var data struct{ Hits []struct{ Rerank [1]result } }
	require.NoError(t, json.Unmarshal(text, &data))
	var results []result
	for i, hit := range data.Hits {
		found := hit.Rerank[0]
		found.Name, found.AnswerID = names[i], nameOf(found.AnswerID)
		results = append(results, found)
	}
	return results, nil
}

func (n *node) mustQuery(t *testing.T, arguments string) []result {
	t.Helper()
	results, err := n.query(t, arguments)
	require.NoError(t, err)
	return results
}

func namesOf(results []result) (names []string) {
	for _, found := range results {
		names = append(names, found.Name)
	}
	return names
}
