package training

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

const trainerName = "match2-train"

// Trainer is the Python program, with its settings.
type Trainer struct {
	Program string // empty to look for it
	Encoder string // empty for the default model's
	Seed    int
}

// Find looks for the program on PATH, then in the .venv of the checkout that this one was built in.
func (t *Trainer) Find() error {
	places := []string{t.Program}
	if t.Program == "" {
		places = []string{trainerName}
		if own, err := os.Executable(); err == nil {
			places = append(places, filepath.Join(filepath.Dir(own), "..", ".venv", "bin", trainerName))
		}
	}
	for _, place := range places {
		if found, err := exec.LookPath(place); err == nil {
			t.Program = found
			return nil
		}
	}
	return fmt.Errorf("cannot find %s; install the trainer with `make trainer` in a checkout "+
		"or `pip install ./train` in the release archive, or give its path with --trainer", places[0])
}

// Run trains on what the work folder holds.
func (t Trainer) Run(ctx context.Context, work Work, stdout, stderr io.Writer) error {
	args := []string{
		"archive", "--default=" + work.Default(), "--work=" + string(work), "--out=" + work.Bundle(),
		"--seed=" + strconv.Itoa(t.Seed),
	}
	if t.Encoder != "" {
		args = append(args, "--encoder="+t.Encoder)
	}
	trainer := exec.CommandContext(ctx, t.Program, append(args, "--", work.archiveFile())...)
	trainer.Stdout, trainer.Stderr = stdout, stderr
	trainer.Cancel, trainer.WaitDelay = func() error { return trainer.Process.Signal(os.Interrupt) }, 10*time.Second
	err := trainer.Run()
	if ctx.Err() != nil {
		return errors.New("interrupted; the same command goes on from here")
	}
	if err != nil {
		return fmt.Errorf("the trainer stopped (%w); no model was installed", err)
	}
	return nil
}
