package archive

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

var (
	// pandas writes 12 as 12.0 in any column that has a gap.
	wholeWithPoint = regexp.MustCompile(`^(0|[1-9]\d*)\.0$`)
	// Exports write ="007" to keep a spreadsheet from making it 7.
	textFormula = regexp.MustCompile(`(^|[\s,;|])="([^"]*)"`)
	grouped     = regexp.MustCompile(`^[1-9]\d{0,2}([,\pZ]\d{3})+$`)
	// Excel saves a number of twelve digits or more to CSV as it shows it.
	rounded       = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$`)
	spacedNumbers = regexp.MustCompile(`^[\d\pZ]+$`)
)

// ParseID reads one id: 007 stays so, ="007" becomes it, and pandas' 12.0 is 12.
func ParseID(cell string) string {
	return wholeWithPoint.ReplaceAllString(withoutFormulas(tidy(cell)), "$1")
}

// SplitIDs takes a JSON list's items, or one cell such as "12; 15" or "['12', '15']". Each result still needs ParseID.
func SplitIDs(items []string) (ids []string) {
	if len(items) == 1 {
		spaced := spacedNumbers.MatchString(items[0])
		items = strings.FieldsFunc(withoutFormulas(items[0]), func(char rune) bool {
			return strings.ContainsRune(",;|\n", char) || spaced && unicode.IsSpace(char)
		})
	}
	for _, id := range items {
		id = strings.TrimFunc(withoutFormulas(id), func(char rune) bool {
			return unicode.IsSpace(char) || strings.ContainsRune(`[]"'`, char)
		})
		if UnlessPlaceholder(id) != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

func withoutFormulas(cell string) string { return textFormula.ReplaceAllString(cell, "$1$2") }

// idReader reads a table's ids, and keeps them unique.
type idReader struct {
	// By digest, so that long ids cost no more memory than short ones.
	seen                                  map[[12]byte]uint32
	note                                  func(string)
	notedPoint, notedCommas, notedRounded bool
}

func newIDReader(note func(string)) *idReader {
	return &idReader{seen: map[[12]byte]uint32{}, note: note}
}

func (ids *idReader) one(text string) string {
	written, id := withoutFormulas(tidy(text)), ParseID(text)
	if !ids.notedRounded && rounded.MatchString(id) {
		ids.notedRounded = true
		ids.note(fmt.Sprintf("a spreadsheet seems to have rounded ids such as %s; import the original export, "+
			"or an xlsx file", id))
	}
	if !ids.notedPoint && id != written {
		ids.notedPoint = true
		ids.note(fmt.Sprintf("reading ids such as %s as %s", written, id))
	}
	return id
}

func (ids *idReader) list(items []string, line int) (list []string) {
	if len(items) == 1 && grouped.MatchString(items[0]) && !ids.notedCommas {
		ids.notedCommas = true
		ids.note(fmt.Sprintf("line %d: reading the duplicates %q as several ids; if that is one number, "+
			"save the column without thousands separators", line, items[0]))
	}
	for _, id := range SplitIDs(items) {
		list = append(list, ids.one(id))
	}
	return list
}

func digest(text string) [12]byte {
	sum := sha256.Sum256([]byte(text))
	return [12]byte(sum[:12])
}

// claim refuses an id's second use, which would overwrite the first in Weaviate.
func (ids *idReader) claim(id string, line int) error {
	key := digest(id)
	if first, taken := ids.seen[key]; taken {
		return fmt.Errorf("the id %q was already used on line %d; make the ids unique, or pick another --id-column",
			id, first)
	}
	ids.seen[key] = uint32(line)
	return nil
}

// derive makes an id from the text, so that it survives sorting the file or editing the answer.
// Questions that are word for word the same are numbered: they are duplicates worth finding.
func (ids *idReader) derive(question Question) string {
	key := digest(question.Title + "\x00" + question.Body)
	ids.seen[key]++
	id := hex.EncodeToString(key[:8])
	if ids.seen[key] > 1 {
		id += fmt.Sprintf("-%d", ids.seen[key])
	}
	return id
}
