package archive

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"match2/internal/dataset/table"
)

type post struct {
	text, written    string   // As plain text, and as in the file.
	authors          []string // Each name and id of its author.
	votes            float64
	visibility       Visibility
	marked           bool // As the answer.
	staff, automatic bool
	incoming         bool // From the customer's side, whoever wrote it.
	starts           bool // It is known to be its thread's first.
	row              table.Row
}

// notePrefix is how an export without a column for it marks a post, as in "[Internal note] ...".
var notePrefix = regexp.MustCompile(`(?i)^(\[(internal|private)( note| comment)?\]|(internal|private) (note|comment):)`)

// postOf reads a row, or an item of a row's list. It also returns all that the row's marks say.
func (t *tableReading) postOf(row table.Row, text table.Field, list string) (post, marking, error) {
	marks := marksOf(row, textOf(row))
	marking, err := t.marks.read(row, marks, true)
	if text != row.Field("answer") && t.chosen.Answer == "" {
		visibility, notesErr := t.marks.readNotes(row, marks, list, text.Name)
		marking.post, err = max(marking.post, visibility), cmp.Or(err, notesErr)
	}
	says := func(key string, test func(string) bool) bool { return slices.ContainsFunc(row.List(key), test) }
	isKind := func(list string) bool { return says("kind", func(kind string) bool { return isWord(list, kind) }) }
	p := post{
		row: row, text: UnlessPlaceholder(t.text(text)), written: text.Text, visibility: marking.ofPost(),
		authors:  t.authorsOf(row, "commenter", "poster", "owner", "role"),
		marked:   says("marked", isYes),
		staff:    says("staff", isYes) || isKind("staffKinds"),
		incoming: says("incoming", func(text string) bool { return isYes(text) || isWord("incoming", text) }),
		starts:   row.Text("position") == "1" && numbersPosts(row.Heading),
	}
	p.votes, _ = strconv.ParseFloat(strings.ReplaceAll(norm.NFKC.String(row.Text("votes")), ",", ""), 64)
	p.automatic = slices.ContainsFunc(p.authors, isBot) || says("automatic", isYes) || isKind("automatic") ||
		UnlessPlaceholder(row.Text("botID")) != ""
	if notePrefix.MatchString(p.text) {
		p.visibility, t.marks.hiders[text.Name] = Private, true
	}
	if p.text == "" || p.text == "[deleted]" || p.text == "[removed]" {
		p.text, err = "", nil // There is nothing to keep private.
	}
	return p, marking, err
}

// numbersPosts says whether the posts of each thread are numbered from 1.
func numbersPosts(h *table.Heading) bool {
	return h.Has("position") && table.Letters(h.Name("position")) == "postnumber"
}

// authorsOf returns the values of the chosen column, or else of the first of the others that has any.
func (t *tableReading) authorsOf(row table.Row, others ...string) (authors []string) {
	if row.Has("author") || isOff(t.chosen.Author) {
		return row.List("author")
	}
	for i := 0; i < len(others) && authors == nil; i++ {
		for _, field := range row.Fields(others[i]) {
			if field.Text != "" && !t.marks.names[field.Name].has("readers") { // "Who" may be either.
				authors = append(authors, field.Text)
			}
		}
	}
	return authors
}

func (p post) isBy(people []string) bool {
	return slices.ContainsFunc(p.authors, func(author string) bool {
		return slices.ContainsFunc(people, func(other string) bool {
			return strings.EqualFold(strings.TrimSuffix(author, ".0"), strings.TrimSuffix(other, ".0"))
		})
	})
}

// isBot goes by the name. Zendesk and Discourse give their own posts the author -1.
func isBot(author string) bool {
	name, _, _ := strings.Cut(author, "@")
	return name == "-1" || isWord("bots", name) ||
		slices.ContainsFunc(wordsOf(name), func(word string) bool { return isWord("botWords", word) })
}

// listOf returns the best of a row's lists that has texts, or else one that is empty.
func listOf(row table.Row) (key, name string, items []table.Row) {
	for _, kind := range []string{"answers", "comments", "posts"} {
		for _, list := range slices.Compact(row.Names(kind)) {
			items = row.Items(list)
			if slices.ContainsFunc(items, func(item table.Row) bool { return textOf(item).Text != "" }) {
				return kind, list, items
			}
			if key == "" && items == nil {
				key, name = kind, list
			}
		}
	}
	return key, name, nil
}

func textOf(item table.Row) table.Field { return item.Field("chosenText", "text", "itemText") }

var (
	// signed is a cell that tells its time and author before its text, as Jira's comments do.
	signed = regexp.MustCompile(`^(\d{1,4}[/.-][\pL\d]{1,5}\.?[/.-]\d{2,4}(?:[ T]\d\d?:\d\d[^;\n]{0,12})?);` +
		`([^;\n]{0,200});`)
	digits = regexp.MustCompile(`\d+`)
)

// cellsAsItems makes a row of each cell that holds a reply, with the author and the marks that belong to it. They have
// its number in their names, as in "Comment 2 author", or else come as often. It also returns the row's own marks.
func (t *tableReading) cellsAsItems(row table.Row, marks []table.Field) (items []table.Row, others []table.Field) {
	seen := map[string]int{}
	replyOf := func(field table.Field) string {
		seen[field.Name]++
		return digits.FindString(field.Name) + "#" + strconv.Itoa(seen[field.Name])
	}
	cells, fields := row.Fields(t.replyCells), map[string][]table.Field{}
	var replies []string
	for _, cell := range cells {
		reply := replyOf(cell)
		if signature := signed.FindStringSubmatch(cell.Text); signature != nil {
			cell.Text = cell.Text[len(signature[0]):]
			fields[reply] = []table.Field{
				{Name: "comment_date", Text: signature[1]}, {Name: "commenter", Text: signature[2]},
			}
		}
		cell.Name = "comment"
		replies, fields[reply] = append(replies, reply), append(fields[reply], cell)
	}
	names, authors := row.Names(table.All), row.Names("replyAuthors")
	for _, field := range marks {
		if slices.Contains(cells, field) {
			continue
		}
		// A mark without a number that is not repeated is the row's, as it may be about several replies.
		reply, about := replyOf(field), t.marks.classify(field.Name)
		isRepeated := reply != "#1" || slices.Contains(names[slices.Index(names, field.Name)+1:], field.Name)
		isOwn := about.has("answer", "message", "note") && (isRepeated || len(cells) == 1) ||
			isRepeated && !about.has("label", "record")
		if slices.Contains(authors, field.Name) {
			field.Name, isOwn = "commenter", true
		}
		if isOwn && fields[reply] != nil {
			fields[reply] = append(fields[reply], field)
		} else {
			others = append(others, field)
		}
	}
	for _, reply := range replies {
		if item := row.NewRow(fields[reply]); textOf(item).Text != "" {
			items = append(items, item)
		}
	}
	return items, others
}
