package archive

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"match2/internal/dataset/table"
	"match2/internal/dataset/textfile"
)

// readPosts reads rows that may be the posts of threads. Rows that share an id but mostly not a title are not:
// that id is a category's, or a parent task's.
func (t *tableReading) readPosts(rows rowSequence) error {
	spilled, err := textfile.NewSpill()
	if err != nil {
		return err
	}
	defer spilled.Discard()
	index, source := &postIndex{seed: maphash.MakeSeed()}, t.threadSource()
	for row, err := range rows {
		if err != nil || t.ctx.Err() != nil {
			if err = cmp.Or(t.ctx.Err(), t.skip(err)); err != nil {
				return err
			}
			t.lostPosts = true
			continue
		}
		entry := postEntry{row: spilled.Add(t.Pack(row)), link: index.hash(ParseID(t.linkOf(row)))}
		if entry.link == 0 || source == parentColumn {
			entry.own = index.hash(ParseID(UnlessPlaceholder(strings.Join(row.List(idColumn), idSeparator))))
		}
		if !t.isUntitled() && !row.Unended {
			entry.title = index.hash(table.Letters(withoutReplyPrefix(UnlessPlaceholder(row.Text(questionColumn)))))
		}
		index.entries = append(index.entries, entry)
	}
	rowAt := func(i int32) (table.Row, error) {
		packed, err := spilled.Get(index.entries[i].row)
		if err != nil {
			return table.Row{}, err
		}
		return t.Unpack(packed), nil
	}
	if t.arePosts(index.link(source == parentColumn, t.isUntitled())) {
		return t.readThreads(index, rowAt)
	}
	return t.readQuestions(func(yield func(table.Row, error) bool) {
		for i := int32(0); int(i) < len(index.entries) && yield(rowAt(i)); {
			i++
		}
	})
}

// arePosts is told how many later rows share their thread's title, and how many do not.
func (t *tableReading) arePosts(joined, clashing int) bool {
	answers := t.textColumn() == answerColumn
	arePosts := t.chosen.Thread != "" || t.export.Posts == "rows" || t.export.Posts == "wordings" ||
		t.Has(threadColumn) && table.Letters(t.Name(postPosition)) == "postnumber" ||
		clashing == 0 && (t.namesThreads() || joined > 0) || joined > clashing && (!answers || t.tellsPosts())
	switch {
	case clashing == 0 || t.export.Posts == "wordings":
	case arePosts:
		t.note(fmt.Sprintf("posts with another title than their thread's: %d; "+
			"if each row is a question, pass --thread-column none", clashing))
	case t.Has(threadColumn):
		t.note(fmt.Sprintf("rows that share a %q have different titles, so each is a question; "+
			"if they are a thread's posts, pass --thread-column %[1]q", t.Name(t.threadSource())))
	}
	return arePosts
}

// namesThreads says whether the header alone shows posts, as it must where no thread has a second one in the file.
func (p *plan) namesThreads() bool {
	isKey := p.Among(idColumn, threadColumn)
	if p.textColumn() == answerColumn {
		return isKey && (p.Has(postVotes) || p.Has(postMarked))
	}
	return p.Has(threadColumn) && p.hasAuthors() && p.textColumn() == postText &&
		(isKey || p.Has(repliesColumn) || p.isUntitled() || table.Letters(p.Name(idColumn)) == "postid")
}

func (p *plan) threadSource() int {
	switch {
	// It is no post's id, so it is the thread's.
	case p.chosen.ID != "" && p.chosen.Thread == "" && !p.Among(idColumn, postID):
	case p.Has(threadColumn):
		return threadColumn
	case p.Has(parentColumn):
		return parentColumn
	}
	return idColumn
}

// linkOf returns the id of a row's thread, or of its parent. It is empty for a row that starts its own.
func (p *plan) linkOf(row table.Row) string {
	column := p.threadSource()
	if column == idColumn || row.Name(column) == "" {
		return ""
	}
	link := row.Fields(column)[0].Text
	if column == parentColumn && (link == "0" || link == "-1") {
		return ""
	}
	// Reddit puts the kind of a parent before its id.
	return strings.TrimPrefix(strings.TrimPrefix(UnlessPlaceholder(link), "t1_"), "t3_")
}

