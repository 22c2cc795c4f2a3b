package table

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

func TestAPartOfAWorkbookThatIsCutShortIsRefused(t *testing.T) {
	book := excelize.NewFile()
	for line, text := range []string{"question", "Why?", "How?"} {
		setRow(t, book, "Sheet1", 1, line+1, text)
	}
	saved, err := book.WriteToBuffer()
	require.NoError(t, err)
	parts, err := zip.NewReader(bytes.NewReader(saved.Bytes()), int64(saved.Len()))
	require.NoError(t, err)
	var damaged bytes.Buffer
	out := zip.NewWriter(&damaged)
	for _, part := range parts.File {
		in, err := part.Open()
		require.NoError(t, err)
		content, err := io.ReadAll(in)
		require.NoError(t, err)
		content, _, _ = bytes.Cut(content, []byte(`<row r="3"`))
		written, err := out.Create(part.Name)
		require.NoError(t, err)
		_, _ = written.Write(content)
	}
	require.NoError(t, out.Close())
	assert.ErrorContains(t, readAll(&damaged, Options{}).err, "cut short")
}

func TestYAML(t *testing.T) {
	got := readText("base: &base {answer: So.}\nfaq:\n  - {id: 007, title: 'Why?', <<: *base}\n  - id: " +
		"1e5\n    title: no\n    answer: ~\n")
	assert.Contains(t, got.rows, []string{"007", "Why?", "So."})
	assert.Contains(t, got.rows, []string{"1e5", "no", ""})
	assert.Contains(t, got.lines, 4)

	assert.ErrorContains(t, readText("- question: A\n  answer: \"So\n").err, "the YAML is malformed or cut short")
	assert.Equal(t, []int{2}, readText("- question: A\n- B\n").badLines)
	assert.Equal(t, [][]string{{"1", "Why?", ""}}, readText("Report: March\nOwner: desk\nid,question\n1,Why?\n").rows)
}

func TestANullDoesNotHideTheObjectsOfOtherRows(t *testing.T) {
	for _, nulls := range []int{1, SampleRows + 1} {
		got := readText(strings.Repeat(`{"title": "A", "answer": null}`+"\n", nulls) +
			`{"title": "B", "answer": {"body": "So."}}`)
		assert.Equal(t, []string{"", "B", "So."}, got.rows[nulls])
	}
}

func TestLongNamesAreToldApart(t *testing.T) {
	long := strings.Repeat("x", 100)
	assert.Regexp(t, `x\.one", ".*x\.two"`, readText(`{"`+long+`": {"one": 1, "two": 2}}`).err.Error())
}
