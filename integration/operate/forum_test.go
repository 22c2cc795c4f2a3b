package operate_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/eval/compare"
	"match2/internal/weaviate/collection"
	"match2/internal/weaviate/doctor"
	"match2/tools/testenv"
)

// newForum is an application's own schema, in which most replies are no answers. The texts are model-written.
func newForum(t *testing.T, c cluster, name string) archive {
	reply := name + "Reply"
	c.Do(t, http.MethodPost, "/v1/schema", rig.JSON{"class": reply, "properties": []rig.JSON{
		rig.Property("text", "text"), rig.Property("accepted", "boolean"), rig.Property("likes", "int"),
	}})
	c.Do(t, http.MethodPost, "/v1/schema", rig.JSON{"class": name, "properties": []rig.JSON{
		rig.Property("title", "text"), rig.Property("body", "text"), rig.Property("replies", reply),
		rig.Property("postId", "int"), rig.Property("slug", "text"), rig.Property("postedAt", "date"),
		rig.Property("duplicateOf", "uuid"),
	}})
	c.Put(t, reply, "", map[string]rig.JSON{
		"bump":  {"text": "Bump, same here", "likes": 40},
		"cron":  {"text": "Start the job from cron.", "accepted": true, "likes": 1},
		"nohup": {"text": answers["nohup"], "accepted": true, "likes": 7},
		"same":  {"text": "I have the same problem", "accepted": false},
	})
	c.Put(t, name, "", map[string]rig.JSON{
		"nohup": {
			"title": titles["nohup"], "body": "My job ends at logout.", "postId": 5_000_000_001, "slug": "the",
			"replies": rig.Links(reply, "bump", "cron", "nohup"), "postedAt": "2025-01-31T09:00:00Z",
		},
		"open": {
			"title": titles["open"], "postId": 2, "slug": "post-2", "replies": rig.Links(reply, "same"),
			"postedAt": "2025-02-01T00:00:00Z",
		},
		"help": {
			"title": "Help", "body": "How do I take back my last commit?", "postId": 3, "slug": "post-3",
			"postedAt": "2025-01-30T23:59:59Z",
		},
	})
	return archive{cluster: c, name: name}
}

func (a archive) hits(t *testing.T, args ...string) (hits []collection.Hit, ids []string) {
	t.Helper()
	hits = rig.Decode[[]collection.Hit](t, a.run(t, "search", append(args, "--json")...).OK(t).Stdout)
	for _, hit := range hits {
		ids = append(ids, hit.ID)
	}
	return hits, ids
}

