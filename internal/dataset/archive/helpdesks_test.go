package archive

import (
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

func TestAStatusColumnCanBeChosen(t *testing.T) {
	questions, _ := readText(t, "Issue key,Summary,Resolution\nT1,A,Done\n", Options{Columns: Columns{Answer: "Resolution"}})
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
		"id,question\n1.23457E+11,A\n":    "rounded ids such as 1.23457E+11",
		"id,question\n1,What&#39;s up?\n": "--html always",
	} {
		notes := ""
		readText(t, text, Options{OnNote: func(note string) { notes += note }})
		assert.Contains(t, notes, want)
	}
}
