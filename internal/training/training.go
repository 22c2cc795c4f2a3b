// Package training hands an archive to the Python trainer, as files in a work folder.
package training

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"match2/internal/dataset/archive"
	"match2/internal/dataset/labels"
	"match2/internal/render"
	"match2/models"
)

const manifest = "manifest.json"

// Work is a folder that holds a run's input, and what an interrupted run resumes from.
type Work string

// Claim creates the folder, and keeps other runs out of it, which would mix up their archives and models.
func (w Work) Claim() (io.Closer, error) {
	// Only the owner may read it: it holds the archive's text.
	if err := os.MkdirAll(string(w), 0o700); err != nil {
		return nil, err
	}
	folder, err := os.Open(string(w))
	if err != nil {
		return nil, err
	}
	// Some network file systems have no locks, which is no reason not to train.
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, errors.Join(fmt.Errorf("another run is using %s; give this one another --name", w), folder.Close())
	}
	return folder, nil
}

func (w Work) archiveFile() string { return filepath.Join(string(w), "archive.jsonl") }

// Default holds the built-in model that training starts from.
func (w Work) Default() string { return filepath.Join(string(w), "default") }

// Bundle is where the trainer writes a model, if that is better than the default.
func (w Work) Bundle() string { return filepath.Join(string(w), "bundle") }

// HasBundle reports whether a folder holds a model.
func HasBundle(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, manifest))
	return err == nil
}

// Install copies a bundle to folder, where an older one may be in service. Each file is
// replaced whole, and the manifest, which running programs watch, comes last.
func Install(bundle, folder string) error {
	// Copied first, as the models may be on another file system, which may be full.
	staging := filepath.Join(folder, ".partial")
	defer os.RemoveAll(staging)
	if err := cmp.Or(os.RemoveAll(staging), os.CopyFS(staging, os.DirFS(bundle))); err != nil {
		return err
	}
	move := func(name string) error { return os.Rename(filepath.Join(staging, name), filepath.Join(folder, name)) }
	entries, err := os.ReadDir(staging)
	for _, entry := range entries {
		if err == nil && entry.Name() != manifest {
			err = move(entry.Name())
		}
	}
	if err != nil {
		return err
	}
	return move(manifest)
}

// row is a line of the trainer's input. A query is a labelled question that is no candidate for others.
type row struct {
	archive.Question
	Query bool `json:"query,omitempty"`
}

// StartFrom copies a built-in model, and removes what an earlier run made of another.
func (w Work) StartFrom(model string) error {
	builtIn, err := fs.Sub(models.FS, model)
	if err = cmp.Or(err, os.RemoveAll(w.Default()), os.RemoveAll(w.Bundle())); err != nil {
		return err
	}
	return os.CopyFS(w.Default(), builtIn)
}

// Write writes the questions and the labelled queries.
func (w Work) Write(questions iter.Seq2[archive.Question, error], queries []labels.Query) error {
	file, err := os.OpenFile(w.archiveFile(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(writeRows(bufio.NewWriter(file), questions, queries), file.Close())
}

func writeRows(out *bufio.Writer, questions iter.Seq2[archive.Question, error], queries []labels.Query) error {
	// Only the questions that the labels bring along are remembered, so memory does not grow with the archive.
	written, idByTitle := map[string]bool{}, map[string]string{}
	for _, query := range queries {
		for _, candidate := range query.Candidates {
			written[candidate.ID], idByTitle[candidate.Question] = false, ""
		}
	}
	add := func(question archive.Question) error {
		if _, named := written[question.ID]; named {
			written[question.ID] = true
		}
		// Labels may give only the title of a question that is read with its body.
		firstLine, _, _ := strings.Cut(question.Title, "\n")
		for _, title := range []string{question.Title, firstLine} {
			if id, named := idByTitle[title]; named {
				// The least id, so that the order of reading does not matter.
				idByTitle[title] = min(cmp.Or(id, question.ID), question.ID)
			}
		}
		// Each wording is a labelled query. The trainer scores no wordings, so it never finds itself among them.
		for _, wording := range question.Wordings {
			asked := archive.Question{ID: "wording of " + question.ID, Title: wording}
			asked.Label(question.ID, true)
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
			joining := archive.Question{ID: candidate.ID, Title: candidate.Question, Answer: candidate.Answer}
			if err := add(joining); err != nil {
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
	isDuplicate := func(id string) bool { return slices.Contains(r.Duplicates, id) }
	r.NonDuplicates = slices.DeleteFunc(r.NonDuplicates, isDuplicate)
	slices.Sort(r.Duplicates)
	slices.Sort(r.NonDuplicates)
	return r
}
