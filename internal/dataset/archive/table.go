package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"match2/internal/dataset/table"
	"match2/internal/render"
)

// tableReading turns a table's rows into questions. It names columns by their keys in exports.yaml.
type tableReading struct {
	*reading
	*table.Table
	chosen Columns
	export export // The zero value, if the file is no known one.

	// What the first rows show.
	idKey      string // "id", or "formerID" where those repeat.
	hasAnswers bool   // There is a column of them, and not of flags under a name such as "Accepted answer".
	listed     bool   // Rows have lists of posts.
	replyCells string // The key of the column with a cell for each reply, if there is one.
	dayOrders  []string

	marks                        *marks
	markup                       map[string]func(string) string // By the names that have come so far.
	ids, formerIDs               idSet
	tally                        map[string]int // By the format of a note at the end.
	hiddenQuestions, hiddenPosts int
	answered                     bool
}

var errPairs = errors.New("this is a list of likely duplicates, as match2 dedupe writes it, and not an archive")

func (r *reading) table(content io.Reader) error {
	rows, err := table.Open(content, r.options.tableOptions())
	if err != nil {
		return err
	}
	defer rows.Close()
	t := &tableReading{
		reading: r, Table: rows, chosen: r.options.Columns, idKey: "id", markup: map[string]func(string) string{},
		ids: idSet{}, formerIDs: idSet{}, tally: map[string]int{},
	}
	if t.Has("pair") && t.Has("duplicates") && !t.Has("answer") && t.chosen.Question == "" {
		return errPairs
	}
	if t.Format >= 0 {
		t.export = known().Exports[t.Format]
		t.note("this looks like an export of %s", t.export.Name)
	}
	if err := t.survey(); err != nil {
		return err
	}
	r.settleKept(t.Sample)
	if t.mayBePosts() {
		err = t.readPosts()
	} else {
		err = t.readQuestions(t.Rows)
	}
	if err == nil {
		t.sumUp()
	}
	return err
}

// survey learns from the first rows how the table makes questions.
func (t *tableReading) survey() (err error) {
	var times []string
	var posts []table.Row
	for _, row := range t.Sample {
		key, _, items := listOf(row)
		for _, post := range append(items, row) {
			times = append(times, post.List("time")...)
		}
		answer := row.Text("answer")
		posts, t.listed = append(posts, items...), t.listed || items != nil || key == "comments"
		t.hasAnswers = t.hasAnswers || answer != "" && !isYes(answer) && !isNo(answer)
	}
	t.hasAnswers = t.hasAnswers ||
		t.Has("answer") && (t.chosen.Answer != "" || !t.Among("answer", "marked") || !t.Has("text", "thread"))
	if t.dayOrders = dayOrders(times); len(t.dayOrders) == 0 {
		t.dayOrders = []string{monthFirst, dayFirst}
	}
	t.replyCells = t.findReplyCells()
	// Such as the numbers of issues from several repositories.
	if t.chosen.ID == "" && t.Name("id") != t.Name("formerID") && t.idsRepeat() {
		t.idKey = "formerID"
	}
	if t.marks, err = newMarks(t.export, t.options.Public, slices.Concat(t.Sample, posts)); err != nil {
		return err
	}
	hasThreads := t.listed || t.replyCells != "" || t.mayBePosts()
	t.marks.survey(t.Sample, hasThreads)
	t.marks.survey(posts, hasThreads)
	return nil
}

// findReplyCells takes a lone "Comment" column only if it is signed: it may be an editor's remark.
func (t *tableReading) findReplyCells() string {
	key := "replies"
	if t.chosen.Answer != "" && !t.Among("answer", key) {
		key = "answer"
	}
	names := t.Names(key)
	if t.listed || names == nil || isOff(t.chosen.Answer) {
		return ""
	}
	isAnswer, repeated := t.Among("answer", key), len(names) > 1 && names[0] == names[1]
	several, isSigned, filled := repeated || len(names) > 1 && digits.MatchString(names[1]), false, false
	for _, row := range t.Sample {
		isSigned, filled = isSigned || signed.MatchString(row.Text(key)), filled || row.Text(key) != ""
		several = several || len(row.Names(key)) > len(names) // A JSON list of texts.
	}
	if isSigned && (several || !isAnswer || t.chosen.Answer != "") || repeated && !filled ||
		several && (isAnswer || t.Has("replyAuthors") || !repeated && (!t.hasAnswers || t.isResolution())) {
		return key
	}
	return ""
}

