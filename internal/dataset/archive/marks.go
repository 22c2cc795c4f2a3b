package archive

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"match2/internal/dataset/table"
)

// Visibility is what a file says of who may see a question or a post.
type Visibility int

// Only what is Public is imported.
const (
	Public Visibility = iota
	// Unconfirmed is not said to be public, as with an empty cell under "Published". What is stored may stay.
	Unconfirmed
	Private
	unclear // The user must decide.
)

// marking is what a row's marks say, by what they are about. The last is of those that do not tell.
type marking struct{ answer, post, record, row Visibility }

func (m marking) ofPost() Visibility { return max(m.answer, m.post, m.row) }

// marks reads the columns that say who may see a row. It fails closed: a value that it does not understand is an error.
type marks struct {
	*vocabulary
	// given holds the public values of the columns that the user or the export names. Nil stands for all.
	given   map[string][]string
	lenient words             // Columns of kinds that the export is known to use for other things too.
	kinds   map[string]string // Of each column of kinds, "comment" or "reply" if it has had such a value.
	hiders  map[string]bool   // The columns that hid something.
}

func newMarks(public []string) *marks {
	m := &marks{
		vocabulary: newVocabulary(), given: map[string][]string{}, kinds: map[string]string{},
		hiders: map[string]bool{},
	}
	m.give(public)
	return m
}

// give takes rules of the form COLUMN[=VALUE|VALUE].
func (m *marks) give(rules []string) {
	for _, rule := range rules {
		name, values, listed := strings.Cut(rule, "=")
		if m.given[table.Letters(name)] = nil; listed {
			m.given[table.Letters(name)] = strings.Split(values, "|")
		}
	}
}

// mayBeMark is true of most columns, as a value such as "Internal note" is a mark under any name.
// It is false of "Internal ID", and of a nested key that is about something else, as "author.deleted" is.
func (m *marks) mayBeMark(name string) bool {
	c := m.classify(name)
	_, given := m.given[c.key]
	return given || c.key == "posttypeid" ||
		!c.has(other) && !(strings.Contains(name, ".") && c.has(thing|viewer|staff))
}

// marksOf returns the fields of a row that may be marks, which those that hold its texts are not.
func marksOf(row table.Row) []table.Field {
	texts := []table.Field{row.Field(questionColumn), row.Field(bodyColumn), row.Field(answerColumn), textOf(row)}
	return slices.DeleteFunc(row.Fields(marksColumn), func(f table.Field) bool { return slices.Contains(texts, f) })
}

// read judges the marks of a record, or of a post. Any value of a restriction but a public one hides it.
func (m *marks) read(fields, restrictions []table.Field, isPost bool) (marking marking, err error) {
	// A post's own flag says more than its kind does.
	flagged := slices.ContainsFunc(fields, func(field table.Field) bool {
		name := m.classify(field.Name)
		return field.Text != "" && !name.has(record|unknown) && name.has(showing|audience|secret)
	})
	for _, field := range slices.Concat(restrictions, fields) {
		name, value := m.classify(field.Name), UnlessPlaceholder(field.Text)
		var visibility Visibility
		switch public, given := m.given[name.key]; {
		case given:
			visibility = byList(public, value)
		case slices.Contains(restrictions, field):
			if value != "" && !m.isPublic(value) {
				visibility = Private
			}
		case name.has(hiding | showing | audience):
			visibility = m.byFlag(name, value)
		case value == "" || len(value) > 100:
		case name.has(kind|status|label) && !name.has(unknown|thing|viewer|staff):
			visibility = m.byKind(field.Name, value, isPost && !flagged)
		default:
			visibility = m.byValue(name, value, isPost && !flagged)
		}
		if visibility == unclear && err == nil {
			err = fmt.Errorf("%q may say who can see this text, and its value %.40q is not understood; "+
				"list its public values with --public %q, or pass --public %[1]q if it hides nothing",
				field.Name, value, field.Name+"=A|B")
		}
		if visibility != Public && len(m.hiders) < 10 {
			m.hiders[field.Name] = true
		}
		about := &marking.row
		switch {
		case name.has(answer):
			about = &marking.answer
		case name.has(message | note):
			about = &marking.post
		case name.has(record) || name.key == "securitylevel":
			about = &marking.record
		}
		*about = max(*about, min(visibility, Private))
	}
	return marking, err
}

