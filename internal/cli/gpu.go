package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"match2/internal/bundle"
	"match2/internal/gpucheck"
	"match2/reranker"
)

func newGPUCommand() *cobra.Command {
	var options gpucheck.Options
	command := &cobra.Command{
		Use:   "gpu [MODEL...]",
		Short: "Check that the models work on this machine's GPU, and time them",
		Long: `Check the models on an NVIDIA GPU, and print a report. It compares their scores in fp16 and fp32 with
the CPU's, reads where ONNX Runtime ran each node, and times lists of varied lengths on both.
Without names it checks every model, but those that wait to be fetched by name.
Missing weights and ONNX Runtime's GPU build are fetched first.

MATCH2_DEVICE=cuda:N chooses the GPU, and MATCH2_DEVICE=cpu tries the check itself without one.
The exit code is 1 if the GPU cannot be used, or a row of the report failed.`,
		Example: `  match2 gpu > gpu-report.txt
  MATCH2_DEVICE=cuda:1 match2 gpu match2 --candidates 100`,
		RunE: action(withEnv(func(c *invocation) error { return checkGPU(c, options) })),
	}
	command.Flags().IntSliceVar(&options.Sizes, "candidates", []int{10, 50}, "`sizes` of the lists")
	return command
}

func checkGPU(c *invocation, options gpucheck.Options) error {
	if len(options.Sizes) == 0 || slices.Min(options.Sizes) < 1 || slices.Max(options.Sizes) > reranker.MaxCandidates {
		return usagef("--candidates must be from 1 to %d", reranker.MaxCandidates)
	}
	options.Sizes = slices.Compact(slices.Sorted(slices.Values(options.Sizes)))
	options.Engine = c.engine
	// auto would pass on the CPU.
	if device := &options.Engine.Device; *device == "" || *device == "auto" {
		*device = "cuda"
	}
	fetcher := c.fetcher()
	if options.Models = c.args; len(c.args) == 0 {
		options.Models = fetcher.Home.Wanted()
	}
	// Every engine loads the default model, and the sentence vectors are checked too.
	needed := append([]string{reranker.DefaultModel, bundle.EnglishVectors}, options.Models...)
	err := fetcher.Needed(c.ctx, false, needed)
	if err == nil && c.env.Library == "" {
		err = fetcher.Runtime(c.ctx, options.Engine.Device != "cpu")
	}
	if err != nil {
		return err
	}
	options.OnStep = c.status.Note
	return gpucheck.Run(c.ctx, options, c.out)
}
