package archive

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// readNoted returns the questions with all their fields, and the notes.
func readNoted(t *testing.T, text string, options Options) (questions []Question, notes string) {
	t.Helper()
	options.OnNote = func(note string) { notes += note + "\n" }
	options.OnBadRow = func(err error) { notes += err.Error() + "\n" }
	for question, err := range Read(t.Context(), Stdin, strings.NewReader(text), options) {
		require.NoError(t, err)
		questions = append(questions, question)
	}
	return questions, notes
}

func TestAResolutionIsAStatusOrAnAnswerByItself(t *testing.T) {
	statuses, notes := readNoted(t, "Bug ID,Summary,Resolution\n1,A,FIXED\n2,B,---\n3,C,Known Error\n", Options{})
	for _, question := range statuses {
		assert.Empty(t, question.Answer)
		assert.True(t, question.Lacks.Answer)
	}
	assert.Contains(t, notes, "which are no answers: 3")
	assert.Equal(t, []string{"再起動してください"}, answersOf(t, "title,resolution\nA,再起動してください\n", Options{}))
	questions, _ := readText(t,
		"Issue key,Summary,Resolution\n1,A,Restart the client.\n2,B,Duplicate\n3,C,Renew the key\n", Options{})
	assert.Equal(t, []Question{{ID: "1", Title: "A", Answer: "Restart the client."}, {ID: "2", Title: "B"},
		{ID: "3", Title: "C", Answer: "Renew the key"}}, questions)
}

func TestFAQsInSectionsAndArticles(t *testing.T) {
	want := []Question{{ID: "007", Title: "Why?", Answer: "So."}}
	for _, text := range []string{
		"---\n- id: 007\n  question: Why?\n  answer: >\n    So.\n",
		"metadata:\n  title: FAQ\ntitle: FAQ\nsections:\n  - title: New\n    questions: []\n  - title: " +
			"Old\n    questions:\n      - {id: 007, q: 'Why?', a: So.}\n",
		`[{"id": 1, "title": "Section", "faqs": [{"id": "007", "question": "Why?", "answer": "So."}]}]`,
		`{"@type": "FAQPage", "mainEntity": [{"@id": "007", "name": "Why?", "acceptedAnswer": {"text": "So."}}]}`,
		`{"articles": [{"id": "007", "title": "Why?", "body": "<p>So.</p>", "section_id": 3}]}`,
	} {
		questions, bad := readText(t, text, Options{})
		assert.Empty(t, bad, text)
		assert.Equal(t, want, questions, text)
	}
}

func TestAnIDMaySpanColumns(t *testing.T) {
	questions, bad := readText(t, "repo,number,title,duplicate_of\na,1,A,\nb,1,B,2\nb,,C,\n",
		Options{Columns: Columns{ID: "repo, number"}})
	assert.Equal(t, []Question{{ID: "a:1", Title: "A"}, {ID: "b:1", Title: "B", Duplicates: []string{"b:2"}}},
		questions)
	require.Len(t, bad, 1)
	assert.Contains(t, bad[0], "line 4: a part of its id is empty")
}

func TestAMissingColumnIsNotAnEmptyOne(t *testing.T) {
	for text, want := range map[string]Parts{
		"id,title\n1,A\n": {Body: true, Answer: true, Duplicates: true},
		"id,title,body,answer,duplicates\n1,A,,,\n":            {},
		`{"id": 1, "title": "A", "comments": 2}`:               {Body: true, Answer: true, Duplicates: true},
		`{"title": "A", "body": "", "comments": []}`:           {Duplicates: true},
		"topic_id,title,post_number,user,raw\n1,A,9,u,Late.\n": {Body: true, Duplicates: true},
	} {
		questions, _ := readNoted(t, text, Options{})
		want.Wordings = true
		assert.Equal(t, want, questions[0].Lacks, text)
	}
}

