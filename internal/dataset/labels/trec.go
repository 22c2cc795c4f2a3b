package labels

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"match2/internal/dataset/archive"
	"match2/internal/dataset/table"
	"match2/internal/dataset/textfile"
)

// TREC's topics are an id, a tab and a text, with no header.
var topicLine = regexp.MustCompile(`^\S*\d\S*\t[^\t\n]+\n`)

func (r *reading) topics(text *bufio.Reader) error {
	return r.eachLine(text, func(_ int, line string) error {
		id, question, _ := strings.Cut(line, "\t")
		if id, question = r.id(id), archive.Tidy(question); id == "" || question == "" {
			return errors.New("it must hold an id, a tab and a text")
		} else if r.query(id, id, question).Text != question {
			return fmt.Errorf("the id %q belongs to another question above; make the ids unique", id)
		}
		return nil
	})
}

func (r *reading) eachLine(text *bufio.Reader, do func(number int, line string) error) error {
	lines := bufio.NewScanner(text)
	for number := 1; lines.Scan(); number++ {
		if line := strings.TrimSpace(lines.Text()); line != "" && line[0] != '#' {
			if err := do(number, line); err != nil {
				r.skip(&table.RowError{Line: number, Err: err})
			}
		}
	}
	return lines.Err()
}

// qrels reads a table with BEIR's header, or else TREC's lines of "query 0 document grade".
func (r *reading) qrels(path string) error {
	if r.Labelled {
		return errors.New("the queries have labels of their own; leave out --qrels")
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	options := table.Options{Encoding: r.options.Encoding, Columns: []table.Column{
		{Key: "query", Required: true, Names: "query_id qid query topic topic_id"},
		{Key: "document", Required: true, Names: "corpus_id doc_id document_id docno document candidate_id"},
		{Key: "grade", Required: true, Names: "score relevance grade label rel"},
	}}
	rows, err := table.Open(bytes.NewReader(content), options)
	var text *bufio.Reader
	if err == nil {
		err = rows.Each(func(row table.Row) error {
			return r.judgment(row.Line, []string{row.Text("query"), row.Text("document"), row.Text("grade")})
		}, r.skip)
	} else if text, _, err = textfile.Decode(bytes.NewReader(content), r.options.Encoding); err == nil {
		err = r.eachLine(text, func(number int, line string) error {
			if strings.Count(line, "\t") > 1 { // Between tabs, an id may hold spaces and commas.
				return r.judgment(number, strings.Split(line, "\t"))
			}
			return r.judgment(number, strings.Fields(strings.NewReplacer(",", " ", ";", " ", `"`, " ").Replace(line)))
		})
	}
	if err == nil && !r.Labelled {
		return errors.New(`no line labels one of the queries; each must read "query-id document-id grade", ` +
			`with the queries' ids` + r.reasons())
	}
	return err
}

func (r *reading) judgment(line int, fields []string) error {
	if len(fields) == 4 {
		fields = []string{fields[0], fields[2], fields[3]}
	}
	if len(fields) != 3 || r.id(fields[0]) == "" || r.id(fields[1]) == "" {
		return errors.New("in the qrels, it must hold a query's id, a document's id and a grade")
	}
	if position, known := r.byKey[r.id(fields[0])]; known {
		return r.grade(&r.Queries[position], r.id(fields[1]), strings.TrimSpace(fields[2]), line)
	}
	r.Problems.Add(unknownID, "line %d: %s", line, fields[0])
	return nil
}
