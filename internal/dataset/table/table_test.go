package table

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func testColumns() []Column {
	return []Column{
		{Key: "id", Names: "id"},
		{Key: "question", Names: "question title", Required: true, Flag: "--question-column"},
		{Key: "answer", Names: "answer answer.body", Flag: "--answer-column"},
	}
}

// outcome is all that Read yielded.
type outcome struct {
	rows     [][]string
	lines    []int
	badLines []int
	err      error
}

func readAll(r io.Reader, options Options) outcome {
	if options.Columns == nil {
		options.Columns = testColumns()
	}
	var got outcome
	rows, err := Open(r, options)
	if err != nil {
		return outcome{err: err}
	}
	defer rows.Close()
	for row, err := range rows.Rows {
		if bad, ok := errors.AsType[*RowError](err); ok {
			got.badLines = append(got.badLines, bad.Line)
		} else if got.err = err; err == nil {
			got.rows, got.lines = append(got.rows, []string{row.Text("id"), row.Text("question"), row.Text("answer")}),
				append(got.lines, row.Line)
		}
	}
	return got
}

func readText(text string) outcome { return readAll(strings.NewReader(text), Options{}) }

func TestOrdinaryFiles(t *testing.T) {
	for name, c := range map[string]struct {
		file string
		want []string
	}{
		"bare quotes": {"id,question\n1,A 5\" disk\n", []string{"1", `A 5" disk`, ""}},
		"TSV with quotation": {"id\tquestion\n1\t\"make\" is not \"found\"\n", []string{"1",
			`"make" is not "found"`, ""}},
		"one column":         {"Question\nWell, why; or how?\n", []string{"", "Well, why; or how?", ""}},
		"one of two columns": {"question;\nWhy, though?;\n", []string{"", "Why, though?", ""}},
		"pandas index":       {",title\n0,Why?\n", []string{"", "Why?", ""}},
		"bracketed title":    {"[Export]\nid,question\n1,Why?\n", []string{"1", "Why?", ""}},
		"commented header":   {"# id,question\n1,Why?\n", []string{"1", "Why?", ""}},
		"joined files":       {"\ufeffid,question\n\ufeffid,question\n1,Why?\n", []string{"1", "Why?", ""}},
		"joined, other case": {"id,question\nID, Question\n1,Why?\n", []string{"1", "Why?", ""}},
		"numbered questions": {"Question #,Title\n1,Why?\n", []string{"", "Why?", ""}},
		"numbers": {`{"id": 12345678901234567890123, "question": 1e5, "answer": true}`,
			[]string{"12345678901234567890123", "1e5", "true"}},
		"nested": {`{"title": "Why?", "answer": {"body": "So.", "score": 3}}`, []string{"", "Why?", "So."}},
		"list of answers": {`{"answer": [{"body": "First"}, {"body": "Second"}], "title": "Why?"}`, []string{"",
			"Why?", "First"}},
		"wrapped list": {`{"title": "Export", "tags": [1], "items" : [{"title": "Why?"}], "more": false}`,
			[]string{"", "Why?", ""}},
		"indented object":     {"{\n \"id\": \"007\",\n \"title\": \"Why?\"\n}\n", []string{"007", "Why?", ""}},
		"id beside Mongo's":   {`{"_id": "x", "id": "1", "title": "Why?"}`, []string{"1", "Why?", ""}},
		"the same as CSV":     {"_id,id,title\nx,1,Why?\n", []string{"1", "Why?", ""}},
		"list named question": {`{"question": [{"title": "Why?"}]}`, []string{"", "Why?", ""}},
		"row with comments":   {`{"comments": [{"title": "Thanks"}], "title": "Why?"}`, []string{"", "Why?", ""}},
		"Markdown":            {"| id | question |\n|---:|:---|\n| 1 | Why? |\n", []string{"1", "Why?", ""}},
		"two envelopes": {`{"data": {"page": {"n": 1}, "result": {"items": [{"title": "Why?"}]}}, "ok": true}`,
			[]string{"", "Why?", ""}},
		"data of one row": {`{"data": {"n": [1]}, "title": "Why?"}`, []string{"", "Why?", ""}},
	} {
		got := readText(c.file)
		assert.NoError(t, got.err, name)
		assert.Empty(t, got.badLines, name)
		assert.Equal(t, [][]string{c.want}, got.rows, name)
	}
}

