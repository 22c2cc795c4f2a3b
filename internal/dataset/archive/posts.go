package archive

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"match2/internal/dataset/table"
	"match2/internal/dataset/textfile"
)

// This file reads a table in which each row is one post of a thread.

// mayBePosts goes by the header where it can: a thread's second row may lie far down.
func (t *tableReading) mayBePosts() bool {
	switch {
	case t.listed || t.replyCells != "":
		return false
	case t.chosen.Thread != "":
		return t.Has("thread")
	case t.export.Posts == "rows":
		return true
	case t.textKey() == "answer":
		return t.Has("thread") || t.Has("parent") && t.tellsPosts() || t.idsRepeat()
	case t.textKey() == "":
		return false
	case t.isUntitled():
		return t.tellsPosts() && (t.Has("thread", "parent") || t.idsRepeat())
	}
	return t.Has("parent") || t.Has("thread") && !t.Among("id", "thread") || t.Has("replies") && t.hasAuthors() ||
		(t.tellsPosts() || t.Has("replies")) && (t.Has("thread") || t.idsRepeat())
}

// arePosts is told how many later rows share their thread's title, and how many do not. Rows that share an id but
// mostly not a title are questions: that id is a category's, or a parent task's.
func (t *tableReading) arePosts(joined, clashing int) bool {
	// The header alone must show posts where no thread has a second one in the file.
	isKey, answers := t.Among("id", "thread"), t.textKey() == "answer"
	named := answers && isKey && t.Has("votes", "marked") ||
		t.textKey() == "text" && t.Has("thread") && t.hasAuthors() &&
			(isKey || t.Has("replies") || t.isUntitled() || table.Letters(t.Name("id")) == "postid")
	arePosts := t.chosen.Thread != "" || t.export.Posts == "rows" || t.export.Posts == "wordings" ||
		t.Has("thread") && numbersPosts(t.Heading) ||
		clashing == 0 && (named || joined > 0) || joined > clashing && (!answers || t.tellsPosts())
	switch {
	case clashing == 0 || t.export.Posts == "wordings":
	case arePosts:
		t.note("posts with another title than their thread's: %d; if each row is a question, pass --thread-column none",
			clashing)
	case t.Has("thread"):
		t.note("rows that share a %q have different titles, so each is a question; "+
			"if they are a thread's posts, pass --thread-column %[1]q", t.Name(t.linkKey()))
	}
	return arePosts
}

func (t *tableReading) hasAuthors() bool {
	return t.Has("author", "commenter", "poster", "owner", "role")
}
func (t *tableReading) tellsPosts() bool { return t.hasAuthors() || t.Has("position", "marked") }

// isUntitled knows a chat, whose rows have only their text.
func (t *tableReading) isUntitled() bool { return !t.Has("question") || t.Among("question", "text") }

// textKey is where a post has its text.
func (t *tableReading) textKey() string {
	switch {
	case t.hasAnswers && (!t.isResolution() || !t.Has("replies")):
		return "answer"
	case t.Has("text"):
		return "text"
	case t.Has("body"):
		return "body"
	}
	return ""
}

// linkKey is the column that joins a thread's posts.
func (t *tableReading) linkKey() string {
	switch {
	case t.chosen.ID != "" && t.chosen.Thread == "" && !t.Among("id", "postID"): // So it is the thread's.
	case t.Has("thread"):
		return "thread"
	case t.Has("parent"):
		return "parent"
	}
	return "id"
}

// linkOf returns the id of a row's thread, or of its parent. It is empty for a row that starts its own.
func (t *tableReading) linkOf(row table.Row) string {
	key := t.linkKey()
	link := append(row.Fields(key), table.Field{})[0].Text
	if key == "id" || key == "parent" && (link == "0" || link == "-1") {
		return ""
	}
	// Reddit puts the kind of a parent before its id.
	return strings.TrimPrefix(strings.TrimPrefix(UnlessPlaceholder(link), "t1_"), "t3_")
}

// postEntry stands for a row that waits on disk, as its thread's others may lie anywhere in the file. It knows ids and
// titles by their hashes, with 0 for an empty one.
type postEntry struct {
	row              textfile.Span
	own, link, title uint64
	next             int32 // The thread's next entry, or 0.
	isLater          bool  // It is not the first of its thread in the file.
}

func (t *tableReading) readPosts() error {
	var entries []postEntry
	seed := maphash.MakeSeed()
	hash := func(text string) uint64 { return maphash.String(seed, text) ^ maphash.String(seed, "") }
	err := t.each(t.Rows, func(row table.Row) error {
		entry := postEntry{row: t.SetAside(row), link: hash(ParseID(t.linkOf(row)))}
		if entry.link == 0 || t.linkKey() == "parent" {
			entry.own = hash(ParseID(strings.Join(row.List("id"), idSeparator)))
		}
		if !t.isUntitled() && !row.Unended {
			entry.title = hash(table.Letters(withoutReplyPrefix(UnlessPlaceholder(row.Text("question")))))
		}
		entries = append(entries, entry)
		return nil
	})
	if err != nil {
		return err
	}
	if t.linkKey() == "parent" {
		linkToRoots(entries)
	}
	if !t.arePosts(chain(entries)) {
		return t.readQuestions(func(yield func(table.Row, error) bool) {
			for i := 0; i < len(entries) && yield(t.Fetch(entries[i].row)); {
				i++
			}
		})
	}

	text := cmp.Or(t.textKey(), "question")
	t.note("each row is read as a post")
	t.describe(t.linkKey(), "question", "body", text, "author", "commenter", "poster", "time")
	if !t.tellsPosts() && text != "answer" {
		t.note("nothing tells who wrote a post, so the asker's own may pass for the answer; see --author-column")
	}
	lostPosts := t.skipped > 0 // A bad row may have been any thread's answer.
	for first, entry := range entries {
		var rows []table.Row
		for i := int32(first); !entry.isLater && (rows == nil || i != 0); i = entries[i].next {
			row, err := t.Fetch(entries[i].row)
			if rows = append(rows, row); err != nil {
				return err
			}
		}
		if rows != nil {
			if err := t.skip(t.readThread(rows, text, lostPosts)); err != nil {
				return err
			}
		}
	}
	return nil
}

