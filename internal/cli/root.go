// Package cli is the match2 command: flags in, exit code out. Each subcommand has a file.
package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"match2/internal/config"
)

// Run executes one command line and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	// Whatever cobra refuses before a command starts is a mistake in the command line.
	started := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if err := command.ValidateRequiredFlags(); err != nil {
			return err
		}
		err := command.ValidateFlagGroups()
		started = err == nil
		return err
	}
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitOK
	}
	if !started {
		err = usageError(err)
	}
	code := exitCode(ctx, err)
	fmt.Fprintf(stderr, "match2: %v\n", err)
	if code == exitUsage {
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", command.CommandPath())
	}
	return code
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "match2",
		Short:         "Find duplicate questions in Weaviate, with their answers as a bridge",
		Long:          "Find duplicate questions in Weaviate, with their answers as a bridge.\n\n" + exitCodeHelp,
		Version:       config.Release,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		newDemoCommand(), newServeCommand(), newFetchCommand(), newGPUCommand(), newTrainCommand(),
		newImportCommand(), newSearchCommand(), newDedupeCommand(), newApplyCommand(),
		newCompareCommand(), newExplainCommand(), newReportCommand(),
		newDoctorCommand(), newEnableCommand(), newWarmCommand(),
	)
	return root
}
