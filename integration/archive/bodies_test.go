package archive_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/tools/testenv"
)

type comparison struct {
	Queries []struct {
		Candidates []string
		Scores     map[string][]float64
	}
}

func (c collection) searchStdin(t *testing.T, text string, args ...string) rig.Outcome {
	t.Helper()
	command := exec.CommandContext(t.Context(), testenv.Built(t, rig.Match2Binary),
		c.args("search", append(args, "-")...)...)
	command.Stdin = strings.NewReader(text)
	return rig.Run(t, command)
}

// comparedScores returns the scores that compare gives the candidates of its first query.
func (c collection) comparedScores(t *testing.T, queries string, args ...string) map[string]float64 {
	t.Helper()
	report := rig.Decode[comparison](t,
		c.run(t, "compare", append(args, queries, "--arm", "match2", "--json", "-")...).OK(t).Stdout)
	require.NotEmpty(t, report.Queries)
	scores := map[string]float64{}
	for i, id := range report.Queries[0].Candidates {
		scores[id] = report.Queries[0].Scores["match2"][i]
	}
	return scores
}

func TestBodiesAreReadWhereTheArchiveHasThem(t *testing.T) {
	path := file(t, "tickets.csv", "id,subject,description",
		"1,Problem with my order,The parcel with my shoes went to the wrong address.",
		"2,Problem with my order,My credit card was charged twice this month.",
		"5,Problem with my order,Wrong size.", "6,Problem with my order,It is late.",
		"3,Help,I forgot my password and cannot log in to my account.",
		"4,Help,I forgot my password and cannot log in to my account.")
	for name, flags := range map[string][]string{"Both": nil, "TitleOnly": {"--question-property", "title"}} {
		c := newCollection(t, name)
		c.run(t, "import", append(flags, path)...).OK(t)
		pairs := jsonLines[map[string]any](t, c.run(t, "dedupe").OK(t).Stdout)
		require.Len(t, pairs, 1, name)
		assert.ElementsMatch(t, []any{"3", "4"}, []any{pairs[0]["id"], pairs[0]["duplicate_id"]}, name)
		assert.Equal(t, flags == nil, strings.Contains(c.search(t, "forgot password")[0].Question, "\n"), name)
	}
}

func TestTicketsWhoseSubjectSaysNothingAreComparedByTheirBodies(t *testing.T) {
	c := newCollection(t, "Mailbox")
	c.run(t, "import", "--question-property", "title", file(t, "mail.csv", "id,subject,description,answer",
		"1,Hello,I forgot my password and cannot log in to my account.,Use the reset link on the login page.",
		"2,Hello,I cannot log in to my account because I forgot the password.,Reset it from the login page.",
		"3,Hello,The parcel with my shoes has not arrived yet.,Track it with the number in our mail.",
		"4,Hello,Can I pay the yearly plan by bank transfer?,Yes; ask for an invoice.",
	)).OK(t)

	assert.NotContains(t, c.run(t, "dedupe", "--bodies=false").OK(t).Stdout, "password")
	byFlag := c.run(t, "dedupe", "--bodies").OK(t).Stdout
	pairs := jsonLines[map[string]any](t, byFlag)
	require.Len(t, pairs, 1)
	assert.ElementsMatch(t, []any{"1", "2"}, []any{pairs[0]["id"], pairs[0]["duplicate_id"]})

	const title, body = "Delivery", "My shoes have not arrived. Where is the parcel?"
	hits := rig.Decode[[]hit](t, c.searchStdin(t, "\ufeff"+title+"\r\n"+body+"\r\n", "--bodies", "--json").OK(t).Stdout)
	require.NotEmpty(t, hits)
	assert.Equal(t, "Hello\nThe parcel with my shoes has not arrived yet.", hits[0].Question)
	queries := file(t, "queries.csv", "id,subject,body,duplicates", "q,"+title+","+body+",3")
	assert.InDelta(t, hits[0].Score, c.comparedScores(t, queries, "--bodies")["3"], 1e-4)

	c.run(t, "enable", "--question-property", "title,body").OK(t)
	assert.Equal(t, byFlag, c.run(t, "dedupe").OK(t).Stdout, "the setting does what the flag does")
}

