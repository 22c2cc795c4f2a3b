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
	// Unconfirmed is not said to be public, as with an empty cell under "Published". That is no evidence against what is stored.
	Unconfirmed
	Private
)

// marking is what a row's marks say, by what they are about. The last is of those that do not tell.
type marking struct{ answer, post, record, row Visibility }

func (m marking) ofPost() Visibility { return max(m.answer, m.post, m.row) }

// classes are the kinds of word in a name or a value, as exports.yaml has them. "" is that of an unknown word.
type classes map[string]bool

var (
	wordPattern = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|\p{L}+`)
	staffOnly   = regexp.MustCompile(`(?i)(staff|agent|admin|employee|team|moderator|member)s?[\W_]*only|work[\W_]*notes?`)
	anyDate     = regexp.MustCompile(`^\d{9,}|\d{4}.*\d|\d.*\d{4}|\d[/.-]\w+[/.-]\d`)
	// topics are labels that more often say what a question is about than who may see it.
	topics = regexp.MustCompile(`(?i)^(private|internal|confidential)([\W_]*(use)?[\W_]*only)?$`)
)

func wordsOf(text string) []string {
	found := wordPattern.FindAllString(text, 20)
	for i := range found {
		found[i] = strings.ToLower(found[i])
	}
	return found
}

// marks reads the columns that say who may see a row. It fails closed: a value that it does not understand is an error.
type marks struct {
	classOf map[string]string
	memo    map[string]classes
	// given holds the public values of the columns that the user or the export names. Nil stands for all.
	given   map[string][]string
	lenient words             // Columns of kinds that the export is known to use for other things too.
	kinds   map[string]string // Of each column of kinds, "comment" or "reply" if it has had such a value.
	hiders  map[string]bool   // The columns that hid something.
}

func newMarks(options Options) *marks {
	m := &marks{
		classOf: map[string]string{}, memo: map[string]classes{}, given: map[string][]string{},
		kinds: map[string]string{}, hiders: map[string]bool{},
	}
	for class, list := range known().Marks {
		for _, word := range list {
			m.classOf[word] = class
		}
	}
	// Such as --answer-column "Public reply".
	m.give(options.Columns.Question, options.Columns.Body, options.Columns.Answer)
	m.give(options.Public...)
	return m
}

// give takes COLUMN[=VALUE|VALUE].
func (m *marks) give(rules ...string) {
	for _, rule := range rules {
		name, values, listed := strings.Cut(rule, "=")
		if m.given[table.Letters(name)] = nil; listed {
			m.given[table.Letters(name)] = strings.Split(values, "|")
		}
	}
}

func (m *marks) classify(text string) classes {
	if found, known := m.memo[text]; known {
		return found
	}
	found := classes{}
	for _, word := range wordsOf(staffOnly.ReplaceAllString(strings.TrimSuffix(text, ".name"), " private ")) {
		parts := []string{word}
		for i := 2; i < len(word) && m.classOf[word] == ""; i++ { // As in "isprivate".
			if m.classOf[word[:i]] != "" && m.classOf[word[i:]] != "" {
				parts = []string{word[:i], word[i:]}
			}
		}
		for _, part := range parts {
			found[m.classOf[part]] = true
		}
	}
	if found["negation"] && found["hiding"] != found["showing"] {
		found["hiding"], found["showing"] = found["showing"], found["hiding"]
	}
	if len(m.memo) < 10_000 && len(text) < 100 {
		m.memo[text] = found
	}
	return found
}

// isMark says whether a column may be a mark. A nested key is none if it is about something else, as "author.deleted" is.
func (m *marks) isMark(name string) bool {
	if _, given := m.given[table.Letters(name)]; given || table.Letters(name) == "posttypeid" {
		return true
	}
	c := m.classify(name)
	foreign := c[""] || c["viewer"] || c["staff"]
	if c["hiding"] || c["showing"] || c["audience"] {
		return !c["other"] && (!foreign || !strings.Contains(name, "."))
	}
	return !c["other"] && !foreign && (c["kind"] || c["status"] || c["label"])
}

// read judges the marks of a record, or of a post.
func (m *marks) read(fields []table.Field, restrictions []table.Field, isPost bool) (marking marking, err error) {
	// A post's own flag says more than its kind does.
	flagged := slices.ContainsFunc(fields, func(field table.Field) bool {
		c := m.classify(field.Name)
		return field.Text != "" && !c["record"] && !c[""] && (c["showing"] || c["audience"] || c["hiding"] && isPrivacy(field.Name))
	})
	for i, field := range slices.Concat(restrictions, fields) {
		name, value := m.classify(field.Name), UnlessPlaceholder(field.Text)
		var visibility Visibility
		understood := true
		key := table.Letters(field.Name)
		switch public, given := m.given[key]; {
		case given:
			visibility = byList(public, value)
		case i < len(restrictions) || slices.Contains(restrictions, field):
			if visibility = Private; value == "" || m.isPublic(value) {
				visibility = Public
			}
		case name["hiding"] || name["showing"] || name["audience"]:
			visibility, understood = m.byFlag(field.Name, value)
		case value != "":
			visibility, understood = m.byKind(field.Name, value, isPost && !flagged)
		}
		if !understood && err == nil {
			err = fmt.Errorf("%q may say who can see this text, and its value %.40q is not understood; list its public "+
				"values with --public %q, or pass --public %[1]q if it hides nothing", field.Name, value, field.Name+"=A|B")
		}
		if visibility != Public && len(m.hiders) < 10 {
			m.hiders[field.Name] = true
		}
		about := &marking.row
		switch {
		case name["answer"]:
			about = &marking.answer
		case name["post"]:
			about = &marking.post
		case name["record"] || key == "securitylevel":
			about = &marking.record
		}
		*about = max(*about, visibility)
	}
	return marking, err
}

// isPrivacy tells "private" from "deleted", whose absence does not make a note public.
func isPrivacy(name string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return word == "private" || word == "internal" })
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
	c := m.classify(value)
	return isWord("open", value) || (c["showing"] || c["viewer"]) && !c["hiding"] && !c["staff"] && !c[""]
}

// byFlag reads a column such as "Private", "Published at" or "Visibility".
func (m *marks) byFlag(column, value string) (_ Visibility, understood bool) {
	name, says := m.classify(column), m.classify(value)
	hides := name["hiding"] || name["audience"] && !strings.Contains(strings.ToLower(column), "visib")
	// "Internal notes" may hold a flag, or the notes themselves, which are not read.
	all := wordsOf(column)
	holdsText := slices.Contains([]string{"answer", "post"}, m.classOf[all[len(all)-1]])
	var visibility Visibility
	switch isSet := isYes(value) || anyDate.MatchString(value) && len(value) < 40; {
	case value == "":
		if name["showing"] && !name["hiding"] && !name[""] && !holdsText && !name["audience"] {
			visibility = Unconfirmed
		}
	case holdsText && (says[""] && len(strings.Fields(value)) > 1 || strings.HasSuffix(value, ".")):
	case isSet || isNo(value):
		if name["hiding"] && name["showing"] || name["staff"] {
			return Private, false
		}
		if isSet == hides {
			visibility = Private
		}
	case says["hiding"] || says["staff"] && !says["viewer"]:
		return Private, true
	case !m.isPublic(value):
		return Public, name[""]
	}
	// A name with other words, such as "Public holiday", may be about something else.
	return visibility, visibility == Public || !name[""]
}

// byKind reads a column such as "Type", "Status" or "Labels". Where strict, each kind must be known.
func (m *marks) byKind(column, value string, strict bool) (_ Visibility, understood bool) {
	name, says := m.classify(column), m.classify(value)
	first, _, _ := strings.Cut(value, " ")
	isKind := name["kind"] && !name["record"]
	switch {
	case name["label"]:
		if slices.ContainsFunc(splitList([]string{value}), topics.MatchString) {
			return Private, true
		}
		return Public, true
	case says["hiding"] && (!says[""] || m.classify(first)["hiding"] || isKind && strict):
		return Private, true
	case !isKind || says["showing"] || !strict && !name["answer"]:
		return Public, true
	case slices.Contains(wordsOf(value), "note"):
		return Private, true
	case !strict || slices.Contains(m.lenient, column) || isWord("automatic", value):
		return Public, true
	}
	// Some help desks call their public replies comments, and others their internal notes.
	if kind := publicKinds[table.Letters(value)]; kind != "" {
		column = digits.ReplaceAllString(column, "")
		if other := m.kinds[column]; other != "" && other != kind {
			return Private, false
		}
		m.kinds[column] = kind
	}
	all := wordsOf(value)
	return Public, all != nil && !slices.ContainsFunc(all, func(word string) bool { return !isWord("publicKinds", word) })
}

var publicKinds = map[string]string{
	"comment": "comment", "comments": "comment", "message": "reply", "reply": "reply", "response": "reply", "email": "reply",
}
