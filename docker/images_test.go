package docker_test

import (
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/tools/testenv"
)

const (
	apiKey    = "0123abcd"
	sameScore = 1e-4
	query     = `{ Get { Question(hybrid: {query: "job dies at logout", vector: [1, 0]}) {
		_additional { id rerank(property: "title", query: "my job dies when I log out") { score } } } } }`
)

// up starts the services of a mode, each after those that it depends on.
func up(t *testing.T, mode string) map[string]*container {
	t.Helper()
	definitions := services(t, "compose."+mode+".yaml")
	weaviate := definitions["weaviate"]
	// The test pulls nothing, so an unchanged build of Weaviate stands in for the official image's program.
	isStock := !strings.HasPrefix(weaviate.Image, "match2")
	if isStock {
		weaviate.Image = "match2-weaviate-remote:local"
		definitions["weaviate"] = weaviate
	}
	containers := create(t, definitions)
	if isStock {
		run(t, "buildah", "copy", containers["weaviate"].id, testenv.Built(t, rig.StockBinary), "/bin/weaviate")
	}
	require.Len(t, weaviate.DependsOn, len(containers)-1)
	for name := range weaviate.DependsOn {
		containers[name].start(t)
	}
	containers["weaviate"].start(t)
	return containers
}

// scoreWithAnswers returns a hybrid query's scores, once a newly linked answer has changed them.
func scoreWithAnswers(t *testing.T, node rig.Client, moduleConfig rig.JSON) map[string]float64 {
	t.Helper()
	node.Do(t, http.MethodPost, "/v1/schema",
		rig.JSON{"class": "Answer", "properties": []rig.JSON{rig.Property("body", "text")}})
	node.Do(t, http.MethodPost, "/v1/schema", rig.JSON{"class": "Question", "moduleConfig": moduleConfig,
		"properties": []rig.JSON{rig.Property("title", "text"), rig.Property("bestAnswer", "Answer")}})
	titles := map[string]string{"job": "How do I keep a job running?", "undo": "How do I undo a commit?"}
	for name, title := range titles {
		node.Do(t, http.MethodPost, "/v1/objects", rig.JSON{
			"class": "Question", "id": rig.ID(name), "vector": []int{1, len(name)},
			"properties": rig.JSON{"title": title},
		})
	}
	job := rig.ID("job")
	alone := node.Get(t, query).Scores()[job]

	node.Put(t, "Answer", "", map[string]rig.JSON{"nohup": {"body": "Start it with nohup, and it survives a logout."}})
	node.Do(t, http.MethodPut, "/v1/objects/Question/"+job+"/references/bestAnswer", rig.Links("Answer", "nohup"))
	// On stock Weaviate, the service learns of the answer at its next sweep.
	for deadline := time.Now().Add(patience); ; time.Sleep(time.Second) {
		if hits := node.Get(t, query); math.Abs(hits.Scores()[job]-alone) > 2*sameScore {
			assert.Equal(t, []string{job, rig.ID("undo")}, hits.IDs())
			return hits.Scores()
		}
		require.True(t, time.Now().Before(deadline), "the answer did not change the score")
	}
}

func TestEachModeReranksWithLinkedAnswersAndStopsCleanly(t *testing.T) {
	isolate(t)
	var first map[string]float64
	for _, mode := range modes {
		t.Run(mode, func(t *testing.T) {
			containers := up(t, mode)
			moduleConfig := rig.JSON{
				"reranker-match2": rig.JSON{"questionProperties": []string{"title"}, "answer": "bestAnswer.body"},
			}
			if mode == "stock" {
				moduleConfig = nil
			}
			scores := scoreWithAnswers(t, rig.Client{Address: "http://" + containers["weaviate"].address + ":8080"},
				moduleConfig)
			if first == nil {
				first = scores
			}
			assert.InDeltaMapValues(t, first, scores, sameScore)

			for name, c := range containers {
				// Only the remote build holds no model.
				if name != "weaviate" || mode == "in-process" {
					_, volume, _ := strings.Cut(c.Volumes[0], ":")
					stores := rig.Run(t, c.command("find", volume, "-name", "encodings.sqlite")).OK(t).Stdout
					assert.NotEmpty(t, stores, "%s keeps its store on its volume", name)
				}
				rig.Run(t, c.command("test", "-s", "/usr/share/doc/match2/LICENSE")).OK(t)
			}
			containers["weaviate"].stop(t)
			for name := range containers["weaviate"].DependsOn {
				containers[name].stop(t)
			}
		})
	}
}

func TestTheServicesImageIsClosedByDefault(t *testing.T) {
	isolate(t)
	definition := services(t, "services.yaml")["scorer"]
	definition.Volumes = []string{"store:/var/lib/match2"}
	scorer := create(t, map[string]service{"scorer": definition})["scorer"]
	status := func() int {
		status, _ := rig.Client{Address: "http://" + scorer.address + ":8090"}.Try(t, http.MethodGet, "/meta", nil)
		return status
	}
	scorer.start(t)
	assert.Equal(t, http.StatusUnauthorized, status())
	scorer.stop(t)

	scorer.Environment = nil
	refused := rig.Run(t, scorer.main())
	assert.Equal(t, 2, refused.Code)
	assert.Contains(t, refused.Stderr, "set MATCH2_API_KEY")

	scorer.Command = append(slices.Clone(scorer.image.Cmd), "--allow-anonymous")
	scorer.start(t)
	assert.Equal(t, http.StatusOK, status())
	scorer.stop(t)
}
