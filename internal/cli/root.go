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
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitOK
	}
	// An error that comes from no action is cobra's refusal of the command line.
	code := exitCode(err, exitUsage)
	if ctx.Err() != nil {
		code = exitInterrupted
	}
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
		Long:          "Find duplicate questions in Weaviate, with their answers as a bridge.",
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
	for _, command := range append([]*cobra.Command{root}, root.Commands()...) {
		command.Long += "\n\n" + exitCodeHelp
	}
	return root
}
