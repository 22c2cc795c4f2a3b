package archive

import (
	"cmp"
	"hash/maphash"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"match2/internal/dataset/table"
)

// postIndex joins rows into threads. A thread's rows may lie anywhere in the file, so they wait on disk.
type postIndex struct {
	rows    *spill
	entries []postEntry
	seed    maphash.Seed
}

// postEntry knows ids and titles by their hashes. 0 stands for an empty one.
type postEntry struct {
	row       span
	own, link uint64 // Its own id, and that of its thread or of the post that it replies to.
	title     uint64
	first     int32 // The entry that stands for its thread.
	next      int32 // The thread's next entry, or 0.
}

// readPosts reads rows that may be the posts of threads. Rows that share an id but mostly not a title are not:
// that id is a category's, or a parent task's.
func (t *tableReading) readPosts(rows rowSequence) error {
	spilled, err := newSpill()
	if err != nil {
		return err
	}
	defer spilled.discard()
	index := &postIndex{rows: spilled, seed: maphash.MakeSeed()}
	var failure error
	for row, err := range rows {
		if err == nil {
			index.add(t, row)
		} else if failure = t.skip(err); failure != nil {
			break
		}
		t.lostPosts = t.lostPosts || err != nil
		if t.ctx.Err() != nil {
			return t.ctx.Err()
		}
	}
	if err := spilled.flush(); err != nil {
		return err
	}
	threads, joined, clashing := index.link(t.linksToParents(), t.isUntitled())
	arePosts := t.chosen.Thread != "" || t.Has(threadColumn) && t.Has(postPosition) || joined > clashing || clashing == 0 && t.namesThreads()
	switch source := t.Name(t.threadSource()); {
	case clashing > 0 && arePosts:
		t.guess("posts with another title than their thread's: %d; if each row is a question, pass --thread-column none", clashing)
	case clashing > 0 && t.Has(threadColumn):
		t.guess("rows that share a %q have different titles, so each is a question; if they are a thread's posts, pass --thread-column %[1]q", source)
	}
	if t.options.OnTotal != nil && failure == nil {
		if !arePosts {
			threads = len(index.entries)
		}
		t.options.OnTotal(threads)
	}
	switch {
	case !arePosts:
		return cmp.Or(t.readQuestions(index.all), failure)
	case failure != nil:
		return failure // Any thread may lack its answer.
	}
	return t.readThreads(index)
}

func (p *plan) linksToParents() bool { return p.threadSource() == parentColumn }

// namesThreads says whether the header alone shows posts, as it must where no thread has a second one yet.
func (p *plan) namesThreads() bool {
	numbersPosts := p.chosen.ID == "" && letters(p.Name(idColumn)) == "postid"
	return p.Has(threadColumn) && !p.hasAnswers() && p.Has(postAuthor) && (p.Has(repliesColumn) || p.isUntitled() || numbersPosts)
}

// linkOf returns the id of a row's thread, or of its parent. It is empty for a row that starts its own.
func (p *plan) linkOf(row table.Row) string {
	column := p.threadSource()
	if column == idColumn {
		return ""
	}
	cells := row.Cells(column)
	if len(cells) == 0 || p.linksToParents() && (cells[0] == "0" || cells[0] == "-1") {
		return ""
	}
	// Reddit puts the kind of a parent before its id.
	return strings.TrimPrefix(strings.TrimPrefix(UnlessPlaceholder(cells[0]), "t1_"), "t3_")
}

var replyPrefix = regexp.MustCompile(`(?i)^((re|aw|sv|fwd?)\s*:\s*)+`)

func withoutReplyPrefix(title string) string { return title[len(replyPrefix.FindString(title)):] }

