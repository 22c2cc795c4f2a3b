package archive

import (
	"cmp"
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

// verdicts are their names in marks.yaml.
var verdicts = []string{Public: "public", Unconfirmed: "unconfirmed", Private: "private", unclear: "unclear"}

// marking is what a row's marks say, by what they are about. The last is of those that do not tell.
type marking struct{ answer, post, record, row Visibility }

func (m marking) ofPost() Visibility { return max(m.answer, m.post, m.row) }

// marks reads the columns that say who may see a row. It fails closed: a value that it does not understand is an error.
type marks struct {
	classifier
	export export
	// given holds the public values of the columns that the user or the export names. Nil stands for all.
	given    map[string][]string
	doubtful []string               // The columns whose first rows have a value that may hide them.
	names    map[string]classes     // Of the columns so far; none for one that is no mark.
	sides    map[sidedColumn]string // Of each column whose values had one.
	hiders   map[string]bool        // The columns that hid something.
}

type sidedColumn struct {
	name    string
	classes classes
}

// newMarks takes rules of the form COLUMN[=VALUE|VALUE], and the first rows with the posts in their lists.
func newMarks(export export, public []string, sample []table.Row) (*marks, error) {
	m := &marks{
		classifier: newClassifier(), export: export, given: map[string][]string{}, names: map[string]classes{},
		sides: map[sidedColumn]string{}, hiders: map[string]bool{},
	}
	for _, rule := range slices.Concat(strings.Fields(export.Public), public) {
		name, values, listed := strings.Cut(rule, "=")
		if m.given[table.Letters(name)] = nil; listed {
			m.given[table.Letters(name)] = strings.Split(values, "|")
		}
		isNamed := func(other string) bool { return table.Letters(name) == table.Letters(other) }
		has := func(row table.Row) bool { return slices.ContainsFunc(row.Names(table.All), isNamed) }
		if slices.Contains(public, rule) && !slices.ContainsFunc(sample, has) { // It would hide nothing.
			return nil, fmt.Errorf("--public names %q, which none of the first rows or their posts has", name)
		}
	}
	return m, nil
}

// isStrange says that a column's name does not rule out that it is a mark, and that no other rule reads it.
func (m *marks) isStrange(column string) bool {
	name := m.classify(strings.TrimPrefix(column, table.WrapperPrefix))
	_, given := m.given[table.Letters(column)]
	hasRule := name.has("kind", "status", "label", "secret", "withheld", "showing", "audience") ||
		name.has("enabling") && !name.has("unknown")
	isHarmless := name.has("harmless", "other", "thing", "empty", "endsInText") && !name.has("only", "retired")
	return !given && !hasRule && !isHarmless
}

// classesOf returns those of a column's name. Most columns may be marks, as a value such as "Internal note" is one
// under any name. "Internal ID" is none, nor is a nested key that is about something else, as "author.deleted" is.
func (m *marks) classesOf(column string, row table.Row) classes {
	name, isKnown := m.names[column]
	if isKnown {
		return name
	}
	name = cmp.Or(m.classify(column), named("unknown"))
	isAside := name.has("other") || strings.Contains(column, ".") && name.has("thing", "viewer", "staff")
	name.addIf(m.isStrange(column) && slices.Contains(row.Names(table.Unread), column), "strange")
	name.addIf(name.has("strange") && m.export.Name == "", "suspect") // Until the survey clears it.
	name.addIf(m.export.Kinds[column], "lenient")
	if _, given := m.given[table.Letters(column)]; isAside && !given || strings.HasSuffix(column, table.ListMark) {
		name = 0
	}
	if len(m.names) < 10_000 {
		m.names[column] = name
	}
	return name
}

// marksOf returns the fields of a row that may be marks, which those that hold its texts are not.
func marksOf(row table.Row, text table.Field) []table.Field {
	texts := []table.Field{row.Field("question"), row.Field("body"), row.Field("answer"), text}
	return slices.DeleteFunc(row.Fields(table.All), func(f table.Field) bool { return slices.Contains(texts, f) })
}

// read judges some fields of a record, or of a post. Any value of a restriction but a public one hides it.
func (m *marks) read(row table.Row, fields []table.Field, isPost bool) (marking marking, err error) {
	// A post's own flag says more than its kind does.
	isPost = isPost && !m.anyFilled(row, fields, "showing", "audience", "secret")
	restrictions := row.Fields("restriction")
	for _, field := range slices.Concat(restrictions, fields) {
		name, value := m.classesOf(field.Name, row), UnlessPlaceholder(field.Text)
		if name.addIf(slices.Contains(restrictions, field), "restriction"); name == 0 {
			continue
		}
		name.addIf(isPost, "post")
		visibility := m.judge(field.Name, name, value)
		if visibility == Public {
			continue
		}
		if visibility == unclear && err == nil {
			err = m.unclearError(field)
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

// unclearError also has the flags for the other doubtful columns, so that the user need not run into each in turn.
func (m *marks) unclearError(field table.Field) error {
	flags := fmt.Sprintf("--public %q", field.Name)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(m.doubtful))) {
		if name != field.Name {
			flags += fmt.Sprintf(" --public %q", name)
		}
	}
	return fmt.Errorf("%q may say who can see this text, and its value %.40q is not understood; list its public "+
		"values with --public %q, or if no row is private, pass %s", field.Name, field.Text, field.Name+"=A|B", flags)
}

// anyFilled says whether a post has a value in a column of one of the classes.
func (m *marks) anyFilled(row table.Row, fields []table.Field, classes ...string) bool {
	return slices.ContainsFunc(fields, func(field table.Field) bool {
		name := m.classesOf(field.Name, row)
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
	values := []string{value}
	if name.has("label") {
		values = labelEnd.Split(value, -1)
	}
	mayBeTime := name.has("secret", "withheld", "showing", "retired") && len(value) < 40
	for _, value := range values {
		says := m.classify(value)
		says.addIf(mayBeTime && anyDate.MatchString(value), "date")
		rule := firstRule(known().Marks.Rules, name, says)
		if visibility = max(visibility, Visibility(slices.Index(verdicts, rule.Is))); rule.Side == "" {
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
func (m *marks) readNotes(row table.Row, fields []table.Field, names ...string) (Visibility, error) {
	at := slices.IndexFunc(names, func(name string) bool { return m.classify(name).has("note") })
	if at < 0 || m.anyFilled(row, fields, "showing", "audience", "secret", "kind") {
		return Public, nil
	}
	public, given := m.given[table.Letters(names[at])]
	if !given {
		return Private, fmt.Errorf("the replies under %q may be internal notes, and nothing marks them; "+
			"pass --public %[1]q to import them, or --public %q to leave them out", names[at], names[at]+"=none")
	} else if public == nil {
		return Public, nil
	}
	m.hiders[names[at]] = true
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
