package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"match2/internal/config"
)

func newFetchCommand() *cobra.Command {
	var from string
	var cuda bool
	command := &cobra.Command{
		Use:   "fetch [MODEL...]",
		Short: "Download the encoders' weights and ONNX Runtime",
		Long: `Download the encoders' weights from the Hugging Face hub, and ONNX Runtime with pip, into MATCH2_HOME.
Without names it fetches for every model but those that must be named once, such as match2-multilingual.
Each file is checked against its pinned checksum, and a corrupt one is replaced.
HF_ENDPOINT and HF_TOKEN name another hub and its key.
Files in the hub's own cache are copied from there; with HF_HUB_OFFLINE=1, only those.
An installed match2 has ONNX Runtime beside it, and needs pip only for --cuda.

` + config.Help(),
		Example: `  match2 fetch
  match2 fetch match2-multilingual            # for languages other than English
  match2 fetch match2 --from /media/models    # on a machine without a network`,
		RunE: func(command *cobra.Command, names []string) error {
			env, err := config.Load()
			if err != nil {
				return err
			}
			fetcher := newFetcher(command, env)
			fetcher.From, fetcher.Repair = cmp.Or(from, fetcher.From), true
			if err := fetcher.Needed(command.Context(), env.Library == "", names); err != nil {
				return err
			}
			if cuda {
				if err := fetcher.Runtime(command.Context(), true); err != nil {
					return err
				}
			}
			fmt.Fprintf(command.ErrOrStderr(), "Models are ready in %s\n", env.Home)
			return nil
		},
	}
	command.Flags().StringVar(&from, "from", "",
		"copy the files from anywhere under this `folder` instead of downloading them")
	command.Flags().BoolVar(&cuda, "cuda", false,
		"also fetch ONNX Runtime for NVIDIA GPUs (320 MB; needs CUDA 13 to run)")
	return command
}

// fetchForFolder gets the weights of a bundle that is not installed, and so is unknown to match2 fetch.
func fetchForFolder(command *cobra.Command, folder string) error {
	env, err := config.Load()
	if err != nil {
		return err
	}
	fetcher := newFetcher(command, env)
	opened, err := fetcher.Home.OpenFolder(folder, folder)
	if err != nil {
		return err
	}
	return fetcher.Pretrained(command.Context(), opened)
}
