package archive

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// markedThreads writes one thread, with a private note before its answer, in each shape.
func markedThreads(mark, public, private string) []string {
	return []string{
		fmt.Sprintf("Ticket ID,Subject,Author,%s,Comment\n7,VPN down,u,%s,It fails.\n7,VPN down,a,%s,A VIP.\n7,VPN "+
			"down,a,%[2]s,Restart it.\n",
			mark, public, private),
		fmt.Sprintf(`{"id": 7, "title": "VPN down", "body": "It fails.", "comments": [{"body": "A VIP.", %q: %q},
			{"body": "Restart it.", %[1]q: %[3]q}]}`, mark, private, public),
		fmt.Sprintf(`{"id": 7, "title": "VPN down", "body": "It fails.", "answers": [{"body": "A VIP.", %q: %q},
			{"body": "Restart it.", %[1]q: %[3]q}]}`, mark, private, public),
		fmt.Sprintf("id,title,body,Comment 1,Comment 1 %s,Comment 2,Comment 2 %[1]s\n7,VPN down,It fails.,A "+
			"VIP.,%s,Restart it.,%s\n",
			mark, private, public),
	}
}

func TestPrivatePostsAreLeftOut(t *testing.T) {
	for _, c := range []string{
		"Public,Public,Private", "Comment visibility,Public,Internal", "Private note,false,true",
		"Internal note,No,Yes",
		"Comment private,FALSE,TRUE", "Comment is public,true,false", "Is visible to customer,true,false",
		"Type,Public reply,Private comment", "Type,Reply,Internal comment", "Type,Comment,Note", "Visibility,all,staff",
		"Visibility,public,agents only", "isprivate,0,1", "staff_only,,x", "Public,x,", "deleted_at,,2025-03-04",
		"Status,Published,Draft", "Audience,Customers,All employees", "element,comments,work_notes",
		"nonPublic,false,true",
		"Privat,nein,ja", "Public/Private,Public,Private", "Access level,everyone,Restricted", "isDraft,false,true",
		"Source,Email,Internal note", "Is note,No,Yes", "Shared with customer,true,false", "Scope,public,team",
		"Public access,true,false", "Customer facing,yes,no", "Show on website,yes,no", "Who can see,Everyone,Agents",
		"del_flag,0,1", "discarded_at,,2025-03-04", "Prywatny,nie,tak",
	} {
		parts := strings.Split(c, ",")
		for _, text := range markedThreads(parts[0], parts[1], parts[2]) {
			questions, notes := readNoted(t, text, Options{})
			require.Len(t, questions, 1, text)
			assert.Equal(t, [2]string{"It fails.", "Restart it."}, [2]string{questions[0].Body, questions[0].Answer},
				text)
			assert.Contains(t, notes, "0 questions and 1 reply", text)
		}
	}
}

func TestAMarkThatIsNotUnderstoodStopsTheImport(t *testing.T) {
	for _, c := range []string{"Type,R,N", "Type,MESSAGE,COMMENT", "Visibility,1A,2B", "Public,ext,int",
		"Private follow-up,no,yes", "Direction,outbound,internal", "Active,true,false", "Type,Customer,Staff",
		"Status,Open,Archived", "comment_approved,1,0", "Moderation,approved,rejected"} {
		parts := strings.Split(c, ",")
		for _, text := range markedThreads(parts[0], parts[1], parts[2]) {
			questions, err := collect(Read(t.Context(), Stdin, strings.NewReader(text), Options{}))
			require.ErrorContains(t, err, "--public", text)
			assert.Empty(t, questions, text)
		}
		for _, text := range markedThreads(parts[0], parts[1], parts[2])[:3] {
			assert.Equal(t, []string{"Restart it."},
				answersOf(t, text, Options{Public: []string{parts[0] + "=" + parts[1]}}), text)
		}
	}
	_, err := collect(Read(t.Context(), Stdin, strings.NewReader("title,level\nA,1\n"),
		Options{Public: []string{"tier=1"}}))
	require.ErrorContains(t, err, `--public names "tier"`)
}

