package experiments

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/bundle"
	"match2/internal/config"
	"match2/internal/eval/compare"
	"match2/internal/eval/explain"
	"match2/internal/eval/stats"
	"match2/internal/weaviate/collection"
	"match2/internal/weaviate/importer"
	"match2/tools/testenv"
)

func TestCompareALinkedArchiveThroughWeaviate(t *testing.T) {
	url, out := rig.SharedNode(t).Address, t.TempDir()
	tickets := testenv.Path(t, "examples/helpdesk/sample/tickets.jsonl")
	rig.Match2(t, "import", tickets, "--url", url).OK(t)
	// compare hides a query from its original's wordings, and search does not.
	rig.Match2(t, "enable", "--url", url, "--set", "wordings=null").OK(t)
	links := write(t, "links.csv", "id,duplicates\n4340,4236\n4357,4290\n4410,4400\n4430,4294\n")
	text := rig.Match2(t, "compare", links, "--url", url, "--queries", "3", "--candidates", "4",
		"--html", filepath.Join(out, "r.html"), "--json", filepath.Join(out, "r.json"), "--trec",
		filepath.Join(out, "runs")).OK(t).Stdout

	report := rig.Decode[compare.Report](t, read(t, filepath.Join(out, "r.json")))
	assert.Equal(t, []int{3, 12}, []int{report.Counts.Queries, report.Counts.Pairs})
	assert.Positive(t, report.Counts.DuplicatesFound)
	assert.Positive(t, report.Arms[0].Latency["cached"].Calls)
	assert.Positive(t, report.Arms[0].Latency["uncached"].Calls)
	assert.Contains(t, text, "match2 against cross-encoder: too few queries to tell")
	assert.Contains(t, read(t, filepath.Join(out, "r.html")), "too few queries to tell")
	for _, arm := range compare.DefaultArms {
		assert.Equal(t, 12, strings.Count(read(t, filepath.Join(out, "runs", arm+".run")), " Q0 "), arm)
	}

	query := report.Queries[0]
	assert.NotContains(t, query.Candidates, query.ID)
	for _, model := range []string{"match2", "cross-encoder"} {
		served := map[string]float64{}
		hits := rig.Match2(t, "search", "--id", query.ID, "--url", url, "--candidates", "4", "--model", model,
			"--json").OK(t).Stdout
		for _, hit := range rig.Decode[[]collection.Hit](t, hits) {
			served[hit.ID] = hit.Score
		}
		for i, id := range query.Candidates {
			require.Contains(t, served, id)
			assert.InDelta(t, served[id], query.Scores[model][i], 1e-4, "%s scores offline as it does in Weaviate",
				model)
		}
	}

	explained := rig.Match2(t, "explain", query.Text, "--id", query.Candidates[0], "--url", url, "--json",
		"-").OK(t).Stdout
	assert.InDelta(t, query.Scores["match2"][0], rig.Decode[explain.Explanation](t, explained).Score, 1e-4)
}

func TestCompareNamesWhatItLeftOut(t *testing.T) {
	node := rig.SharedNode(t)
	importSmallArchive(t, node, "Faulty")
	refusing := httptest.NewServer(http.NotFoundHandler())
	defer refusing.Close()
	queries := write(t, "queries.csv", fmt.Sprintf("id,question,duplicates\n"+
		"a,\"my \"\"script\"\" } dies at logout\",nohup\nb,no space left,%s\nb,no space left,%[1]s\nc,end a "+
		"process,deleted\nd,no label,\n",
		importer.QuestionUUID("disk")))
	args := []string{
		"compare", queries, "--url", node.Address, "--collection", "Faulty", "--arm", "cosine", "--arm",
		"down=" + refusing.URL, "--json", "-",
	}

	outcome := rig.Match2(t, args...)
	require.Equal(t, 3, outcome.Code, outcome.Stderr)
	report := rig.Decode[compare.Report](t, outcome.Stdout)
	assert.Equal(t, map[string]int{
		"repeated_row": 1, "unlabelled_query": 1, "unknown_duplicate": 1, "no_known_duplicate": 1, "failed_arm": 1,
	},
		report.Problems.Counts())
	require.Len(t, report.Arms, 1)
	assert.Equal(t, 1.0, report.Arms[0].Ranking["mrr"].Value, "one duplicate is named by its id, and one by its UUID")

	outcome = rig.Match2(t, append(args, "--id-prefix", "other:")...)
	assert.Equal(t, 1, outcome.Code)
	assert.Contains(t, outcome.Stderr, "the archive has none of the 3 labelled duplicates")
}

