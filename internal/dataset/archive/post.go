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
	id, position, time string
	text, written      string   // As plain text, and as in the file.
	authors            []string // Each name and id of its author.
	votes              float64
	visibility         Visibility
	marked             bool // As the answer.
	staff, automatic   bool
	incoming           bool // From the customer's side, whoever wrote it.
	starts             bool // It is known to be its thread's first.
	// The file has a column for marks or votes, or one for those or for staff.
	markable, rankable bool
	row                table.Row
}

// postOf reads a row, or an item of a row's list. It also returns all that the row's marks say.
func (t *tableReading) postOf(row table.Row, text table.Field, list string) (post, marking, error) {
	marks := marksOf(row)
	marking, err := t.marks.read(marks, row.Fields(restrictionColumn), true)
	if text != row.Field(answerColumn) && t.chosen.Answer == "" {
		if !t.marks.classify(list).has("note") {
			list = text.Name
		}
		visibility, notesErr := t.marks.readNotes(list, marks)
		marking.post, err = max(marking.post, visibility), cmp.Or(err, notesErr)
	}
	p := t.newPost(text, t.authorsOf(row, postCommenter, postAuthor, postOwner, postRole))
	if p.text == "" {
		err = nil // There is nothing to keep private.
	}
	says := func(column int, test func(string) bool) bool { return slices.ContainsFunc(row.List(column), test) }
	isKind := func(list string) bool { return says(postKind, func(kind string) bool { return isWord(list, kind) }) }
	p.id, p.position, p.time = ParseID(row.Text(postID)), row.Text(postPosition), row.Text(postTime)
	p.votes, _ = strconv.ParseFloat(strings.ReplaceAll(norm.NFKC.String(row.Text(postVotes)), ",", ""), 64)
	p.row, p.visibility, p.marked = row, max(p.visibility, marking.ofPost()), says(postMarked, isYes)
	p.staff = says(postStaff, isYes) || isKind("staffKinds")
	p.automatic = p.automatic || says(postAutomatic, isYes) || isKind("automatic") ||
		UnlessPlaceholder(row.Text(postBotID)) != ""
	p.incoming = says(postIncoming, func(text string) bool { return isYes(text) || isWord("incoming", text) })
	p.markable = row.Has(postMarked) || row.Has(postVotes) || row.Has(acceptedColumn)
	p.rankable = p.markable || row.Has(postStaff) || row.Has(postRole) || p.staff
	p.starts = p.position == "1" && table.Letters(row.Name(postPosition)) == "postnumber"
	return p, marking, err
}

// notePrefix is how an export without a column for it marks a post, as in "[Internal note] ...".
var notePrefix = regexp.MustCompile(`(?i)^(\[(internal|private)( note| comment)?\]|(internal|private) (note|comment):)`)

func (t *tableReading) newPost(text table.Field, authors []string) post {
	p := post{written: text.Text, authors: authors, automatic: slices.ContainsFunc(authors, isBot)}
	if p.text = UnlessPlaceholder(t.text(text)); p.text == "[deleted]" || p.text == "[removed]" {
		p.text = ""
	}
	if notePrefix.MatchString(p.text) {
		p.visibility, t.marks.hiders[text.Name] = Private, true
	}
	return p
}

// authorsOf returns the values of the chosen column, or else of the first of the columns that has any.
func (p *plan) authorsOf(row table.Row, columns ...int) []string {
	if row.Has(chosenAuthorColumn) || isOff(p.chosen.Author) {
		return row.List(chosenAuthorColumn)
	}
	for _, column := range columns {
		if values := row.List(column); len(values) > 0 {
			return values
		}
	}
	return nil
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
func listOf(row table.Row) (column int, path string, items []table.Row) {
	column = noColumn
	for _, kind := range []int{answerListColumn, replyListColumn, postListColumn} {
		for _, name := range row.Lists(kind) {
			items = row.Items(name)
			if slices.ContainsFunc(items, func(item table.Row) bool { return textOf(item).Text != "" }) {
				return kind, name, items
			}
			if column == noColumn && items == nil {
				column, path = kind, name
			}
		}
	}
	return column, path, nil
}

func textOf(item table.Row) table.Field {
	return cmp.Or(item.Field(chosenTextColumn), item.Field(postText), item.Field(itemText))
}

var (
	// signed is a cell that tells its time and author before its text, as Jira's comments do.
	signed = regexp.MustCompile(`^(\d{1,4}[/.-][\pL\d]{1,5}\.?[/.-]\d{2,4}(?:[ T]\d\d?:\d\d[^;\n]{0,12})?);` +
		`([^;\n]{0,200});`)
	digits = regexp.MustCompile(`\d+`)
)

// byReply groups fields by the number in their names, as in "Comment 2 author", or else by how often the name has come.
func byReply(fields []table.Field) (keys []string, groups map[string][]table.Field) {
	seen, groups := map[string]int{}, map[string][]table.Field{}
	for _, field := range fields {
		seen[field.Name]++
		key := digits.FindString(field.Name) + "#" + strconv.Itoa(seen[field.Name])
		keys, groups[key] = append(keys, key), append(groups[key], field)
	}
	return keys, groups
}

// postsInCells reads a row that has a cell for each reply. It also returns the marks that belong to no reply.
func (t *tableReading) postsInCells(row table.Row) (posts []post, others []table.Field, _ error) {
	cells := row.Fields(t.replyCells)
	keys, _ := byReply(cells)
	_, authors := byReply(row.Fields(replyAuthorsColumn))
	marks, all := map[string][]table.Field{}, marksOf(row)
	all = slices.DeleteFunc(all, func(mark table.Field) bool { return slices.Contains(cells, mark) })
	markKeys, _ := byReply(all)
	for i, mark := range all {
		// A mark without a number that is not repeated is the row's, as it may be about several replies.
		isRepeated := markKeys[i] != "#1" || slices.ContainsFunc(all[i+1:], func(f table.Field) bool {
			return f.Name == mark.Name
		})
		about := t.marks.classify(mark.Name)
		isOwn := about.has("answer", "message", "note") && (isRepeated || len(cells) == 1) ||
			isRepeated && !about.has("label", "record")
		if isOwn && slices.Contains(keys, markKeys[i]) {
			marks[markKeys[i]] = append(marks[markKeys[i]], mark)
		} else {
			others = append(others, mark)
		}
	}
	for i, cell := range cells {
		var names []string
		for _, author := range authors[keys[i]] {
			names = append(names, author.Text)
		}
		var time string
		if signature := signed.FindStringSubmatch(cell.Text); signature != nil {
			time, names = signature[1], []string{strings.TrimSpace(signature[2])}
			cell.Text = cell.Text[len(signature[0]):]
		}
		reply := t.newPost(cell, slices.DeleteFunc(names, func(name string) bool { return name == "" }))
		marking, err := t.marks.read(marks[keys[i]], nil, true)
		if reply.text == "" {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		reply.time, reply.visibility = time, max(reply.visibility, marking.ofPost(), marking.record)
		posts = append(posts, reply)
	}
	_, _ = t.sortPosts(posts) // Where the times cannot be read, the columns give the order.
	return posts, others, nil
}
