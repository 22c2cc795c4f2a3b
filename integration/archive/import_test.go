package archive_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/tools/testenv"
)

func TestAnArchiveImportedTwiceIsStoredOnce(t *testing.T) {
	c := sample(t)
	again := c.run(t, "import", testenv.Path(t, sampleArchive)).OK(t)
	assert.Equal(t, "Imported 72 questions into Question, 64 with an answer.\n", again.Stdout)
	assert.Len(t, stored(t, c.node.Client, "Answer"), 64)

	questions, duplicates := stored(t, c.node.Client, "Question"), map[any]any{}
	assert.Len(t, questions, sampleQuestions)
	for _, question := range questions {
		if links, answered := question["bestAnswer"]; answered {
			assert.Len(t, links, 1)
		}
		if originals, closed := question["duplicateOf"]; closed {
			duplicates[question["sourceId"]] = originals
		}
	}
	assert.Len(t, duplicates, 4)
	assert.Equal(t, []any{"4400"}, duplicates["4410"])
}

func TestAnEditedFileReplacesItsRecords(t *testing.T) {
	c := newCollection(t, "Edited")
	c.run(t, "import",
		file(t, "a.csv", "question,answer", "Why is the sky blue?,Magic.", "Why is grass green?,Paint.")).OK(t)

	piped := exec.CommandContext(t.Context(), testenv.Built(t, rig.Match2Binary), c.args("import", "-")...)
	piped.Stdin = strings.NewReader("Question;Answer\r\nWhy is grass green?;\r\nWhy is the sky blue?;Scattering.\r\n")
	rig.Run(t, piped).OK(t)

	answers := map[string]string{}
	hits := c.search(t, "why")
	for _, found := range hits {
		answers[found.Question] = found.Answer
	}
	assert.Len(t, hits, 2)
	assert.Equal(t, map[string]string{"Why is the sky blue?": "Scattering.", "Why is grass green?": ""}, answers)
}

// fussyCollection has a vectorizer that fails on the word "poison", until it is cured.
func fussyCollection(t *testing.T, name string) (c collection, cured *atomic.Bool) {
	t.Helper()
	c, cured = newCollection(t, name), new(atomic.Bool)
	vectorizer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "poison") && !cured.Load() {
			http.Error(w, `{"error": "cannot swallow that"}`, http.StatusBadRequest)
			return
		}
		fmt.Fprint(w, `{"dims": 2, "vector": [1, 2]}`)
	}))
	t.Cleanup(vectorizer.Close)
	c.node.Do(t, http.MethodPost, "/v1/schema",
		rig.JSON{"class": name + "Reply", "properties": []rig.JSON{rig.Property("body", "text")}})
	c.node.Do(t, http.MethodPost, "/v1/schema", rig.JSON{
		"class": name, "vectorizer": "text2vec-transformers",
		"moduleConfig": rig.JSON{"text2vec-transformers": rig.JSON{"inferenceUrl": vectorizer.URL}},
		"properties": []rig.JSON{
			rig.Property("title", "text"), rig.Property("body", "text"), rig.Property("sourceId", "text"),
			rig.Property("bestAnswer", name+"Reply"),
		},
	})
	return c, cured
}

func TestBadRowsAndRefusedObjectsCostOnlyThemselves(t *testing.T) {
	c, cured := fussyCollection(t, "Fussy")
	source := file(t, "a.csv", "id,question,answer,duplicates", "1,Fine?,Yes.,4", "2,Is poison fine?,No.,", "3,,Lost.,",
		"4,Good?,,")
	outcome := c.run(t, "import", source)
	requireFailure(t, outcome, 3, "skipped 2 items")
	assert.Regexp(t, `question "2" was refused by Weaviate: .*cannot swallow that`, outcome.Stderr)
	assert.Contains(t, outcome.Stderr, "line 4: it has no question")
	assert.Contains(t, outcome.Stderr, "will not use the imported answers until")
	assert.Len(t, stored(t, c.node.Client, "Fussy"), 2)

	cured.Store(true)
	requireFailure(t, c.run(t, "import", source), 3, "skipped 1 item")
	assert.Len(t, stored(t, c.node.Client, "Fussy"), 3)
	assert.Len(t, stored(t, c.node.Client, "FussyReply"), 2)
}

