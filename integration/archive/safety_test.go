package archive_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/weaviate"
)

func (c collection) importRows(t *testing.T, rows []string, flags ...string) rig.Outcome {
	t.Helper()
	return c.run(t, "import", append(flags, "--vectorizer", "none", file(t, "a.csv", rows...))...)
}

// texts returns all the stored titles, bodies and answers, sorted.
func (c collection) texts(t *testing.T) (texts []string) {
	t.Helper()
	for _, object := range append(stored(t, c.node.Client, c.name), stored(t, c.node.Client, c.name+"Answer")...) {
		for _, name := range []string{"title", "body"} {
			if text, _ := object[name].(string); text != "" {
				texts = append(texts, text)
			}
		}
	}
	slices.Sort(texts)
	return texts
}

var faq = []string{
	"id,question,body,answer",
	"1,How do I reset my password?,It has expired.,Choose Forgot password. Never share it.",
	"2,Where is my invoice?,For March.,Under Billing.",
	"3,Do you ship abroad?,To Peru.,To 40 countries.",
}

func TestAnotherArchiveWithTheSameIDsIsRefused(t *testing.T) {
	c := newCollection(t, "Clash")
	c.importRows(t, faq).OK(t)
	before := c.texts(t)
	tickets := []string{"id,subject,answer,private", "0,A new one,,", "1,How do I cancel my order?,Call us.,",
		"2,Labels are blank,,yes"}
	requireFailure(t, c.importRows(t, tickets), 1, "another archive")
	assert.Equal(t, before, c.texts(t))
	c.importRows(t, tickets, "--id-prefix", "t").OK(t)
	assert.Subset(t, c.texts(t), before)
}

func TestAnEmptyMarkUnpublishesUpToTheLimit(t *testing.T) {
	c := newCollection(t, "Unpublished")
	marked := func(marks ...string) []string {
		rows := slices.Clone(faq)
		for i, mark := range append([]string{"Published"}, marks...) {
			rows[i] += "," + mark
		}
		return rows
	}
	c.importRows(t, marked("x", "x", "x")).OK(t)
	before := c.texts(t)
	requireFailure(t, c.importRows(t, marked("", "", "")), 1, "no question was deleted")
	assert.Equal(t, before, c.texts(t))
	c.importRows(t, marked("x", "", "x")).OK(t)
	assert.NotContains(t, c.texts(t), "Where is my invoice?")
	assert.Len(t, c.texts(t), len(before)-3)
}

func TestAColumnOfBlanksFillersOrStartsReplacesNothing(t *testing.T) {
	c := newCollection(t, "Blanked")
	c.importRows(t, faq).OK(t)
	before := c.texts(t)
	const title, body, answer = 1, 2, 3
	for _, damage := range []struct {
		column, code int
		format       string // Of the cell's text.
	}{{title, 0, "%.0s"}, {body, 1, "%.0s"}, {answer, 1, "%.0s"}, {answer, 1, "None%.0s"}, {answer, 1, "%.10s..."}} {
		rows := slices.Clone(faq)
		for i := 1; i < len(rows); i++ {
			cells := strings.Split(rows[i], ",")
			cells[damage.column] = fmt.Sprintf(damage.format, cells[damage.column])
			rows[i] = strings.Join(cells, ",")
		}
		outcome := c.importRows(t, rows)
		assert.Equal(t, damage.code, outcome.Code, outcome.Stderr)
		assert.Equal(t, damage.code == 1, strings.Contains(outcome.Stderr, "was emptied or shortened"), outcome.Stderr)
		assert.Contains(t, outcome.Stderr, "0 answers withdrawn")
		assert.Equal(t, before, c.texts(t), damage)
	}
	requireFailure(t, c.importRows(t, []string{faq[0], faq[1][:len(faq[1])-12]}), 3, "cut short")
	c.importRows(t, []string{faq[0], strings.TrimSuffix(faq[1], " Never share it.")}).OK(t)
	assert.Contains(t, c.texts(t), "Choose Forgot password.", "an edit may shorten an answer")
}

var tickets = []string{
	"Ticket ID,Subject,Author,Public,Comment",
	"1,Labels are blank,user1,yes,Nothing prints.",
	"2,Export fails,user2,yes,It stops halfway.",
	"1,Labels are blank,agent1,yes,Turn the roll over.",
	"2,Export fails,agent1,yes,Export one month at a time.",
}

