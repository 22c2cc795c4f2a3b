package importer

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"match2/internal/dataset/archive"
)

// queue holds on disk the questions that wait to be written.
type queue struct {
	file   *os.File
	writer *bufio.Writer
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

func newQueue() (*queue, error) {
	file, err := os.CreateTemp("", "match2-import-")
	if err != nil {
		return nil, queueError(err)
	}
	// Where an open file can be removed, even a killed import leaves nothing behind.
	_ = os.Remove(file.Name())
	return &queue{file: file, writer: bufio.NewWriter(file)}, nil
}

func (q *queue) add(question archive.Question) error {
	q.length++
	next := queued{question, question.Visibility, question.Thread, question.Unended, question.Lacks}
	return queueError(json.NewEncoder(q.writer).Encode(next))
}

func (q *queue) all(yield func(archive.Question, error) bool) {
	if err := q.writer.Flush(); err != nil {
		yield(archive.Question{}, queueError(err))
		return
	}
	decoder := json.NewDecoder(io.NewSectionReader(q.file, 0, 1<<62))
	for range q.length {
		var next queued
		err := decoder.Decode(&next)
		question := next.Question
		question.Visibility, question.Thread = next.Visibility, next.Thread
		question.Unended, question.Lacks = next.Unended, next.Lacks
		if !yield(question, queueError(err)) {
			return
		}
	}
}

func (q *queue) discard() {
	_ = q.file.Close()
	_ = os.Remove(q.file.Name())
}

func queueError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; set TMPDIR to a folder with room for a copy of the archive, unpacked", err)
}
