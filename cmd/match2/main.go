// Command match2 serves the Match² reranker and works with archives in Weaviate.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"match2/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the program at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