// isResolution knows the name that trackers give to a status, and help desks to an answer.
func (t *tableReading) isResolution() bool {
	return t.chosen.Answer == "" && table.Letters(t.Name("answer")) == "resolution"
}

func (t *tableReading) idsRepeat() bool {
	seen := map[string]bool{}
	return slices.ContainsFunc(t.Sample, func(row table.Row) bool {
		id := strings.Join(row.List("id"), idSeparator)
		isRepeat := seen[id]
		seen[id] = UnlessPlaceholder(id) != ""
		return isRepeat
	})
}

func (t *tableReading) describe(keys ...string) {
	keys = append(keys, "duplicates", "wordings")
	for _, kept := range t.options.Keep {
		keys = append(keys, kept.key())
	}
	t.note("%s", t.Describe(" (--keep stores such columns)", keys...))
}

// The notes on what was counted.
const (
	notQuestions = "passed over, as they are pull requests, totals, events, or replies whose question is not in " +
		"the file: %d"
	untitled      = "questions without a title or subject, whose text is taken for it: %d"
	statuses      = `resolutions such as "Fixed", which are no answers: %d; --answer-column takes them all the same`
	withTags      = "texts kept as written, with HTML tags or entities: %d; --html always converts them"
	doubleEncoded = `texts that were encoded twice, as in "canâ€™t": %d; export the file again as UTF-8`
	roundedIDs    = "ids such as 1.23457E+11, which a spreadsheet has rounded: %d; import the original export, or xlsx"
	pointedIDs    = "ids such as 12.0, which are read as 12: %d"
	groupedIDs    = `duplicates such as "1,205", which are read as several ids: %d; ` +
		"if each is one number, save the column without thousands separators"
)

// finish completes and emits a question. Its id, if empty, is derived from the row.
func (t *tableReading) finish(q Question, row table.Row, id []string) error {
	if isNoSubject(q.Title) && q.Body != "" {
		q.Title, q.Body = titleFrom(q.Body)
		q.Lacks.Title, q.Lacks.Body = true, false
		t.tally[untitled] += count(q.Visibility == Public)
	} else if isOff(t.chosen.Body) {
		q.Body, q.Lacks.Body = "", true
	}
	if isOff(t.chosen.Answer) {
		q.Answer, q.Lacks.Answer = "", true
	}
	if err := t.identify(&q, row, id); err != nil {
		return &table.RowError{Line: row.Line, Err: err}
	}
	if q.Visibility != Public {
		t.hiddenQuestions++
		return t.emit(q)
	}
	if err := t.keep(&q, row); err != nil {
		return err
	}
	q.Wordings = t.wordingsOf(q, row)
	q.Lacks.Body = q.Lacks.Body && q.Body == ""
	q.Lacks.Wordings = !t.Has("wordings") && q.Wordings == nil && t.export.Posts != "wordings"
	q.Lacks.Duplicates = !t.Has("duplicates", "links") && q.Duplicates == nil
	for _, text := range []string{q.Title, q.Body, q.Answer} {
		isAuto := t.export.Markup == nil && cmp.Or(t.options.HTML, HTMLAuto) == HTMLAuto
		t.tally[withTags] += count(isAuto && looksLikeHTML(text))
		t.tally[doubleEncoded] += count(isDoubleEncoded(text))
	}
	t.answered = t.answered || q.Answer != ""
	return t.emit(q)
}

func (t *tableReading) sumUp() {
	if t.hiddenQuestions+t.hiddenPosts > 0 {
		t.note("left out as private, deleted or drafts, by %q: %s and %s; --public changes what counts as public",
			slices.Sorted(maps.Keys(t.marks.hiders)), render.Count(t.hiddenQuestions, "question", "questions"),
			render.Count(t.hiddenPosts, "reply", "replies"))
	}
	for _, format := range slices.Sorted(maps.Keys(t.tally)) {
		if t.tally[format] > 0 {
			t.note(format, t.tally[format])
		}
	}
	if t.count > t.hiddenQuestions && !t.answered && !isOff(t.chosen.Answer) {
		t.note("no question has an answer; if the file has answers, name their column with --answer-column, " +
			"and if each row is one post of a thread, name the thread's with --thread-column")
	}
}

// atLine is for an error that ends the reading.
func atLine(row table.Row, err error) error { return fmt.Errorf("line %d: %w", row.Line, err) }