func TestAnImportThatStoppedCanBeRunAgain(t *testing.T) {
	c, cured := fussyCollection(t, "Stopped")
	rows := append(numbered("Fine %d?", 64), numbered("Is poison %d fine?", 100)...)
	source := file(t, "a.csv", append([]string{"question"}, rows...)...)
	requireFailure(t, c.run(t, "import", source), 1, "refused 64 questions in a row")
	assert.Len(t, stored(t, c.node.Client, "Stopped"), 64)

	cured.Store(true)
	c.run(t, "import", source).OK(t)
	assert.Len(t, stored(t, c.node.Client, "Stopped"), len(rows))
}

func TestAFailedCheckChangesNothing(t *testing.T) {
	c, source := newCollection(t, "Unfit"), file(t, "a.csv", "question", "Why?")
	requireFailure(t, c.run(t, "import", file(t, "b.csv", "frage,antwort", "Wie?,So.")), 1, "--question-column")
	requireFailure(t, c.run(t, "import", source, "--vectorizer", "text2vec-other"), 1, "the server's modules are")
	requireFailure(t, c.run(t, "search", "why"), 1, "there is no collection Unfit")

	c.node.Do(t, http.MethodPost, "/v1/schema",
		rig.JSON{"class": "Unfit", "properties": []rig.JSON{rig.Property("title", "int")}})
	requireFailure(t, c.run(t, "import", source), 1, "no property title of type text")
	status, _ := c.node.Try(t, http.MethodGet, "/v1/schema/UnfitAnswer", nil)
	assert.Equal(t, http.StatusNotFound, status)
}

func TestTenantsAreKeptApart(t *testing.T) {
	c := newCollection(t, "Tenanted")
	for _, tenant := range []string{"north", "south"} {
		source := file(t, "a.csv", "id,question,answer", "1,Where is the office?,In the "+tenant,
			tenant+",Where is your office?,")
		c.with("--tenant", tenant).run(t, "import", source).OK(t)
	}
	for _, tenant := range []string{"north", "south"} {
		own := c.with("--tenant", tenant)
		hits := own.search(t, "--id", tenant)
		require.Len(t, hits, 1)
		assert.Equal(t, "In the "+tenant, hits[0].Answer)
		pairs := jsonLines[pair](t, own.run(t, "dedupe", "--min-score", "0").OK(t).Stdout)
		require.Len(t, pairs, 1)
		assert.ElementsMatch(t, []string{"1", tenant}, []string{pairs[0].ID, pairs[0].DuplicateID})
	}
	requireFailure(t, c.run(t, "search", "office"), 1, "name one with --tenant")
	requireFailure(t, c.with("--tenant", "west").run(t, "search", "office"), 1, "west")
	requireFailure(t, c.with("--tenant", "west").run(t, "dedupe"), 1, "west")
	requireFailure(t, sample(t).with("--tenant", "north").run(t, "search", "office"), 1, "leave out --tenant")
}

func TestAPIKeysOnAServerWithoutAVectorizer(t *testing.T) {
	c := collection{name: "Question", node: rig.StartNode(t, rig.WeaviateBinary, "ENABLE_MODULES=reranker-match2",
		"AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED=false", "AUTHENTICATION_APIKEY_ENABLED=true",
		"AUTHENTICATION_APIKEY_ALLOWED_KEYS=key-to-write,key-to-read", "AUTHENTICATION_APIKEY_USERS=writer,reader",
		"AUTHORIZATION_ADMINLIST_ENABLED=true", "AUTHORIZATION_ADMINLIST_USERS=writer",
		"AUTHORIZATION_ADMINLIST_READONLY_USERS=reader")}
	source := file(t, "a.csv", "id,question,answer", "1,Reset a password,In Settings.",
		"2,Close an account,Write to us.")

	requireFailure(t, c.run(t, "import", source), 1, "MATCH2_WEAVIATE_API_KEY")
	wrong := c.with("--api-key", "mistyped-key").run(t, "import", source)
	requireFailure(t, wrong, 1, "401")
	assert.NotContains(t, wrong.Stderr, "mistyped-key")
	requireFailure(t, c.with("--api-key", "key-to-read").run(t, "import", source), 1,
		"use an API key that has this permission")
	assert.Contains(t, c.with("--api-key", "key-to-write").run(t, "import", source).OK(t).Stderr, "by keywords only")

	t.Setenv("MATCH2_WEAVIATE_URL", c.node.URL())
	t.Setenv("MATCH2_WEAVIATE_API_KEY", "key-to-read")
	found := rig.Match2(t, "search", "forgotten password").OK(t)
	assert.Contains(t, found.Stdout, "In Settings.")
	assert.NotContains(t, found.Stdout, "Write to us.")
	assert.Contains(t, rig.Match2(t, "dedupe").OK(t).Stderr, "went through 2 of 2 questions")
}
