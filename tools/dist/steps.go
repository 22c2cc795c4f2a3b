package dist

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"match2/internal/bundle/fetch"
)

// Steps are what make dist, make install and make uninstall do.
type Steps struct {
	Fetcher fetch.Fetcher
	// OwnLibrary says that MATCH2_ONNXRUNTIME is set, so that an installation needs no library.
	OwnLibrary bool
	// CUDA adds the GPU build to an archive, whose user then needs no pip.
	CUDA bool
	// CheckOnly stops short of the programs. make runs a step so first, as building them takes minutes.
	CheckOnly bool
	Out       io.Writer
}

// Archive packs the contents into folder.
func (s Steps) Archive(ctx context.Context, folder string) error {
	folder, err := absolute(folder, "DIST")
	if err != nil {
		return err
	}
	if err := checkWritable(folder); err != nil {
		return fmt.Errorf("cannot write to %s: %w; choose another DIST", folder, err)
	}
	if err := s.fetchLibrary(ctx); err != nil {
		return err
	}
	if s.CUDA {
		if err := s.Fetcher.Runtime(ctx, true); err != nil {
			return err
		}
	}
	if err := s.Fetcher.RuntimeNotices(ctx); err != nil || s.CheckOnly {
		return err
	}
	contents, err := s.gather(ctx, true)
	variant := ""
	if err == nil && s.CUDA {
		variant, err = "-cuda", contents.addCUDA(s.Fetcher.Home)
	}
	if err != nil {
		return err
	}
	path, err := contents.Archive(ctx, folder, variant)
	if err == nil {
		fmt.Fprintf(s.Out, "Wrote %s and its .sha256\n", path)
	}
	return err
}

// Install puts the contents under prefix, itself under staging unless that is empty.
func (s Steps) Install(ctx context.Context, staging, prefix string) error {
	target, err := prefixOf(staging, prefix)
	if err != nil {
		return err
	}
	if err := target.Check(); err != nil {
		return err
	}
	if !s.OwnLibrary {
		if err := s.fetchLibrary(ctx); err != nil {
			return err
		}
	}
	if s.CheckOnly {
		// A library that was copied in by hand is enough for one's own machine.
		if !s.OwnLibrary {
			if err := s.Fetcher.RuntimeNotices(ctx); err != nil {
				fmt.Fprintf(s.Out, "Going on without ONNX Runtime's notices: %v\n", err)
			}
		}
		return ctx.Err()
	}
	contents, err := s.gather(ctx, !s.OwnLibrary)
	if err != nil {
		return err
	}
	if err := target.Install(ctx, contents); err != nil {
		return err
	}
	fmt.Fprintf(s.Out, "Installed match2 and weaviate in %s\n", target.Bin())
	if s.OwnLibrary {
		fmt.Fprintln(s.Out, "No runtime library was installed: keep MATCH2_ONNXRUNTIME set.")
	}
	if staging == "" && !slices.Contains(filepath.SplitList(os.Getenv("PATH")), target.Bin()) {
		fmt.Fprintf(s.Out, "Add that folder to PATH: export PATH=\"%s:$PATH\"\n", target.Bin())
	}
	return nil
}

// Uninstall undoes Install.
func (s Steps) Uninstall(staging, prefix string) error {
	target, err := prefixOf(staging, prefix)
	if err != nil {
		return err
	}
	removed, err := target.Uninstall()
	for _, path := range removed {
		fmt.Fprintln(s.Out, "Removed", path)
	}
	if err == nil && len(removed) == 0 {
		fmt.Fprintf(s.Out, "Nothing is installed in %s; give the PREFIX that make install had.\n", target)
	}
	return err
}

func (s Steps) fetchLibrary(ctx context.Context) error {
	if err := s.Fetcher.CheckRuntime(ctx); err != nil {
		return err
	}
	return s.Fetcher.Runtime(ctx, false)
}

func (s Steps) gather(ctx context.Context, withLibrary bool) (runtime Contents, err error) {
	if withLibrary {
		if runtime, err = runtimeIn(s.Fetcher.Home); err != nil {
			return nil, err
		}
	}
	return gather(ctx, runtime)
}

func prefixOf(staging, prefix string) (Prefix, error) {
	prefix, err := absolute(prefix, "PREFIX")
	if err == nil && staging != "" {
		staging, err = absolute(staging, "DESTDIR")
	}
	return Prefix(filepath.Join(staging, prefix)), err
}

// absolute also expands ~, which not every shell does in make's arguments.
func absolute(path, variable string) (string, error) {
	if path == "" {
		return "", fmt.Errorf("%s is empty; set it to a folder", variable)
	}
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, err := os.UserHomeDir()
		return filepath.Join(home, path[1:]), err
	}
	return filepath.Abs(path)
}
