package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"match2/internal/render"
)

// reportFiles are the flags that say where a report goes besides the terminal. "-" is standard output.
type reportFiles struct{ html, json string }

func (r *reportFiles) register(command *cobra.Command) {
	command.Flags().StringVar(&r.json, "json", "", "write JSON to this `FILE`, or with - to standard output")
	command.Flags().StringVar(&r.html, "html", "", "write one self-contained page to this `FILE`")
}

// check is called before the long work, so that a wrong path costs nothing.
func (r *reportFiles) check(inputs ...string) error {
	if r.html != "" && filepath.Clean(r.html) == filepath.Clean(r.json) {
		return usagef("--html and --json are both %s; give each its own file", r.html)
	}
	return errors.Join(checkReportFile("--html", r.html, inputs), checkReportFile("--json", r.json, inputs))
}

func checkReportFile(flag, path string, inputs []string) error {
	if path == "" || path == "-" {
		return nil
	}
	if existing, err := os.Stat(path); err == nil {
		if !existing.Mode().IsRegular() {
			return usagef("%s %s is not a file; name one, or - for standard output", flag, path)
		}
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
				return usagef("%s %s would overwrite the input; name another file", flag, path)
			}
		}
	}
	if err := checkWritableFolder(filepath.Dir(path)); err != nil {
		return fmt.Errorf("cannot write %s %s: %w", flag, path, err)
	}
	return nil
}

func checkWritableFolder(folder string) error {
	probe, err := os.CreateTemp(folder, ".match2-*")
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err // The probe's name would only confuse.
	}
	return errors.Join(err, probe.Close(), os.Remove(probe.Name()))
}

// write tries every form, as the work cannot be had again for free. The report itself is written as JSON.
func (r *reportFiles) write(c *invocation, report any, view render.Report) (err error) {
	if r.html != "-" && r.json != "-" {
		err = view.WriteText(c.out)
	}
	form := func(path string, render func(io.Writer) error) error {
		switch path {
		case "":
			return nil
		case "-":
			return render(c.out)
		}
		if err := replaceFile(path, render); err != nil {
			return err
		}
		c.status.Note("wrote " + path)
		return nil
	}
	asJSON := func(w io.Writer) error { return render.WriteJSON(w, report) }
	return errors.Join(err, form(r.json, asJSON), form(r.html, view.WriteHTML))
}

const partialSuffix = ".partial"

// replaceFile keeps the earlier file until the new one is complete.
func replaceFile(path string, write func(io.Writer) error) error {
	if err := writeFile(path+partialSuffix, write); err != nil {
		_ = os.Remove(path + partialSuffix) // It may not have been created.
		return err
	}
	return os.Rename(path+partialSuffix, path)
}

func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	return errors.Join(cmp.Or(write(buffered), buffered.Flush()), file.Close())
}

func leftOutError(problems render.Tally) error {
	if problems.Faults() == 0 {
		return nil
	}
	err := fmt.Errorf("finished, but left out %s, which the report names", countOf(problems.Faults(), "item"))
	return exitError{err, exitPartial}
}
