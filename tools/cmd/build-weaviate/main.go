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
	work := flag.String("work", ".build/weaviate", "folder for the edited copy of Weaviate's source")
	output := flag.String("o", "bin/weaviate", "the program to write")
	flag.Parse()
	if err := weaviatebuild.Build(context.Background(), *work, *output, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "build-weaviate:", err)
		os.Exit(1)
	}
}
