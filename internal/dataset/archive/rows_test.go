package archive

import (
	"strings"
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
		"id,question,body,answer 1,duplicates\n=\"007\",Café?,\"> **Possible Duplicate:**\n> Old title\n\na b\",So.,1;2\n",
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
	for _, note := range []string{"such as 12.0 as 12", `line 2: reading the duplicates "1,205" as several ids`, "line 4 is a row of totals"} {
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

func TestHTMLIsJudgedByTheColumn(t *testing.T) {
	for name, c := range map[string]struct {
		mode         HTMLMode
		given, want  []string
		keptWithNote bool
	}{
		"plain column": {
			given:        []string{"List<String>", "a < b &amp; c", "x", "Write <b>x</b> for bold", "<p>Pasted</p>"},
			want:         []string{"List<String>", "a < b &amp; c", "x", "Write <b>x</b> for bold", "Pasted"},
			keptWithNote: true,
		},
		"HTML column": {
			given: []string{"a<br>b", "Use <code>List<String></code>", "a<b &amp; ?x=1&copy=2"},
			want:  []string{"a\nb", "Use List<String>", "a<b & ?x=1&copy=2"},
		},
		"always": {mode: HTMLAlways, given: []string{"x", "y", "<b>z"}, want: []string{"x", "y", "z"}},
		"never":  {mode: HTMLNever, given: []string{"<p>x</p>"}, want: []string{"<p>x</p>"}},
	} {
		notes := ""
		options := Options{HTML: c.mode, OnNote: func(note string) { notes += note }}
		questions, _ := readText(t, "question\tanswer\nq\t"+strings.Join(c.given, "\nq\t"), options)
		var answers []string
		for _, question := range questions {
			answers = append(answers, question.Answer)
		}
		assert.Equal(t, c.want, answers, name)
		assert.Equal(t, c.keptWithNote, strings.Contains(notes, "--html always"), name)
	}
}