// linkToRoots makes each link to a parent one to the post that started the thread.
func linkToRoots(entries []postEntry) {
	parents := make(map[uint64]uint64, len(entries))
	for _, entry := range entries {
		parents[entry.own] = 0
	}
	rootOf := func(id uint64) uint64 {
		for ; parents[id] != 0; id = parents[id] {
			parents[id] = cmp.Or(parents[parents[id]], parents[id]) // Halving the path keeps a long chain cheap.
		}
		return id
	}
	for i, entry := range entries {
		if _, known := parents[entry.link]; !known && entry.title != 0 {
			entries[i].link = 0 // With a title of its own, it can do without its parent.
		} else if own, root := rootOf(entry.own), rootOf(entry.link); own != root && own != 0 {
			parents[own] = root
		}
	}
	for i := range entries {
		entries[i].link = rootOf(entries[i].link)
	}
}

// chain joins each thread's entries. It counts the later rows that share their thread's title, and those that do not.
func chain(entries []postEntry) (joined, clashing int) {
	last := map[uint64]int32{}
	for i := range entries {
		entry, key := &entries[i], cmp.Or(entries[i].link, entries[i].own)
		previous, known := last[key]
		if last[key] = int32(i); !known || key == 0 {
			continue
		}
		title := cmp.Or(entries[previous].title, entry.title)
		clashes := entry.title != 0 && entry.title != title
		joined, clashing = joined+count(!clashes), clashing+count(clashes)
		entries[previous].next, entry.isLater, entry.title = int32(i), true, title
	}
	return joined, clashing
}

func (t *tableReading) readThread(rows []table.Row, text string, lostPosts bool) (err error) {
	// A thread that is named after its first post must have that post.
	namedAfterPost := t.linkKey() == "parent" || t.export.Posts == "rows"
	q, d, shared := Question{}, discussion{answers: text == "answer" && !t.Among("answer", "text")}, Private
	for _, row := range rows {
		p, marking, err := t.postOf(row, row.Field(text), "")
		if err != nil {
			return atLine(row, err)
		}
		if link := t.linkOf(row); namedAfterPost {
			p.starts = link == "" || link == row.Text("id")
		}
		d.posts, shared = append(d.posts, p), min(shared, marking.row)
		q.Visibility, q.Unended = max(q.Visibility, marking.record), q.Unended || row.Unended
	}
	if d.inOrder, err = t.sortPosts(d.posts); err != nil && !d.answers {
		return atLine(rows[0], err)
	}
	slices.SortStableFunc(d.posts, func(a, b post) int { return count(b.starts) - count(a.starts) })
	first, head := d.posts[0], d.posts[0].row
	if !t.isUntitled() {
		// The row that speaks for the thread is the first that has a title, and a public one if there is any.
		rank := func(p post) int {
			return 2*count(UnlessPlaceholder(p.row.Text("question")) == "") + count(p.visibility != Public)
		}
		head = slices.MinFunc(d.posts, func(a, b post) int { return min(2, rank(a)) - min(2, rank(b)) }).row
		q.Title = t.text(head.Field("question", "subject"))
	}
	switch {
	case q.Title == "" && (namedAfterPost && (!first.starts || first.automatic) ||
		len(rows) == 1 && (first.automatic || first.text == "")):
		t.tally[notQuestions] += len(rows)
		return nil
	case len(rows) == 1 && t.isNoQuestion(head):
		return nil
	}

	d.opens, d.askers, d.inOrder = !d.answers, head.List("asker"), d.inOrder && !lostPosts
	if t.Has("body") && text != "body" && (text == "answer" || !t.Among("body", "text")) {
		q.Body = t.bodyOf(head)
	}
	if first.starts && first.text == "" { // A reply must not pass for it.
		q.Body, d.askers, d.opens = t.bodyOf(first.row), first.authors, false
		q.Visibility = max(q.Visibility, first.visibility)
	}
	q.Lacks.Body = d.answers && !t.Has("body")
	if number, _ := strconv.Atoi(first.row.Text("position")); number > 1 && numbersPosts(t.Heading) {
		// Only the thread's end is here.
		q.Lacks.Body, d.opens = true, false
		for i, p := range d.posts {
			d.posts[i].automatic = !p.marked
		}
	}
	if text == "body" && !slices.ContainsFunc(d.posts, func(p post) bool { return p.text != first.text }) {
		d.posts, q.Lacks.Answer = d.posts[:1], len(rows) > 1 // Each row repeats the ticket's description.
	}
	// A mark that all rows have may be the question's. But these may also be the only new posts of a public one.
	if t.settle(&q, d, head); shared != Public && q.Visibility == Public {
		if q.Visibility = Unconfirmed; first.text == "" {
			q.Visibility = shared
		}
	}
	if t.export.Posts == "wordings" {
		q.Thread.Whole = true // Each row has the answer.
		for _, row := range rows {
			q.Wordings = append(q.Wordings, t.text(row.Field("question")))
		}
	}
	if link := t.linkOf(head); link != "" && t.linkKey() == "thread" {
		return t.finish(q, head, []string{link})
	}
	return t.finish(q, head, head.List("id"))
}
