package cli

import "github.com/spf13/cobra"

// experimentCommands compare models, offline and online, and explain their scores.
func experimentCommands() []*cobra.Command {
	return []*cobra.Command{newCompareCommand(), newExplainCommand(), newReportCommand()}
}
