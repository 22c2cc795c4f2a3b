package dedupe

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"match2/internal/weaviate/collection"
)

// This file has what is kept on disk from one run to the next.

const journalTitle = "match2 dedupe progress, version 2: "

// key names a question together with its text, so that no run reuses stale work for one that was edited.
type key string

func keyOf(question collection.Summary) key {
	sum := sha256.Sum256([]byte(question.UUID + question.Text))
	return key(base64.RawURLEncoding.EncodeToString(sum[:9]))
}

// checkedKey also changes with a rejection. The rejected pair may have made others secondary, which no one has seen.
func checkedKey(question collection.Entry) key {
	question.Text += strings.Join(question.Rejected, "\n")
	return keyOf(question.Summary)
}

// Checked holds the questions whose candidates were all scored.
type Checked map[key]bool

// ReadChecked returns nothing for a file that cannot be read: the questions are then checked again.
func ReadChecked(path string) Checked {
	content, _ := os.ReadFile(path)
	checked := Checked{}
	for field := range strings.FieldsSeq(string(content)) {
		checked[key(field)] = true
	}
	return checked
}

// Write replaces the file. One that is cut short only lacks some questions.
func (c Checked) Write(path string) error {
	var content []byte
	for question := range c {
		content = append(content, question+"\n"...)
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o600))
}

// step is a finished search, and a line of the journal.
type step struct {
	Question key             `json:"question"`
	Likely   map[key]float64 `json:"likely,omitempty"` // The candidates that reached the lowest score.
}

// Journal records the finished searches, so that an interrupted run can resume. It has a line of settings,
// then a line of JSON for each step. The zero value records nothing.
type Journal struct {
	path  string
	lead  string // What must be written before the next step.
	steps []step // Of earlier runs.
}

// ReadJournal refuses a journal that was written with other settings, which are one line that names all that
// decides a score. A missing file is created with the first step.
func ReadJournal(path, settings string) (Journal, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(content) == 0 {
		return Journal{path: path, lead: journalTitle + settings + "\n"}, nil
	} else if err != nil {
		return Journal{}, err
	}
	heading, lines, _ := strings.Cut(string(content), "\n")
	if heading != journalTitle+settings {
		return Journal{}, fmt.Errorf("%s is from a run with other settings (%.300q); "+
			"use those, or delete it to start again", path, strings.TrimPrefix(heading, journalTitle))
	}
	j := Journal{path: path, lead: "\n"} // It ends a line that a crash has truncated.
	for line := range strings.Lines(lines) {
		var done step
		if json.Unmarshal([]byte(line), &done) == nil { // The question of a damaged line is searched for again.
			j.steps = append(j.steps, done)
		}
	}
	return j, nil
}

// append has no buffer, so that even a killed run loses only the requests under way.
func (j *Journal) append(done step) error {
	if j.path == "" {
		return nil
	}
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(j.lead)
	j.lead = ""
	return cmp.Or(err, json.NewEncoder(file).Encode(done), file.Close())
}