func TestABadRowCostsOnlyItself(t *testing.T) {
	for name, c := range map[string]struct{ before, bad, after string }{
		"unclosed quote":        {"id,question\n1,A", `2,"B`, `3,C`},
		"closed by a later row": {"id,question\n1,A", `2,"B`, `3,"C"`},
		"undoubled quotes":      {"id,question\n1,A", `2,"say "B" now"`, `3,C`},
		"backslashes":           {"id,question\n1,A", `2,"say \"B\" now"`, `3,C`},
		"unquoted comma":        {"id,question,answer\n1,A,", `2,B, too,`, `3,C,`},
		"short row":             {"id,question,answer\n1,A,", `2,B`, `3,C,`},
		"broken JSON line":      {"\n" + `{"id":1,"title":"A"}`, `{"id":2,`, `{"id":3,"Title":"C"}`},
		"two on a line":         {"\n" + `{"id":1,"title":"A"}`, `{"id":2} {"id":4}`, `{"id":3,"title":"C"}`},
		"not an object":         {"[\n" + `{"id":1,"title":"A"},`, `"B",`, `{"id":3,"title":"C"}]`},
	} {
		want := outcome{rows: [][]string{{"1", "A", ""}, {"3", "C", ""}}, lines: []int{2, 4}, badLines: []int{3}}
		assert.Equal(t, want, readText(c.before+"\n"+c.bad+"\n"+c.after+"\n"), name)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for file, message := range map[string]string{
		"id,question\n1,has\xb3o\n": "--encoding",
		"i\x00d\x00":                "--encoding",
		"From a@example.com Wed Mar  4 09:10:00 2026\nSubject: Why?\n": "mbox",
		"```json\n[{\"title\": \"Why?\"}]\n```\n":                      "Markdown code fence",
		"// note\n[{\"title\": \"Why?\"}]":                             "invalid character '/'",
		"[{\"title\": \"Why?\",}]":                                     "invalid character '}'",
		`[{"title": NaN}]`:                                             "or NaN",
		" \n":                                                          "the file is empty",
		"Report\nid;frage\n1;Wie?\n":                                   `["id", "frage"]; name it with --question-column`,
		"Nr;Frage\n1;Wie, wann, wo?\n":                                 `no question column among ["Nr", "Frage"]`,
		`{"frage": "Wie?"}`:                                            `no question column among ["frage"]`,
		"question,Question\na,b\n":                                     "columns 1 and 2 are both named",
		"[\n{\"title\": \"A\"},\n{\"ti":                                "the JSON is malformed or cut short",
		"[\n{\"title\": \"A\"}":                                        "the JSON is malformed or cut short",
		`{"data": {"tickets": [{"frage": "Wie?"}]}, "n": 1}`:           `no question column among ["frage", "n"]`,
		`{"title": {"0": "A", "1": "B"}}`:                              `orient="records"`,
		"title,answer\na,b\nanswer,title\nb,a\n":                       "line 3 is a second header",
		"<html>\n<table><tr><td>title":                                 "this is a web page",
		"PK\x03\x04 of tickets.csv":                                    "unpack it",
		`["a", "b"]`:                                                   "not a JSON object",
		"\xd0\xcf\x11\xe0\xa1\xb1":                                     "save it as .xlsx",
		"PK\x03\x04 and then nothing...":                               "not a readable xlsx workbook",
	} {
		assert.ErrorContains(t, readText(file).err, message)
	}
}

func TestChosenColumns(t *testing.T) {
	columns := testColumns()
	columns[2].Chosen = "Question"
	got := readAll(strings.NewReader("question,title\nSo.,Why?\n"), Options{Columns: columns})
	assert.Equal(t, [][]string{{"", "Why?", "So."}}, got.rows)

	got = readAll(strings.NewReader("title,answer\nWhy?,So.\n"), Options{Columns: columns})
	assert.EqualError(t, got.err, `--answer-column names "Question", but the columns are ["title", "answer"]`)
}

func TestTheKeyThatARefusalShowsCanBeChosen(t *testing.T) {
	const file = `{"tickets": [{"frage": "Wie?"}, {"frage": "Wo?"}], "count": 2}`
	assert.ErrorContains(t, readText(file).err, `among ["count", "frage"]`)
	columns := testColumns()
	columns[1].Chosen = "frage"
	assert.Equal(t, [][]string{{"", "Wie?", ""}, {"", "Wo?", ""}},
		readAll(strings.NewReader(file), Options{Columns: columns}).rows)
}

func TestAKeyMayFirstAppearLate(t *testing.T) {
	got := readText(strings.Repeat(`{"title": "A"}`+"\n", SampleRows+5) + `{"title": "B", "answer": "So."}`)
	require.NoError(t, got.err)
	assert.Equal(t, []string{"", "B", "So."}, got.rows[SampleRows+5])
}

func TestALongWrappedListIsReadWhole(t *testing.T) {
	const rows = 2*SampleRows + 1
	file := `{"data": {"items": [` + strings.Repeat(`{"title": "A"},`, rows-1) + `{"title": "A"}]}}`
	assert.Len(t, readText(file).rows, rows)
	cut := readText(file[:len(file)-1])
	assert.Empty(t, cut.rows)
	assert.ErrorContains(t, cut.err, "cut short")
}

func TestAWrappedListMayBeginWithAnIncompleteRow(t *testing.T) {
	got := readText("{\"items\": [\n{\"id\": 1},\n{\"id\": 2, \"title\": \"B\"}]}")
	assert.Equal(t, outcome{rows: [][]string{{"1", "", ""}, {"2", "B", ""}}, lines: []int{2, 3}}, got)
}

func TestAReadErrorIsNotTheEndOfTheFile(t *testing.T) {
	failure := errors.New("disk failed")
	for _, form := range [][2]string{{"id,question\n", "%d,whole\n"}, {"", `{"id":%d,"title":"whole"}` + "\n"},
		{"[", `{"id":%d,"title":"whole"},`}} {
		text := []byte(form[0])
		for i := 0; len(text) < 600_000; i++ {
			text = fmt.Appendf(text, form[1], i)
		}
		got := readAll(io.MultiReader(strings.NewReader(string(text[:len(text)-4])), iotest.ErrReader(failure)),
			Options{})
		require.ErrorIs(t, got.err, failure)
		assert.Equal(t, "whole", got.rows[len(got.rows)-1][1])
	}
}

func FuzzRead(f *testing.F) {
	f.Add("id,question\n1,\"a\n")
	f.Add(`{"items":[{"title":"a"}],"x":[`)
	f.Fuzz(func(t *testing.T, file string) {
		assert.IsIncreasing(t, append([]int{0}, readText("id,question\n"+file).lines...))
		assert.IsNonDecreasing(t, append([]int{1}, readText(file).lines...))
	})
}

func TestAnItemFarDownAWrappedListIsReadOrReported(t *testing.T) {
	text := `{"items": [` + strings.Repeat(`{"question": "A"},`+"\n", SampleRows) + "null,\n7,\n" +
		`{"id": 1e5, "question": "Z"}]}`
	rows, err := Open(strings.NewReader(text), Options{Columns: []Column{
		{Key: "id", Names: "id"}, {Key: "question", Names: "question", Required: true},
	}})
	require.NoError(t, err)
	var last Row
	skipped := 0
	require.NoError(t, rows.Each(func(row Row) error {
		last = row
		return nil
	}, func(error) { skipped++ }))
	assert.Equal(t, 2, skipped)
	assert.Equal(t, []any{SampleRows + 3, "1e5", "Z"}, []any{last.Line, last.Text("id"), last.Text("question")})
}
