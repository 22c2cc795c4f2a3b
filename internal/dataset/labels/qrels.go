package labels

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"strings"

	"match2/internal/dataset/table"
	"match2/internal/dataset/textfile"
)

var qrelsColumns = []table.Column{
	{Required: true, Names: strings.Fields("query_id qid query topic topic_id")},
	{Required: true, Names: strings.Fields("corpus_id doc_id document_id docno document candidate_id")},
	{Required: true, Names: strings.Fields("score relevance grade label rel")},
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
	hasHeader, err := r.qrelsTable(path, content)
	if !hasHeader {
		err = r.qrelsLines(path, content)
	}
	if err == nil && !r.Labelled {
		return errors.New(`no line labels one of the queries; each must read "query-id document-id grade", ` +
			`with the queries' ids` + r.reasons())
	}
	return err
}

func (r *reading) qrelsTable(path string, content []byte) (hasHeader bool, _ error) {
	options := table.Options{Columns: qrelsColumns, Encoding: r.options.Encoding}
	for row, err := range table.Read(bytes.NewReader(content), options) {
		switch _, isRow := errors.AsType[*table.RowError](err); {
		case isRow:
			r.Problems.Add(badRow, "%s: %v", path, err)
		case err != nil:
			return hasHeader, err
		default:
			r.judgment(path, row.Line, row.Text(0), row.Text(1), row.Text(2))
		}
		hasHeader = true
	}
	return true, nil
}

func (r *reading) qrelsLines(path string, content []byte) error {
	text, _, err := textfile.Decode(bytes.NewReader(content), r.options.Encoding)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(text)
	for line := 1; lines.Scan(); line++ {
		switch fields := qrelsFields(lines.Text()); {
		case len(fields) == 0 || strings.HasPrefix(fields[0], "#"):
		case len(fields) == 3 || len(fields) == 4:
			r.judgment(path, line, fields[0], fields[len(fields)-2], fields[len(fields)-1])
		default:
			r.judgment(path, line, "", "", "")
		}
	}
	return lines.Err()
}

func (r *reading) judgment(path string, line int, query, document, label string) {
	grade, err := ParseGrade(label)
	switch position, known := r.byKey[r.options.IDPrefix+ParseID(query)]; {
	case ParseID(query) == "" || ParseID(document) == "":
		r.Problems.Add(badRow, "%s: line %d: it must hold a query's id, a document's id and a grade", path, line)
	case err != nil:
		r.Problems.Add(badRow, "%s: line %d: %v", path, line, err)
		if known {
			r.Queries[position].lostALabel = true
		}
	case !known:
		r.Problems.Add(unknownID, "line %d: %s", line, query)
	default:
		r.label(&r.Queries[position], r.options.IDPrefix+ParseID(document), grade, line)
	}
}

// qrelsFields prefers tabs, between which an id may hold spaces and commas.
func qrelsFields(line string) (fields []string) {
	for _, separator := range []string{"\t", ";", ","} {
		fields = nil
		for field := range strings.SplitSeq(line, separator) {
			if field = strings.Trim(field, "\" \t\u00a0"); field != "" {
				fields = append(fields, field)
			}
		}
		if len(fields) == 0 || len(fields) >= 3 {
			return fields
		}
	}
	return strings.Fields(line)
}