func (x *postIndex) add(t *tableReading, row table.Row) {
	hash := func(text string) uint64 {
		if text == "" {
			return 0
		}
		return maphash.String(x.seed, text)
	}
	entry := postEntry{row: x.rows.add(row.Pack()), link: hash(ParseID(t.linkOf(row)))}
	if entry.link == 0 || t.linksToParents() {
		entry.own = hash(ParseID(UnlessPlaceholder(strings.Join(row.List(idColumn), idSeparator))))
	}
	if !t.isUntitled() {
		entry.title = hash(letters(withoutReplyPrefix(UnlessPlaceholder(row.Text(questionColumn)))))
	}
	x.entries = append(x.entries, entry)
}

// link chains each thread's entries. It counts the threads, and the later rows that share their thread's title and that do not.
func (x *postIndex) link(toParents, untitled bool) (threads, joined, clashing int) {
	if toParents {
		x.findRoots(untitled)
	}
	last := map[uint64]int32{}
	for i := range x.entries {
		entry := &x.entries[i]
		key := cmp.Or(entry.link, entry.own)
		previous, known := last[key]
		if last[key], entry.first = int32(i), int32(i); !known || key == 0 {
			threads++
			continue
		}
		x.entries[previous].next, entry.first = int32(i), x.entries[previous].first
		if first := &x.entries[entry.first]; entry.title == 0 || first.title == 0 || entry.title == first.title {
			first.title = cmp.Or(first.title, entry.title)
			joined++
		} else {
			clashing++
		}
	}
	return threads, joined, clashing
}

// findRoots makes each link to a parent one to the post that started the thread.
func (x *postIndex) findRoots(untitled bool) {
	parents := make(map[uint64]uint64, len(x.entries))
	for _, entry := range x.entries {
		parents[entry.own] = entry.link
	}
	for i := range x.entries {
		entry := &x.entries[i]
		if _, known := parents[entry.link]; !known && !untitled && entry.title != 0 {
			entry.link, parents[entry.own] = 0, 0 // With a title of its own, it can do without its parent.
		}
	}
	delete(parents, 0)
	for i := range x.entries {
		var path []uint64
		root := x.entries[i].link
		for parents[root] != 0 {
			// Clearing a link while it is followed ends a circle.
			path, root, parents[root] = append(path, root), parents[root], 0
		}
		for _, id := range path {
			if id != root {
				parents[id] = root
			}
		}
		x.entries[i].link = root
	}
}

func (x *postIndex) row(entry int32) (table.Row, error) {
	packed, err := x.rows.get(x.entries[entry].row)
	if err != nil {
		return table.Row{}, err
	}
	return table.Unpack(packed), nil
}

func (x *postIndex) all(yield func(table.Row, error) bool) {
	for i := range x.entries {
		if !yield(x.row(int32(i))) {
			return
		}
	}
}

type postRow struct {
	table.Row
	post
}

