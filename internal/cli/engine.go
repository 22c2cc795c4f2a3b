package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"match2/internal/bundle"
	"match2/internal/bundle/fetch"
	"match2/internal/config"
	"match2/onnx"
	"match2/reranker"
)

// openEngine opens the local models, after fetching whatever they still lack.
func openEngine(command *cobra.Command) (*onnx.Engine, error) {
	env, err := config.Load()
	if err != nil {
		return nil, err
	}
	if err := fetchMissing(command, env); err != nil {
		return nil, err
	}
	settings, err := engineConfig(command)
	if err != nil {
		return nil, err
	}
	return onnx.Open(settings)
}

func newFetcher(command *cobra.Command, env config.Env) fetch.Fetcher {
	return fetch.Fetcher{Home: bundle.Home(env.Home), From: env.FetchFrom, Progress: command.ErrOrStderr()}
}

func fetchMissing(command *cobra.Command, env config.Env) error {
	fetcher := newFetcher(command, env)
	err := fetcher.Needed(command.Context(), env.Library == "", nil)
	if err == nil || command.Context().Err() != nil {
		return err
	}
	// A machine without a network must still start if its default model can score.
	if b, openErr := fetcher.Home.Open(reranker.DefaultModel); openErr == nil && b.Fetched() {
		fmt.Fprintf(command.ErrOrStderr(), "match2: %v\n", err)
		return nil
	}
	return err
}

func engineConfig(command *cobra.Command) (onnx.Config, error) {
	settings, err := onnx.ConfigFromEnv()
	settings.Warn = func(err error) { fmt.Fprintf(command.ErrOrStderr(), "match2: %v\n", err) }
	return settings, err
}
