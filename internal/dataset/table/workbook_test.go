package table

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"
)

func setRow[T any](t require.TestingT, book *excelize.File, sheet string, column, line int, cells ...T) {
	_, err := book.NewSheet(sheet)
	require.NoError(t, err)
	start, err := excelize.CoordinatesToCellName(column, line)
	require.NoError(t, err)
	require.NoError(t, book.SetSheetRow(sheet, start, &cells))
}

func readBook(t require.TestingT, book *excelize.File, options Options) outcome {
	var saved bytes.Buffer
	require.NoError(t, book.Write(&saved))
	return readAll(&saved, options)
}

func TestWorkbookFormsReadTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, book := outcome{rows: drawRows(t)}, excelize.NewFile()
		setRow(t, book, "Sheet1", 1, 1, "Questions, 2024")
		sheet := rapid.SampledFrom([]string{"Sheet1", "Later"}).Draw(t, "sheet")
		column, line := rapid.IntRange(1, 3).Draw(t, "column"), rapid.IntRange(2, 5).Draw(t, "line")
		setRow(t, book, sheet, column, line, drawHeader(t)...)
		for _, row := range want.rows {
			line += rapid.IntRange(1, 3).Draw(t, "step")
			want.lines = append(want.lines, line)
			setRow(t, book, sheet, column, line, slices.Clone(row)...)
		}
		require.Equal(t, want, readBook(t, book, Options{}))
	})
}

func TestNumericIDsKeepTheirDigits(t *testing.T) {
	for _, c := range []struct {
		value        any
		format, want string
	}{
		{123456789012345, "General", "123456789012345"},
		{123456789012345, "0.00E+00", "123456789012345"},
		{1500, "#,##0.00", "1500"},
		{7, "000", "007"},
		{1.5, "General", "1.5"},
		{45293, "yyyy-mm-dd", "2024-01-02"},
	} {
		book := excelize.NewFile()
		setRow(t, book, "Sheet1", 1, 1, "id", "question")
		setRow[any](t, book, "Sheet1", 1, 2, c.value, "Why?")
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &c.format})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("Sheet1", "A2", "A2", style))
		assert.Equal(t, [][]string{{c.want, "Why?", ""}}, readBook(t, book, Options{}).rows, c.format)
	}
}

func TestTwoSheetsOfQuestionsNeedAChoice(t *testing.T) {
	book := excelize.NewFile()
	for _, sheet := range []string{"Old", "New"} {
		setRow(t, book, sheet, 1, 1, "question")
		setRow(t, book, sheet, 1, 2, sheet+"?")
	}
	assert.ErrorContains(t, readBook(t, book, Options{}).err, `["Old", "New"] all have the columns; choose one with `+
		`--sheet`)
	assert.ErrorContains(t, readBook(t, book, Options{Sheet: "Other"}).err, `--sheet names "Other"`)
	assert.Equal(t, [][]string{{"", "New?", ""}}, readBook(t, book, Options{Sheet: "new"}).rows)
}
