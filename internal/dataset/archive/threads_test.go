package archive

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// Each export holds the same thread, with its traps: the asker's own follow-up, a private note, a bot, the
// newest post first.
func TestThreadsInEveryShapeReadTheSame(t *testing.T) {
	want := []Question{{ID: "7", Title: "VPN down", Body: "It fails.", Answer: "Restart it."}}
	const doc = `{"type": "doc", "content": [{"type": "paragraph", "content": [{"type": "text", "text": "%s"},
		{"type": "text", "text": " %s"}]}]}`
	for name, text := range map[string]string{
		"a list that repeats the body": `{"id": 7, "subject": "VPN down", "description": "It fails.",
			"requester_id": 1, "comments": [{"author_id": 1, "body": "It fails.", "public": true},
			{"author_id": 2, "body": "A VIP.", "public": false}, {"author_id": 1, "body": "Hello?", "public": true},
			{"author_id": 2, "body": "Restart it.", "public": true}]}`,
		"opened by the agent who answers": `{"ticket": {"id": 7, "subject": "VPN down", "description": "It fails.",
			"requester_id": 1}, "comments": [{"id": 1, "author_id": 2, "body": "It fails."},
			{"id": 2, "author_id": 2, "body": "Restart it."}]}`,
		"newest first, embedded": `{"_embedded": {"conversations": [{"id": 7, "subject": "VPN down",
			"primaryCustomer": {"id": 1}, "_embedded": {"threads": [{"type": "message", "body": "Glad to hear.",
			"createdBy": {"id": 2}, "createdAt": "2025-01-05T00:00:00Z"}, {"type": "message",
			"body": "<div>Restart it.</div>", "createdBy": {"id": 2}, "createdAt": "2025-01-04T00:00:00Z"},
			{"type": "note", "body": "<div>A VIP.</div>",
			"createdBy": {"id": 2}, "createdAt": "2025-01-03T00:00:00Z"}, {"type": "customer",
			"body": "<div>It fails.</div>", "createdBy": {"id": 1}, "createdAt": "2025-01-01T00:00:00Z"}]}}]}}`,
		"one wrapped issue": `{"issue": {"id": 7, "title": "VPN down", "description": "It fails.",
			"author": {"id": 1},
			"journals": [{"user": {"id": 2}, "notes": "A VIP.", "visibility": {"value": "Staff"}},
			{"user": {"id": 2}, "notes": "Restart it.", "type": "note", "internal": false}]}}`,
		"system notes": `[{"id": 7, "iid": 1, "project_id": 2, "title": "VPN down", "description": "It fails.",
			"author": {"username": "u"},
			"notes": [{"body": "changed the label", "system": true, "author": {"username": "a"}},
			{"body": "Restart it.", "author": {"username": "a"}}]}]`,
		"GraphQL edges and a bot": `{"data": {"repository": {"issues": {"edges": [{"node": {"id": "I_x",
			"number": 7, "title": "VPN down", "body": "It fails.", "author": {"login": "u"},
			"comments": {"edges": [{"node": {"body": "Thanks for filing.", "author": {"login": "github-actions"}}},
			{"node": {"body": "Restart it.", "author": {"login": "a"}}}]}}}]}}}}`,
		"the first comment is the body": `{"bugs": [{"id": 7, "summary": "VPN down", "resolution": "FIXED",
			"creator": "u", "comments": [{"text": "It fails.", "creator": "u"},
			{"text": "A VIP.", "creator": "a", "is_private": true}, {"text": "Restart it.", "creator": "a"}]}]}`,
		"an accepted answer": `{"items": [{"question_id": 7, "title": "VPN down", "body": "It fails.",
			"owner": {"user_id": 1}, "comments": [{"body": "Which one?",
			"owner": {"user_id": 3}}], "answers": [{"body": "No idea.", "is_accepted": false},
			{"body": "Restart it.", "is_accepted": true, "owner": {"user_id": 1}}]}]}`,
		"a topic beside others": `{"post_stream": {"posts": [{"cooked": "<p>It fails.</p>", "username": "u"},
			{"cooked": "<p>A VIP.</p>", "username": "a", "post_type": 4}, {"cooked": "<p>Restart it.</p>",
			"username": "a"}]}, "related_topics": [{"id": 2, "title": "Other"}], "id": 7, "title": "VPN down"}`,
		"rich text": `{"id": "10", "key": "7", "fields": {"summary": "VPN down", "description": ` + fmt.Sprintf(doc,
			"It", "fails.") + `,
			"reporter": {"accountId": "u"}, "comment": {"comments": [{"author": {"accountId": "a"}, ` +
			`"jsdPublic": false, "body": "A VIP."},
			{"author": {"accountId": "a"}, "body": ` + fmt.Sprintf(doc, "Restart", "it.") + `}]}}}`,
		"YAML": "# Tickets\ntickets:\n- id: 7\n  title: VPN down\n  author: u\n  posts:\n  - {author: u, " +
			"text: It fails.}\n  - {author: a, text: Restart it.}\n",
		"signed cells": "Summary,Issue key,Resolution,Reporter,Reporter Id,Description,Comment,Comment,Comment\n" +
			"VPN down,7,Done,A User,5b1:2,It fails.,01/Jan/25 9:10 AM;5b1:2;Hello; " +
			"anyone?,01/Jan/25 9:20 AM;6c2:3;Restart it.,\n",
		"numbered cells": "id,title,body,author,Comment 1,Comment 1 author,Comment 2,Comment 2 author\n" +
			"7,VPN down,It fails.,u,Hello?,u,Restart it.,a\n",
		"repeated replies": "id,title,body,Reply,Reply\n7,VPN down,It fails.,,Restart it.\n",
		"rows of posts": "id,topic_id,title,post_number,username,raw,accepted_answer\n" +
			"93,7,VPN down,3,a,Restart it.,true\n91,7,VPN down,1,u,It fails.,false\n92,7,VPN down,2,b,Same " +
			"here.,false\n",
		"a renamed topic": "id,topic_id,title,post_number,username,raw\n91,7,VPN down,1,u,It fails.\n" +
			"92,7,[Solved] VPN down,2,a,Restart it.\n",
		"rows of comments": "Ticket ID,Subject,Description,Requester,Comment author,Comment,Public\n" +
			"7,VPN down,It fails.,u,a,A VIP.,false\n7,VPN down,It fails.,u,u,Hello?,true\n7,VPN down,It " +
			"fails.,u,a,Restart it.,true\n",
		"rows with parents": "Id,PostTypeId,ParentId,AcceptedAnswerId,Title,Body,OwnerUserId\n" +
			"8,2,7,,,No idea.,2\n7,1,,9,VPN down,It fails.,1\n9,2,7,,,Restart it.,3\n",
		"a first post with other keys": `{"id": "7", "title": "VPN down", "selftext": "It fails.", "author": "u"}` +
			"\n" +
			`{"id": "8", "parent_id": "t3_7", "body": "Restart it.", "author": "a"}`,
		"a chain of mails": "message_id,in_reply_to,subject,from,body\n7,,VPN down,u,It fails.\n" +
			"8,7,Re: VPN down,u,Hello?\n9,8,RE: Re: VPN down,a,Restart it.\n",
		"a row for each answer": "question_id,question,body,answer,is_accepted\n7,VPN down,It fails.,No idea.,0\n" +
			"7,VPN down,It fails.,Restart it.,1\n",
	} {
		questions, bad := readText(t, text, Options{})
		assert.Empty(t, bad, name)
		assert.Equal(t, want, questions, name)
	}
}