func TestAForumWithItsOwnSchema(t *testing.T) {
	const flags = "--question-property title,body --answer replies.text " +
		"--set answerWhere=accepted=true --set answerOrderBy=likes"
	a := newForum(t, ours(t), "Forum")
	advised := a.doctor(t, a.name).has(t, doctor.Note, "suggestion", flags)
	assert.Contains(t, advised.Text, "1 of 3 questions")

	a.run(t, "enable", "--answer", "replies.text").OK(t)
	assert.Equal(t, rig.JSON{
		"questionProperties": []any{"title", "body"}, "titleAlone": true,
		"answer": "replies.text", "answerWhere": "accepted=true",
	}, a.moduleConfig(t)[module])
	// Once it is removed, the same --answer does not bring it back.
	a.run(t, "enable", "--set", "answerWhere=null").OK(t)
	a.run(t, "enable", "--answer", "replies.text").OK(t)
	a.follow(t, a.doctor(t, a.name).has(t, doctor.Warning, "answers", "any reply is scored"))
	a.doctor(t, a.name).has(t, doctor.Warning, "answers", "1 of 3 questions")
	a.follow(t, advised)

	t.Run("only accepted answers count", func(t *testing.T) {
		used, shown := map[string]string{}, map[string]string{}
		for _, hit := range a.Get(t, a.search("limit: 9", `rerank(query: "logout") { answerId }`)) {
			used[hit.ID] = hit.AnswerID
		}
		assert.Equal(t, map[string]string{rig.ID("nohup"): rig.ID("nohup"), rig.ID("open"): "", rig.ID("help"): ""},
			used)
		hits, _ := a.hits(t, query, "--id-property", "slug")
		for _, hit := range hits {
			shown[hit.ID] = hit.Answer
		}
		assert.Equal(t, map[string]string{"the": answers["nohup"], "post-2": ""}, shown)
	})

	t.Run("a title loses nothing by the body", func(t *testing.T) {
		titleOnly := a.Get(t, a.search("limit: 9", `rerank(query: "`+query+`", properties: ["title"]) { score }`))
		for id, score := range a.rerank(t, "title") {
			assert.GreaterOrEqual(t, score, titleOnly.Scores()[id]-sameScore)
		}
	})

	t.Run("its own ids", func(t *testing.T) {
		for _, c := range [][3]string{
			{"postId", "2", "5000000001"}, {"postId", "5000000001", "2"},
			{"slug", "post-2", "the"}, {"slug", "the", "post-2"},
		} {
			_, ids := a.hits(t, "--id-property", c[0], "--id", c[1])
			assert.Contains(t, ids, c[2], c)
			assert.NotContains(t, ids, c[1], c)
		}
		labels := filepath.Join(t.TempDir(), "labels.csv")
		require.NoError(t, os.WriteFile(labels, []byte("id,duplicates\n2,5000000001\n"), 0o600))
		compared := a.run(t, "compare", labels, "--id-property", "postId", "--arm", "match2", "--json", "-").OK(t)
		queries := rig.Decode[compare.Report](t, compared.Stdout).Queries
		assert.Equal(t, []string{"5000000001"}, queries[0].Candidates)
		for _, unknown := range []rig.Outcome{a.run(t, "search", "--id", "2"), a.run(t, "compare", labels)} {
			requireFailure(t, unknown, 1, "--id-property, such as postId")
			assert.NotContains(t, unknown.Stderr, "--id-prefix")
		}
		requireFailure(t, a.run(t, "search", "--id", "x", "--id-property", "postId"), 1, "a value of postId")
		requireFailure(t, a.run(t, "search", "--id", "2", "--id-property", "replies"), 1, "not text, int or uuid")
	})

	t.Run("a date is a whole day", func(t *testing.T) {
		for sign, want := range map[string][]string{
			"=": {"the"}, "!=": {"post-2", "post-3"}, "<=": {"the", "post-3"}, ">": {"post-2"},
		} {
			_, ids := a.hits(t, "job commit", "--id-property", "slug", "--where", "postedAt"+sign+"2025-01-31")
			assert.ElementsMatch(t, want, ids, sign)
		}
	})

	t.Run("the Python client's arguments", func(t *testing.T) {
		script := exec.CommandContext(t.Context(), testenv.Built(t, ".venv/bin/python"), "testdata/arguments.py",
			a.Address, a.GRPC, a.name, query)
		got := rig.Decode[map[string][]float64](t, rig.Run(t, script).OK(t).Stdout)
		require.Len(t, got["plain"], 3)
		assert.InDeltaSlice(t, got["plain"][:1], got["topN"], sameScore)
		assert.InDeltaSlice(t, got["plain"][:2], got["minScore"], sameScore)
		assert.InDeltaSlice(t, got["plain"][1:], got["exclude"], sameScore)
		other := a.Get(t, a.search("limit: 9", `rerank(query: "`+query+`", model: "cosine") { score }`))
		assert.InDeltaSlice(t, []float64{other[0].Score, other[1].Score}, got["model"], sameScore)
	})

	t.Run("a closed duplicate leads to its original", func(t *testing.T) {
		before, _ := a.hits(t, titles["open"])
		require.Equal(t, rig.ID("open"), before[0].ID)
		a.edit(t, "open", rig.JSON{"duplicateOf": rig.ID("nohup")})
		hits, ids := a.hits(t, titles["open"])
		assert.Equal(t, []string{rig.ID("nohup"), rig.ID("open")}, ids[:2])
		assert.InDelta(t, before[0].Score, hits[0].Score, sameScore)

		// The original need not be a candidate, but must meet the conditions.
		hits, ids = a.hits(t, titles["open"], "--candidates", "1")
		assert.Equal(t, []string{rig.ID("nohup"), rig.ID("open")}, ids)
		assert.Equal(t, answers["nohup"], hits[0].Answer)
		_, ids = a.hits(t, titles["open"], "--candidates", "1", "--where", "postId==2")
		assert.Equal(t, []string{rig.ID("open")}, ids)
		_, ids = a.hits(t, "--id", rig.ID("nohup"))
		assert.NotContains(t, ids, rig.ID("nohup"))
	})

	review := func(t *testing.T, a archive, id, duplicate string) {
		t.Helper()
		a.run(t, "enable", strings.Fields(flags)...).OK(t)
		decisions := filepath.Join(t.TempDir(), "decisions.csv")
		rows := "id,duplicate_id,decision\n" + rig.ID(id) + "," + rig.ID(duplicate) + ",yes\n"
		require.NoError(t, os.WriteFile(decisions, []byte(rows), 0o600))
		a.run(t, "apply", decisions).OK(t)
	}

	t.Run("a reply that is no answer lets an original hide no duplicate", func(t *testing.T) {
		a := newForum(t, ours(t), "Reviewed")
		review(t, a, "open", "nohup")
		_, ids := a.hits(t, query)
		assert.Equal(t, []string{rig.ID("nohup")}, ids)
	})

	t.Run("a duplicate that is answered after its review is found", func(t *testing.T) {
		a := newForum(t, ours(t), "Late")
		review(t, a, "help", "open")
		_, ids := a.hits(t, "commit")
		assert.Equal(t, []string{rig.ID("help")}, ids)
		archive{cluster: a.cluster, name: "LateReply"}.edit(t, "same", rig.JSON{"accepted": true})
		_, ids = a.hits(t, "commit")
		assert.Equal(t, []string{rig.ID("open"), rig.ID("help")}, ids)
	})

	t.Run("stock Weaviate agrees", func(t *testing.T) {
		other := newForum(t, stock(t), "Forum")
		other.edit(t, "open", rig.JSON{"duplicateOf": rig.ID("nohup")})
		other.doctor(t, a.name).has(t, doctor.Note, "suggestion", flags)
		service := other.followed(t, "--answer", "replies.text", "--set", "answerOrderBy=likes")
		assert.InDeltaMapValues(t, a.rerank(t, "title"), other.rerank(t, "title"), sameScore)
		assert.EqualValues(t, 1, rig.Metric(t, service.URL()+"/metrics", "match2_texts_total", `source="encoder"`),
			"the sweep has encoded all but the query")
	})
}
