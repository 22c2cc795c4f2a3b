package labels

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"

	"match2/internal/dataset/archive"
	"match2/internal/dataset/table"
	"match2/internal/dataset/textfile"
	"match2/reranker"
)

// Columns are the user's names for a table's columns. An empty one is found by its usual names.
type Columns struct{ ID, Question, Body, Duplicates, Candidate, Label string }

func (c Columns) wanted(bodies bool) []table.Column {
	columns := []table.Column{
		{Key: "id", Chosen: c.ID, Flag: "--id-column", Names: "query_id qid qid1 id _id question_id source_id " +
			"post_id ticket_id issue_key issue_id bug_id issue_number number"},
		{Key: "question", Chosen: c.Question, Flag: "--question-column", Required: true,
			Names:  "question query new_question question1 sentence1 text1 title subject query_text text",
			Unless: [][]string{{"id", "duplicates"}, {"id", "candidate id", "label"}}},
		{Key: "duplicates", Chosen: c.Duplicates, Flag: "--duplicates-column",
			Names: "duplicates duplicate_of duplicate_ids duplicate_id dupe_of original_id"},
		{Key: "non-duplicates", Names: "non_duplicates"},
		{Key: "candidates", Names: "candidates candidate_ids"},
		{Key: "candidate", Chosen: c.Candidate, Flag: "--candidate-column",
			Names: "archived_question candidate question2 sentence2 text2 document"},
		{Key: "candidate id", Names: "candidate_id archived_id qid2 doc_id corpus_id"},
		{Key: "answer", Names: "answer archived_answer best_answer"},
		{Key: "label", Chosen: c.Label, Flag: "--label-column", Names: "label is_duplicate duplicate relevance grade"},
		// These two tell a reviewed list of pairs.
		{Key: "proposed", Extra: true, Names: "duplicate_question"},
		{Key: "decision", Extra: true, Names: decisionNames},
	}
	if !bodies {
		return columns
	}
	return append(columns, table.Column{Key: "candidate body", Names: "archived_body candidate_body body2"},
		table.Column{Key: "body", Chosen: c.Body, Flag: "--body-column",
			Names: "body query_body question_body body1 description details ticket_description content message text"})
}

func (r *reading) table(path string) error {
	content, err := os.ReadFile(path) // All of its texts are kept anyway.
	if err != nil {
		return err
	}
	source, head, err := textfile.Decode(bytes.NewReader(content), r.options.Encoding)
	if err == nil && topicLine.Match(head) {
		return r.topics(source)
	}
	options := table.Options{Columns: r.options.Columns.wanted(r.options.Bodies), Encoding: r.options.Encoding}
	rows, err := table.Open(bytes.NewReader(content), options)
	if err != nil {
		return err
	}
	if rows.Has("proposed") && rows.Has("decision") && r.options.Columns == (Columns{}) {
		rows.Close()
		return r.reviewed(bytes.NewReader(content), path)
	}
	r.note(path + ": " + rows.Describe(""))
	if r.IDsAlone = !rows.Has("question"); r.IDsAlone {
		r.note(path + ": it has no question column, so the queries are the archived questions that have its ids")
	}
	if err = rows.Each(r.row, r.skip); r.Pairs {
		r.settlePairs()
	}
	return err
}

func (r *reading) question(row table.Row, title, body string) string {
	return r.withBody(archive.Tidy(row.Text(title)), archive.UnlessPlaceholder(archive.Tidy(row.Text(body))))
}

func (r *reading) row(row table.Row) error {
	question, id, candidate := r.question(row, "question", "body"), r.id(row.Text("id")), r.id(row.Text("candidate id"))
	switch {
	case r.IDsAlone && id == "":
		return errors.New("it has no id")
	case r.IDsAlone:
		question = ""
	case question == "":
		return errors.New("it has no question")
	case row.Text("candidate") != "":
		return r.pair(row, question)
	case row.Text("label") != "" && candidate == "":
		return errors.New("it has a label but no archived question; fill that in, " +
			"or name its column with --candidate-column")
	}
	key := cmp.Or(id, "text "+question)
	seen, query := r.hasQuery(key), r.query(key, id, question)
	if query.Text != question {
		return fmt.Errorf("the id %q belongs to another question above; make the ids unique", id)
	}
	if seen && candidate+row.Field("duplicates", "non-duplicates").Text == "" {
		r.Problems.Add(repeatedRow, "line %d: query %s", row.Line, query.ID)
	}
	for grade, column := range []string{1: "duplicates", 0: "non-duplicates"} {
		for _, id := range archive.SplitIDs(row.List(column)) {
			r.label(query, r.id(id), grade, row.Line)
		}
	}
	for _, id := range archive.SplitIDs(row.List("candidates")) {
		query.addCandidate(Candidate{ID: r.id(id)})
	}
	if candidate != "" {
		return r.grade(query, candidate, row.Text("label"), row.Line)
	}
	return nil
}

// addCandidate returns false for one that the query has.
func (q *Query) addCandidate(candidate Candidate) bool {
	isNew := !slices.ContainsFunc(q.Candidates, func(other Candidate) bool { return other.ID == candidate.ID })
	if isNew {
		q.Candidates = append(q.Candidates, candidate)
	}
	return isNew
}

// pair joins the rows that have the same new question into one query.
func (r *reading) pair(row table.Row, question string) error {
	grade, err := ParseGrade(row.Text("label"))
	labelled := row.Text("label") != ""
	if labelled && err != nil {
		return err
	}
	texts := reranker.Candidate{
		Question: r.question(row, "candidate", "candidate body"),
		Answer:   archive.UnlessPlaceholder(archive.Tidy(row.Text("answer"))),
	}
	r.Pairs, r.pairIDs[texts] = true, cmp.Or(r.pairIDs[texts], fmt.Sprintf("candidate-%d", len(r.pairIDs)+1))
	id, query := cmp.Or(row.Text("candidate id"), r.pairIDs[texts]), r.query("pair "+question, row.Text("id"), question)
	if isNew := query.addCandidate(Candidate{ID: id, Candidate: texts}); labelled {
		r.label(query, id, grade, row.Line)
	} else if !isNew {
		r.Problems.Add(repeatedRow, "line %d: query %s and %s", row.Line, query.ID, id)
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
				return r.dropIf(!labelled, unlabelled, query.ID+" with "+candidate.ID)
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
