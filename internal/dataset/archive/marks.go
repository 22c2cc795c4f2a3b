package archive

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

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

// UnmarshalYAML reads the verdict of a rule in marks.yaml.
func (v *Visibility) UnmarshalYAML(node *yaml.Node) error {
	if *v = Visibility(slices.Index(strings.Fields("public unconfirmed private unclear"), node.Value)); *v < 0 {
		return fmt.Errorf("%q is no verdict", node.Value)
	}
	return nil
}

// marking is what a row's marks say, by what they are about. The last is of those that do not tell.
type marking struct{ answer, post, record, row Visibility }

func (m marking) ofPost() Visibility { return max(m.answer, m.post, m.row) }

// marks reads the columns that say who may see a row. It fails closed: a value that it does not understand is an error.
type marks struct {
	// given holds the public values of the columns that the user or the export names. Nil stands for all.
	given   map[string][]string
	lenient words                  // Columns of kinds that the export is known to use for other things too.
	sides   map[sidedColumn]string // Of each column whose values had one.
	hiders  map[string]bool        // The columns that hid something.
	memo    map[string]classes
}

type sidedColumn struct {
	name    string
	classes classes
}

func newMarks(public []string) *marks {
	m := &marks{
		given: map[string][]string{}, sides: map[sidedColumn]string{}, hiders: map[string]bool{},
		memo: map[string]classes{},
	}
	m.give(public)
	return m
}

func (m *marks) classify(text string) classes {
	found, known := m.memo[text]
	if !known {
		if len(m.memo) == 10_000 {
			clear(m.memo)
		}
		found = markVocabulary().classify(text)
		m.memo[text] = found
	}
	return found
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
	c, key := m.classify(name), table.Letters(name)
	_, given := m.given[key]
	return given || key == "posttypeid" ||
		!c.has("other") && (!strings.Contains(name, ".") || !c.has("thing", "viewer", "staff"))
}

// marksOf returns the fields of a row that may be marks, which those that hold its texts are not.
func marksOf(row table.Row) []table.Field {
	texts := []table.Field{row.Field(questionColumn), row.Field(bodyColumn), row.Field(answerColumn), textOf(row)}
	return slices.DeleteFunc(row.Fields(marksColumn), func(f table.Field) bool { return slices.Contains(texts, f) })
}

// read judges the marks of a record, or of a post. Any value of a restriction but a public one hides it.
func (m *marks) read(fields, restrictions []table.Field, isPost bool) (marking marking, err error) {
	// A post's own flag says more than its kind does.
	isPost = isPost && !m.anyFilled(fields, "showing", "audience", "secret")
	for _, field := range slices.Concat(restrictions, fields) {
		name, value := m.classify(field.Name), UnlessPlaceholder(field.Text)
		name.addIf(isPost, "post")
		name.addIf(slices.Contains(restrictions, field), "restriction")
		visibility := m.judge(field.Name, name, value)
		if visibility == Public {
			continue
		}
		if visibility == unclear && err == nil {
			err = fmt.Errorf("%q may say who can see this text, and its value %.40q is not understood; "+
				"list its public values with --public %q, or pass --public %[1]q if it hides nothing",
				field.Name, value, field.Name+"=A|B")
		}
		if strings.Contains(field.Name, table.LateMark) && err == nil {
			err = fmt.Errorf("%q hides a long list, but comes after it; move it before the list", field.Name)
		}
		if len(m.hiders) < 10 {
			m.hiders[field.Name] = true
		}
		about := &marking.row
		switch {
		case name.has("answer"):
			about = &marking.answer
		case name.has("message", "note"):
			about = &marking.post
		case name.has("record") || table.Letters(field.Name) == "securitylevel":
			about = &marking.record
		}
		*about = max(*about, min(visibility, Private))
	}
	return marking, err
}

// anyFilled says whether a post has a value in a column of one of the classes.
func (m *marks) anyFilled(fields []table.Field, classes ...string) bool {
	return slices.ContainsFunc(fields, func(field table.Field) bool {
		name := m.classify(field.Name)
		return field.Text != "" && name.has(classes...) && !name.has("record", "unknown")
	})
}

var (
	anyDate = regexp.MustCompile(`^\d{9,}|\d{4}.*\d|\d.*\d{4}|\d[/.-]\w+[/.-]\d`)
	// labelEnd also parts the levels of a label such as "Internal - HR".
	labelEnd = regexp.MustCompile(`[,;|:/>\n]| - `)
)

func (m *marks) judge(column string, name classes, value string) (visibility Visibility) {
	if len(m.given) > 0 {
		if public, given := m.given[table.Letters(column)]; given {
			return byList(public, value)
		}
	}
	name.addIf(slices.Contains(m.lenient, column), "lenient")
	values := []string{value}
	if name.has("label") {
		values = labelEnd.Split(value, -1)
	}
	mayBeTime := name.has("secret", "withheld", "showing", "retired") && len(value) < 40
	for _, value := range values {
		says := m.classify(value)
		says.addIf(mayBeTime && anyDate.MatchString(value), "date")
		rule := firstRule(markVocabulary().Rules, name, says)
		if visibility = max(visibility, rule.Is); rule.Side == "" {
			continue
		}
		// Numbered columns are one, but a record's and a post's are two.
		key := sidedColumn{digits.ReplaceAllString(column, ""), name}
		if m.sides[key] = cmp.Or(m.sides[key], rule.Side); m.sides[key] != rule.Side {
			return unclear
		}
	}
	return visibility
}

// readNotes judges a post that is called a note, by the name of its list or of its text. Most help desks show no
// notes to the asker, so it takes a mark or the user's word.
func (m *marks) readNotes(name string, fields []table.Field) (Visibility, error) {
	if !m.classify(name).has("note") || m.anyFilled(fields, "showing", "audience", "secret", "kind") {
		return Public, nil
	}
	public, given := m.given[table.Letters(name)]
	if !given {
		return Private, fmt.Errorf("the replies under %q may be internal notes, and nothing marks them; "+
			"pass --public %[1]q to import them, or --public %q to leave them out", name, name+"=none")
	} else if public == nil {
		return Public, nil
	}
	m.hiders[name] = true
	return Private, nil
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
