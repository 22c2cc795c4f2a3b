package archive

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"match2/internal/dataset/table"
)

// readQuestions reads rows that are each a question.
func (t *tableReading) readQuestions(rows rowSequence) error {
	t.describe(t.uses())
	if t.id != idColumn {
		t.note(fmt.Sprintf("%q repeats, so it does not give the ids; --id-column can name several columns",
			t.Name(idColumn)))
	}
	for row, err := range rows {
		switch {
		case err != nil:
		case t.isNoQuestion(row):
		default:
			var question Question
			if question, err = t.questionOf(row); err != nil {
				return fmt.Errorf("line %d: %w", row.Line, err)
			}
			err = t.finish(question, row, t.idOf(row))
		}
		if err = t.skip(err); err != nil {
			return err
		}
	}
	return nil
}

func (t *tableReading) questionOf(row table.Row) (Question, error) {
	q := Question{Title: t.titleOf(row), Body: t.bodyOf(row), Unended: row.Unended}
	q.Lacks.Body = !t.Has(bodyColumn) && !t.Has(openingColumn)
	list, path, items := listOf(row)
	answer := row.Field(answerColumn)
	paths := slices.Concat(row.Lists(answerListColumn), row.Lists(replyListColumn), row.Lists(postListColumn))
	isInList := func(field table.Field) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(field.Name, path+".") })
	}
	switch {
	case t.articles:
		q.Body, q.Answer = "", q.Body
	case isInList(answer), t.replyCells != noColumn && t.Among(answerColumn, t.replyCells):
		// It is one of the posts, which have their own marks.
	case t.isResolution() && isStatus(answer.Text):
		q.Lacks.Answer = true
		t.statuses += count(answer.Text != "")
	case t.hasAnswers || !t.Has(answerColumn):
		q.Answer = UnlessPlaceholder(t.text(answer))
		q.Lacks.Answer = !t.hasAnswers && q.Answer == ""
	default:
		q.Lacks.Answer = true
	}

	d := discussion{
		askers: row.List(askerColumn), assignees: row.List(assigneeColumn), accepted: ParseID(row.Text(acceptedColumn)),
		opens: list == postListColumn, answers: list == answerListColumn, inOrder: true,
	}
	if d.askers == nil {
		d.askers = t.authorsOf(row, postAuthor, postOwner)
	}
	marks := slices.DeleteFunc(marksOf(row), isInList)
	var err error
	if t.replyCells != noColumn {
		d.posts, marks, err = t.postsInCells(row)
	} else {
		d.posts, err = t.postsInList(path, items, d.answers)
	}
	marking, markErr := t.marks.read(marks, row.Fields(restrictionColumn), false)
	if err = cmp.Or(markErr, err); err != nil {
		return q, err
	}
	q.Visibility = max(marking.record, marking.row, marking.post)
	if written := q.Answer; path != "" || t.replyCells != noColumn {
		t.settle(&q, d)
		q.Thread.Whole = d.answers || t.replyCells != noColumn
		// A column of answers marks the answer, and what the user chose is final.
		// Beside lists of answers, a comment is none.
		isAside := t.Has(answerListColumn) && t.hasAnswers || t.chosen.Answer != "" && t.replyCells == noColumn
		if written != "" || isAside && !d.answers {
			q.Answer, q.Thread.Whole = written, true
		}
		// A list that would start with the question itself is empty only if the export left it out.
		q.Lacks.Answer = d.opens && items == nil && !t.hasAnswers
	}
	if marking.answer != Public && q.Answer != "" {
		q.Thread = &Thread{Whole: marking.answer == Private}
		if marking.answer == Private {
			q.Thread.Private = []uint64{postDigest(q.Answer)}
		}
		q.Answer = ""
		t.hiddenPosts++
	}
	return q, nil
}

func (t *tableReading) postsInList(path string, items []table.Row, unordered bool) (posts []post, _ error) {
	for _, item := range items {
		p, marking, err := t.postOf(item, textOf(item), path)
		if err != nil {
			return nil, err
		}
		p.visibility = max(p.visibility, marking.record)
		posts = append(posts, p)
	}
	if _, err := t.sortPosts(posts); !unordered {
		return posts, err
	}
	return posts, nil
}

func (t *tableReading) titleOf(row table.Row) string {
	return t.text(cmp.Or(row.Field(questionColumn), row.Field(subjectColumn)))
}

func (t *tableReading) bodyOf(row table.Row) string {
	body := row.Field(bodyColumn)
	if body.Text == "" && t.chosen.Body == "" {
		body = row.Field(openingColumn)
	}
	return UnlessPlaceholder(t.text(body))
}

var (
	replyPrefix = regexp.MustCompile(`(?i)^((re|aw|sv|fwd?)\s*:\s*)+`)
	totalLabel  = regexp.MustCompile(`(?i)^(grand |sub-?)?(totals?|sum):?$`)
)

func withoutReplyPrefix(title string) string { return title[len(replyPrefix.FindString(title)):] }

func isNoSubject(title string) bool {
	return !strings.ContainsFunc(title, isAlphanumeric) || isWord("noSubjects", title) ||
		isWord("noSubjects", withoutReplyPrefix(title))
}

// titleFrom takes a short text whole, and the start of a long one, which stays the body.
func titleFrom(text string) (title, body string) {
	const most = 300
	chars := []rune(text)
	if len(chars) <= most {
		return text, ""
	}
	start := string(chars[:most])
	if end := strings.LastIndexAny(start, " \n"); end > len(start)/2 {
		start = start[:end]
	}
	return strings.TrimSpace(start), text
}

// isNoQuestion knows a pull request, and the row that a spreadsheet adds under a table: a label, and
// otherwise no words.
func (t *tableReading) isNoQuestion(row table.Row) bool {
	if mark := row.Text(pullRequestColumn); isYes(mark) || strings.Contains(mark, "://") {
		t.notQuestions++
		return true
	}
	labelled := false
	for column := idColumn; column <= answerColumn; column++ {
		if text := row.Text(column); column <= questionColumn && totalLabel.MatchString(text) {
			labelled = true
		} else if strings.ContainsFunc(text, unicode.IsLetter) {
			return false
		}
	}
	if labelled = labelled && !t.listed; labelled {
		t.note(fmt.Sprintf("line %d is a row of totals, not a question", row.Line))
	}
	return labelled
}
