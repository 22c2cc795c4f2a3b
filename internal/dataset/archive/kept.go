package archive

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"match2/internal/dataset/table"
)

// The types that a kept column can have, by Weaviate's names.
const (
	Text     = "text"
	TextList = "text[]"
	Int      = "int"
	Number   = "number"
	Boolean  = "boolean"
	Date     = "date"
)

// KeptTypes lists them.
var KeptTypes = []string{Text, TextList, Int, Number, Boolean, Date}

// maxKeptBytes bounds a kept value, which Weaviate indexes whole.
const maxKeptBytes = 16 << 10

// ErrValue is wrapped by the report of a kept value that does not fit its type. The rest of its row is read.
var ErrValue = errors.New("only the value")

// Kept is a column that is kept as a property.
type Kept struct {
	Column, Property string
	// Type is one of KeptTypes. If it is empty when reading starts, it is set from the first rows.
	Type string

	dayOrder string // Of dates such as 3/25/2025, where the first rows show it.
}

// ParseKept reads [PROPERTY=]COLUMN[:TYPE]. By default the property is the column's name in camel case.
func ParseKept(spec string) *Kept {
	kept := &Kept{Column: strings.TrimSpace(spec)}
	colon := strings.LastIndexByte(kept.Column, ':')
	if colon >= 0 && slices.Contains(KeptTypes, kept.Column[colon+1:]) {
		kept.Column, kept.Type = kept.Column[:colon], kept.Column[colon+1:]
	}
	if property, column, named := strings.Cut(kept.Column, "="); named {
		kept.Property, kept.Column = strings.TrimSpace(property), strings.TrimSpace(column)
		return kept
	}
	for i, word := range strings.FieldsFunc(kept.Column, func(char rune) bool { return !isAlphanumeric(char) }) {
		if word == strings.ToUpper(word) {
			word = strings.ToLower(word)
		}
		chars := []rune(word)
		if chars[0] = unicode.ToUpper(chars[0]); i == 0 {
			chars[0] = unicode.ToLower(chars[0])
		}
		kept.Property += string(chars)
	}
	return kept
}

var (
	listName    = regexp.MustCompile(`(?i)(tag|label|keyword|component)s|categories|_names`)
	plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d{0,14})(\.\d+)?$`)
	dateName    = regexp.MustCompile(`(?i)date|time|created|updated|closed|^ts$`)
)

// guessType takes the cells of the first rows. It gives a type other than text only if all values fit.
func (k *Kept) guessType(sample [][]string) string {
	values := filled(slices.Concat(sample...))
	numbers := slices.DeleteFunc(slices.Clone(values), func(v string) bool { return !plainNumber.MatchString(v) })
	isNoFlag := func(value string) bool { return len(value) == 1 || !isYes(value) && !isNo(value) }
	hasPoint := func(number string) bool { return strings.Contains(ParseID(number), ".") }
	switch {
	case listName.MatchString(k.Column) || slices.ContainsFunc(sample, func(c []string) bool { return len(c) > 1 }):
		return TextList
	case len(values) == 0:
	case len(dayOrders(values)) > 0 && (len(numbers) == 0 || dateName.MatchString(k.Column)):
		return Date
	case len(numbers) == 0 && !slices.ContainsFunc(values, isNoFlag):
		return Boolean
	case len(numbers) == len(values) && slices.ContainsFunc(numbers, hasPoint):
		return Number
	case len(numbers) == len(values):
		return Int
	}
	return Text
}

func filled(cells []string) []string {
	return slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return UnlessPlaceholder(cell) == "" })
}

// value returns what Weaviate stores for the cells, or nil if they are empty.
func (k *Kept) value(cells []string) (any, error) {
	text := Tidy(strings.Join(filled(cells), ", "))
	switch {
	case text == "" || k.Type == TextList && splitList(filled(cells)) == nil:
		return nil, nil
	case len(text) > maxKeptBytes:
		return nil, fmt.Errorf("a kept value may have up to %d KB", maxKeptBytes>>10)
	case k.Type == TextList:
		return splitList(filled(cells)), nil
	case k.Type == Int:
		number, err := strconv.ParseInt(ParseID(text), 10, 54) // Weaviate keeps it as a float.
		if err != nil {
			return nil, errors.New("write a whole number of up to 15 digits, without separators")
		}
		return number, nil
	case k.Type == Number:
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, errors.New("write a number such as 1234.5")
		}
		return number, nil
	case k.Type == Boolean && !isYes(text) && !isNo(text):
		return nil, errors.New("write true or false")
	case k.Type == Boolean:
		return isYes(text), nil
	case k.Type == Date:
		moment, err := parseDate(text, k.dayOrder)
		return moment.UTC().Format(time.RFC3339Nano), err
	}
	return text, nil
}

// Parse reads one value of the column's type, as a filter gives it.
func (k *Kept) Parse(text string) (any, error) { return k.value([]string{strings.TrimSpace(text)}) }

// splitList takes several cells, or one such as "a, b", "['a', 'b']" or "<a><b>".
func splitList(cells []string) (items []string) {
	if len(cells) == 1 {
		cells = strings.FieldsFunc(strings.ReplaceAll(cells[0], "><", ","), func(char rune) bool {
			return strings.ContainsRune(",;|\n", char)
		})
		for i := range cells {
			cells[i] = strings.Trim(cells[i], ` []{}<>"'`)
		}
	}
	for _, cell := range cells {
		if item := Tidy(cell); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// key is the column's in a table.
func (k *Kept) key() string { return "the property " + k.Property }

// settleKept gives each kept column without a type one, from its cells in the first rows.
func (r *reading) settleKept(sample []table.Row) {
	for _, kept := range r.options.Keep {
		var cells [][]string
		for _, row := range sample {
			cells = append(cells, row.List(kept.key()))
		}
		kept.Type = cmp.Or(kept.Type, kept.guessType(cells))
		if orders := dayOrders(filled(slices.Concat(cells...))); len(orders) == 1 {
			kept.dayOrder = orders[0]
		}
		r.note("keeping %q as the %s property %s", kept.Column, kept.Type, kept.Property)
	}
}

// keep fills the question's properties. A value that does not fit its type is reported, and costs only itself.
func (r *reading) keep(question *Question, row table.Row) error {
	if len(r.options.Keep) > 0 {
		question.Properties = map[string]any{}
	}
	for _, kept := range r.options.Keep {
		value, err := kept.value(row.List(kept.key()))
		if err == nil {
			question.Properties[kept.Property] = value
			continue
		}
		err = fmt.Errorf("%w %.40q of %q, which is no %s; %w", ErrValue, row.Text(kept.key()), kept.Column,
			kept.Type, err)
		if err = r.skip(&table.RowError{Line: row.Line, Err: err}); err != nil {
			return err
		}
	}
	return nil
}
