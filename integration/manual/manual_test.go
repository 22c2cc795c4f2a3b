package manual_test

import (
	"cmp"
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/demo/localnode"
	"match2/schema"
	"match2/tools/testenv"
)

// onStock marks the queries for stock Weaviate.
const onStock = "# On stock Weaviate"

var (
	followCommand = regexp.MustCompile(`(?m)^ *match2 serve (.*--collection .*)$`)
	imported      sync.Once
)

// sample is a node that holds the demo's archive.
func sample(t *testing.T) *rig.Node {
	node := rig.SharedNode(t)
	imported.Do(func() {
		rig.Match2(t, "import", "--url", node.URL(), testenv.Path(t, "examples/helpdesk/sample/tickets.jsonl")).OK(t)
	})
	return node
}

func assertRanked(t *testing.T, hits rig.Hits) {
	t.Helper()
	require.Greater(t, len(hits), 1)
	bestFirst := func(a, b rig.Hit) int { return cmp.Compare(b.Score, a.Score) }
	assert.True(t, slices.IsSortedFunc(hits, bestFirst), "best first")
	assert.Greater(t, hits[0].Score, hits[len(hits)-1].Score)
}

func TestEachQueryRanksAndGivesTheResultShown(t *testing.T) {
	compared := 0
	for _, query := range snippets(t, "graphql", `rerank`) {
		if strings.Contains(query.text, onStock) {
			continue
		}
		next := query.next
		showsResult := next != nil && next.language == "json" && strings.Contains(next.text, `"_additional"`)
		if showsResult && strings.HasPrefix(query.place, "README.md") {
			compared++
		}
		t.Run(query.place, func(t *testing.T) {
			hits := sample(t).Get(t, query.text)
			assertRanked(t, hits)
			if showsResult {
				assertShown(t, next.text, hits)
			}
		})
	}
	assert.Positive(t, compared, "the README shows a query with its result")
}

func assertShown(t *testing.T, text string, hits rig.Hits) {
	type result struct {
		Title      string
		Additional struct{ Rerank []rig.Hit } `json:"_additional"`
	}
	shown := rig.Decode[[]result](t, text)
	require.Len(t, hits, len(shown))
	for i, hit := range hits {
		score := shown[i].Additional.Rerank[0].Score
		assert.InDelta(t, score, hit.Score, scoreTolerance, "Weaviate gave %s", hit.Raw)
		// Many hits score near 0, so rounding decides their order.
		if score > scoreTolerance {
			assert.Equal(t, shown[i].Title, rig.Decode[result](t, string(hit.Raw)).Title)
		}
	}
}

func TestThePythonClientGetsWhatGraphQLDoes(t *testing.T) {
	node := sample(t)
	for _, code := range snippets(t, "python", `\.query\.`) {
		t.Run(code.place, func(t *testing.T) {
			python := exec.CommandContext(t.Context(), testenv.Built(t, ".venv/bin/python"), "testdata/snippet.py",
				strconv.Itoa(node.Ports.HTTP), strconv.Itoa(node.Ports.GRPC), code.text)
			hits := rig.Decode[rig.Hits](t, rig.Run(t, python).OK(t).Stdout)
			assertRanked(t, hits)

			text := regexp.MustCompile(`\.query\.\w+\((?:query=)?(".*?")`).FindStringSubmatch(code.text)
			require.NotNil(t, text, "the snippet searches for a text")
			const all = `{ Get { Question(limit: 1000) { _additional { id rerank(query: %s) { score } } } } }`
			expected := node.Get(t, fmt.Sprintf(all, text[1])).Scores()
			for _, hit := range hits {
				assert.InDelta(t, expected[hit.ID], hit.Score, 1e-4)
			}
		})
	}
}

// fill creates two linked collections, as the manual supposes them.
func fill(t *testing.T, client rig.Client, questions string, moduleConfig any) {
	answers := questions + "Answer"
	client.Do(t, http.MethodPost, "/v1/schema", rig.JSON{
		"class": answers, "properties": []rig.JSON{rig.Property("body", "text")}, "vectorizer": "none",
	})
	client.Do(t, http.MethodPost, "/v1/schema", rig.JSON{
		"class": questions, "moduleConfig": moduleConfig, "vectorizer": "none",
		"properties": []rig.JSON{rig.Property("title", "text"), rig.Property("bestAnswer", answers)},
	})
	client.Put(t, answers, "", map[string]rig.JSON{
		"nohup": {"body": "Start it with nohup."},
		"shoes": {"body": "Dry them after each run."},
	})
	client.Put(t, questions, "", map[string]rig.JSON{
		"nohup": {"title": "How do I keep a job running when I log out?", "bestAnswer": rig.Links(answers, "nohup")},
		"shoes": {"title": "How do I keep running shoes fresh?", "bestAnswer": rig.Links(answers, "shoes")},
	})
}

func TestEachSettingIsAcceptedAndLeadsToTheAnswers(t *testing.T) {
	node := rig.SharedNode(t)
	for i, settings := range snippets(t, "json", `^"(moduleConfig|`+schema.ModuleName+`)":`) {
		t.Run(settings.place, func(t *testing.T) {
			var config any = rig.Decode[rig.JSON](t, "{"+settings.text+"}")
			if inner, wrapped := config.(rig.JSON)["moduleConfig"]; wrapped {
				config = inner
			}
			name := fmt.Sprint("Settings", i)
			fill(t, node.Client, name, config)
			hits := node.Get(t, `{ Get { `+name+`(bm25: {query: "keep a job running"}) {
				_additional { rerank(minScore: 0) { score answerUsed arm } } } } }`)
			assertRanked(t, hits)
			assert.True(t, hits[0].AnswerUsed)
			assert.Equal(t, strings.Contains(settings.text, `"experiment"`), hits[0].Arm != "")
		})
	}
}

func TestStockWeaviateAnswersAfterTheCommandShown(t *testing.T) {
	for _, query := range snippets(t, "graphql", onStock) {
		t.Run(query.place, func(t *testing.T) {
			commands := followCommand.FindAllStringSubmatch(query.before, -1)
			require.NotEmpty(t, commands, "a match2 serve comes before the query")
			// The service starts first, because Weaviate waits for it.
			weaviate := &localnode.Weaviate{Binary: testenv.Built(t, rig.StockBinary), Folder: t.TempDir()}
			require.NoError(t, weaviate.Reserve())
			service := &localnode.Service{Binary: testenv.Built(t, rig.Match2Binary), Folder: t.TempDir()}
			service.Flags = append(strings.Fields(commands[len(commands)-1][1]), "--url", weaviate.URL())
			require.NoError(t, service.Start(t.Context()))
			defer service.Kill()
			weaviate.Env = []string{"ENABLE_MODULES=reranker-transformers", "RERANKER_INFERENCE_API=" + service.URL()}
			require.NoError(t, weaviate.Start(t.Context()))
			defer weaviate.Kill()
			node := rig.NodeOf(weaviate)
			fill(t, node.Client, "Question", nil)
			rig.Match2(t, "warm", "--replica", service.URL()).OK(t)
			hits := node.Get(t, query.text)
			assertRanked(t, hits)
			assert.Contains(t, string(hits[0].Raw), "when I log out")
		})
	}
}
