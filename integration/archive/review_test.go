package archive_test

import (
	"encoding/csv"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
)

// Model-written. 007 is answered, and 8 asks the same in words that it does not have.
var helpDesk = []string{
	"id,question,answer,url,wordings",
	"007,How do I reset my password?,Choose Forgot password on the first page.,https://help.example/7,Where do I change my password?",
	"8,How can I reset my password after being locked out by the captcha?,,https://help.example/8,",
	"9,How do I reset my router?,Hold its button for ten seconds.,https://help.example/9,",
	"10,How do I reset my router's password?,Open its admin page.,https://help.example/10,",
	"11,Where is my invoice?,Open Billing.,https://help.example/11,",
}

// review marks a list of pairs as a person would, by "original duplicate", and saves it with semicolons.
func review(t *testing.T, path string, decisions map[string]string) (rows map[string][]string) {
	t.Helper()
	table, err := csv.NewReader(strings.NewReader(read(t, path))).ReadAll()
	require.NoError(t, err)
	rows = map[string][]string{}
	for _, row := range table[1:] {
		pair := row[2] + " " + row[4]
		rows[pair], row[slices.Index(table[0], "decision")] = row, decisions[pair]
	}
	for pair := range decisions {
		require.Contains(t, rows, pair)
	}
	var saved strings.Builder
	writer := csv.NewWriter(&saved)
	writer.Comma, writer.UseCRLF = ';', true
	require.NoError(t, writer.WriteAll(table))
	require.NoError(t, os.WriteFile(path, []byte(saved.String()), 0o600))
	return rows
}

func TestAnArchiveLearnsFromAReview(t *testing.T) {
	c, pairs := newCollection(t, "Reviewed"), filepath.Join(t.TempDir(), "pairs.csv")
	t.Setenv("MATCH2_HOME", rig.EmptyHome(t)) // After the shared node has started, which other tests use too.
	night := func(rows ...string) string {
		return c.run(t, "import", file(t, "desk.csv", rows...), "--keep", "url", "--prune").OK(t).Stderr
	}
	const reworded = "captcha locked me out"
	night(helpDesk...)
	before, original := stored(t, c.node.Client, c.name), c.question(t, "", "007")
	first := c.search(t, reworded)
	assert.Equal(t, hit{ID: "8", Answer: ""}, hit{ID: first[0].ID, Answer: first[0].Answer})

	c.run(t, "dedupe", "--min-score", "0", "--format", "review", "--output", pairs).OK(t)
	requireFailure(t, c.run(t, "apply", pairs), 1, "no pair is marked")
	german := file(t, "pairs.csv", "id,duplicate_id,decision", "007,8,ja")
	requireFailure(t, c.run(t, "apply", german), 1, `the decision is "ja"`)
	requireFailure(t, c.run(t, "dedupe", "--output", german), 1, "decisions that would be lost")
	rows := review(t, pairs, map[string]string{"'007 8": "Yes", "'007 10": "no"})
	assert.Equal(t, []string{
		"'007", "Choose Forgot password on the first page.", "", "https://help.example/7", "https://help.example/8",
	}, rows["'007 8"][7:])
	requireFailure(t, c.run(t, "dedupe", "--output", pairs), 1, "2 decisions that would be lost")
	requireFailure(t, c.run(t, "import", pairs), 1, "not an archive")

	assert.Contains(t, c.run(t, "apply", pairs, "--dry-run").OK(t).Stdout,
		"Would store 2 decisions in Reviewed: 1 yes and 1 no.")
	assert.Equal(t, before, stored(t, c.node.Client, c.name))
	assert.NotContains(t, c.node.Do(t, http.MethodGet, "/v1/schema/Reviewed", nil), "isDuplicate")
	assert.Contains(t, c.run(t, "apply", pairs).OK(t).Stdout, "8 is a duplicate of 007")
	applied := stored(t, c.node.Client, c.name)
	assert.Contains(t, c.run(t, "apply", pairs).OK(t).Stdout, "Stored 0 decisions")
	assert.Contains(t, night(helpDesk...), "0 new, 0 changed, 5 unchanged")
	assert.Equal(t, applied, stored(t, c.node.Client, c.name))
	assert.Equal(t, []any{"007"}, c.question(t, "", "8").Properties["originals"])
	assert.Equal(t, original.Vector, c.question(t, "", "007").Vector)

	found := c.search(t, reworded)
	assert.Equal(t, "Choose Forgot password on the first page.", found[0].Answer)
	assert.NotContains(t, idsOf(found), "8")
	assert.Greater(t, found[0].Score, 2*first[slices.Index(idsOf(first), "007")].Score)
	assert.Contains(t, idsOf(c.search(t, reworded, "--duplicates")), "8")
	wording := strings.Split(helpDesk[2], ",")[1]
	reply := c.node.Do(t, http.MethodPost, "/v1/graphql", rig.JSON{"query": `{ Get { Reviewed(bm25: {query: "captcha"},
		where: {path: ["isDuplicate"], operator: NotEqual, valueBoolean: true}) {
		sourceId _additional { rerank { wording } } } } }`})
	assert.JSONEq(t, `{"data": {"Get": {"Reviewed": [
		{"sourceId": "007", "_additional": {"rerank": [{"wording": "`+wording+`"}]}}]}}}`, reply)
	explained := rig.Decode[struct {
		Wording string
		Score   float64
	}](t, c.run(t, "explain", reworded, "--id", "007", "--json", "-").OK(t).Stdout)
	assert.Equal(t, wording, explained.Wording)
	assert.InDelta(t, found[0].Score, explained.Score, 1e-4)

	again := scoresOf(t, c.run(t, "dedupe", "--min-score", "0").OK(t).Stdout)
	assert.Len(t, again, 5, "of four questions' six pairs, one was rejected")
	assert.NotContains(t, again, [2]string{"007", "10"})
	night(append(slices.Clone(helpDesk), "12,Where can I find my invoice?,,,")...)
	onlyNew := c.run(t, "dedupe", "--new").OK(t)
	assert.Contains(t, onlyNew.Stderr, "1 of 1 new question")
	proposed := jsonLines[pair](t, onlyNew.Stdout)[0]
	assert.Equal(t, []string{"12", "11", "11"}, []string{proposed.ID, proposed.DuplicateID, proposed.OriginalID})
	night(helpDesk...)

	// As labels, the decisions give the scores that they gave before they were applied.
	scoreOfOriginal := func() string {
		folder := t.TempDir()
		c.run(t, "compare", pairs, "--arm", "match2", "--trec", folder).OK(t)
		lines := strings.Split(read(t, filepath.Join(folder, "match2.run")), "\n")
		return lines[slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "8 Q0 007 ") })]
	}
	measured := scoreOfOriginal()
	assert.Contains(t, c.run(t, "apply", pairs, "--undo").OK(t).Stdout, "Took back 2 decisions")
	assert.Equal(t, before, stored(t, c.node.Client, c.name))
	assert.Equal(t, measured, scoreOfOriginal())
}

