// Command preflight refuses what would stop match2 fetch or the demo.
// make runs it before the builds, which take minutes.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strconv"

	"match2/internal/bundle"
	"match2/internal/bundle/fetch"
	"match2/internal/config"
	"match2/internal/demo/localnode"
)

func main() {
	port := flag.String("port", "0", "a port that must be free")
	flag.Parse()
	if err := check(*port); err != nil {
		fmt.Fprintln(os.Stderr, "match2:", err)
		os.Exit(1)
	}
}

func check(wantedPort string) error {
	port, err := strconv.Atoi(wantedPort)
	if err != nil {
		return fmt.Errorf("PORT is %q; give a number, such as 8080", wantedPort)
	}
	env, err := config.Load()
	if err == nil && port != 0 {
		err = localnode.FreePorts(&port)
	}
	if err != nil || env.Library != "" {
		return err
	}
	return fetch.Fetcher{Home: bundle.Home(env.Home), From: env.FetchFrom}.CheckRuntime(context.Background())
}
