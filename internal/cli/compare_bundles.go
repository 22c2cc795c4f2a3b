package cli

import (
	"github.com/spf13/cobra"

	"match2/internal/env"
)

// fetchForFolder gets the weights of a bundle that is not installed, and so is unknown to match2 fetch.
func fetchForFolder(command *cobra.Command, folder string) error {
	config, err := env.Load()
	if err != nil {
		return err
	}
	fetcher := newFetcher(command, config)
	opened, err := fetcher.Home.OpenFolder(folder, folder)
	if err != nil {
		return err
	}
	return fetcher.Pretrained(command.Context(), opened)
}
