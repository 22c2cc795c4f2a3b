package table

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html/charset"
)

func (c catalog) readWorkbook(r io.Reader, yield sink) error {
	packed, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	book, err := excelize.OpenReader(bytes.NewReader(packed))
	if err != nil {
		return fmt.Errorf("this is not a readable xlsx workbook (%w); unpack it, or save it again as .xlsx", err)
	}
	defer func() { _ = book.Close() }() // It only removes temporary files.
	if err := checkParts(packed); err != nil {
		return err
	}

	sheet, names, err := c.chooseSheet(book)
	if err != nil {
		return err
	}
	if book.SheetCount > 1 {
		c.note(fmt.Sprintf("reading the sheet %q of %s", sheet, quoteAll(book.GetSheetList())))
	}
	// A sheet's cells cannot shift, so a row may have any width.
	return c.readRecords(names, sheetRecords(book, sheet), yield, func(int) error { return nil })
}

// checkParts finds a sheet or a table of texts that is damaged. excelize takes such a place for the part's end.
func checkParts(packed []byte) error {
	parts, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return err
	}
	for _, part := range parts.File {
		name := strings.ToLower(part.Name)
		holdsCells := strings.Contains(name, "worksheets") || strings.Contains(name, "sharedstrings")
		if !holdsCells || !strings.HasSuffix(name, ".xml") {
			continue
		}
		content, err := part.Open()
		if err == nil {
			decoder := xml.NewDecoder(content)
			decoder.CharsetReader = charset.NewReaderLabel
			err = errors.Join(decoder.Decode(&struct{}{}), content.Close())
		}
		if err != nil {
			return fmt.Errorf("the sheet is damaged or cut short (%s: %w); export the workbook again", part.Name, err)
		}
	}
	return nil
}

func (c catalog) chooseSheet(book *excelize.File) (string, header, error) {
	sheets, err := candidateSheets(book, c.Sheet)
	if err != nil {
		return "", header{}, err
	}
	var best header
	var equals []string
	for _, sheet := range sheets {
		switch names, records, err := c.findHeader(sheetRecords(book, sheet)); {
		case err != nil:
			return "", header{}, err
		case len(records) == 0:
		case equals == nil || names.heading.count() > best.heading.count():
			best, equals = names, []string{sheet}
		case names.heading.count() == best.heading.count():
			equals = append(equals, sheet)
		}
	}
	if equals == nil {
		return "", header{}, errEmpty
	}
	if len(equals) > 1 && best.heading.missing() < 0 {
		return "", header{}, fmt.Errorf("the sheets %s all have the columns; choose one with --sheet", quoteAll(equals))
	}
	return equals[0], best, nil
}

func candidateSheets(book *excelize.File, chosen string) ([]string, error) {
	sheets := book.GetSheetList()
	if len(sheets) == 0 {
		return nil, errors.New("this zip file is not an xlsx workbook; unpack it, or save the spreadsheet as .xlsx")
	}
	if chosen == "" {
		return slices.DeleteFunc(sheets, func(sheet string) bool {
			visible, err := book.GetSheetVisible(sheet)
			return err == nil && !visible
		}), nil
	}
	for _, sheet := range sheets {
		if strings.EqualFold(sheet, chosen) {
			return []string{sheet}, nil
		}
	}
	return nil, fmt.Errorf("--sheet names %q, but the sheets are %s", chosen, quoteAll(sheets))
}

// sheetRecords yields the rows that are not blank. It reads the sheet twice over, as cellText needs
// both forms of a cell and a cursor gives only one.
func sheetRecords(book *excelize.File, sheet string) recordSequence {
	return func(yield func(record, error) bool) {
		fail := func(err error) { yield(record{}, fmt.Errorf("sheet %q: %w", sheet, err)) }
		var cursors [2]*excelize.Rows
		for i := range cursors {
			cursor, err := book.Rows(sheet)
			if err != nil {
				fail(err)
				return
			}
			defer func() { _ = cursor.Close() }()
			cursors[i] = cursor
		}
		for line := 1; cursors[0].Next() && cursors[1].Next(); line++ {
			stored, storedErr := cursors[0].Columns(excelize.Options{RawCellValue: true})
			shown, shownErr := cursors[1].Columns()
			if err := errors.Join(storedErr, shownErr); err != nil {
				fail(err)
				return
			}
			for i := range min(len(stored), len(shown)) {
				stored[i] = cellText(stored[i], shown[i])
			}
			if next := (record{line: line, cells: stored}); !next.blank() && !yield(next, nil) {
				return
			}
		}
		if err := cursors[0].Error(); err != nil {
			fail(err)
		}
	}
}

// cellText is what the cell shows (007, a date), except where that rounds or groups the digits of a
// whole number (1.23457E+11, 1,500), which would change an id.
func cellText(stored, shown string) string {
	if stored == shown {
		return stored
	}
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return stored
	}
	digits := stored
	if !isDigits(digits) {
		digits = strconv.FormatFloat(number, 'f', -1, 64)
	}
	_, err = strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(shown), ",", ""), 64)
	if zeroPadded := strings.TrimLeft(shown, "0") == digits; err == nil && isDigits(digits) && !zeroPadded {
		return digits
	}
	return shown
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
