package bench

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"match2/internal/dataset/archive"
)

const questionSet = "stackexchange-top"

// readSet returns the set's archive, the queries of the lists, and all of the set's titles.
func readSet(o options) (questions, queries []archive.Question, titles []string, err error) {
	folder := filepath.Join(o.data, questionSet)
	if questions, err = readRows(filepath.Join(folder, "archive.jsonl.gz")); err == nil {
		queries, err = readRows(filepath.Join(folder, "queries.jsonl.gz"))
	}
	if err != nil {
		return nil, nil, nil, fmt.Errorf("cannot read the question set %s; give the folder that holds it as --data or MATCH2_TEST_DATA: %w", questionSet, err)
	}
	if o.queries > len(queries) {
		return nil, nil, nil, fmt.Errorf("--queries is %d, and %s has only %d", o.queries, questionSet, len(queries))
	}
	titles = titlesOf(slices.Concat(questions, queries))
	if o.archive > 0 {
		questions = spread(questions, min(o.archive, len(questions)))
	}
	return questions, spread(queries, o.queries), titles, nil
}

// spread picks evenly, as the rows may be sorted by site.
func spread[T any](rows []T, count int) []T {
	picked := make([]T, count)
	for i := range picked {
		picked[i] = rows[i*len(rows)/count]
	}
	return picked
}

func readRows(path string) (rows []archive.Question, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for decoder := json.NewDecoder(content); decoder.More(); {
		var row archive.Question
		if err := decoder.Decode(&row); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		rows = append(rows, row)
	}
	return rows, nil
}
