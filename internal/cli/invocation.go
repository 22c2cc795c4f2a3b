package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"match2/internal/config"
)

// invocation is one run of a subcommand.
type invocation struct {
	ctx    context.Context
	args   []string
	flags  *pflag.FlagSet
	in     io.Reader
	out    io.Writer
	status *statusLine // on standard error
	env    config.Env  // set by withEnv
}

// action makes a command's RunE. A run that succeeds, but has reported a problem, ends with exitPartial.
func action(run func(*invocation) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		c := &invocation{
			ctx: command.Context(), args: args, flags: command.Flags(),
			in: command.InOrStdin(), out: command.OutOrStdout(), status: &statusLine{out: command.ErrOrStderr()},
		}
		defer c.status.stop()
		if err := run(c); err != nil {
			return err
		}
		return c.status.outcome()
	}
}

// withEnv reads the MATCH2_ variables first. Commands that use none must not fail on them, or on a missing home.
func withEnv(run func(*invocation) error) func(*invocation) error {
	return func(c *invocation) (err error) {
		if c.env, err = config.Load(); err != nil {
			return err
		}
		return run(c)
	}
}

// printf writes to standard output.
func (c *invocation) printf(format string, values ...any) { fmt.Fprintf(c.out, format, values...) }