func (t *tableReading) readThreads(index *postIndex) error {
	textColumn := t.postTextColumn()
	if textColumn == noColumn {
		textColumn = questionColumn
	}
	t.describe([]table.Use{
		{As: "each row as a post: its thread", Column: t.threadSource()}, {As: "question", Column: questionColumn},
		{As: "body", Column: bodyColumn}, {As: "text", Column: textColumn}, {As: "author", Column: postAuthor},
		{As: "duplicates", Column: duplicatesColumn}, {As: "wordings", Column: wordingsColumn},
	})
	if !t.Has(postAuthor) && !t.Has(postRole) && !t.Has(postMarked) {
		t.note("nothing tells who wrote a post, so the first reply is taken for the answer; name that column with --author-column")
	}
	for first, entry := range index.entries {
		if int(entry.first) != first {
			continue
		}
		var rows []postRow
		for i := entry.first; len(rows) == 0 || i != 0; i = index.entries[i].next {
			row, err := index.row(i)
			if err != nil {
				return err
			}
			rows = append(rows, postRow{row, postOf(row, textColumn)})
		}
		if err := t.skip(t.readThread(inOrder(rows, func(row postRow) post { return row.post }), textColumn)); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) threadSource() int {
	switch {
	case p.chosen.ID != "" && p.chosen.Thread == "" && !p.Among(idColumn, postID): // It is no post's id, so it is the thread's.
	case p.Has(threadColumn):
		return threadColumn
	case p.Has(parentColumn):
		return parentColumn
	}
	return idColumn
}

func (t *tableReading) readThread(rows []postRow, textColumn int) error {
	start := slices.IndexFunc(rows, t.startsThread)
	if start > 0 {
		rows = slices.Concat(rows[start:start+1], rows[:start], rows[start+1:])
	}
	head := rows[0]
	titled := slices.IndexFunc(rows, func(row postRow) bool { return UnlessPlaceholder(row.Text(questionColumn)) != "" })
	if t.isUntitled() {
		titled = -1
	}
	// A thread that is named after its first post must have that post.
	namedAfterPost := t.linksToParents() || letters(t.Name(threadColumn)) == "threadts"
	if titled < 0 && (namedAfterPost && (start < 0 || head.unseen) || len(rows) == 1 && (head.unseen || head.text == "")) || len(rows) == 1 && isPullRequest(head.Row) {
		t.notQuestions += len(rows)
		return nil
	}
	if len(rows) == 1 && isTotal(head.Row) {
		t.note("line " + strconv.Itoa(head.Line) + " is a row of totals, not a question")
		return nil
	}

	var question Question
	if titled >= 0 {
		head = rows[titled]
		question.Title = t.titleOf(head.Row)
	}
	hasOwnBody := t.Has(bodyColumn) && textColumn != bodyColumn && (textColumn == answerColumn || !t.Among(bodyColumn, postText))
	discussion := thread{
		askers: head.List(askerColumn), accepted: ParseID(head.Text(acceptedColumn)),
		opens: textColumn != answerColumn || t.chosen.Answer != "" && t.Among(answerColumn, postText),
	}
	if hasOwnBody {
		discussion.body = t.bodyOf(head.Row)
	}
	for _, row := range rows {
		discussion.posts = append(discussion.posts, row.post)
	}
	question.Lacks.Body = !hasOwnBody && !discussion.opens
	if first := rows[0]; discussion.opens && first.text == "" && (start >= 0 && namedAfterPost || first.position == "1") {
		// The first post has no text in that column, and a reply must not pass for it.
		discussion.body, discussion.askers, discussion.opens = t.bodyOf(first.Row), first.authors, false
	}
	if first, _ := strconv.Atoi(rows[0].position); first > 1 && titled >= 0 && letters(t.Name(postPosition)) == "postnumber" {
		// Only the thread's end is here, as in an export of the latest posts.
		question.Lacks.Body, question.Lacks.Answer = true, true
		discussion.posts = slices.DeleteFunc(discussion.posts, func(p post) bool { return !p.marked })
	}
	if len(rows) > 1 && textColumn == bodyColumn && !slices.ContainsFunc(rows, func(row postRow) bool { return row.text != head.text }) {
		// Each row repeats the ticket's description, so the posts' own texts are in no column that is read.
		question.Lacks.Answer, discussion.posts = true, discussion.posts[:1]
	}
	question.Body, question.Answer = discussion.settle(func(text string) string { return t.cleaner.text(text, textColumn) })
	question.Lacks.Answer = (question.Lacks.Answer || t.lostPosts) && question.Answer == ""
	if isOff(t.chosen.Answer) {
		question.Answer, question.Lacks.Answer = "", true
	}
	if isOff(t.chosen.Body) && question.Title != "" {
		question.Body, question.Lacks.Body = "", true
	}

	id := []string{t.linkOf(head.Row)}
	if id[0] == "" || t.linksToParents() {
		id = head.List(idColumn)
	}
	return t.finish(question, head.Row, id)
}

func (p *plan) startsThread(row postRow) bool {
	link := p.linkOf(row.Row)
	return link == "" || !p.Has(postPosition) && link == row.Text(idColumn)
}
