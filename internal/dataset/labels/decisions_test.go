package labels

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDecisionsAreReadAsASpreadsheetSavesThem(t *testing.T) {
	var bad []string
	decisions, err := ReadDecisions(strings.NewReader(`Checked in March
ID;Duplicate ID;Decision;Original ID;Notes
'007;12.0; Yes ;007;
3;4;1;4;the other way round
5;6;FALSE;;
7;8;;7;
9;10;maybe;9;
11;12;yes;13;
20;21;yes;20;
21;20;no;21;
3;4;y;4;again
`), "", func(err error) { bad = append(bad, err.Error()) }, func(string) {})
	require.NoError(t, err)
	assert.Equal(t, []Decision{
		{3, Judged{ID: "007"}, Judged{ID: "12"}, true}, {4, Judged{ID: "4"}, Judged{ID: "3"}, true},
		{5, Judged{ID: "5"}, Judged{ID: "6"}, false},
	}, decisions)
	assert.Equal(t, []string{
		`line 7: the decision is "maybe"; write yes or no, or leave it empty`,
		`line 8: its original_id is "13"; it must be "11" or "12"`,
		`line 10: line 9 decides differently on "21" and "20"; keep one of the two`,
	}, bad)
}

func TestAnXMeansYesOnlyIfNothingElseDoes(t *testing.T) {
	var notes []string
	read := func(other string) ([]Decision, error) {
		return ReadDecisions(strings.NewReader("id,duplicate_id,decision\n1,2,X\n3,4,"+other), "", nil,
			func(note string) { notes = append(notes, note) })
	}
	decisions, err := read("no")
	require.NoError(t, err)
	assert.True(t, decisions[0].Confirmed)
	assert.Contains(t, notes, "where a row has no original_id, the question under id is taken for the original")
	_, err = read("yes")
	assert.ErrorContains(t, err, "line 3 says yes, so the x on line 2 may mean no")
}

func TestDecisionsAreLabels(t *testing.T) {
	const header = "group,id,question,duplicate_id,duplicate_question,decision\n"
	set := read(t, file(t, t.TempDir(), "a.csv", header+"1,a,A,b,B,yes\n1,a,A,c,C,yes\n1,a,A,d,D,no\n1,a,A,e,E,\n"),
		Options{IDPrefix: "has:"})
	assert.True(t, set.IDsAlone)
	assert.Equal(t, grades{"b": {"a": 1, "c": 1}, "c": {"a": 1, "b": 1}, "d": {"a": 0}}, gradesOf(set))

	_, err := Read(t.Context(), file(t, t.TempDir(), "a.csv", header+"1,a,A,b,B,\n"), Options{})
	assert.ErrorIs(t, err, ErrNoDecisions)
}

func TestAQueryIsNoWording(t *testing.T) {
	wordings := []string{"why  not?", "Why not?\nIt hangs.", "Why not?\nIt crashes.", "How?"}
	assert.Equal(t, []string{"How?"}, Query{Text: "Why not?"}.WordingsBesides(wordings))
	assert.Equal(t, wordings[2:], Query{Text: "Why not?\nIt hangs."}.WordingsBesides(wordings))
}
