package archive

import (
	"cmp"
	"slices"
	"strings"

	"match2/internal/dataset/table"
)

// This file finds the marks that only their values give away, as no list has every name for one.

// mostLabels is how many different values a column of labels may have.
const mostLabels = 12

// surveyed is what the first rows have in a column.
type surveyed struct {
	name     classes
	values   []string // Each once.
	rows     int      // That have a value.
	everyone int      // Values such as "Everyone", with their repeats.
}

// survey adds to the classes of each column what its values show.
func (m *marks) survey(rows []table.Row, hasThreads bool) {
	columns := map[string]*surveyed{}
	for _, row := range rows {
		// A ticket may be assigned to "Anyone", and a post's author may be one of the "Moderators".
		people, previous := row.Names("assignee"), ""
		if hasThreads {
			people = append(people, row.Names("role")...)
		}
		for _, field := range marksOf(row, textOf(row)) {
			if UnlessPlaceholder(field.Text) == "" || slices.Contains(people, field.Name) {
				continue
			}
			if columns[field.Name] == nil {
				columns[field.Name] = &surveyed{name: m.classesOf(field.Name, row)}
			}
			column := columns[field.Name]
			column.values = append(column.values, field.Text)
			column.rows += count(field.Name != previous)
			column.everyone += count(isWord("everyone", field.Text) && shortLabel.MatchString(field.Text))
			previous = field.Name
		}
	}
	for name, column := range columns {
		column.values = slices.Compact(slices.Sorted(slices.Values(column.values)))
		found := m.inspect(name, column, len(rows), hasThreads)
		isUnclear := func(value string) bool { return m.judge(name, found, value) == unclear }
		if found.has("suspect", "readers") && slices.ContainsFunc(column.values, isUnclear) {
			m.doubtful = append(m.doubtful, name)
		}
		m.names[name] = found
	}
}

// inspect returns a column's classes. It is suspect if it sets some rows apart, as a mark under any name would: it is
// a flag, one label on only some rows, or labels whose name or values speak of readers. Other labels just sort rows.
func (m *marks) inspect(header string, column *surveyed, rows int, hasThreads bool) classes {
	found, name, values := column.name, m.classify(header), column.values
	isFlag, isLabel, arePeople := true, len(values) <= mostLabels, len(values) > 1
	var said classes
	for _, text := range values[:min(len(values), mostLabels+1)] {
		value := m.classify(text)
		isFlag, isLabel = isFlag && value.has("yes", "no"), isLabel && value.has("short")
		if value.has("unknown") {
			value &= named("group")
		}
		said, arePeople = said|value, arePeople && value.has("everyone", "group", "staff", "viewer")
	}
	// Such a name would tell a post's author, as "Who" does, but there are no posts.
	isIdle := !hasThreads && !found.has("strange") && !name.has("harmless", "label", "kind", "status", "thing", "other")

	// Among many different values, one "Everyone" is more likely a person's name.
	namesReaders := mostLabels*column.everyone >= len(values) && !name.has("endsInText") ||
		isLabel && count(said.has("group"))+count(arePeople)+count(isIdle) >= 2
	if name.has("harmless", "label", "thing") && !name.has("audience", "showing") {
		// The name says what the column is for, so only values that are all readers can overrule it.
		namesReaders = namesReaders && arePeople && said.has("everyone", "staff")
	}
	if namesReaders && (found != 0 || !strings.Contains(header, ".")) {
		found = cmp.Or(found, named("unknown")) | named("readers")
	}
	if m.export.Name != "" || !found.has("strange") && !(isIdle && isFlag && found.has("staff")) {
		return found
	}
	if !found.has("surveyed") {
		found = found&^named("suspect") | named("surveyed")
	}
	isOnSome := len(values) == 1 && column.rows < rows
	// A few rows may agree by chance. A "1" on all of them is more often a version.
	if len(values) == 1 && !isOnSome && isYes(values[0]) && (rows > 2 || values[0] == "1") {
		return found | named("alwaysYes")
	}
	mayRestrict := isOnSome || name.has("only", "for") || said.has("staff", "viewer", "showing", "withheld", "retired")
	found.addIf(isFlag || isLabel && mayRestrict, "suspect")
	return found
}
