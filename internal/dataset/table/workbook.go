package table

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxWorkbookBytes limits a workbook's unpacked parts, which are held in memory.
const maxWorkbookBytes = 1 << 30

func (r *reader) readWorkbook(source io.Reader, yield sink) error {
	book, err := excelize.OpenReader(source,
		excelize.Options{UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes})
	if err != nil {
		return fmt.Errorf("this is not a readable xlsx workbook (%w); unpack it, or save it again as .xlsx", err)
	}
	if err := checkParts(book); err != nil {
		return err
	}
	sheets := book.GetSheetList()
	if len(sheets) == 0 {
		return errors.New("this zip file is not an xlsx workbook; unpack it, or save the spreadsheet as .xlsx")
	}
	var chosen records
	var equals []string
	for _, sheet := range sheets {
		visible, _ := book.GetSheetVisible(sheet)
		if !strings.EqualFold(sheet, r.Sheet) && (r.Sheet != "" || !visible) {
			continue
		}
		all := sheetRecords(book, sheet)
		switch header, sample := r.findHeader(all); {
		case sample == nil:
		case chosen == nil || len(header.found()) > len(r.header.found()):
			chosen, r.header, equals = all, header, []string{sheet}
		case len(header.found()) == len(r.header.found()):
			equals = append(equals, sheet)
		}
	}
	switch {
	case chosen == nil && r.Sheet != "":
		return fmt.Errorf("--sheet names %q, which is empty or missing; the sheets are %s", r.Sheet, quoteAll(sheets))
	case chosen == nil:
		return errEmpty
	case len(equals) > 1 && r.header.missing() == nil:
		return fmt.Errorf("the sheets %s all have the columns; choose one with --sheet", quoteAll(equals))
	case len(sheets) > 1:
		r.header.sheet = equals[0]
	}
	// A sheet's cells cannot shift, so a row may have any width.
	return r.readRecords(chosen, yield, func(int) error { return nil })
}

// checkParts finds a sheet or a table of texts that is damaged. excelize takes such a place for the part's end.
func checkParts(book *excelize.File) (err error) {
	book.Pkg.Range(func(name, content any) bool {
		if part, _ := content.([]byte); strings.HasSuffix(fmt.Sprint(name), ".xml") && len(part) > 0 {
			decoder := xml.NewDecoder(bytes.NewReader(part))
			decoder.CharsetReader = book.CharsetReader
			if err = decoder.Decode(&struct{}{}); err != nil {
				err = fmt.Errorf("the sheet is damaged or cut short (%s: %w); export the workbook again", name, err)
			}
		}
		return err == nil
	})
	return err
}

// sheetRecords reads the sheet twice, as cellText needs both forms of a cell.
func sheetRecords(book *excelize.File, sheet string) records {
	stored, storedErr := book.GetRows(sheet, excelize.Options{RawCellValue: true})
	shown, shownErr := book.GetRows(sheet)
	return func(yield sink) {
		if err := cmp.Or(storedErr, shownErr); err != nil {
			yield(Row{}, fmt.Errorf("sheet %q: %w", sheet, err))
			return
		}
		for line := range min(len(stored), len(shown)) {
			cells := slices.Clone(stored[line])
			for i := range min(len(cells), len(shown[line])) {
				cells[i] = cellText(cells[i], shown[line][i])
			}
			if filled(cells) > 0 && !yield(Row{Line: line + 1, cells: cells}, nil) {
				return
			}
		}
	}
}

// cellText is what the cell shows (007, a date), except where that rounds or groups the digits of a
// whole number (1.23457E+11, 1,500), which would change an id.
func cellText(stored, shown string) string {
	isDigits := func(text string) bool { return strings.Trim(text, "0123456789") == "" }
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil || stored == shown {
		return stored
	}
	if !isDigits(stored) {
		stored = strconv.FormatFloat(number, 'f', -1, 64)
	}
	_, err = strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(shown), ",", ""), 64)
	if zeroPadded := strings.TrimLeft(shown, "0") == stored; err == nil && isDigits(stored) && !zeroPadded {
		return stored
	}
	return shown
}
