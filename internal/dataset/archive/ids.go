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
	return wholeWithPoint.ReplaceAllString(withoutFormulas(Tidy(cell)), "$1")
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

// readID is ParseID that tells the user of what may be damage.
func (t *tableReading) readID(text string) string {
	written, id := withoutFormulas(Tidy(text)), ParseID(text)
	if rounded.MatchString(id) {
		t.noteOnce("a spreadsheet seems to have rounded ids such as %s; "+
			"import the original export, or an xlsx file", id)
	} else if id != written {
		t.noteOnce("reading ids such as %s as %s", written, id)
	}
	return id
}

// idSet keeps ids unique. It knows them by their digests, so that long ids cost no more memory than short ones.
type idSet map[[12]byte]uint32

func digest(text string) [12]byte {
	sum := sha256.Sum256([]byte(text))
	return [12]byte(sum[:12])
}

// claim refuses an id's second use, which would overwrite the first in Weaviate.
func (ids idSet) claim(id string, line int) error {
	key := digest(id)
	if first, taken := ids[key]; taken {
		return fmt.Errorf("the id %q was already used on line %d; make the ids unique, or pick another --id-column",
			id, first)
	}
	ids[key] = uint32(line)
	return nil
}

// derive makes an id from the text, so that it survives sorting the file or editing the answer.
// Questions that are word for word the same are numbered: they are duplicates worth finding.
func (ids idSet) derive(question Question) string {
	key := digest(question.Title + "\x00" + question.Body)
	ids[key]++
	id := hex.EncodeToString(key[:8])
	if ids[key] > 1 {
		id += fmt.Sprintf("-%d", ids[key])
	}
	return id
}