func TestAChatsFirstMessageIsItsQuestion(t *testing.T) {
	want := []Question{{ID: "7", Title: "Is the VPN down?", Answer: "Restart it."}}
	for _, text := range []string{
		`{"ok": true, "messages": [{"user": "a", "text": "Restart it.", "ts": "9", "thread_ts": "7"},
			{"user": "u", "text": "Is the VPN down?", "ts": "7", "thread_ts": "7"},
			{"user": "b", "text": "b has joined", "ts": "5", "subtype": "channel_join"},
			{"user": "a", "text": "Of yesterday.", "ts": "4", "thread_ts": "1"}]}`,
		`{"id": 1, "channel": {"name": "help"},
			"messages": [{"id": "7", "type": "Default", "content": "Is the VPN down?", "author": {"id": "u"}},
			{"id": "8", "type": "Reply", "content": "Restart it.",
			"author": {"id": "a"}, "reference": {"messageId": "7"}}]}`,
		`{"id": 7, "messages": [{"role": "system", "content": "Be brief."},
			{"role": "user", "content": "Is the VPN down?"}, {"role": "assistant", "content": "Restart it."}]}`,
		`{"conversations": [{"id": "7", "title": null, "source": {"subject": "", "body": "<p>Is the VPN down?</p>",
			"author": {"id": "u"}}, "conversation_parts": {"conversation_parts": [{"body": "<p>Hi!</p>",
			"author": {"id": "o", "type": "bot"}}, {"body": "<p>Restart it.</p>", "author": {"id": "a"}}]}}]}`,
		"conversation_id,sender,message\n7,u,Is the VPN down?\n7,a,Restart it.\n",
		"id,subject,body,answer\n7,Re: (no subject),Is the VPN down?,Restart it.\n",
		"id,subject,body,answer\n7,,Is the VPN down?,Restart it.\n",
	} {
		questions, bad := readText(t, text, Options{})
		assert.Empty(t, bad, text)
		assert.Equal(t, want, questions, text)
	}
}

