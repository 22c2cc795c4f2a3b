package cli

import (
	"github.com/spf13/cobra"

	"match2/internal/bundle"
	"match2/internal/env"
	"match2/internal/fetch"
)

// fetchForFolder gets the weights of a bundle that is not installed, and so is unknown to match2 fetch.
func fetchForFolder(command *cobra.Command, folder string) error {
	config, err := env.Load()
	if err != nil {
		return err
	}
	fetcher := fetch.Fetcher{Home: bundle.Home(config.Home), From: config.FetchFrom, Progress: command.ErrOrStderr()}
	opened, err := fetcher.Home.OpenFolder(folder, folder)
	if err != nil {
		return err
	}
	return fetcher.Pretrained(command.Context(), opened)
}
