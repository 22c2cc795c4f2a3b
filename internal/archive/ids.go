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
	textFormula = regexp.MustCompile(`^="([^"]*)"$`)
	grouped     = regexp.MustCompile(`^[1-9]\d{0,2}([,\pZ]\d{3})+$`)
	// Excel saves a number of twelve digits or more to CSV as it shows it.
	rounded       = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$`)
	spacedNumbers = regexp.MustCompile(`^[\d\pZ]+$`)
)

// idReader reads a table's ids, and keeps them unique.
type idReader struct {
	seen                                  map[[12]byte]uint32 // By digest, so that long ids cost no more memory than short ones.
	note                                  func(string)
	notedPoint, notedCommas, notedRounded bool
}

func newIDReader(note func(string)) *idReader {
	return &idReader{seen: map[[12]byte]uint32{}, note: note}
}

func (ids *idReader) one(text string) string {
	id := textFormula.ReplaceAllString(tidy(text), "$1")
	if !ids.notedRounded && rounded.MatchString(id) {
		ids.notedRounded = true
		ids.note(fmt.Sprintf("a spreadsheet seems to have rounded ids such as %s; import the original export, or an xlsx file", id))
	}
	if !wholeWithPoint.MatchString(id) {
		return id
	}
	whole := strings.TrimSuffix(id, ".0")
	if !ids.notedPoint {
		ids.notedPoint = true
		ids.note(fmt.Sprintf("reading ids such as %s as %s", id, whole))
	}
	return whole
}

// list also splits a cell such as "12; 15" or "['12', '15']".
func (ids *idReader) list(items []string, line int) []string {
	if len(items) == 1 {
		if grouped.MatchString(items[0]) && !ids.notedCommas {
			ids.notedCommas = true
			ids.note(fmt.Sprintf("line %d: reading the duplicates %q as several ids; if that is one number, "+
				"save the column without thousands separators", line, items[0]))
		}
		spaced := spacedNumbers.MatchString(items[0])
		items = strings.FieldsFunc(items[0], func(char rune) bool {
			return strings.ContainsRune(",;|\n", char) || spaced && unicode.IsSpace(char)
		})
	}
	var list []string
	for _, id := range items {
		id = strings.TrimFunc(id, func(char rune) bool { return unicode.IsSpace(char) || strings.ContainsRune(`[]"'`, char) })
		if UnlessPlaceholder(id) != "" {
			list = append(list, ids.one(id))
		}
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
		return fmt.Errorf("the id %q was already used on line %d; make the ids unique, or pick another --id-column", id, first)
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