func TestPrivateRecordsAreLeftOut(t *testing.T) {
	for _, text := range []string{
		"id,question,answer,public\n1,A,a,false\n",
		"id,question,answer,Status\n1,A,a,Draft - needs review\n",
		"id,question,answer,Labels\n1,A,a,\"bug, confidential\"\n",
		"id,question,answer,Published on\n1,A,a,\n",
		"Summary,Issue key,Labels,Labels,Comment,Comment\nA,K-1,bug,confidential,,\n",
		"Summary,Issue key,Security Level\nA,K-1,Finance\n",
		"Ticket ID,Subject,Author,Comment,Ticket is private\n1,A,u,a,yes\n1,A,v,b,\n",
		"Ticket ID,Subject,Description,Author,Comment,Confidential\n1,A,a,u,b,yes\n1,A,a,v,c,yes\n",
		`{"id": 1, "title": "A", "confidential": true, "notes": [{"body": "a", "internal": false}]}`,
		`{"key": "K-1", "fields": {"summary": "A", "security": {"name": "Finance"}}}`,
		`{"articles": [{"id": 1, "title": "A", "body": "a", "section_id": 2, "user_segment_id": 9}]}`,
		`{"id": 1, "title": "A", "archetype": "private_message", "post_stream": {"posts": [{"cooked": "a"}]}}`,
		`{"id": 1, "subject": "A", "description": "a", "comments": [{"body": "a", "public": false},
			{"body": "b", "public": true}]}`,
		"sections:\n- name: Staff\n  internal: true\n  questions:\n  - {question: A, answer: a}\n",
		"id,question,answer,Category\n1,A,a,Internal - HR\n",
		`{"drafts": [{"question": "A", "answer": "a"}]}`,
		`{"sections": [{"meta": {"private": true}, "questions": [{"question": "A", "answer": "a"}]}]}`,
		`{"sections": [{"tags": ["internal"], "questions": [{"question": "A", "answer": "a"}]}]}`,
		`{"id": 1, "title": {"rendered": "A"}, "content": {"rendered": "a", "protected": true}}`,
		`{"id": 1, "deleted": true, "title": null}`,
	} {
		questions, notes := readNoted(t, text, Options{})
		assert.Empty(t, questions, text)
		assert.Contains(t, notes, ": 1 question and", text)
	}
}

func TestARecordThatMayBePrivateStopsTheImport(t *testing.T) {
	for _, c := range []string{
		"Active,true,false", "Status,Open,Archived", "Type,FAQ,Staff", "Status,Published,In review", "Embargoed,no,yes",
		"Status,Approved,Pending review", "Notes,,internal only", "Note,,Confidential",
	} {
		parts := strings.Split(c, ",")
		text := fmt.Sprintf("question,answer,%s\nA,a,%s\nB,b,%s\n", parts[0], parts[1], parts[2])
		_, err := collect(Read(t.Context(), Stdin, strings.NewReader(text), Options{}))
		require.ErrorContains(t, err, "--public", text)
		assert.Equal(t, []string{"a"}, answersOf(t, text, Options{Public: []string{parts[0] + "=" + parts[1]}}), text)
	}
}

func TestUnmarkedNotesNeedTheUsersWord(t *testing.T) {
	for _, text := range []string{
		`{"id": 1, "title": "A", "body": "b", "notes": [{"body": "A VIP."}]}`,
		`{"id": 1, "title": "A", "body": "b", "comments": [{"notes": "A VIP."}]}`,
		"Ticket ID,Subject,Description,Requester,Author,Notes\n1,A,b,u,a,A VIP.\n",
	} {
		_, err := collect(Read(t.Context(), Stdin, strings.NewReader(text), Options{}))
		require.ErrorContains(t, err, "may be internal notes", text)
		assert.Equal(t, []string{"A VIP."}, answersOf(t, text, Options{Public: []string{"notes"}}), text)
		assert.Equal(t, []string{""}, answersOf(t, text, Options{Public: []string{"notes=none"}}), text)
	}
}

func TestAPostThatCallsItselfANoteIsLeftOut(t *testing.T) {
	for _, text := range markedThreads("x", "", "") {
		text = strings.Replace(text, "A VIP.", "[Internal note] A VIP.", 1)
		assert.Equal(t, []string{"Restart it."}, answersOf(t, text, Options{}), text)
	}
}

