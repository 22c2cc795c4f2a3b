package dedupe

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const checkedTitle = "match2 dedupe, checked questions, version 1\n"

// Checked holds the questions whose candidates were all scored. One whose text has changed since counts as another.
type Checked map[key]bool

// ReadChecked returns nothing for a file that is missing, or of another version: the questions are then checked again.
func ReadChecked(path string) (Checked, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	checked := Checked{}
	if keys, known := strings.CutPrefix(string(content), checkedTitle); known {
		for field := range strings.FieldsSeq(keys) {
			checked[key(field)] = true
		}
	}
	return checked, nil
}

// Write replaces the file. One that is cut short only lacks some questions.
func (c Checked) Write(path string) error {
	content := []byte(checkedTitle)
	for question := range c {
		content = append(content, question+"\n"...)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
