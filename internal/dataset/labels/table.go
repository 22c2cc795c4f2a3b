package labels

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"match2/internal/dataset/archive"
	"match2/internal/dataset/table"
	"match2/internal/dataset/textfile"
	"match2/reranker"
)

// Columns are the user's names for a table's columns. An empty one is found by its usual names.
type Columns struct{ ID, Question, Body, Duplicates, Candidate, Label string }

const (
	idColumn = iota
	questionColumn
	duplicatesColumn
	othersColumn
	shortlistColumn
	candidateColumn
	candidateIDColumn
	answerColumn
	labelColumn
	proposedColumn // With the next, it tells a reviewed list of pairs.
	decidedColumn
	bodyColumn
	candidateBodyColumn
)

func (c Columns) wanted(bodies bool) []table.Column {
	names := strings.Fields
	columns := []table.Column{
		idColumn: {Chosen: c.ID, Flag: "--id-column",
			Names: names("query_id qid qid1 id question_id source_id post_id ticket_id " +
				"issue_key issue_id bug_id issue_number number")},
		questionColumn: {Chosen: c.Question, Flag: "--question-column", Required: true,
			Names:  names("question query new_question question1 sentence1 text1 title subject query_text text"),
			Unless: [][]int{{idColumn, duplicatesColumn}, {idColumn, candidateIDColumn, labelColumn}}},
		duplicatesColumn: {Chosen: c.Duplicates, Flag: "--duplicates-column",
			Names: names("duplicates duplicate_of duplicate_ids duplicate_id dupe_of original_id")},
		othersColumn:    {Names: names("non_duplicates")},
		shortlistColumn: {Names: names("candidates candidate_ids")},
		candidateColumn: {Chosen: c.Candidate, Flag: "--candidate-column",
			Names: names("archived_question candidate question2 sentence2 text2 document")},
		candidateIDColumn: {Names: names("candidate_id archived_id qid2 doc_id corpus_id")},
		answerColumn:      {Names: names("answer archived_answer best_answer")},
		labelColumn: {Chosen: c.Label, Flag: "--label-column",
			Names: names("label is_duplicate duplicate relevance grade")},
		proposedColumn: {Extra: true, Names: names("duplicate_question")},
		decidedColumn:  {Extra: true, Names: decisionNames},
		bodyColumn: {Chosen: c.Body, Flag: "--body-column",
			Names: names("body query_body question_body body1 description details ticket_description " +
				"content message text")},
		candidateBodyColumn: {Names: names("archived_body candidate_body body2")},
	}
	if !bodies {
		return columns[:bodyColumn]
	}
	return columns
}

// TREC's topics are an id, a tab and a text, with no header.
var topicLine = regexp.MustCompile(`^\S*\d\S*\t[^\t\n]+\n`)

