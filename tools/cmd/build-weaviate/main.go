// Command build-weaviate builds Weaviate with the reranker-match2 module. make build runs it.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"match2/tools/weaviatebuild"
)

func main() {
	build := weaviatebuild.Build{Messages: os.Stderr}
	flag.StringVar(&build.Release, "release", "",
		"the release of Weaviate, such as v1.38.0 (default: the one in go.mod)")
	flag.StringVar(&build.Work, "work", ".build/weaviate", "folder for the edited copy of Weaviate's source")
	flag.StringVar(&build.Output, "o", "bin/weaviate", "the program to write")
	flag.Parse()
	if err := build.Run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "build-weaviate:", err)
		os.Exit(1)
	}
}
