// Command build-weaviate builds Weaviate with the module in it. Weaviate has no plugin hook, so a few lines are
// inserted into a copy of its source, and go is pointed at that copy. It runs in the repository's root.
package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"match2/internal/config"
)

const weaviateModule = "github.com/weaviate/weaviate"

var (
	wantedRelease = flag.String("release", "", "the release of Weaviate, such as v1.38.0 (default: the one in go.mod)")
	work          = flag.String("work", ".build/weaviate", "folder for the edited copy of Weaviate's source")
	output        = flag.String("o", "bin/weaviate", "the program to write")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	if err := build(); err != nil {
		log.Fatalln("build-weaviate:", err)
	}
}

func build() error {
	original, release, err := download()
	if err != nil {
		return err
	}
	source, err := filepath.Abs(filepath.Join(*work, "source"))
	if err != nil {
		return err
	}
	if err := prepareSource(original, release, source); err != nil {
		return fmt.Errorf("Weaviate %s: %w", release, err)
	}
	modFile, err := writeModFile(release, source)
	if err != nil {
		return err
	}
	// With -trimpath, packages that were not edited come from the same build cache as everywhere else.
	args := []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-w", "-modfile=" + modFile, "-o", *output}
	if *wantedRelease != "" {
		// That release may need modules that go.mod lacks, or newer ones. Where go.mod's are newer, they stay.
		args = append(args, "-mod=mod")
	}
	_, err = goCommand(append(args, weaviateModule+"/cmd/weaviate-server")...)
	return err
}

// download returns the release's folder in the module cache.
func download() (folder, release string, err error) {
	wanted := weaviateModule
	if *wantedRelease != "" {
		if release, err = config.WeaviateRelease(*wantedRelease); err != nil {
			return "", "", fmt.Errorf("WEAVIATE: %w; stock Weaviate of any release works with match2 serve "+
				"(see docs/existing-cluster.md)", err)
		}
		wanted += "@" + release
	}
	printed, err := goCommand("mod", "download", "-json", wanted)
	// A failed download is described in the same JSON.
	var download struct{ Dir, Version, Error string }
	if json.Unmarshal(printed, &download) != nil || err != nil {
		return "", "", fmt.Errorf("cannot download %s (%s); check that there is such a release, "+
			"and the network and GOPROXY", wanted, cmp.Or(download.Error, fmt.Sprint(err)))
	}
	return download.Dir, download.Version, nil
}

// writeModFile makes a go.mod, with its go.sum, that takes Weaviate from source.
func writeModFile(release, source string) (string, error) {
	for _, extension := range []string{".mod", ".sum"} {
		content, err := os.ReadFile("go" + extension)
		if err != nil {
			return "", fmt.Errorf("run this in the repository's root: %w", err)
		}
		if err := os.WriteFile(filepath.Join(*work, "build"+extension), content, 0o644); err != nil {
			return "", err
		}
	}
	modFile := filepath.Join(*work, "build.mod")
	_, err := goCommand("mod", "edit", "-require="+weaviateModule+"@"+release,
		"-replace="+weaviateModule+"="+source, modFile)
	return modFile, err
}

func goCommand(args ...string) ([]byte, error) {
	command := exec.CommandContext(context.Background(), "go", args...)
	command.Stderr = os.Stderr
	printed, err := command.Output()
	if err != nil {
		err = fmt.Errorf("go %s: %w", args[0], err)
	}
	return printed, err
}

// prepareSource makes the edited copy, unless the last build left the same one.
func prepareSource(original, version, source string) error {
	files, err := edited(func(file string) ([]byte, error) { return os.ReadFile(filepath.Join(original, file)) })
	if err != nil {
		return err
	}
	stampFile := filepath.Join(source, ".match2")
	stamp := fmt.Sprintf("%s %x", version, sha256.Sum256(fmt.Append(nil, files)))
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
