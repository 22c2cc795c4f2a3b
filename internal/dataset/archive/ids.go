package archive

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"match2/internal/dataset/table"
	"match2/internal/document"
)

const (
	idSeparator = ":" // Joins the parts of an id that spans columns.
	maxIDBytes  = 2 << 10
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

// ParseID reads one id: 007 stays so, ="007" becomes it, pandas' 12.0 is 12, and NULL is none.
func ParseID(cell string) string {
	return wholeWithPoint.ReplaceAllString(withoutFormulas(Tidy(UnlessPlaceholder(cell))), "$1")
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

// readID is ParseID that counts what may be damage.
func (t *tableReading) readID(text string) string {
	id := ParseID(text)
	t.tally[roundedIDs] += count(strings.Contains(id, "E+") && rounded.MatchString(id))
	t.tally[pointedIDs] += count(id+".0" == text)
	return id
}

// idSet keeps ids unique. It knows them by their digests, so that long ids cost no more memory than short ones.
type idSet map[[12]byte]uint32

func digest(text string) [12]byte {
	sum := sha256.Sum256([]byte(text))
	return [12]byte(sum[:12])
}

// derive makes an id from the text, so that it survives sorting the file or editing the answer.
// Questions that are word for word the same are numbered: they are duplicates worth finding.
func (ids idSet) derive(title, body string) string {
	key := digest(title + "\x00" + body)
	if ids[key]++; ids[key] > 1 {
		return fmt.Sprintf("%x-%d", key[:8], ids[key])
	}
	return fmt.Sprintf("%x", key[:8])
}

// identify checks a question, and sets its id, those of its duplicates, and the one that the first release gave it.
// The written id has a part for each of its columns.
func (t *tableReading) identify(q *Question, row table.Row, written []string) error {
	var parts []string
	for _, part := range written {
		parts = append(parts, t.readID(part))
	}
	// Ids are derived from the question as its own two columns have it, whatever threads and missing titles made of it.
	columns := func() (title, body string) {
		if title = t.text(row.Field("question")); title == "" {
			return q.Title, q.Body
		}
		return title, UnlessPlaceholder(t.text(row.Field("body")))
	}
	q.ID = strings.Join(parts, idSeparator)
	switch key := digest(q.ID); {
	case q.Title == "" && q.Visibility == Public:
		return errors.New("it has no question; fill that in, or remove the row")
	case len(row.List("question")) > 1 && !row.Among("question", "wordings"):
		return errors.New("its question is a list; if those are its wordings, name it with --wordings-column too")
	case len(parts) > max(1, len(t.Names("id"))):
		return errors.New("its id is a list; give each question a row of its own")
	case len(parts) > 1 && slices.Contains(parts, ""):
		return errors.New("a part of its id is empty; fill that in")
	case len(q.ID) > maxIDBytes:
		return fmt.Errorf("its id is longer than %d KB; pick another --id-column", maxIDBytes>>10)
	case q.ID == "":
		title, body := columns()
		if q.ID = t.ids.derive(title, body); document.HasMarkup(body) { // The first release took this for HTML.
			q.FormerID = t.formerIDs.derive(title, Tidy(document.HTMLToText(body)))
		}
	case t.ids[key] > 0: // It would overwrite the first in Weaviate.
		return fmt.Errorf("the id %q was already used on line %d; make the ids unique, or pick another --id-column",
			q.ID, t.ids[key])
	default:
		t.ids[key] = uint32(row.Line)
		former := append(row.Fields("formerID"), table.Field{})[0].Text
		if t.chosen.ID != "" {
			former = row.Text("id")
		}
		if len(parts) == 1 && written[0] != former {
			if q.FormerID = ParseID(former); q.FormerID == "" {
				q.FormerID = t.formerIDs.derive(columns())
			}
		}
	}
	q.Duplicates = t.duplicatesOf(row, parts)
	return nil
}

func (t *tableReading) duplicatesOf(row table.Row, own []string) (ids []string) {
	cells := row.List("duplicates")
	for _, link := range row.Items(row.Name("links")) {
		if strings.EqualFold(link.Text("linkKind"), "duplicate") {
			cells = append(cells, link.List("linkTarget")...)
		}
	}
	t.tally[groupedIDs] += count(len(cells) == 1 && grouped.MatchString(cells[0]))
	for _, id := range SplitIDs(cells) {
		// Beside a repository and a number, a bare number is of the same repository.
		if id = t.readID(id); len(own) > 1 && !strings.Contains(id, idSeparator) {
			id = strings.Join(own[:len(own)-1], idSeparator) + idSeparator + id
		}
		ids = append(ids, id)
	}
	return ids
}
