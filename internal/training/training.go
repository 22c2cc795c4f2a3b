// Package training hands an archive to the Python trainer, as files in a work folder.
package training

import (
	"bufio"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"match2/internal/archive"
	"match2/internal/labels"
	"match2/internal/safetext"
	"match2/models"
	"match2/reranker"
)

// Work is a folder that holds a run's input, and what an interrupted run resumes from.
type Work string

func (w Work) archiveFile() string   { return filepath.Join(string(w), "archive.jsonl") }
func (w Work) defaultBundle() string { return filepath.Join(string(w), "default") }

// row is a line of the trainer's input. A query is a labelled question that is not itself in the archive.
type row struct {
	archive.Question
	Query bool `json:"query,omitempty"`
}

// Prepare writes the questions and the labelled queries, and the built-in model that training starts from.
func (w Work) Prepare(questions iter.Seq2[archive.Question, error], queries []labels.Query) error {
	// Only the owner may read it: it holds the archive's text.
	if err := os.MkdirAll(string(w), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(w.archiveFile(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(writeRows(bufio.NewWriter(file), questions, queries), file.Close()); err != nil {
		return err
	}
	builtIn, err := fs.Sub(models.FS, reranker.DefaultModel)
	if err != nil {
		return err
	}
	return fs.WalkDir(builtIn, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return errors.Join(err, os.MkdirAll(w.defaultBundle(), 0o700))
		}
		content, err := fs.ReadFile(builtIn, name)
		return errors.Join(err, os.WriteFile(filepath.Join(w.defaultBundle(), name), content, 0o600))
	})
}

func writeRows(out *bufio.Writer, questions iter.Seq2[archive.Question, error], queries []labels.Query) error {
	written := map[string]bool{}
	write := func(r row) error {
		if !r.Query {
			if written[r.ID] {
				return nil
			}
			written[r.ID] = true
		}
		return safetext.WriteJSON(out, r)
	}
	for question, err := range questions {
		if err == nil {
			err = write(row{Question: question})
		}
		if err != nil {
			return err
		}
	}
	for _, query := range queries {
		err := write(row{archive.Question{ID: query.ID, Title: query.Text, Duplicates: query.Duplicates()}, true})
		// A file of pairs brings the archived questions' texts along.
		for _, candidate := range query.Candidates {
			if err == nil && candidate.Question != "" {
				err = write(row{Question: archive.Question{ID: candidate.ID, Title: candidate.Question, Answer: candidate.Answer}})
			}
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}
