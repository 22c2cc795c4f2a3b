// Command runtime fetches parts of ONNX Runtime's wheels, and copies them to where a release keeps them.
//
//	runtime -o FOLDER [library] [cuda] [notices]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"match2/internal/bundle"
	"match2/internal/bundle/fetch"
	"match2/internal/config"
)

func main() {
	output := flag.String("o", ".", "folder of the release")
	flag.Parse()
	log.SetFlags(0)
	env, err := config.Load()
	if err != nil {
		log.Fatalln("match2:", err)
	}
	fetcher := fetch.Fetcher{Home: bundle.Home(env.Home), From: env.FetchFrom, Repair: true, Progress: os.Stderr}
	for _, part := range flag.Args() {
		if err := stage(context.Background(), fetcher, part, *output); err != nil {
			log.Fatalln("match2:", err)
		}
	}
}

func stage(ctx context.Context, fetcher fetch.Fetcher, part, folder string) error {
	build, err := bundle.RuntimeForThisPlatform(part == "cuda")
	switch {
	case err != nil:
		return err
	case part == "notices":
		build = build.Notices()
	case part != "library" && part != "cuda":
		return fmt.Errorf("%q is not library, cuda or notices", part)
	}
	if err := fetcher.FromWheel(ctx, build); err != nil {
		return err
	}
	for name := range build.Files {
		fetched := filepath.Join(build.Folder(fetcher.Home), name)
		if err := copyInto(filepath.Join(folder, build.ShippedIn), fetched); err != nil {
			return err
		}
	}
	return nil
}

func copyInto(folder, file string) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, filepath.Base(file)), content, 0o644)
}