func TestWhatOnlyLooksLikeAThreadIsNone(t *testing.T) {
	want := []Question{{ID: "1", Title: "A", Body: "a"}, {ID: "2", Title: "B", Body: "b"}}
	for name, text := range map[string]string{
		"a category":         "id,topic_id,title,body,author\n1,5,A,a,u\n2,5,B,b,v\n",
		"a subtask":          "id,parent_id,title,body,author\n1,,A,a,u\n2,1,B,b,v\n",
		"an editor's remark": "id,title,body,comment\n1,A,a,Check this.\n2,B,b,\n",
		"a count": `[{"id": 1, "title": "A", "body": "a", "comments": 3, "milestone": {"title": "v1"}},
			{"id": 2, "title": "B", "body": "b"}]`,
		"titled posts": `{"title": "Export", "posts": [{"id": 1, "title": "A", "body": "a"},
			{"id": 2, "title": "B", "body": "b"}]}`,
		"a pull request": `[{"id": 91, "number": 1, "node_id": "x", "title": "A", "body": "a"},
			{"id": 92, "number": 2, "title": "B", "body": "b", "pull_request": null},
			{"id": 93, "number": 3, "title": "Fix A", "pull_request": {"url": "https://example.com/3"}}]`,
		"numbers of two repositories": `[{"id": 1, "number": 5, "node_id": "x", "title": "A", "body": "a"},
			{"id": 2, "number": 5, "title": "B", "body": "b"}]`,
	} {
		questions, bad := readText(t, text, Options{})
		assert.Empty(t, bad, name)
		assert.Equal(t, want, questions, name)
	}
}

func TestColumnsOfThreadsCanBeNamedOrTurnedOff(t *testing.T) {
	const text = "Nr,Faden,Betreff,Wer,Inhalt\n1,7,VPN down,u,It fails.\n2,7,VPN down,u,Hello?\n3,7,VPN " +
		"down,a,Restart it.\n"
	columns := Columns{Thread: "Faden", Question: "Betreff", Author: "Wer", Body: "Inhalt"}
	questions, _ := readText(t, text, Options{Columns: columns})
	assert.Equal(t, []Question{{ID: "7", Title: "VPN down", Body: "It fails.", Answer: "Restart it."}}, questions)

	questions, _ = readText(t, "id,topic_id,title,user,body\n1,7,A,u,a\n2,7,A,v,b\n", Options{
		Columns: Columns{Thread: "none", Body: "none"},
	})
	assert.Equal(t, []Question{{ID: "1", Title: "A"}, {ID: "2", Title: "A"}}, questions)

	questions, _ = readText(t, `{"id": 1, "title": "A", "answer": "So.", "comments": [{"body": "No."}]}`,
		Options{Columns: Columns{Answer: "none"}})
	assert.Equal(t, []Question{{ID: "1", Title: "A"}}, questions)

	questions, _ = readText(t, "id,title,Note,Note\n1,A,,So.\n", Options{Columns: Columns{Answer: "Note"}})
	assert.Equal(t, []Question{{ID: "1", Title: "A", Answer: "So."}}, questions)
}

func TestAThreadsRowsMayLieAnywhere(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want []Question
		var rows []string
		for id := range rapid.IntRange(1, 6).Draw(t, "threads") {
			question := Question{ID: fmt.Sprint(id), Title: fmt.Sprint("Title ", id), Body: "Post 1."}
			authors := append([]string{"u"},
				rapid.SliceOfN(rapid.SampledFrom([]string{"u", "a", "b"}), 0, 4).Draw(t, "authors")...)
			for i, author := range authors {
				rows = append(rows, fmt.Sprintf("%d,%s,%d,%s,Post %[3]d.", id, question.Title, i+1, author))
				if author != "u" && question.Answer == "" {
					question.Answer = fmt.Sprintf("Post %d.", i+1)
				}
			}
			want = append(want, question)
		}
		text := "topic_id,title,post_number,username,raw\n" + strings.Join(rapid.Permutation(rows).Draw(t, "order"),
			"\n")
		got, err := collect(Read(t.Context(), Stdin, strings.NewReader(text), Options{}))
		require.NoError(t, err)
		require.ElementsMatch(t, want, got)
	})
}

func TestRepliesInACircleEnd(t *testing.T) {
	questions, _ := readText(t, "id,parent_id,user,text\n1,2,u,A\n2,1,a,B\n3,,u,Why?\n4,3,a,So.\n", Options{})
	assert.Contains(t, questions, Question{ID: "3", Title: "Why?", Answer: "So."})
}

func TestCutThreadsYieldNothing(t *testing.T) {
	text := `[{"topic_id": 7, "title": "A", "user": "u", "raw": "a"}, {"topic_id": 7, "title": "A", "user": "u", ` +
		`"raw": "b"}, {"topic_id": 7, "ti`
	questions, err := collect(Read(t.Context(), Stdin, strings.NewReader(text), Options{}))
	require.ErrorContains(t, err, "cut short")
	assert.Empty(t, questions, "its answer would seem withdrawn")
}

func TestTheAskersCopyOfTheDescriptionIsNoAnswer(t *testing.T) {
	const text = "Ticket ID,Subject,Description,Author,Comment\n" +
		"7,VPN down,It fails at login.,u,**It fails** at login\n7,VPN down,It fails at login.,a,Restart it.\n"
	assert.Equal(t, []string{"Restart it."}, answersOf(t, text, Options{}))
}