func (r *reading) table(ctx context.Context, path string) error {
	content, err := os.ReadFile(path) // All of its texts are kept anyway.
	if err != nil {
		return err
	}
	source, head, err := textfile.Unpack(bytes.NewReader(content))
	if err != nil {
		return err
	}
	addedLines := 0
	if topicLine.Match(head) {
		source, addedLines = io.MultiReader(strings.NewReader("id\tquery\n"), source), 1
	}

	options := table.Options{Columns: r.options.Columns.wanted(r.options.Bodies), Encoding: r.options.Encoding}
	options.OnNote = func(note string) { r.note(path + ": " + note) }
	isReviewed := false
	options.OnHeading = func(heading *table.Heading) {
		isReviewed = heading.Has(proposedColumn) && heading.Has(decidedColumn) && r.options.Columns == (Columns{})
		if isReviewed {
			return
		}
		options.OnNote(heading.String())
		if r.IDsAlone = !heading.Has(questionColumn); r.IDsAlone {
			options.OnNote("it has no question column, so the queries are the archived questions that have its ids")
		}
	}
	for row, err := range table.Read(source, options) {
		if isReviewed {
			return r.reviewed(bytes.NewReader(content), path)
		}
		row.Line -= addedLines
		if rowError, ok := errors.AsType[*table.RowError](err); ok {
			r.Problems.Add(badRow, "line %d: %v", rowError.Line-addedLines, rowError.Err)
			continue
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := r.row(row); err != nil {
			r.Problems.Add(badRow, "line %d: %v", row.Line, err)
		}
	}
	if r.Pairs {
		r.settlePairs()
	}
	return nil
}

func text(row table.Row, column int) string { return archive.Tidy(row.Text(column)) }

func (r *reading) question(row table.Row, title, body int) string {
	if !r.options.Bodies {
		return text(row, title)
	}
	return r.withBody(text(row, title), archive.UnlessPlaceholder(text(row, body)))
}

func (r *reading) row(row table.Row) error {
	question := r.question(row, questionColumn, bodyColumn)
	switch {
	case r.IDsAlone && ParseID(row.Text(idColumn)) == "":
		return errors.New("it has no id")
	case r.IDsAlone:
		question = ""
	case question == "":
		return errors.New("it has no question")
	case row.Text(candidateColumn) != "":
		return r.pair(row, question)
	case row.Text(labelColumn) != "" && row.Text(candidateIDColumn) == "":
		return errors.New("it has a label but no archived question; fill that in, " +
			"or name its column with --candidate-column")
	}

	key, id := "text "+question, r.nextID()
	if own := ParseID(row.Text(idColumn)); own != "" {
		id = r.options.IDPrefix + own
		key = id
	}
	_, seen := r.byKey[key]
	query := r.query(key, id, question)
	if query.Text != question {
		return fmt.Errorf("the id %q belongs to another question above; make the ids unique", id)
	}
	duplicates, others := r.ids(row, duplicatesColumn), r.ids(row, othersColumn)
	for _, id := range duplicates {
		r.label(query, id, 1, row.Line)
	}
	for _, id := range others {
		r.label(query, id, 0, row.Line)
	}
	for _, id := range r.ids(row, shortlistColumn) {
		if !query.hasCandidate(id) {
			query.Candidates = append(query.Candidates, Candidate{ID: id})
		}
	}
	if candidate := ParseID(row.Text(candidateIDColumn)); candidate != "" {
		grade, err := ParseGrade(row.Text(labelColumn))
		if err == nil {
			r.label(query, r.options.IDPrefix+candidate, grade, row.Line)
		} else {
			query.lostALabel = true
		}
		return err
	}
	if seen && len(duplicates)+len(others) == 0 {
		r.Problems.Add(repeatedRow, "line %d: query %s", row.Line, query.ID)
	}
	return nil
}

func (r *reading) nextID() string { return fmt.Sprintf("query-%d", len(r.Queries)+1) }

func (q Query) hasCandidate(id string) bool {
	return slices.ContainsFunc(q.Candidates, func(candidate Candidate) bool { return candidate.ID == id })
}

func (r *reading) ids(row table.Row, column int) (ids []string) {
	for _, item := range archive.SplitIDs(row.List(column)) {
		ids = append(ids, r.options.IDPrefix+archive.ParseID(item))
	}
	return ids
}

// pair joins the rows that have the same new question into one query.
func (r *reading) pair(row table.Row, question string) error {
	grade, err := ParseGrade(row.Text(labelColumn))
	labelled := row.Text(labelColumn) != ""
	if labelled && err != nil {
		return err
	}
	r.Pairs = true
	texts := reranker.Candidate{
		Question: r.question(row, candidateColumn, candidateBodyColumn),
		Answer:   archive.UnlessPlaceholder(text(row, answerColumn)),
	}
	if r.pairIDs[texts] == "" {
		r.pairIDs[texts] = fmt.Sprintf("candidate-%d", len(r.pairIDs)+1)
	}
	id := cmp.Or(text(row, candidateIDColumn), r.pairIDs[texts])
	query := r.query("pair "+question, cmp.Or(text(row, idColumn), r.nextID()), question)
	switch {
	case !query.hasCandidate(id):
		query.Candidates = append(query.Candidates, Candidate{ID: id, Candidate: texts})
	case !labelled:
		r.Problems.Add(repeatedRow, "line %d: query %s and %s", row.Line, query.ID, id)
	}
	if labelled {
		r.label(query, id, grade, row.Line)
	}
	return nil
}

func (r *reading) settlePairs() {
	taken := map[string]int{}
	for i := range r.Queries {
		query := &r.Queries[i]
		if taken[query.ID]++; taken[query.ID] > 1 { // Run files need an id for each query.
			query.ID += fmt.Sprintf("#%d", taken[query.ID])
		}
		if r.Labelled && !r.options.AssumeNoDuplicate {
			query.Candidates = slices.DeleteFunc(query.Candidates, func(candidate Candidate) bool {
				_, labelled := query.Grades[candidate.ID]
				if !labelled {
					r.Problems.Add(unlabelled, "%s with %s", query.ID, candidate.ID)
				}
				return !labelled
			})
		}
		// Files often list the duplicates first, which must not decide ties.
		slices.SortStableFunc(query.Candidates, func(a, b Candidate) int {
			left, right := sha256.Sum256([]byte(query.Text+a.Question)), sha256.Sum256([]byte(query.Text+b.Question))
			return bytes.Compare(left[:], right[:])
		})
	}
	r.Queries = slices.DeleteFunc(r.Queries, func(query Query) bool {
		if len(query.Candidates) == 0 && len(query.Grades) > 0 {
			r.Problems.Add(badRow, "query %s has no archived question, unlike the other rows", query.ID)
		}
		return len(query.Candidates) == 0
	})
}
