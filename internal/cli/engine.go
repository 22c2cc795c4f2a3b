package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"match2/internal/bundle"
	"match2/internal/bundle/fetch"
	"match2/internal/env"
	"match2/onnx"
)

// openEngine opens the local models, after fetching whatever they still lack.
func openEngine(command *cobra.Command) (*onnx.Engine, error) {
	config, err := env.Load()
	if err != nil {
		return nil, err
	}
	if err := fetchMissing(command, config); err != nil {
		return nil, err
	}
	return loadEngine(command, config)
}

func newFetcher(command *cobra.Command, config env.Config) fetch.Fetcher {
	return fetch.Fetcher{Home: bundle.Home(config.Home), From: config.FetchFrom, Progress: command.ErrOrStderr()}
}

func fetchMissing(command *cobra.Command, config env.Config) error {
	return newFetcher(command, config).Needed(command.Context(), config.Library == "", nil)
}

func loadEngine(command *cobra.Command, config env.Config) (*onnx.Engine, error) {
	return onnx.Open(engineConfig(command, config))
}

func engineConfig(command *cobra.Command, config env.Config) onnx.Config {
	return config.Engine(func(err error) { fmt.Fprintf(command.ErrOrStderr(), "match2: %v\n", err) })
}
