// Package weaviatebuild builds Weaviate with the module in it. Weaviate has no plugin hook,
// so a few lines are inserted into a copy of its source, and go is pointed at that copy.
package weaviatebuild

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

const weaviateModule = "github.com/weaviate/weaviate"

// Build writes the server to output. It runs in this module's root, and keeps Weaviate's copy under work.
func Build(ctx context.Context, work, output string, messages io.Writer) error {
	goCommand := func(args ...string) ([]byte, error) {
		command := exec.CommandContext(ctx, "go", args...)
		command.Stderr = messages
		printed, err := command.Output()
		if err != nil {
			return nil, fmt.Errorf("go %s: %w %s", args[0], err, printed)
		}
		return printed, nil
	}
	printed, err := goCommand("mod", "download", "-json", weaviateModule)
	if err != nil {
		return err
	}
	var download struct{ Dir, Version string }
	if err := json.Unmarshal(printed, &download); err != nil {
		return fmt.Errorf("go mod download: %w", err)
	}
	source, err := filepath.Abs(filepath.Join(work, "source"))
	if err != nil {
		return err
	}
	if err := prepareSource(download.Dir, download.Version, source); err != nil {
		return err
	}
	for _, extension := range []string{".mod", ".sum"} {
		content, err := os.ReadFile("go" + extension)
		if err != nil {
			return fmt.Errorf("run this in the repository's root: %w", err)
		}
		if extension == ".mod" {
			content = fmt.Appendf(content, "\nreplace %s => %q\n", weaviateModule, source)
		}
		if err := os.WriteFile(filepath.Join(work, "build"+extension), content, 0o644); err != nil {
			return err
		}
	}
	// With -trimpath, packages that were not edited come from the same build cache as everywhere else.
	_, err = goCommand("build", "-trimpath", "-buildvcs=false", "-ldflags=-w", "-modfile="+filepath.Join(work, "build.mod"),
		"-o", output, weaviateModule+"/cmd/weaviate-server")
	return err
}

// prepareSource makes the edited copy, unless the last build left the same one.
func prepareSource(original, version, source string) error {
	files, err := edited(func(file string) ([]byte, error) { return os.ReadFile(filepath.Join(original, file)) })
	if err != nil {
		return err
	}
	stampFile, stamp := filepath.Join(source, ".match2"), fmt.Sprintf("%s %x", version, sha256.Sum256(fmt.Append(nil, files)))
	if last, err := os.ReadFile(stampFile); err == nil && string(last) == stamp {
		return nil
	}
	if err := os.RemoveAll(source); err != nil {
		return err
	}
	if err := os.CopyFS(source, os.DirFS(original)); err != nil {
		return fmt.Errorf("copy Weaviate's source: %w", err)
	}
	for file, content := range files {
		if err := os.WriteFile(filepath.Join(source, file), []byte(content), 0o644); err != nil {
			return err
		}
	}
	return os.WriteFile(stampFile, []byte(stamp), 0o644)
}
