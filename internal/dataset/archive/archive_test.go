package archive

import (
	"context"
	"iter"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"match2/tools/testenv"
)

func collect(questions iter.Seq2[Question, error]) ([]Question, error) {
	var all []Question
	for question, err := range questions {
		if err != nil {
			return all, err
		}
		// They have tests of their own.
		question.Evidence = Evidence{Visibility: question.Visibility}
		all = append(all, question)
	}
	return all, nil
}

// readText returns the questions and the messages about bad rows.
func readText(t *testing.T, text string, options Options) (questions []Question, bad []string) {
	t.Helper()
	options.OnBadRow = func(err error) { bad = append(bad, err.Error()) }
	questions, err := collect(Read(t.Context(), Stdin, strings.NewReader(text), options))
	require.NoError(t, err)
	return questions, bad
}

func posts(rows ...string) string { return "<posts>\n" + strings.Join(rows, "\n") + "\n</posts>" }

func TestBestAnswerIsAcceptedElseHighest(t *testing.T) {
	folder := fstest.MapFS{
		"site/posts.xml": {Data: []byte(posts(
			`<row Id="9" PostTypeId="2" ParentId="2" Score="-1" Body="before its question" />`,
			`<row Id="1" PostTypeId="1" AcceptedAnswerId="4" Title="List&lt;b&gt; &amp;amp;" Body="&lt;p&gt;a `+
				`&amp;lt; b&lt;/p&gt;" />`,
			`<row Id="3" PostTypeId="2" ParentId="1" Score="50" Body="popular" />`,
			`<row Id="4" PostTypeId="2" ParentId="1" Score="1" Body="accepted&#x1B;" />`,
			`<row Id="2" PostTypeId="1" AcceptedAnswerId="404" Title="Two" />`,
			`<row Id="5" PostTypeId="2" ParentId="2" Score="-3" Body="worse" />`,
			`<row Id="8" PostTypeId="2" ParentId="2" Score="9" DeletionDate="2025-03-04" Body="deleted" />`,
			`<row Id="10" PostTypeId="1" DeletionDate="2025-03-04" Title="Deleted" />`,
			`<row Id="6" PostTypeId="5" Body="a tag wiki" />`,
			"<row Id=\"7\"\n PostTypeId=\"1\" Title=\"Three\" />"))},
		"site/PostLinks.xml": {Data: []byte(`<postlinks><row PostId="7" RelatedPostId="1" LinkTypeId="3"/>` +
			`<row PostId="7" RelatedPostId="2" LinkTypeId="1"/></postlinks>`)},
	}
	path := t.TempDir()
	require.NoError(t, os.CopyFS(path, folder))
	questions, err := collect(Read(t.Context(), path, nil, Options{IDPrefix: "s:"}))
	require.NoError(t, err)
	assert.Equal(t, []Question{
		{ID: "s:1", Title: "List<b> &amp;", Body: "a < b", Answer: "accepted"},
		{ID: "s:2", Title: "Two", Answer: "before its question"},
		{ID: "s:7", Title: "Three", Duplicates: []string{"s:1"}},
	}, questions)
}

func TestBadDumpRowsAreReportedWithTheirLines(t *testing.T) {
	dump := posts(
		`<row Id="1" PostTypeId="1" Title="One" />`,
		`<row Id="2" PostTypeId="1" Title="Broken />`,
		`<row Id="3" PostTypeId="1" Title="Inside the quote" />`,
		`<row Id="x" PostTypeId="1" Title="Odd id" />`,
		`<row Id="4" PostTypeId="1" />`,
		`<row Id="1" PostTypeId="1" Title="Again" Body="No answer." />`,
		`<row Id="6" PostTypeId="1" Title="Six" />`)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(dump)
	require.NoError(t, err)
	for _, text := range []string{dump, wide} {
		questions, bad := readText(t, text, Options{})
		assert.Equal(t, []Question{{ID: "1", Title: "One"}, {ID: "6", Title: "Six"}}, questions)
		messages := []string{"line 3: the row is not valid XML", "line 5: a post needs", "line 6: a post needs",
			"line 7: its Id was already used"}
		require.Len(t, bad, len(messages))
		for i, message := range messages {
			assert.Contains(t, bad[i], message)
		}
	}
}

func TestSevenZip(t *testing.T) {
	packed, err := os.ReadFile("testdata/site.7z")
	require.NoError(t, err)
	for _, path := range []string{"testdata/site.7z", "testdata/split-Posts.7z", Stdin} {
		questions, err := collect(Read(t.Context(), path, strings.NewReader(string(packed)), Options{}))
		require.NoError(t, err, path)
		assert.Equal(t, []Question{
			{ID: "1", Title: "How do I unpack a 7z?", Body: "On Linux.", Answer: "Run 7z x."},
			{ID: "3", Title: "Open a .7z file", Duplicates: []string{"1"}},
		}, questions, path)
	}
	_, err = collect(Read(t.Context(), Stdin, strings.NewReader(string(packed[:100])), Options{}))
	assert.ErrorContains(t, err, "damaged or cut short")
}

func TestUnreadableSources(t *testing.T) {
	for _, c := range []struct{ path, stdin, message string }{
		{"missing.csv", "", "missing.csv: "},
		{t.TempDir(), "", "it has no Posts.xml"},
		{Stdin, `<?xml version="1.0"?><users><row Id="1"/></users>`, "no <posts> element"},
		{Stdin, `<posts><row Id="1" PostTypeId="1" Title="One" />`, "ends before its closing tag"},
		{Stdin, "id,question\n", "standard input: it holds no questions"},
		{Stdin, "id,question\n1,\n2,Why?\n", "line 2: it has no question"}, // Nobody listens for bad rows.
	} {
		_, err := collect(Read(t.Context(), c.path, strings.NewReader(c.stdin), Options{}))
		assert.ErrorContains(t, err, c.message)
	}
}

func TestReadingStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	dump := posts(`<row Id="1" PostTypeId="1" Title="Why?" Body="" />`)
	_, err := collect(Read(ctx, "-", strings.NewReader(dump), Options{}))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestRealArchives(t *testing.T) {
	for path, want := range map[string][2]int{
		"ai.stackexchange.com/Posts.xml":     {604, 514},
		"stackexchange-top/archive.jsonl.gz": {6594, 6286},
	} {
		questions, err := collect(Read(t.Context(), testenv.Data(t, path), nil, Options{}))
		require.NoError(t, err)
		assert.Len(t, questions, want[0])
		assert.Len(t, slices.DeleteFunc(questions, func(q Question) bool { return q.Answer == "" }), want[1])
	}
}