func TestTheLatestPostsAloneChangeNothing(t *testing.T) {
	c := newCollection(t, "Delta")
	c.importRows(t, tickets).OK(t)
	before := c.texts(t)
	for _, latest := range [][]string{
		{"1,Labels are blank,agent1,yes,Did that help?", "1,Labels are blank,user1,yes,Yes. Call me.",
			"2,Export fails,user2,yes,Thanks!"},
		{"1,Labels are blank,agent1,no,A VIP.", "1,Labels are blank,agent1,yes,We sent a new roll."},
		tickets[1:3],
	} {
		c.importRows(t, append(tickets[:1:1], latest...)).OK(t)
		assert.Equal(t, before, c.texts(t), latest)
	}
	requireFailure(t, c.importRows(t, tickets[:2], "--prune"), 1, "nothing was deleted")
	assert.Equal(t, before, c.texts(t))
	c.importRows(t, append(tickets[:3:3], "1,Labels are blank,agent1,yes,Update the driver.")).OK(t)
	assert.Contains(t, c.texts(t), "Update the driver.", "a whole thread's answer may be rewritten")
	assert.Contains(t, c.importRows(t, tickets[:4], "--prune").OK(t).Stderr, "1 answer withdrawn")
}

func TestWhatBecomesPrivateIsRemoved(t *testing.T) {
	c := newCollection(t, "Hidden")
	c.importRows(t, tickets).OK(t)
	combined := rig.Property("match2Text", "text")
	combined["description"] = weaviate.CombinedMark
	c.node.Do(t, http.MethodPost, "/v1/schema/Hidden/properties", combined)
	c.node.Do(t, http.MethodPatch, "/v1/objects/Hidden/"+importedID("question", "1"),
		rig.JSON{"class": "Hidden", "properties": rig.JSON{"match2Text": "Turn the roll over."}})
	private := func(row string) string { return strings.Replace(row, ",yes,", ",no,", 1) }

	outcome := c.importRows(t,
		[]string{tickets[0], tickets[1], tickets[2], private(tickets[3]), private(tickets[4])}).OK(t)
	assert.Contains(t, outcome.Stderr, "2 answers withdrawn", "no limit holds back what is private")
	assert.Equal(t, "Labels are blank", c.question(t, "", "1").Properties["match2Text"])
	assert.Contains(t, c.importRows(t, []string{tickets[0], private(tickets[2])}).OK(t).Stderr, "1 removed as private")
	assert.Equal(t, []string{"Labels are blank", "Nothing prints."}, c.texts(t))

	const header = "id,question,answer,duplicate_of,draft"
	c.importRows(t, []string{header, "5,Why?,So.,,", "6,How come?,Thus.,5,"}, "--wordings").OK(t)
	require.Equal(t, []any{"How come?"}, c.question(t, "", "5").Properties["alsoAsked"])
	c.importRows(t, []string{header, "6,How come?,Thus.,5,true"}).OK(t)
	assert.Empty(t, c.question(t, "", "5").Properties["alsoAsked"])
	assert.NotContains(t, c.texts(t), "Thus.")
}

func TestAFileCutAnywhereLosesNoStoredText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i, rows := range [][]string{faq, tickets} {
		c := newCollection(t, fmt.Sprint("Cut", i))
		c.importRows(t, rows).OK(t)
		before, whole, path := c.texts(t), strings.Join(rows, "\n"), filepath.Join(t.TempDir(), "cut.csv")
		for range 12 {
			cut := whole[:random.IntN(len(whole))]
			require.NoError(t, os.WriteFile(path, []byte(cut), 0o600))
			c.run(t, "import", path)
			require.Subset(t, c.texts(t), before, cut)
		}
	}
}

func TestAnUnansweredOriginalDoesNotHideItsDuplicatesAnswer(t *testing.T) {
	c := newCollection(t, "StandIn")
	rows := []string{"id,subject,answer", "1,Labels come out blank,", "2,My labels come out blank,"}
	c.importRows(t, rows).OK(t)
	c.run(t, "apply", file(t, "pairs.csv", "id,duplicate_id,decision", "1,2,yes")).OK(t)
	rows[2] += "Turn the roll over."
	c.importRows(t, rows).OK(t)
	assert.Equal(t, "Turn the roll over.", c.search(t, "labels come out blank")[0].Answer)
}

func TestAnImportKeepsTheStandInOfAnOriginalWhoseReplyDoesNotCount(t *testing.T) {
	c := newCollection(t, "Accepted")
	rows := []string{"id,subject,answer", "1,Labels come out blank,Try again.", "2,Labels are blank,Turn it over."}
	c.importRows(t, rows).OK(t)
	c.node.Do(t, http.MethodPost, "/v1/schema/AcceptedAnswer/properties", rig.Property("accepted", "boolean"))
	c.node.Do(t, http.MethodPatch, "/v1/objects/AcceptedAnswer/"+importedID("answer", "2"),
		rig.JSON{"class": "AcceptedAnswer", "properties": rig.JSON{"accepted": true}})
	c.run(t, "enable", "--set", "answerWhere=accepted=true").OK(t)
	c.run(t, "apply", file(t, "pairs.csv", "id,duplicate_id,decision", "1,2,yes")).OK(t)
	require.Equal(t, true, c.question(t, "", "1").Properties["isDuplicate"])

	c.importRows(t, rows).OK(t)
	assert.Equal(t, true, c.question(t, "", "1").Properties["isDuplicate"])
	assert.Nil(t, c.question(t, "", "2").Properties["isDuplicate"])
}