func TestAMarkHidesALongListFromAnywhereAroundIt(t *testing.T) {
	list := `"items": [` + strings.Repeat(`{"question": "A"},`, 1500) + `{"question": "A"}]`
	for _, form := range []string{`{%s, "private": %t}`, `{"private": %[2]t, "data": {%[1]s}}`} {
		assert.Empty(t, answersOf(t, fmt.Sprintf(form, list, true), Options{}), form)
		assert.Len(t, answersOf(t, fmt.Sprintf(form, list, false), Options{}), 1501, form)
	}
}

func TestAColumnThatSetsRowsApartStopsTheImportUnderAnyName(t *testing.T) {
	for _, c := range []string{
		"For,Customers,Staff", "Meant for,Customers,Partners", "Obsolete,no,yes", "Veraltet,0,1", "Superseded,,x",
		"Groups,,security", "Limited to,,Finance", "Nur für,,HR", "Current,true,false", "Under embargo,no,yes",
		"VIP only,no,yes", "Zielgruppe,Kunden,Mitarbeiter", "Hemmelig,nej,ja", "Stage,Final,Draft",
		"Order with personal data,no,yes",
	} {
		parts := strings.Split(c, ",")
		flat := fmt.Sprintf("question,answer,%s\nA,Restart it.,%s\nB,A VIP.,%s\n", parts[0], parts[1], parts[2])
		objects := fmt.Sprintf(`[{"question": "A", "answer": "Restart it.", %q: %q},
			{"question": "B", "answer": "A VIP.", %[1]q: [%[3]q]}]`, parts[0], parts[1], parts[2])
		for _, text := range append(markedThreads(parts[0], parts[1], parts[2])[:3], flat, objects) {
			questions, err := collect(Read(t.Context(), Stdin, strings.NewReader(text), Options{}))
			for _, question := range questions {
				assert.NotEqual(t, "A VIP.", question.Answer, text)
			}
			if err != nil {
				require.ErrorContains(t, err, "--public", text)
			}
			assert.Equal(t, []string{"Restart it."},
				answersOf(t, text, Options{Public: []string{parts[0] + "=" + parts[1]}}), text)
		}
	}
	const several = "question,Old,Only for,Exempt\nA,x,,no\nB,,HR,no\n"
	_, err := collect(Read(t.Context(), Stdin, strings.NewReader(several), Options{}))
	require.Error(t, err)
	// To clear "Exempt" as well would let its first yes through.
	assert.True(t, strings.HasSuffix(err.Error(), `pass --public "Old" --public "Only for"`), err)
	for usual, last := range map[string]string{"": "yes", "yes": "no", "x": ""} {
		late := "question,Current\n" + strings.Repeat("A,"+usual+"\n", 1500) + "B," + last + "\n"
		_, err = collect(Read(t.Context(), Stdin, strings.NewReader(late), Options{}))
		require.ErrorContains(t, err, `line 1502: "Current"`)
	}
}

func TestValuesShowAnAudienceUnderAnyName(t *testing.T) {
	check := func(text, rule string) {
		questions, err := collect(Read(t.Context(), Stdin, strings.NewReader(text), Options{}))
		require.ErrorContains(t, err, "--public", text)
		for _, question := range questions {
			assert.NotEqual(t, "A VIP.", question.Answer, text)
		}
		assert.Equal(t, []string{"Restart it."}, answersOf(t, text, Options{Public: []string{rule}}), text)
	}
	const flat = "question,answer,%s\nB,A VIP.,%[3]s\nA,Restart it.,%[2]s\n"
	for _, c := range []string{
		"Who,Everyone,Managers", "Who,Anyone,Finance", "Who,Customers,Managers", "User,All users,Tier 2",
		"Department,Everyone,Managers", "Section,Customers,Staff", "Category,Public,Partners", "Seen by,Everybody,Board",
		"Group name,All,Admins", "Access group,Everyone,Finance", "Type,Everyone,Finance",
	} {
		parts := strings.Split(c, ",")
		for _, text := range markedThreads(parts[0], parts[1], parts[2])[:3] {
			check(text, parts[0]+"="+parts[1])
		}
		check(fmt.Sprintf(flat, parts[0], parts[1], parts[2]), parts[0]+"="+parts[1])
	}
	// Where there are no posts, these do not tell an author.
	for _, c := range []string{
		"Who,All,Finance", "Who,Customer,Staff", "Role,Customers,Finance", "Staff,no,yes", "Outdated,no,yes",
	} {
		parts := strings.Split(c, ",")
		check(fmt.Sprintf(flat, parts[0], parts[1], parts[2]), parts[0]+"="+parts[1])
	}
	late := "question,Who\n" + strings.Repeat("A,Everyone\n", 1500) + "B,Finance\n"
	_, err := collect(Read(t.Context(), Stdin, strings.NewReader(late), Options{}))
	require.ErrorContains(t, err, `line 1502: "Who"`)
}