func TestLabelsNameQuestionsByTheUsersOwnIDs(t *testing.T) {
	node := rig.SharedNode(t)
	node.Do(t, http.MethodPost, "/v1/schema", rig.JSON{
		"class": "Post", "vectorizer": "none",
		"properties":   []rig.JSON{rig.Property("title", "text"), rig.Property("postId", "int")},
		"moduleConfig": rig.JSON{"reranker-match2": rig.JSON{"questionProperties": []string{"title"}}},
	})
	for id, title := range map[int]string{1000000: "How do I stop a job?", 7: "How do I pay a fee?"} {
		node.Do(t, http.MethodPost, "/v1/objects",
			rig.JSON{"class": "Post", "properties": rig.JSON{"title": title, "postId": id}})
	}
	where := []string{"--url", node.Address, "--collection", "Post", "--json", "-"}
	queries := write(t, "queries.csv", "question,duplicates\nHow can I stop a job?,1000000\n")
	args := append([]string{"compare", queries, "--arm", "match2"}, where...)
	assert.Contains(t, rig.Match2(t, args...).Stderr, "--id-property, such as postId")

	report := rig.Match2(t, append(args, "--id-property", "postId")...).OK(t).Stdout
	assert.Equal(t, 1, rig.Decode[compare.Report](t, report).Counts.DuplicatesFound)
	explained := rig.Match2(t, append([]string{"explain", "fee", "--id", "7", "--id-property", "postId"}, where...)...)
	assert.Equal(t, "How do I pay a fee?", rig.Decode[explain.Explanation](t, explained.OK(t).Stdout).Question)
}

func TestOneModelByNameFolderAndServiceTies(t *testing.T) {
	queries := write(t, "queries.csv", "question,duplicates,candidates\nmy script dies at "+
		"logout,nohup,kill|nohup|disk\nno space left,disk,disk|kill\n")
	outcome := rig.Match2(t, "compare", queries, "--archive", write(t, "archive.csv", smallArchive), "--json", "-",
		"--arm", "match2", "--arm", "folder="+testenv.Path(t, "models/match2"),
		"--arm", "service="+rig.SharedService(t).URL()+",model=match2,answers=field").OK(t)
	report := rig.Decode[compare.Report](t, outcome.Stdout)
	require.Len(t, report.Comparisons, 2)
	for _, comparison := range report.Comparisons {
		assert.InDeltaSlice(t, report.Queries[0].Scores["match2"], report.Queries[0].Scores[comparison.Against], 1e-4)
		assert.Equal(t, stats.Difference{P: 1}, comparison.Differences[report.Metric])
	}
}

