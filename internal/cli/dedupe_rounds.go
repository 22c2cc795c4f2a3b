package cli

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"match2/internal/config"
	"match2/internal/dataset/labels"
	"match2/internal/dataset/textfile"
	"match2/internal/weaviate/collection"
	"match2/internal/weaviate/dedupe"
)

// This file has what dedupe keeps from one run to the next.

// readOutput returns the file that this run will replace, if there is one.
func (f *dedupeFlags) readOutput() ([]byte, error) {
	content, err := os.ReadFile(f.output)
	if !f.toFile() || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// checkNoMarksAreLost refuses to write over a person's decisions before they are applied.
func (f *dedupeFlags) checkNoMarksAreLost(ctx context.Context, searcher *collection.Searcher, output []byte) error {
	decisions, err := labels.ReadDecisions(bytes.NewReader(output), "", func(error) {}, nil)
	switch {
	case errors.Is(err, labels.ErrUnclearDecisions):
		return fmt.Errorf("%s has decisions that would be lost; apply them, or name another --output", f.output)
	case errors.Is(err, textfile.ErrEncoding):
		return fmt.Errorf("%s is not UTF-8, and may have decisions that would be lost; "+
			"save it as UTF-8, or name another --output", f.output)
	case len(decisions) == 0:
		return nil // It is not marked, or is no list of pairs.
	}
	pending, err := searcher.Duplicates().Pending(ctx, decisions)
	if err == nil && len(pending) > 0 {
		err = fmt.Errorf("%s has %s that would be lost; run `match2 apply` on it, or name another --output", f.output,
			countOf(len(pending), "decision"))
	}
	return err
}

// checkedPath is the file that remembers which of this collection's questions were checked.
func (f *dedupeFlags) checkedPath() (string, error) {
	home, err := config.Home()
	c := f.connection
	name := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %t", strings.TrimRight(c.address(), "/"),
		strings.ToLower(c.collection), c.tenant, f.bodies))
	return filepath.Join(home, "dedupe", fmt.Sprintf("%s-%x", c.collection, name[:8])), err
}

func (f *dedupeFlags) readChecked(status *statusLine) (dedupe.Checked, error) {
	if !f.onlyNew {
		return nil, nil
	}
	path, err := f.checkedPath()
	if err != nil {
		return nil, err
	}
	checked, err := dedupe.ReadChecked(path)
	if err == nil && len(checked) == 0 {
		status.note(fmt.Sprintf("%s knows of no earlier run on this collection, so every question is new",
			filepath.Dir(path)))
	}
	return checked, err
}

func (f *dedupeFlags) writeChecked(checked dedupe.Checked, status *statusLine) {
	path, err := f.checkedPath()
	if err == nil {
		err = checked.Write(path)
	}
	if err != nil {
		status.note(fmt.Sprintf("--new will not know of this run: %v", err))
	}
}
