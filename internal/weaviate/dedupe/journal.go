package dedupe

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

const journalTitle = "match2 dedupe progress, version 1: "

// step is a finished search, and a line of the journal.
type step struct {
	Question key             `json:"question"`
	Likely   map[key]float64 `json:"likely,omitempty"` // The candidates that reached the lowest score.
}

// Journal records the finished searches, so that an interrupted run can resume. It has a line of settings,
// then a line of JSON for each step. A nil Journal records nothing.
type Journal struct {
	file  *os.File
	steps []step // of earlier runs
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
	j := &Journal{steps: parseSteps(lines), used: strings.TrimSpace(lines) != ""}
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

// parseSteps skips damaged lines, whose questions are then searched for again.
//
// Release 0.1.0 listed a question's candidates in one line, and scored them in later ones.
// Such a question is finished only if all were scored.
func parseSteps(lines string) (steps []step) {
	unscored := map[key][]key{}
	for text := range strings.Lines(lines) {
		var line struct {
			step
			Found, Scored []key
		}
		if json.Unmarshal([]byte(text), &line) != nil {
			continue
		}
		steps = append(steps, line.step)
		if len(line.Scored) > 0 {
			isScored := func(candidate key) bool { return slices.Contains(line.Scored, candidate) }
			line.Found = slices.DeleteFunc(unscored[line.Question], isScored)
		}
		unscored[line.Question] = line.Found
	}
	return slices.DeleteFunc(steps, func(s step) bool { return len(unscored[s.Question]) > 0 })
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
