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
		RunE: action(withEnv(func(c *invocation) error {
			fetcher := c.fetcher()
			fetcher.From, fetcher.Repair = cmp.Or(from, fetcher.From), true
			if err := fetcher.Needed(c.ctx, c.env.Library == "", c.args); err != nil {
				return err
			}
			if cuda {
				if err := fetcher.Runtime(c.ctx, true); err != nil {
					return err
				}
			}
			fmt.Fprintf(c.status.Out, "Models are ready in %s\n", c.env.Home)
			return nil
		})),
	}
	command.Flags().StringVar(&from, "from", "",
		"copy the files from anywhere under this `folder` instead of downloading them")
	command.Flags().BoolVar(&cuda, "cuda", false,
		"also fetch ONNX Runtime for NVIDIA GPUs (320 MB; needs CUDA 13 to run)")
	return command
}
