package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"match2/internal/config"
	"match2/internal/progress"
	"match2/internal/render"
	"match2/onnx"
)

// invocation is one run of a subcommand.
type invocation struct {
	ctx    context.Context
	args   []string
	flags  *pflag.FlagSet
	in     io.Reader
	out    io.Writer
	status *progress.Reporter // on standard error
	// Set by withEnv:
	env    config.Env
	engine onnx.Config
}

// action makes a command's RunE, whose errors all have an exit code.
func action(run func(*invocation) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		c := &invocation{
			ctx: command.Context(), args: args, flags: command.Flags(), in: command.InOrStdin(),
			out: command.OutOrStdout(), status: &progress.Reporter{Out: command.ErrOrStderr()},
		}
		defer c.status.Stop()
		if err := run(c); err != nil {
			return exitError{err, exitCode(err, exitFailure)}
		}
		if skipped := c.status.Skipped; skipped > 0 {
			return exitError{fmt.Errorf("finished, but skipped %s; see above", countOf(skipped, "item")), exitPartial}
		}
		return nil
	}
}

// withEnv reads the MATCH2_ variables first. Commands that use none must not fail on them, or on a missing home.
func withEnv(run func(*invocation) error) func(*invocation) error {
	return func(c *invocation) (err error) {
		if c.env, err = config.Load(); err != nil {
			return err
		}
		if c.engine, err = onnx.ConfigFromEnv(); err != nil {
			return err
		}
		c.engine.Warn = c.warn
		return run(c)
	}
}

func (c *invocation) warn(err error) { fmt.Fprintf(c.status.Out, "match2: %v\n", err) }

// printf writes to standard output.
func (c *invocation) printf(format string, values ...any) { fmt.Fprintf(c.out, format, values...) }

func countOf(count int, noun string) string { return render.Count(count, noun, noun+"s") }

// pastOrWould words the outcome of a run, or of a dry run.
func pastOrWould(dryRun bool, past, verb string) string {
	if dryRun {
		return "Would " + verb
	}
	return past
}
