// Package training hands an archive to the Python trainer, as files in a work folder.
package training

import (
	"bufio"
	"cmp"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"match2/internal/dataset/archive"
	"match2/internal/dataset/labels"
	"match2/internal/render"
	"match2/models"
)

// Work is a folder that holds a run's input, and what an interrupted run resumes from.
type Work string

func (w Work) archiveFile() string   { return filepath.Join(string(w), "archive.jsonl") }
func (w Work) defaultBundle() string { return filepath.Join(string(w), "default") }

// Bundle is where the trainer writes a model that is to be installed.
func (w Work) Bundle() string { return filepath.Join(string(w), "bundle") }

// Install moves the trained bundle to folder, where an older one may be in service. Each file is
// replaced whole, and the manifest, which running programs watch, comes last.
func (w Work) Install(folder string) error {
	const manifest = "manifest.json"
	entries, err := os.ReadDir(w.Bundle())
	if err = cmp.Or(err, os.MkdirAll(folder, 0o755)); err != nil {
		return err
	}
	var names []string
	for _, entry := range entries {
		if entry.Name() != manifest {
			names = append(names, entry.Name())
		}
	}
	names = append(names, manifest)
	// Copied first, as the models may be on another file system, which may be full.
	for _, name := range names {
		content, err := os.ReadFile(filepath.Join(w.Bundle(), name))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, name+".partial"), content, 0o644); err != nil {
			return err
		}
	}
	for _, name := range names {
		if err := os.Rename(filepath.Join(folder, name+".partial"), filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}

// row is a line of the trainer's input. A query is a labelled question that is no candidate for others.
type row struct {
	archive.Question
	Query bool `json:"query,omitempty"`
}

// Prepare writes the questions and the labelled queries, and the built-in model that training starts from.
func (w Work) Prepare(from string, questions iter.Seq2[archive.Question, error], queries []labels.Query) error {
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
	builtIn, err := fs.Sub(models.FS, from)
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
	written, idByTitle := map[string]bool{}, map[string]string{}
	add := func(question archive.Question) error {
		if written[question.ID] {
			return nil
		}
		// The least id, so that the order of reading does not matter.
		written[question.ID], idByTitle[question.Title] = true, min(cmp.Or(idByTitle[question.Title], question.ID), question.ID)
		// Each wording is a labelled query. The trainer scores no wordings, so it never finds itself among them.
		for _, wording := range question.Wordings {
			asked := archive.Question{ID: "wording of " + question.ID, Title: wording, Duplicates: []string{question.ID}}
			if err := render.WriteJSON(out, row{Question: asked, Query: true}); err != nil {
				return err
			}
		}
		question.Wordings = nil
		return render.WriteJSON(out, row{Question: question})
	}
	for question, err := range questions {
		if err == nil {
			err = add(question)
		}
		if err != nil {
			return err
		}
	}
	for _, query := range queries {
		// A file of pairs brings the archived questions' texts along. Those that the archive lacks join it.
		archived := map[string]string{}
		for _, candidate := range query.Candidates {
			if candidate.Question == "" || written[candidate.ID] {
				continue
			}
			if archived[candidate.ID] = idByTitle[candidate.Question]; archived[candidate.ID] != "" {
				continue
			}
			if err := add(archive.Question{ID: candidate.ID, Title: candidate.Question, Answer: candidate.Answer}); err != nil {
				return err
			}
		}
		if r := queryRow(query, archived); len(r.Duplicates) > 0 {
			if err := render.WriteJSON(out, r); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// queryRow names each labelled question by its id in the archive, where that is another.
func queryRow(query labels.Query, archived map[string]string) row {
	r := row{Question: archive.Question{ID: query.ID, Title: query.Text}, Query: true}
	for id, grade := range query.Grades {
		if id = cmp.Or(archived[id], id); grade > 0 {
			r.Duplicates = append(r.Duplicates, id)
		} else {
			r.NonDuplicates = append(r.NonDuplicates, id)
		}
	}
	// One title may be there with two answers, and be a duplicate with only one of them.
	r.NonDuplicates = slices.DeleteFunc(r.NonDuplicates, func(id string) bool { return slices.Contains(r.Duplicates, id) })
	slices.Sort(r.Duplicates)
	slices.Sort(r.NonDuplicates)
	return r
}
