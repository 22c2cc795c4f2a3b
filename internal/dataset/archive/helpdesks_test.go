package archive

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHelpDeskExports(t *testing.T) {
	answered := Question{ID: "T1", Title: "VPN down", Body: "It fails.", Answer: "Restart it."}
	unanswered := Question{ID: "T1", Title: "VPN down", Body: "It fails."}
	for text, want := range map[string]Question{
		"number,short_description,description,close_notes\nT1,VPN down,It fails.,Restart it.\n":           answered,
		"Case Number,Subject,Description,Resolution\nT1,VPN down,It fails.,Restart it.\n":                 answered,
		"Ticket #,Ticket Subject,Ticket Description,Resolution\nT1,VPN down,It fails.,Restart it.\n":      answered,
		"Summary,Issue key,Resolution,Description,Comment,Comment\nVPN down,T1,Duplicate,It fails.,a,b\n": unanswered,
		`{"issues": [{"id": "T1", "fields": {"summary": "VPN down", "description": "It fails."}}]}`:       unanswered,
	} {
		questions, bad := readText(t, text, Options{})
		assert.Empty(t, bad, text)
		assert.Equal(t, []Question{want}, questions, text)
	}
}

func TestKnownExports(t *testing.T) {
	worded := Question{ID: "1", Title: "Why?", Answer: "So.", Wordings: []string{"How; then?"}}
	linked := Question{ID: "K-2", Title: "Why?", Duplicates: []string{"K-1"}}
	for text, want := range map[string]Question{
		`{"qna": [{"qid": "1", "q": ["Why?", "How; then?"], "a": "So."}]}`:                                   worded,
		"qid,question1,question2,Answer\n1,Why?,How; then?,So.\n":                                            worded,
		"Question\tAnswer\tQnaId\nWhy?\tSo.\t1\nHow; then?\tSo.\t1\n":                                        worded,
		"Summary,Issue key,Inward issue link (Duplicate),Outward issue link (Duplicate)\nWhy?,K-2,K-3,K-1\n": linked,
		`{"key": "K-2", "fields": {"summary": "Why?",
			"issuelinks": [{"type": {"name": "Blocks"}, "outwardIssue": {"key": "K-3"}},
			{"type": {"name": "Duplicate"}, "outwardIssue": {"key": "K-1"}}]}}`: linked,
		"id,Issue,Solution\n1,Why?,So.\n": {ID: "1", Title: "Why?", Answer: "So."},
		"questionID,questionTitle,answerText,upvotes\n1,Why?,No idea.,1\n1,Why?,So.,4\n": {ID: "1", Title: "Why?",
			Answer: "So."},
		`{"result": {"data": [{"id": 1, "fields": {"name": "Why?", "description": {"raw": "a"}}}]}}`: {ID: "1",
			Title: "Why?", Body: "a"},
	} {
		questions, bad := readText(t, text, Options{})
		assert.Empty(t, bad, text)
		assert.Equal(t, []Question{want}, questions, text)
	}
}

func TestTheTableOfExportsNamesOnlyWhatExists(t *testing.T) {
	columnKeys := slices.Collect(maps.Keys(known().Columns))
	for _, export := range known().Exports {
		assert.Subset(t, columnKeys, slices.Collect(maps.Keys(export.Columns)), export.Name)
		assert.Subset(t, slices.Collect(maps.Keys(converters)), slices.Collect(maps.Keys(export.Markup)), export.Name)
		assert.Contains(t, []string{"", "rows", "wordings", "all"}, export.Posts, export.Name)
	}
}

func TestAStatusColumnCanBeChosen(t *testing.T) {
	questions, _ := readText(t, "Issue key,Summary,Resolution\nT1,A,Done\n",
		Options{Columns: Columns{Answer: "Resolution"}})
	assert.Equal(t, []Question{{ID: "T1", Title: "A", Answer: "Done"}}, questions)
}

func TestPlaceholdersAreNoIDs(t *testing.T) {
	questions, bad := readText(t, "id,question\nNULL,A\nNULL,B\n", Options{})
	assert.Empty(t, bad)
	without, _ := readText(t, "question\nA\nB\n", Options{})
	assert.Equal(t, without, questions)
}

func TestMarkdownKeepsItsCode(t *testing.T) {
	questions, _ := readText(t, "question,body\nA,\"Try:\n```\n<b>x</b>\n  y\n```\"\n", Options{})
	assert.Equal(t, "Try:\n```\n<b>x</b>\n  y\n```", questions[0].Body)
}

func TestLikelyDamageIsNoted(t *testing.T) {
	for text, want := range map[string]string{
		"id,question\n1.23457E+11,A\n":    "which a spreadsheet has rounded: 1",
		"id,question\n1,What&#39;s up?\n": "--html always",
		"id,question\n1,Why canâ€™t I?\n": "encoded twice",
		"id,question,votes\n1,Why?,2\n":   "--keep",
	} {
		notes := ""
		readText(t, text, Options{OnNote: func(note string) { notes += note }})
		assert.Contains(t, notes, want)
	}
}