func byList(public []string, value string) Visibility {
	isValue := func(listed string) bool { return strings.EqualFold(ParseID(listed), ParseID(value)) }
	switch {
	case public == nil || slices.ContainsFunc(public, isValue):
		return Public
	case slices.ContainsFunc(public, func(listed string) bool { return strings.HasPrefix(listed, value) }):
		return Unconfirmed // It is empty, or may be cut short.
	}
	return Private
}

func (m *marks) isPublic(value string) bool {
	says := m.classify(value)
	return isWord("open", value) || says.has(showing|viewer) && !says.has(hiding|staff|unknown)
}

var anyDate = regexp.MustCompile(`^\d{9,}|\d{4}.*\d|\d.*\d{4}|\d[/.-]\w+[/.-]\d`)

// byFlag reads a column such as "Private", "Published at" or "Visibility". A name with other words in it, such as
// "Public holiday", may be about something else.
func (m *marks) byFlag(name phrase, value string) Visibility {
	says := m.classify(value)
	// "Internal notes" may hold a flag, or the notes themselves, which are not read.
	mayBeText := name.last&(answer|message|note) != 0
	hides := name.has(hiding) || name.has(audience) && !strings.Contains(name.key, "visib")
	switch isSet := isYes(value) || len(value) < 40 && anyDate.MatchString(value); {
	case value == "" && name.has(showing) && !name.has(hiding|audience|unknown|thing) && !mayBeText:
		return Unconfirmed
	case value == "", mayBeText && (says.has(unknown) && strings.Contains(value, " ") || strings.HasSuffix(value, ".")):
		return Public
	case isSet || isNo(value):
		if name.has(hiding) && name.has(showing) || name.has(staff) || isSet == hides && name.has(unknown|thing) {
			return unclear
		} else if isSet == hides {
			return Private
		}
	case says.has(hiding) || says.has(staff) && !says.has(viewer):
		return Private
	case !m.isPublic(value) && !name.has(unknown|thing):
		return unclear
	}
	return Public
}

// replyKinds has the words that some help desks use for public replies, and others for internal notes beside those.
var replyKinds = map[string]string{
	"comment": "comment", "comments": "comment", "message": "reply", "reply": "reply", "response": "reply",
	"email": "reply",
}

// byKind reads a column such as "Type", "Status" or "Labels". For a post, each kind must be known.
func (m *marks) byKind(column, value string, isPost bool) Visibility {
	name, says := m.classify(column), m.classify(value)
	isKind := name.has(kind) && !name.has(record)
	isPost = isPost || strings.HasPrefix(name.key, "comment") || strings.HasPrefix(name.key, "reply")
	switch {
	case name.has(label):
		// A label such as "Private messages" or "Spam" says what a question is about.
		if slices.ContainsFunc(splitList([]string{value}), func(label string) bool {
			says := m.classify(label)
			return says.has(secret) && !says.has(unknown|message)
		}) {
			return Private
		}
		return Public
	case says.has(hiding) &&
		(says.first&hiding != 0 || says.last&hiding != 0 || !says.has(unknown) || isKind && isPost):
		return Private
	case !isKind || says.has(showing):
		return Public
	case says.has(note) && (isPost || name.has(answer)):
		return Private
	case !isPost || slices.Contains(m.lenient, column) || isWord("automatic", value):
		return Public
	}
	if kind := replyKinds[says.key]; kind != "" {
		column = digits.ReplaceAllString(column, "")
		if other := m.kinds[column]; other != "" && other != kind {
			return unclear
		}
		m.kinds[column] = kind
	}
	all := wordsOf(value)
	if all == nil || slices.ContainsFunc(all, func(w string) bool { return !isWord("publicKinds", w) }) {
		return unclear
	}
	return Public
}

// byValue reads any other column, for a value that has no words but those of marks.
func (m *marks) byValue(name phrase, value string, isPost bool) Visibility {
	if isPost && name.has(note) && !name.has(unknown) && isYes(value) {
		return Private
	}
	switch says := m.classify(value); {
	case says.has(unknown | thing | other | showing):
	case isPost && (says.has(note) || says.has(hiding) && says.has(answer|message)):
		return Private
	case says.has(secret) || isPost && says.has(hiding):
		return unclear
	}
	return Public
}