func (t *tableReading) readThreads(index *postIndex, rowAt func(int32) (table.Row, error)) error {
	text := t.textColumn()
	if text == noColumn {
		text = questionColumn
	}
	t.describe([]table.Use{
		{As: "each row as a post: its thread", Column: t.threadSource()}, {As: "question", Column: questionColumn},
		{As: "body", Column: bodyColumn}, {As: "text", Column: text}, {As: "author", Column: chosenAuthorColumn},
		{As: "author", Column: postCommenter}, {As: "author", Column: postAuthor}, {As: "time", Column: postTime},
	})
	if !t.tellsPosts() && text != answerColumn {
		t.note("nothing tells who wrote a post, so the asker's own may pass for the answer; " +
			"name that with --author-column")
	}
	for first, entry := range index.entries {
		if int(entry.first) != first {
			continue
		}
		var rows []table.Row
		for i := entry.first; rows == nil || i != 0; i = index.entries[i].next {
			row, err := rowAt(i)
			if err != nil {
				return err
			}
			rows = append(rows, row)
		}
		if err := t.skip(t.readThread(rows, text)); err != nil {
			return err
		}
	}
	return nil
}

func (t *tableReading) readThread(rows []table.Row, text int) (err error) {
	// A thread that is named after its first post must have that post.
	namedAfterPost := t.threadSource() == parentColumn || t.export.Posts == "rows"
	q, d, shared := Question{}, discussion{answers: text == answerColumn && !t.Among(answerColumn, postText)}, Private
	for _, row := range rows {
		p, marking, err := t.postOf(row, row.Field(text), "")
		if err != nil {
			return fmt.Errorf("line %d: %w", row.Line, err)
		}
		if link := t.linkOf(row); namedAfterPost {
			p.starts = link == "" || link == row.Text(idColumn)
		}
		d.posts, shared = append(d.posts, p), min(shared, marking.row)
		q.Visibility, q.Unended = max(q.Visibility, marking.record), q.Unended || row.Unended
	}
	if d.inOrder, err = t.sortPosts(d.posts); err != nil && !d.answers {
		return fmt.Errorf("line %d: %w", rows[0].Line, err)
	}
	slices.SortStableFunc(d.posts, func(a, b post) int { return count(b.starts) - count(a.starts) })
	first, head := d.posts[0], t.headOf(d.posts)
	if !t.isUntitled() {
		q.Title = t.titleOf(head)
	}
	switch {
	case q.Title == "" && (namedAfterPost && (!first.starts || first.automatic) ||
		len(rows) == 1 && (first.automatic || first.text == "")):
		t.notQuestions += len(rows)
		return nil
	case len(rows) == 1 && t.isNoQuestion(head):
		return nil
	}

	d.opens, d.askers, d.assignees = !d.answers, head.List(askerColumn), head.List(assigneeColumn)
	d.accepted = ParseID(head.Text(acceptedColumn))
	if t.Has(bodyColumn) && text != bodyColumn && (text == answerColumn || !t.Among(bodyColumn, postText)) {
		q.Body = t.bodyOf(head)
	}
	if first.starts && first.text == "" { // A reply must not pass for it.
		q.Body, d.askers, d.opens = t.bodyOf(first.row), first.authors, false
		q.Visibility = max(q.Visibility, first.visibility)
	}
	q.Lacks.Body = d.answers && !t.Has(bodyColumn)
	if number, _ := strconv.Atoi(first.position); number > 1 && table.Letters(t.Name(postPosition)) == "postnumber" {
		// Only the thread's end is here.
		q.Lacks.Body, d.opens = true, false
		for i, p := range d.posts {
			d.posts[i].automatic = !p.marked
		}
	}
	if text == bodyColumn && !slices.ContainsFunc(d.posts, func(p post) bool { return p.text != first.text }) {
		d.posts, q.Lacks.Answer = d.posts[:1], len(rows) > 1 // Each row repeats the ticket's description.
	}
	d.inOrder = d.inOrder && !t.lostPosts
	t.settle(&q, d)
	// A mark that all rows have may be the question's. But these may also be the only new posts of a public one.
	if shared != Public && q.Visibility == Public {
		if q.Visibility = Unconfirmed; first.text == "" {
			q.Visibility = shared
		}
	}
	if t.export.Posts == "wordings" {
		q.Thread.Whole = true // Each row has the answer.
		for _, row := range rows {
			q.Wordings = append(q.Wordings, t.titleOf(row))
		}
	}
	id := []string{t.linkOf(head)}
	if id[0] == "" || t.threadSource() == parentColumn {
		id = head.List(idColumn)
	}
	return t.finish(q, head, id)
}

// headOf returns the row that speaks for a thread: the first that has a title, and a public one if there is any.
func (t *tableReading) headOf(posts []post) table.Row {
	for _, limit := range []Visibility{Public, Private} {
		for _, p := range posts {
			if p.visibility <= limit && !t.isUntitled() && UnlessPlaceholder(p.row.Text(questionColumn)) != "" {
				return p.row
			}
		}
	}
	return posts[0].row
}