func TestAnAuthorsRoleIsNoAudience(t *testing.T) {
	for _, c := range []string{"Role,Members,Moderators", "Who,Customer,Agent", "Author type,Public,Admin"} {
		parts := strings.Split(c, ",")
		text := fmt.Sprintf("Ticket ID,Subject,%s,Comment\n7,VPN down,%s,It fails.\n7,VPN down,%s,Restart it.\n",
			parts[0], parts[1], parts[2])
		assert.Equal(t, []string{"Restart it."}, answersOf(t, text, Options{}), text)
	}
}

func TestOrdinaryColumnsSetNoRowsApart(t *testing.T) {
	const text = ",question,answer,Priority,Product,Solved,Room,Rev,Cost,Due,Remark,Serial\n" +
		"0,A,a,High,,yes,Hall,1,,2025-03-04,Check this with the shop first.,\n1,B,b,,Labels,no,Cellar,1,12,,,AB-12\n"
	assert.Equal(t, []string{"a", "b"}, answersOf(t, text, Options{}))
	for _, c := range []string{
		"Team,Support,,Sales", "Squad,Red,,Blue", "Bearbeiter,Anna,,Bert", "Remarks,fine,,too long",
		"Billable,yes,no,no", "Refunded,,x,", "Read only,0,1,0", "is_merged,false,true,false",
		"is_self,true,true,true", "Who,Anna,Bert,Anna", "Author,admin,user,Anna", "Assignee,Anyone,Anna,",
		"Category,Users,Billing,Customers", "OS,All,Linux,Windows", "Origin,Customer,Agent,Customer",
		"Section,Public,Public,Public", "Forum,Public holidays,Leave,Pay", "User,1,0,1",
		"Impact,All users,Single user,Department", "Category,Public,Billing,Shipping", "Tags,public,static,java",
		"Source,Customers,Partners,Customers", "Owner,Anyone,Bob,Alice",
	} {
		parts := strings.Split(c, ",")
		text := fmt.Sprintf("question,answer,%s\nA,a,%s\nB,b,%s\nC,c,%s\n", parts[0], parts[1], parts[2], parts[3])
		assert.Equal(t, []string{"a", "b", "c"}, answersOf(t, text, Options{}), text)
	}
}

func TestAPrivateAnswerLeavesItsQuestion(t *testing.T) {
	for _, text := range []string{
		"id,question,answer,Answer status\n1,A,a,draft\n",
		`{"id": 1, "title": "A", "answer": {"body": "a", "private": true}}`,
		`{"id": 1, "title": "A", "answers": [{"body": "a", "deleted": true, "accepted": true}]}`,
	} {
		assert.Equal(t, []string{""}, answersOf(t, text, Options{}), text)
	}
	chosen := Options{Columns: Columns{Answer: "log.words"}}
	assert.Equal(t, []string{"b"}, answersOf(t, `{"title": "A", "log": [{"words": "a", "private": true},
		{"words": "b"}]}`, chosen))
}

func TestWhatOnlyLooksLikeAMarkIsNone(t *testing.T) {
	for _, text := range []string{
		"title,answer,Internal ID,Public URL,Internal notes,Type,Status,Category\n" +
			"A,a,1,https://example.com,Check this with the shop,How-to,Waiting on internal team,Private messages\n",
		`{"faqs": [{"title": "A", "answer": "a", "workflow_state": "published", "status": "open"}]}`,
		"number,short_description,close_notes,active\nT1,A,a,false\n",
		"title,answer,Status,Content type,Work type\nA,a,Pending,plainText,Story\n",
		`{"title": "A", "answer": "a",
			"author": {"deleted": true}, "repository": {"private": true}, "can_view_private": true}`,
	} {
		assert.Equal(t, []string{"a"}, answersOf(t, text, Options{}), text)
	}
	assert.Equal(t, []string{"a"},
		answersOf(t, "title,answer,audience\nA,a,staff\n", Options{Public: []string{"audience"}}))
}
