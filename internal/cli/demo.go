package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"match2/internal/config"
	"match2/internal/demo"
)

func newDemoCommand() *cobra.Command {
	var flags demo.Config
	command := &cobra.Command{
		Use:   "demo",
		Short: "Show searches before and after reranking, in a Weaviate of its own",
		Long: `Start Weaviate on loopback, import an archive, compare the models, print a few searches before and
after reranking, and stop. Missing weights are fetched first. The server's data is then deleted.`,
		Example: `  match2 demo
  match2 demo --data ai.stackexchange.com --keep --port 8080`,
		Args: cobra.NoArgs,
		RunE: action(withEnv(func(c *invocation) error { return runDemo(c, flags) })),
	}
	command.Flags().StringVar(&flags.Data, "data", "",
		"`folder` of a Stack Exchange dump (default: a model-written sample)")
	command.Flags().StringVar(&flags.Report, "report", "match2-report.html",
		"`file` for the comparison's tables; empty for none, which also leaves the cross-encoder out")
	command.Flags().StringVar(&flags.Weaviate, "weaviate", "",
		"the Weaviate `program` to run (default: weaviate, beside match2)")
	command.Flags().IntVar(&flags.Port, "port", 0, "Weaviate's HTTP port (default: a free one)")
	command.Flags().BoolVar(&flags.Keep, "keep", false, "leave Weaviate up until Ctrl-C")
	return command
}

func runDemo(c *invocation, flags demo.Config) (err error) {
	if flags.Match2, err = config.ProgramPath(); err != nil {
		return err
	}
	flags.Weaviate = cmp.Or(flags.Weaviate, filepath.Join(filepath.Dir(flags.Match2), "weaviate"))
	if err := flags.Check(); err != nil {
		return err
	}
	if err := checkReportFile("--report", flags.Report, nil); err != nil {
		return fmt.Errorf("%w; name another file with --report, or none with --report=", err)
	}
	if err := c.fetchMissing(); err != nil {
		return err
	}
	flags.Out = c.out
	flags.Match2Command = func(ctx context.Context, stdout io.Writer, args ...string) error {
		// Skipped rows were reported, and are no reason to end the demo.
		code := Run(ctx, args, c.in, stdout, c.status.Out)
		if code != exitOK && code != exitPartial {
			return fmt.Errorf("the demo stopped, as match2 %s failed", args[0])
		}
		return nil
	}
	return flags.Run(c.ctx)
}