func TestABodysWordsFindAQuestionAmongManyCloserTitles(t *testing.T) {
	c := newCollection(t, "Untitled")
	rows := numbered("%d,Coffee maker,Order %[1]d did not arrive", 150)
	c.run(t, "import", file(t, "mail.csv", append(append([]string{"id,subject,body"}, rows...),
		"wanted,(no subject),The espresso machine leaks water")...)).OK(t)
	hits := c.search(t, "Help\nMy espresso machine has a water leak", "--bodies", "--no-rerank", "--limit", "50")
	assert.Contains(t, idsOf(hits), "wanted")
}

func TestSearchTellsWhatWasCut(t *testing.T) {
	c, long := newCollection(t, "Lengthy"), strings.Repeat("Then the printer stops again and blinks. ", 200)
	c.run(t, "import",
		file(t, "a.csv", "id,question,answer", "1,Why does the printer stop?,"+long, "2,"+long+",")).OK(t)

	short := c.run(t, "search", "printer stops").OK(t)
	assert.Regexp(t, `\(id 1(, likely duplicate)?\)`, short.Stdout)
	assert.Regexp(t, `\(id 2.*, question read in part\)`, short.Stdout)
	assert.NotContains(t, short.Stderr, "was cut")
	cut := c.searchStdin(t, long, "--json").OK(t)
	assert.Contains(t, cut.Stderr, "was cut")
	assert.Contains(t, cut.Stdout, `"cut":["query","answer"]`)
	assert.Contains(t, cut.Stdout, `"cut":["query","question"]`)
	requireFailure(t, c.searchStdin(t, strings.Repeat(long, 200)), 1, "more than 1 MiB")
	requireFailure(t, c.searchStdin(t, " \n"), 1, "the question is empty")
}

func TestEveryCommandChoosesTheModulesAnswer(t *testing.T) {
	const query = "My job stops when I close the terminal"
	const wanted = "Start the job with nohup, so that closing the terminal does not stop it."
	for name, choice := range map[string]rig.JSON{
		"Highest": {"answerChoice": "highest", "answerOrderBy": "votes"},
		"Best":    {"answerChoice": "best"},
	} {
		t.Run(name, func(t *testing.T) {
			c, answers := newCollection(t, name), name+"Answer"
			choice["questionProperties"], choice["answer"] = []string{"title"}, "answers.body"
			c.node.Do(t, http.MethodPost, "/v1/schema", rig.JSON{
				"class": answers, "vectorizer": "none",
				"properties": []rig.JSON{rig.Property("body", "text"), rig.Property("votes", "int")},
			})
			c.node.Do(t, http.MethodPost, "/v1/schema", rig.JSON{
				"class": name, "vectorizer": "none", "moduleConfig": rig.JSON{"reranker-match2": choice},
				"properties": []rig.JSON{rig.Property("title", "text"), rig.Property("answers", answers)},
			})
			c.node.Put(t, answers, "", map[string]rig.JSON{
				"poor": {"body": "Bananas are yellow.", "votes": 1}, "good": {"body": wanted, "votes": 9},
			})
			c.node.Put(t, name, "", map[string]rig.JSON{
				"job": {"title": "Keep a job running after logout", "answers": rig.Links(answers, "poor", "good")},
			})
			id := rig.ID("job")

			hits := c.search(t, query)
			require.Len(t, hits, 1)
			assert.Equal(t, wanted, hits[0].Answer)
			explained := rig.Decode[hit](t, c.run(t, "explain", query, "--id", id, "--json", "-").OK(t).Stdout)
			assert.Equal(t, wanted, explained.Answer)
			assert.InDelta(t, hits[0].Score, explained.Score, 1e-4)
			queries := file(t, "queries.csv", "question,duplicates", fmt.Sprintf("%s,%s", query, id))
			assert.InDelta(t, hits[0].Score, c.comparedScores(t, queries)[id], 1e-4)
			requireFailure(t, c.run(t, "search", query, "--bodies"), 1, `has no property "body"`)
		})
	}
}
