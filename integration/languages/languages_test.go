// Package languages_test follows an operator whose archive is not English. The archive and its queries are model-written.
package languages_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/bundle"
	"match2/internal/config"
	"match2/internal/dataset/labels"
	"match2/internal/weaviate/doctor"
)

const (
	model   = "match2-multilingual"
	fetchIt = "match2 fetch " + model
	archive = "testdata/archive.csv"
	queries = "testdata/queries.csv"
)

// useHomeWithout sets a MATCH2_HOME that has all that was fetched but the model's weights, and returns their folder.
func useHomeWithout(t *testing.T) (weights string) {
	fetched, err := config.Home()
	require.NoError(t, err)
	b, err := bundle.Home(fetched).Open(model)
	require.NoError(t, err)
	require.True(t, b.Fetched(), "run the tests with make, which fetches %s", model)
	home, weights := t.TempDir(), filepath.Dir(bundle.Home(fetched).PretrainedFolder(b.Encoders[0].Pretrained))
	require.NoError(t, os.Mkdir(filepath.Join(home, "pretrained"), 0o755))
	folders, _ := filepath.Glob(filepath.Join(fetched, "pretrained", "*"))
	for _, folder := range append(folders, filepath.Join(fetched, "runtime")) {
		if folder != weights {
			require.NoError(t, os.Symlink(folder, filepath.Join(home, strings.TrimPrefix(folder, fetched))))
		}
	}
	t.Setenv("MATCH2_HOME", home)
	t.Setenv("HF_HUB_OFFLINE", "1")
	return weights
}

func run(t *testing.T, node *rig.Node, collection string, args ...string) rig.Outcome {
	t.Helper()
	return rig.Match2(t, append(args, "--url", node.URL(), "--collection", collection)...)
}

// findings returns the doctor's on languages and vectors, each as "level: text advice".
func findings(t *testing.T, node *rig.Node, collection string) string {
	var found strings.Builder
	for line := range strings.Lines(run(t, node, collection, "doctor", "--json").Stdout) {
		if f := rig.Decode[doctor.Finding](t, line); f.Check == "language" || f.Check == "vectors" {
			fmt.Fprintf(&found, "%s: %s %s\n", f.Level, f.Text, f.Advice)
		}
	}
	return found.String()
}

type hit struct{ ID, UUID, Model string }

func search(t *testing.T, node *rig.Node, collection string, args ...string) []hit {
	t.Helper()
	hits := rig.Decode[[]hit](t, run(t, node, collection, append([]string{"search", "--json"}, args...)...).OK(t).Stdout)
	require.NotEmpty(t, hits, args)
	return hits
}

func TestTrainStartsFromTheModelForTheLanguage(t *testing.T) {
	t.Setenv("MATCH2_HOME", t.TempDir())
	// The choice comes before the trainer starts, so none need run.
	assert.Contains(t, rig.Match2(t, "train", archive, "--trainer", "/bin/false").Stderr, "starting from "+model)
}

