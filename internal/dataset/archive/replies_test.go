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
		"a note that reopens": ticket + `"conversation_parts": [{"part_type": "note_and_reopen", "body": "A VIP."}, ` +
			`{"body": "Restart it."}]}`,
		"a direction": ticket + `"threads": [{"direction": "in", "content": "Hello?"}, {"direction": "out", ` +
			`"content": "Restart it."}]}`,
		"an event as a comment": ticket + `"comments": [{"text": "*** Bug 8 has been marked as a duplicate of this ` +
			`bug. ***"},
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
		"a report of case comments": "Case Number,Subject,Description,Case Comments,Public Case Commented,Case " +
			"Comment Created By,Contact Name\n" +
			"7,VPN down,It fails.,A VIP.,0,a,u\n7,VPN down,It fails.,Hello?,1,u,u\n7,VPN down,It fails.,Restart " +
			"it.,1,a,u\n",
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, []string{"Restart it."}, answersOf(t, text, Options{})) })
	}
}

func TestTheChosenAuthorColumnWins(t *testing.T) {
	const text = "Ticket ID,Subject,Updater,Signed,Comment\n7,VPN down,x,u,It fails.\n7,VPN down,y,u,Hello?\n7,VPN " +
		"down,x,a,Restart it.\n"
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
	const text = "Ticket ID,From,Subject,Description,Wording\n7,u,VPN down,It fails.,Hello?\n7,a,VPN down,It " +
		"fails.,Restart it.\n"
	questions, _ := readText(t, text, Options{})
	assert.Equal(t, []Question{{ID: "7", Title: "VPN down", Body: "It fails."}}, questions)
}

// With its post's id, the question would replace the stored thread of that number.
func TestAThreadHasItsIDBeforeAnyoneReplies(t *testing.T) {
	questions, _ := readText(t, "thread_id,post_id,title,author,body\n7,31,VPN down,u,It fails.\n", Options{})
	require.Len(t, questions, 1)
	assert.Equal(t, "7", questions[0].ID)
}

func TestABetterReplyBeatsAnEarlierOne(t *testing.T) {
	const header = "Ticket ID,Subject,Author,Role,Votes,Comment\n7,VPN down,u,,0,It fails.\n"
	for _, earlier := range []string{
		"Support Bot,,0,Have a look at our guide.", "System,,0,Priority set to High", "noreply@example.com,,0,Noted.",
		"b,,0,+1", "b,,0,👍", "b,,0,Same here!", "b,,0,Any update on this?",
		"b,,0,I have the same problem on Windows 11.",
		"b,,0,Ich habe das gleiche Problem.", "b,,0,Moi aussi !", "b,,0,Me pasa lo mismo.", "b,,0,Eu também",
		"b,agent,0,Vielen Dank für Ihre Nachricht. Wir melden uns.", "b,agent,0,Réponse automatique : bureau fermé.",
		"b,,0,+100", "b,,0,Also seeing this in 2.3.1", "b,,0,I am experiencing this as well.",
		"b,agent,0,Out of office until 3 May.", "b,agent,0,Status changed to Pending",
		"b,agent,0,Thank you for contacting us. A member of our team will get back to you within 24 hours.",
		"b,agent,0,Which version do you have?", "b,agent,0,Please send us the log.",
		"b,agent,0,\"Hi Sam,\nThanks for reaching out. Which version is it?\nBest regards,\nKim\"",
		"b,agent,0,We have received your request. Our office is open from 9 to 5.",
		"b,agent,0,This is an automated message. Our office is closed.", "b,member of the public,-1,Reinstall it.",
	} {
		text := header + "7,VPN down," + earlier + "\n7,VPN down,a,,0,Restart it.\n"
		assert.Equal(t, []string{"Restart it."}, answersOf(t, text, Options{}), earlier)
	}
	for replies, want := range map[string]string{
		"b,,9,Reinstall it.\n7,VPN down,a,agent,0,Restart it.": "Restart it.",
		"a,,0,Have you tried restarting it?":                   "Have you tried restarting it?",
		"a,,0,Thanks for asking. Restart it. Does that help?":  "Thanks for asking. Restart it. Does that help?",
		"a,,0,Restart it and let me know if it works.":         "Restart it and let me know if it works.",
		"a,,0,Same problem here; a restart fixed it.":          "Same problem here; a restart fixed it.",
		"a,,0,Update it.":                "Update it.",
		"a,,0,Danke. Bitte neu starten.": "Danke. Bitte neu starten.",
		"b,,0,+1":                        "",
	} {
		assert.Equal(t, []string{want}, answersOf(t, header+"7,VPN down,"+replies+"\n", Options{}), replies)
	}
}

func TestPostsArePutInOrderOrRefused(t *testing.T) {
	file := func(later, earlier string) string {
		return "Ticket ID;Subject;Author;Date;Comment\n7;VPN down;a;" + later + ";Restart it.\n7;VPN " +
			"down;u;" + earlier + ";It fails.\n"
	}
	for _, times := range [][2]string{
		{"3/14/2025 1:00 PM", "3/14/2025 9:00 AM"}, {"13/03/25 08:00", "12/03/25 09:00"},
		{"3/4/2025 10:00", "3/4/2025 9:00"},
		{"Mar 14, 2025 1:00 pm", "Mar 9, 2025 1:00 pm"}, {"14-03-2025", "09-03-2025"}, {"45730.6", "45730.4"},
	} {
		assert.Equal(t, []string{"Restart it."}, answersOf(t, file(times[0], times[1]), Options{}), times)
	}
	for _, text := range []string{file("3/4/2025", "4/3/2025"), file("today", "yesterday")} {
		_, err := collect(Read(t.Context(), Stdin, strings.NewReader(text), Options{}))
		require.ErrorContains(t, err, "--time-column none")
		assert.Equal(t, []string{"It fails."}, answersOf(t, text, Options{Columns: Columns{Time: "none"}}))
	}
}
