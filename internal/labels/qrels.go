package labels

import (
	"bufio"
	"errors"
	"os"
	"strings"

	"match2/internal/textfile"
)

// qrels reads TREC's "query 0 document grade", or BEIR's "query document grade" under a header.
func (r *reading) qrels(path string) error {
	if r.Labelled {
		return errors.New("the queries have labels of their own; leave out --qrels")
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	content, err := textfile.Unpack(file)
	if err == nil {
		content, err = textfile.Decode(content, r.options.Encoding, r.options.OnNote)
	}
	if err != nil {
		return err
	}

	lines, first := bufio.NewScanner(content), true
	for line := 1; lines.Scan(); line++ {
		fields := qrelsFields(lines.Text())
		if len(fields) == 0 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		grade, err := parseGrade(fields[len(fields)-1])
		position, known := r.byKey[r.options.IDPrefix+fields[0]]
		switch {
		case len(fields) != 3 && len(fields) != 4:
			r.Problems.Add(badRow, "%s: line %d: it must hold a query's id, a document's id and a grade", path, line)
		case err != nil && first && !known: // The header.
		case err != nil:
			r.Problems.Add(badRow, "%s: line %d: %v", path, line, err)
		case !known:
			r.Problems.Add(unknownID, "line %d: %s", line, fields[0])
		default:
			r.label(&r.Queries[position], r.options.IDPrefix+fields[len(fields)-2], grade, line)
		}
		first = false
	}
	if lines.Err() == nil && !r.Labelled {
		return errors.New(`no line labels one of the queries; each must read "query-id document-id grade", with the queries' ids`)
	}
	return lines.Err()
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
