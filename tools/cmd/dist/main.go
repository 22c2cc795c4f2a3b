// Command dist packs, installs or uninstalls the built programs. make dist, make install and make uninstall run it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"match2/internal/bundle"
	"match2/internal/bundle/fetch"
	"match2/internal/config"
	"match2/tools/dist"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "match2:", err)
		os.Exit(1)
	}
}

func run() error {
	output := flag.String("o", "dist", "folder for the archive, or for the licences")
	prefix := flag.String("prefix", "", "folder to install under")
	staging := flag.String("destdir", "", "folder to put before the prefix")
	cuda := flag.Bool("cuda", false, "add ONNX Runtime's GPU build to the archive")
	checkOnly := flag.Bool("check", false, "only check and fetch what the step needs besides the programs")
	flag.Parse()
	env, err := config.Load()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	steps := dist.Steps{
		Fetcher:    fetch.Fetcher{Home: bundle.Home(env.Home), From: env.FetchFrom, Repair: true, Progress: os.Stderr},
		OwnLibrary: env.Library != "", CUDA: *cuda, CheckOnly: *checkOnly, Out: os.Stdout,
	}
	switch flag.Arg(0) {
	case "archive":
		return steps.Archive(ctx, *output)
	case "install":
		return steps.Install(ctx, *staging, *prefix)
	case "licences":
		return steps.Licences(ctx, *output, flag.Arg(1))
	case "uninstall":
		return steps.Uninstall(*staging, *prefix)
	default:
		return errors.New("name a step after the flags: archive, install, licences or uninstall")
	}
}