func TestDuplicateLinksBecomeWordingsOnRequest(t *testing.T) {
	c := newCollection(t, "Linked")
	// As the first release made them.
	c.node.Do(t, http.MethodPost, "/v1/schema",
		rig.JSON{"class": "LinkedAnswer", "vectorizer": "none", "properties": []rig.JSON{rig.Property("body", "text")}})
	c.node.Do(t, http.MethodPost, "/v1/schema", rig.JSON{
		"class": c.name, "vectorizer": "none",
		"moduleConfig": rig.JSON{"reranker-match2": rig.JSON{"questionProperties": []string{"title"}, "answer": "bestAnswer.body"}},
		"properties": []rig.JSON{
			rig.Property("title", "text"), rig.Property("body", "text"), rig.Property("sourceId", "text"),
			rig.Property("duplicateOf", "text[]"), rig.Property("bestAnswer", "LinkedAnswer"),
		},
	})
	wordingsAfter := func(duplicate string, flags ...string) any {
		c.run(t, "import", append(flags, file(t, "a.csv", "id,question,duplicate_of", duplicate))...).OK(t)
		return c.question(t, "", "1").Properties["alsoAsked"]
	}
	assert.Nil(t, wordingsAfter("1,Why?,\n2,How come?,1"))
	assert.Equal(t, []any{"How come?"}, wordingsAfter("2,How come?,1", "--wordings"))
	assert.ElementsMatch(t, []string{"1", "2"}, idsOf(c.search(t, "come")), "the keyword search sees them")
	assert.Equal(t, []any{"How come?"}, wordingsAfter("2,How come?,1\n3,For what reason?,1"),
		"it stays, and no more is copied")
	assert.Equal(t, []any{"How so?"}, wordingsAfter("2,How so?,1\n3,For what reason?,", "--wordings"))
	assert.Nil(t, wordingsAfter("2,How so?,"))
}

func TestAFileThatLosesManyAnswersWithdrawsNone(t *testing.T) {
	c := newCollection(t, "Emptied")
	c.run(t, "import", file(t, "a.csv", append([]string{"id,question,answer"},
		numbered("%d,Why %[1]d?,Because.", 4)...)...), "--vectorizer", "none").OK(t)
	emptied := file(t, "a.csv", append([]string{"id,question,answer"}, numbered("%d,Why %[1]d?,", 4)...)...)
	refused := c.run(t, "import", emptied)
	requireFailure(t, refused, 1, "4 of the 4 stored, more than the limit of 1")
	assert.Contains(t, refused.Stderr, "0 changed, 4 unchanged")
	assert.Equal(t, "Because.", c.search(t, "why")[0].Answer)
	assert.Len(t, stored(t, c.node.Client, "EmptiedAnswer"), 4)

	c.run(t, "import", emptied, "--prune-limit", "4").OK(t)
	assert.Empty(t, stored(t, c.node.Client, "EmptiedAnswer"))
	assert.Empty(t, c.question(t, "", "0").Properties["bestAnswer"])
}

func TestPruningKeepsToItsOwnPrefix(t *testing.T) {
	c := newCollection(t, "Prefixed")
	c.run(t, "import", file(t, "a.csv", "id,question", "1,Why?", "2,How?", "b2,When?"), "--id-prefix", "a",
		"--vectorizer", "none").OK(t)
	c.run(t, "import", file(t, "ab.csv", "id,question", "1,Who?"), "--id-prefix", "ab").OK(t)
	pruned := c.run(t, "import", file(t, "a.csv", "id,question", "1,Why?", "2,How?"), "--id-prefix", "a",
		"--prune", "--diff").OK(t)
	assert.JSONEq(t, `{"action": "delete", "id": "ab2", "question": "When?"}`, pruned.Stdout)
}
