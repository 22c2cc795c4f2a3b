package archive

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func answersOf(t *testing.T, text string, options Options) (answers []string) {
	t.Helper()
	questions, bad := readText(t, text, options)
	assert.Empty(t, bad)
	for _, question := range questions {
		answers = append(answers, question.Answer)
	}
	return answers
}

func TestTheAnswerIsAnotherPersonsPublicReply(t *testing.T) {
	const ticket = `{"id": 7, "subject": "VPN down", "description": "It fails.", `
	for name, text := range map[string]string{
		"a note that reopens": ticket + `"conversation_parts": [{"part_type": "note_and_reopen", "body": "A VIP."}, {"body": "Restart it."}]}`,
		"a direction":         ticket + `"threads": [{"direction": "in", "content": "Hello?"}, {"direction": "out", "content": "Restart it."}]}`,
		"an event as a comment": ticket + `"comments": [{"text": "*** Bug 8 has been marked as a duplicate of this bug. ***"},
			{"text": "Restart it."}]}`,
		"the owner answers": ticket + `"CreatedById": "u", "OwnerId": "a", "CaseComments": {"records": [
			{"CommentBody": "Hello?", "CreatedById": "u"}, {"CommentBody": "Restart it.", "CreatedById": "a"}]}}`,
		"the owner asks": ticket + `"owner": {"user_id": 1}, "comments": [
			{"body": "Hello?", "owner": {"user_id": 1}}, {"body": "Restart it.", "owner": {"user_id": 2}}]}`,
		"an app's message": `[{"user": "u", "text": "VPN down", "ts": "1", "thread_ts": "1"},
			{"user": "b", "bot_id": "B1", "text": "Ticket made.", "ts": "2", "thread_ts": "1"},
			{"user": "a", "text": "Restart it.", "ts": "3", "thread_ts": "1"}]`,
		"the ticket's people on every row": "Ticket ID,Subject,Created by,Owner,Comment author,Comment\n" +
			"7,VPN down,u,a,u,It fails.\n7,VPN down,u,a,u,Hello?\n7,VPN down,u,a,a,Restart it.\n",
		"a report of case comments": "Case Number,Subject,Description,Case Comments,Public Case Commented,Case Comment Created By,Contact Name\n" +
			"7,VPN down,It fails.,A VIP.,0,a,u\n7,VPN down,It fails.,Hello?,1,u,u\n7,VPN down,It fails.,Restart it.,1,a,u\n",
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, []string{"Restart it."}, answersOf(t, text, Options{})) })
	}
}

func TestTheChosenAuthorColumnWins(t *testing.T) {
	const text = "Ticket ID,Subject,Updater,Signed,Comment\n7,VPN down,x,u,It fails.\n7,VPN down,y,u,Hello?\n7,VPN down,x,a,Restart it.\n"
	assert.Equal(t, []string{"Restart it."}, answersOf(t, text, Options{Columns: Columns{Author: "Signed"}}))
}

func TestACommentIsNoAnswerBesideListsOfAnswers(t *testing.T) {
	const text = `[{"question_id": 1, "title": "A", "answers": [{"body": "Restart it."}]},
		{"question_id": 2, "title": "B", "comments": [{"body": "Which version?"}]}]`
	assert.Equal(t, []string{"Restart it.", ""}, answersOf(t, text, Options{}))
}

func TestDuplicatesPointToTheOriginal(t *testing.T) {
	questions, _ := readText(t, `[{"id": 1, "summary": "A", "dupe_of": null, "duplicates": [2]},
		{"id": 2, "summary": "B", "dupe_of": 1, "duplicates": []}]`, Options{})
	assert.Equal(t, []Question{{ID: "1", Title: "A"}, {ID: "2", Title: "B", Duplicates: []string{"1"}}}, questions)
}

func TestADescriptionOnEveryRowIsNoAnswer(t *testing.T) {
	const text = "Ticket ID,From,Subject,Description,Wording\n7,u,VPN down,It fails.,Hello?\n7,a,VPN down,It fails.,Restart it.\n"
	questions, _ := readText(t, text, Options{})
	assert.Equal(t, []Question{{ID: "7", Title: "VPN down", Body: "It fails."}}, questions)
}

// With its post's id, the question would replace the stored thread of that number.
func TestAThreadHasItsIDBeforeAnyoneReplies(t *testing.T) {
	questions, _ := readText(t, "thread_id,post_id,title,author,body\n7,31,VPN down,u,It fails.\n", Options{})
	require.Len(t, questions, 1)
	assert.Equal(t, "7", questions[0].ID)
}

func TestOnlyAWholeThreadWithdrawsItsAnswer(t *testing.T) {
	const posts = "topic_id,post_number,title,username,raw\n7,1,VPN down,u,It fails.\n"
	for text, leftAlone := range map[string]bool{
		posts: false,
		"ticket_id,from,subject,description\n7,u,VPN down,It fails.\n7,a,VPN down,It fails.\n": true,
		posts + `7,2,VPN down,a,"Rest`:                                   true,
		`{"id": 7, "subject": "VPN down", "comments": []}`:               false,
		`{"id": 7, "subject": "VPN down", "_embedded": {"threads": []}}`: true,
	} {
		var lacks []bool
		for question, err := range Read(t.Context(), Stdin, strings.NewReader(text), Options{OnBadRow: func(error) {}}) {
			require.NoError(t, err, text)
			lacks = append(lacks, question.Lacks.Answer)
		}
		assert.Equal(t, []bool{leftAlone}, lacks, text)
	}
}
