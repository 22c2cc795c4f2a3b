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

const (
	journalTitle = "match2 dedupe progress, version 2: "
	checkedTitle = "match2 dedupe, checked questions, version 1\n"
)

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
	for field := range strings.FieldsSeq(strings.TrimPrefix(string(content), checkedTitle)) {
		checked[key(field)] = true
	}
	return checked
}

// Write replaces the file. One that is cut short only lacks some questions.
func (c Checked) Write(path string) error {
	content := []byte(checkedTitle)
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
// then a line of JSON for each step. A nil Journal records nothing.
type Journal struct {
	file  *os.File
	steps []step // Of earlier runs.
	used  bool
}

// OpenJournal creates or opens a journal. It refuses one that was written with other settings, which
// are one line that names all that decides a score.
func OpenJournal(path, settings string) (*Journal, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	heading := journalTitle + settings + "\n"
	found, lines, _ := strings.Cut(cmp.Or(string(content), heading), "\n")
	if found+"\n" != heading {
		return nil, fmt.Errorf("%s is from a run with other settings (%.300q); use those, or delete it to start again",
			path, strings.TrimPrefix(found, journalTitle))
	}
	j := &Journal{}
	for line := range strings.Lines(lines) {
		var done step
		if json.Unmarshal([]byte(line), &done) == nil { // The question of a damaged line is searched for again.
			j.steps, j.used = append(j.steps, done), true
		}
	}
	if j.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return nil, err
	}
	if len(content) > 0 {
		heading = "\n" // It ends a line that a crash has truncated.
	}
	if _, err := j.file.WriteString(heading); err != nil {
		return nil, errors.Join(err, j.file.Close())
	}
	return j, nil
}

// Empty says that no step is recorded.
func (j *Journal) Empty() bool { return j == nil || !j.used }

// append has no buffer, so that even a killed run loses only the requests under way.
func (j *Journal) append(done step) error {
	if j == nil {
		return nil
	}
	j.used = true
	return json.NewEncoder(j.file).Encode(done)
}

// Close deletes the file, unless it is to be kept and is not empty.
func (j *Journal) Close(keep bool) error {
	switch {
	case j == nil:
		return nil
	case keep && j.used:
		return j.file.Close()
	}
	return errors.Join(j.file.Close(), os.Remove(j.file.Name()))
}
