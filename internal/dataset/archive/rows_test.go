package archive

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUsualColumnNames(t *testing.T) {
	want := []Question{{ID: "007", Title: "Café?", Body: "a b", Answer: "So.", Duplicates: []string{"1", "2"}}}
	for _, text := range []string{
		"Ticket ID;Subject;Description;Best answer;Duplicate of\n007;Cafe\u0301?;a\u00a0b;So.\x00;1, 2\n",
		"id,title,text,answer,duplicates\n007,Café?,a b,So.,\"['1', '2']\"\n",
		"ID,Questions,Details,Answers,Duplicate IDs\n007,Café?,a b,So.,1.0|2.0\nTotal,1,,,\n",
		"id,question,body,answer,duplicates\n007,Café?,a b,So.,1 2\n",
		"id,question,body,answer 1,duplicates\n=\"007\",Café?,a b,So.,1;2\n",
		`{"_id":"007","title":"Café?","body":"a b","answers":[{"body":"So."},{"body":"No."}],"duplicates":[1,2]}`,
	} {
		questions, bad := readText(t, text, Options{})
		assert.Empty(t, bad)
		assert.Equal(t, want, questions)
	}
}

func TestPlaceholdersAreNoAnswers(t *testing.T) {
	questions, _ := readText(t, "id,question,body,answer,duplicates\n1,NULL,\\N,#N/A,NULL\n", Options{})
	assert.Equal(t, []Question{{ID: "1", Title: "NULL"}}, questions)
}

func TestGuessesAboutNumbersAreNoted(t *testing.T) {
	notes := ""
	questions, bad := readText(t, "id;question;answer;duplicates\n12.0;Sum;Add them.;1,205\n1.10;B;;\n;Total;2;\n",
		Options{OnNote: func(note string) { notes += note }})
	assert.Empty(t, bad)
	assert.Equal(t, []Question{
		{ID: "12", Title: "Sum", Answer: "Add them.", Duplicates: []string{"1", "205"}}, {ID: "1.10", Title: "B"},
	}, questions)
	for _, note := range []string{"read as 12: 1", "read as several ids: 1", "totals"} {
		assert.Contains(t, notes, note)
	}
}

func TestARepeatedIDIsReported(t *testing.T) {
	questions, bad := readText(t, "id,question\n7,A\n007,B\n7,C\n", Options{})
	assert.Equal(t, []Question{{ID: "7", Title: "A"}, {ID: "007", Title: "B"}}, questions)
	require.Len(t, bad, 1)
	assert.Contains(t, bad[0], `line 4: the id "7" was already used on line 2`)
}

func TestDerivedIDsSurviveSortingAndNewAnswers(t *testing.T) {
	first, _ := readText(t, "question,answer\nA,x\nB,y\nA,z\n", Options{})
	second, _ := readText(t, "question,answer\nB,edited\nA,x\n", Options{})
	assert.Equal(t, first[1].ID, second[0].ID)
	assert.Equal(t, first[0].ID, second[1].ID)
	assert.Equal(t, first[0].ID+"-2", first[2].ID)
}

func TestTextIsKeptAsWritten(t *testing.T) {
	cells := []string{
		"Write <b>x</b> for bold", "Close the <b>bold</b> tag. A <script> tag too. Then save.", "a<br>b &amp; c",
		"<p>Put it in a <script> tag.</p>", "Mon 09:00-17:00; Sat 10:00-14:00; closed on Sunday", "Yes",
		"h3. *x* {code}",
		"Possible duplicate: I was charged twice.",
	}
	for i, cell := range cells {
		for _, rows := range [][]string{{cell}, cells[i:]} {
			questions, _ := readText(t, "question\tbody\tresponse\n"+tabbed(rows), Options{})
			assert.Equal(t, [2]string{cell, cell}, [2]string{questions[0].Body, questions[0].Answer})
		}
	}
}

func tabbed(cells []string) (rows string) {
	for _, cell := range cells {
		rows += "Why?\t" + cell + "\t" + cell + "\n"
	}
	return rows
}

func TestTheFormatOrAFlagSaysWhatIsMarkup(t *testing.T) {
	for _, c := range []struct {
		mode       string
		text, want string
	}{
		{HTMLAuto, "question,answer\nA,<p>x &amp; y</p>\n", "x & y"},
		{HTMLNever, "question,answer\nA,<p>x</p>\n", "<p>x</p>"},
		{HTMLAlways, "question,answer\nA,a<br>b\n", "a\nb"},
		{HTMLAuto, "question,answer_html\nA,a<br>b\n", "a\nb"},
		{HTMLAuto, `{"question_id": 1, "title": "A", "body_markdown": "",
			"answers": [{"body_markdown": "a &lt;b&gt;"}]}`, "a <b>"},
		{HTMLAuto, "Question\tAnswer\tQnaId\nA\ta\\nb\t1\n", "a\nb"},
		{HTMLAuto, "Summary,Issue key,Comment\nA,K-1,\"4/Mar/25 9:10 AM;a;h2. Fix\n[~u] *Set* {{a_b_}} in [the " +
			"file|https://example.com]:\n" +
			"{code:sh}rm *.tmp *x*{code}!shot.png|width=9!\"\n", "Fix\nSet a_b_ in the file:\nrm *.tmp *x*"},
	} {
		assert.Equal(t, []string{c.want}, answersOf(t, c.text, Options{HTML: c.mode}), c.text)
	}
}