func TestTheFirstReleasesIDIsKnown(t *testing.T) {
	derived, _ := readText(t, "title,body\nA,a\n", Options{})
	for text, want := range map[string]string{
		"id,title\n1,A\n":                   "",
		"Issue id,title,body\n1,A,a\n":      derived[0].ID,
		"id,number,node_id,title\n91,1,x,A": "91",
	} {
		questions, _ := readNoted(t, text, Options{})
		assert.Equal(t, [2]string{"1", want}, [2]string{questions[0].ID, questions[0].FormerID})
	}
}

func TestWhatIsNoQuestionOrTooLong(t *testing.T) {
	questions, _ := readText(t, posts(`<row Id="1" PostTypeId="1" Title="A" />`,
		`<row Id="1000000001" PostTypeId="1" Title="Planted" />`), Options{})
	assert.Len(t, questions, 1)

	_, err := collect(Read(t.Context(), Stdin,
		strings.NewReader("group,score,id,question,duplicate_id,duplicate_question\n1,0.9,1,A,2,B\n"), Options{}))
	require.ErrorIs(t, err, errPairs)

	questions, notes := readNoted(t,
		"id,question,answer\n1,A,x"+strings.Repeat("é", maxTextBytes)+"\n"+strings.Repeat("9", 3000)+",B,\n", Options{})
	require.Len(t, questions, 1)
	assert.Len(t, questions[0].Answer, maxTextBytes-1)
	assert.Contains(t, notes, "is cut to the first 256")
	assert.Contains(t, notes, "line 3: its id is longer")
}

func keeping(specs ...string) (options Options) {
	for _, spec := range specs {
		options.Keep = append(options.Keep, ParseKept(spec))
	}
	return options
}

func TestKeptColumnsGetTheirTypes(t *testing.T) {
	want := map[string]any{
		"url": "https://example.com/1", "tags": []string{"vpn", "mac"}, "createdAt": "2025-03-04T09:00:00Z",
		"votes": int64(3), "rating": 4.5, "open": true, "zip": "01234", "state": nil,
	}
	for _, text := range []string{
		"title,URL,Tags,Created at,Votes,Rating,Open,Zip,Status\nA,https://example.com/1,\"vpn, " +
			"mac\",04/Mar/25 9:00 AM,3,4.5,TRUE,01234,\n",
		"title,URL,Tags,Tags,Created at,Votes,Rating,Open,Zip,Status\nA,https://example.com/1,vpn,mac,2025-03-04 " +
			"09:00,3.0,4.5,yes,01234,NULL\n",
		`{"title": "A", "url": "https://example.com/1", "tags": ["vpn", "mac"],
			"created_at": "2025-03-04T10:00:00.000+0100", "votes": 3, "rating": 4.5, "open": true, "zip": "01234",
			"status": null}`,
		posts(`<row Id="1" PostTypeId="1" Title="A" Url="https://example.com/1" Tags="&lt;vpn&gt;&lt;mac&gt;" ` +
			`CreatedAt="2025-03-04T09:00:00.000"
			Votes="3" Rating="4.5" Open="true" Zip="01234" Status="NULL" />`),
	} {
		questions, _ := readNoted(t, text,
			keeping("URL", "tags", "created_at", "votes", "rating", "open", "zip", "state=status"))
		assert.Equal(t, want, questions[0].Properties, text)
	}

	questions, _ := readNoted(t, "title,us,uk\nA,3/4/2025 1:30 PM,04/03/25\nB,3/25/2025,25/03/25\n",
		keeping("us", "uk"))
	assert.Equal(t, map[string]any{"us": "2025-03-04T13:30:00Z", "uk": "2025-03-04T00:00:00Z"}, questions[0].Properties)

	questions, notes := readNoted(t, "title,due,n\nA,01/02/2025,7\n", keeping("due", "n:text"))
	assert.Equal(t, map[string]any{"n": "7"}, questions[0].Properties)
	assert.Contains(t, notes, `line 2: only the value "01/02/2025" of "due", which is no date`)
}