func TestAnArchiveInManyScripts(t *testing.T) {
	weights := useHomeWithout(t)
	service := rig.StartService(t)
	modules := []string{"ENABLE_MODULES=reranker-match2,text2vec-transformers", "TRANSFORMERS_INFERENCE_API=" + service.URL()}
	local := rig.StartNode(t, rig.WeaviateBinary, modules...)
	remote := rig.StartNode(t, rig.WeaviateBinary, append(modules, "MATCH2_URL="+service.URL())...)
	vector := func(t *testing.T, encoder string) (int, string) {
		return rig.Client{Address: service.URL()}.Try(t, http.MethodPost, "/vectors", rig.JSON{"text": "Passwort", "config": rig.JSON{"pooling_strategy": encoder}})
	}

	t.Run("before the fetch, everything names it", func(t *testing.T) {
		for _, node := range []*rig.Node{local, remote} {
			refused := run(t, node, "English", "import", archive)
			assert.Regexp(t, "nothing was written: the archive does not look English.*"+fetchIt, refused.Stderr)
			assert.Equal(t, 1, refused.Code)
			notes := run(t, node, "English", "import", archive, "--model", "match2").OK(t).Stderr
			assert.Regexp(t, "does not look English .* match2 reads English only.*"+fetchIt, notes)
			_, err := node.TryGet(t, `{ Get { English { _additional { rerank(query: "Passwort", model: "`+model+`") { score } } } } }`, nil)
			assert.ErrorContains(t, err, fetchIt)
		}
		for _, refused := range []rig.Outcome{
			run(t, local, "Many", "import", archive, "--model", model),
			run(t, local, "English", "enable", "--set", "model="+model),
			run(t, local, "English", "search", "Passwort", "--model", model),
		} {
			assert.Contains(t, refused.Stderr, fetchIt)
			assert.Equal(t, 1, refused.Code)
		}
		_, reply := vector(t, model)
		assert.Contains(t, reply, fetchIt)
		assert.Regexp(t, "warning: .*match2 reads English only.*"+fetchIt+".*\nwarning: .*its vectors are for English only", findings(t, local, "English"))
	})

	t.Run("an archive that only starts in English", func(t *testing.T) {
		rows := "id,question\n"
		for i := range 100 {
			rows += fmt.Sprintf("%d,%s\n", i, map[bool]string{true: "How do I reset my password?", false: "Как сбросить пароль?"}[i < 64])
		}
		file := filepath.Join(t.TempDir(), "late.csv")
		require.NoError(t, os.WriteFile(file, []byte(rows), 0o600))
		assert.Contains(t, run(t, local, "Late", "import", file, "--vectorizer", "none").Stderr, "nothing was written")
	})

	rig.Match2(t, "fetch", model, "--from", weights).OK(t)
	asked, err := labels.Read(t.Context(), queries, labels.Options{})
	require.NoError(t, err)
	require.NotEmpty(t, asked.Queries)

	for where, node := range map[string]*rig.Node{"in process": local, "remote": remote} {
		t.Run("a question finds its duplicate in another language, "+where, func(t *testing.T) {
			notes := run(t, node, "Many", "import", archive).OK(t).Stderr
			assert.Contains(t, notes, "Many gets the model "+model)
			assert.NotContains(t, notes, "English only")
			run(t, node, "Many", "warm").OK(t)
			for _, query := range asked.Queries {
				// So few candidates that the vectors must find the duplicate first.
				best := search(t, node, "Many", query.Text, "--candidates", "3", "--limit", "3")[0]
				assert.Contains(t, query.Grades, best.ID, query.Text)
				assert.Equal(t, model, best.Model)
			}
		})
	}

	t.Run("keywords match inside text without spaces", func(t *testing.T) {
		for keyword, id := range map[string]string{"ダウンロード": "invoice", "打印机": "printer", "มาถึง": "parcel", "حسابي": "account"} {
			hits := local.Get(t, fmt.Sprintf(`{ Get { Many(bm25: {query: %q}, limit: 1) { sourceId } } }`, keyword))
			require.Len(t, hits, 1, keyword)
			assert.Contains(t, string(hits[0].Raw), id)
		}
	})

	t.Run("explain and compare take the collection's model", func(t *testing.T) {
		page := filepath.Join(t.TempDir(), "page.html")
		run(t, local, "Many", "explain", "نسيت كلمة المرور", "--id", "password", "--html", page).OK(t)
		written, err := os.ReadFile(page)
		require.NoError(t, err)
		assert.Contains(t, string(written), model)
		for _, word := range []string{"Passwort", "المرور"} {
			assert.Contains(t, string(written), ">"+word+"</bdi>", "a heat map's label is a whole word")
		}
		assert.Regexp(t, model+" .*match2[^-]", run(t, local, "Many", "compare", queries, "--queries", "2").OK(t).Stdout)
	})

	t.Run("the doctor notices another encoder's vector", func(t *testing.T) {
		assert.Regexp(t, "^ok: the 9 stored vectors .*\n$", findings(t, local, "Many"))
		_, reply := vector(t, "masked_mean")
		object := "/v1/objects/Many/" + search(t, local, "Many", "Passwort")[0].UUID
		stored := rig.Decode[rig.JSON](t, local.Do(t, http.MethodGet, object, nil))
		stored["vector"] = rig.Decode[rig.JSON](t, reply)["vector"]
		local.Do(t, http.MethodPut, object, stored)
		assert.Contains(t, findings(t, local, "Many"), "problem: 1 of 9 stored vectors")
	})

	t.Run("a misspelt encoder does not pass for the English one", func(t *testing.T) {
		status, reply := vector(t, "match2-multilangual")
		assert.Equal(t, http.StatusBadRequest, status)
		assert.Contains(t, reply, model)
	})
}