// The folder is what match2-train leaves: its weights are named, but nothing has fetched them.
func TestAFolderBringsItsWeightsAndItsThreshold(t *testing.T) {
	env, err := config.Load()
	require.NoError(t, err)
	// Not rig.EmptyHome, through whose link this test would fetch into the real home.
	home, folder := t.TempDir(), t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(home, "pretrained"), 0o700))
	fetched, err := fs.Glob(os.DirFS(env.Home), "pretrained/*")
	require.NoError(t, err)
	for _, name := range append(fetched, "runtime") {
		require.NoError(t, os.Symlink(filepath.Join(env.Home, name), filepath.Join(home, name)))
	}
	require.NoError(t, os.CopyFS(folder, os.DirFS(testenv.Path(t, "models/cross-encoder"))))
	manifest := strings.NewReplacer(`"repository": "cross-encoder/`, `"repository": "ours/`, `"threshold": 0.5`,
		`"threshold": 0.7`).
		Replace(read(t, filepath.Join(folder, "manifest.json")))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "manifest.json"), []byte(manifest), 0o600))
	t.Setenv("MATCH2_HOME", home)
	t.Setenv("MATCH2_FETCH_FROM", env.Home)

	pairs := write(t, "pairs.csv", "question,archived_question,label\nWhy?,How come?,1\n")
	outcome := rig.Match2(t, "compare", pairs, "--arm", "match2", "--arm", "ours="+folder, "--json", "-").OK(t)
	assert.Contains(t, outcome.Stderr, "Fetching model.safetensors of ours/")
	arms := rig.Decode[compare.Report](t, outcome.Stdout).Arms
	shipped := rig.Decode[bundle.Manifest](t, read(t, testenv.Path(t, "models/match2/manifest.json"))).Threshold
	assert.Equal(t, []float64{shipped, 0.7}, []float64{arms[0].AtThreshold.Threshold, arms[1].AtThreshold.Threshold})

	explained := rig.Match2(t, "explain", "Why?", "--question", "How come?", "--json", "-").OK(t).Stdout
	assert.InDelta(t, shipped, rig.Decode[explain.Explanation](t, explained).Threshold, 0)
}

func TestExplainFindsAQuestionThatNoSearchWould(t *testing.T) {
	url, archive := rig.SharedNode(t).Address, "id,question,answer\n"
	for i := range 260 {
		archive += fmt.Sprintf("q%d,Help,%d\n", i, i)
	}
	rig.Match2(t, "import", write(t, "archive.csv", archive), "--url", url, "--collection", "Alike").OK(t)
	for _, answer := range []string{"0", "130", "259"} {
		explained := rig.Match2(t, "explain", "Help me", "--id", "q"+answer, "--url", url, "--collection", "Alike",
			"--json", "-").OK(t).Stdout
		assert.Equal(t, answer, rig.Decode[explain.Explanation](t, explained).Answer)
	}
}

func TestCompareAdvisesOnlyAFlagThatWasNotGiven(t *testing.T) {
	args := []string{
		"compare", write(t, "pairs.csv", "question,archived_question,label\nWhy?,How come?,1\n"), "--arm", "cosine",
	}
	const flag = "--without-duplicate"
	assert.Contains(t, rig.Match2(t, args...).OK(t).Stdout, flag)
	assert.NotContains(t, rig.Match2(t, append(args, flag, "0.5")...).OK(t).Stdout, flag)
}

func TestMistakesAreRefusedBeforeTheWork(t *testing.T) {
	const content = "question,archived_question,label\nWhy?,How come?,1\n"
	pairs := write(t, "pairs.csv", content)
	for wanted, args := range map[string][]string{
		"would overwrite the input":      {"compare", pairs, "--json", pairs},
		"cannot write --html":            {"compare", pairs, "--html", filepath.Join(t.TempDir(), "missing", "r.html")},
		`"90" for "--precision"`:         {"compare", pairs, "--precision", "90"},
		`"70" for "--without-duplicate"`: {"compare", pairs, "--without-duplicate", "70"},
		`unknown model "mach2"`:          {"compare", pairs, "--arm", "mach2"},
		"their texts with --archive":     {"compare", write(t, "q.csv", "question,candidates\nWhy?,1|2\n")},
		"with --question or with --id":   {"explain", "Why?"},
		"has no matching patterns":       {"explain", "Why?", "--question", "How come?", "--model", "cross-encoder"},
		"the log holds no query":         {"report", pairs},
	} {
		outcome := rig.Match2(t, args...)
		assert.NotZero(t, outcome.Code, wanted)
		assert.Contains(t, outcome.Stderr, wanted)
	}
	assert.Equal(t, content, read(t, pairs))
}
