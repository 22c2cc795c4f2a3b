package importer

import (
	"bufio"
	"encoding/json"

	"match2/internal/dataset/archive"
	"match2/internal/dataset/textfile"
)

// queue holds on disk the questions that wait to be written.
type queue struct {
	*textfile.Spill
	length int
}

// queued has the fields that a question's own JSON leaves out.
type queued struct {
	archive.Question
	Visibility archive.Visibility
	Thread     *archive.Thread
	Unended    bool
	Lacks      archive.Parts
}

func (q *queue) add(question archive.Question) error {
	q.length++
	next := queued{question, question.Visibility, question.Thread, question.Unended, question.Lacks}
	return json.NewEncoder(q).Encode(next)
}

func (q *queue) all(yield func(archive.Question, error) bool) {
	decoder := json.NewDecoder(bufio.NewReaderSize(q.All(), 1<<20))
	for range q.length {
		var next queued
		err := decoder.Decode(&next)
		question := next.Question
		question.Visibility, question.Thread = next.Visibility, next.Thread
		question.Unended, question.Lacks = next.Unended, next.Lacks
		if !yield(question, err) {
			return
		}
	}
}
