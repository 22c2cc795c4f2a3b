// Command bench times Match² against cross-encoders and plain searches. Run it with make bench.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"match2/tools/bench"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the program at once.
	context.AfterFunc(ctx, stop)
	if err := bench.Command().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}
