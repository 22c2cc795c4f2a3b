package cli

import "github.com/spf13/cobra"

// archiveCommands fill and query collections of questions.
func archiveCommands() []*cobra.Command {
	return nil
}
