package dedupe

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

const journalTitle = "match2 dedupe progress, version 1: "

// Journal is a file of the steps done so far, from which a run that was cut short goes on. It has a
// line of settings, then a line of JSON for each step. A nil Journal remembers nothing.
type Journal struct {
	file        *os.File
	start, size int64 // Where the steps begin and end.
}

// OpenJournal creates or opens a journal. It refuses one that was written with other settings, which
// are one line that names all that decides a score.
func OpenJournal(path, settings string) (*Journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	j := &Journal{file: file}
	if err := j.begin(journalTitle + settings + "\n"); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return j, nil
}

func (j *Journal) begin(heading string) error {
	found, err := bufio.NewReader(j.file).ReadString('\n')
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case found == "":
		if _, err := j.file.WriteString(heading); err != nil {
			return err
		}
	case found != heading:
		return fmt.Errorf("%s is from a run with other settings (%.300q); use those, or delete it to start again",
			j.file.Name(), strings.TrimSpace(strings.TrimPrefix(found, journalTitle)))
	}
	j.start = int64(len(heading))
	j.size, err = j.file.Seek(0, io.SeekEnd)
	return err
}

// Empty says that no step is recorded.
func (j *Journal) Empty() bool { return j.size == j.start }

// replay hands over the recorded steps, and drops what a crash left of the last.
func (j *Journal) replay(apply func(step)) error {
	if j == nil {
		return nil
	}
	lines := bufio.NewReader(io.NewSectionReader(j.file, j.start, j.size-j.start))
	for whole := j.start; ; {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		var done step
		if err != nil || json.Unmarshal(line, &done) != nil {
			j.size = whole
			return j.file.Truncate(whole)
		}
		apply(done)
		whole += int64(len(line))
	}
}

// append has no buffer, so that even a killed run loses only the requests under way.
func (j *Journal) append(done step) error {
	if j == nil {
		return nil
	}
	line, err := json.Marshal(done)
	if err != nil {
		return err
	}
	written, err := j.file.WriteAt(append(line, '\n'), j.size)
	j.size += int64(written)
	return err
}

// Close keeps the file for the next run, unless it is empty.
func (j *Journal) Close() (kept bool, err error) {
	if j == nil || j.Empty() {
		return false, j.Remove()
	}
	return true, j.file.Close()
}

// Remove closes and deletes the file.
func (j *Journal) Remove() error {
	if j == nil {
		return nil
	}
	return errors.Join(j.file.Close(), os.Remove(j.file.Name()))
}
