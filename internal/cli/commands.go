package cli

import "github.com/spf13/cobra"

// archiveCommands fill and query collections of questions.
func archiveCommands() []*cobra.Command {
	return []*cobra.Command{newImportCommand(), newSearchCommand(), newDedupeCommand(), newApplyCommand()}
}

// experimentCommands compare models, offline and online, and explain their scores.
func experimentCommands() []*cobra.Command {
	return []*cobra.Command{newCompareCommand(), newExplainCommand(), newReportCommand()}
}

// operatorCommands bring the module into a cluster that already has data.
func operatorCommands() []*cobra.Command {
	return []*cobra.Command{newDoctorCommand(), newEnableCommand(), newWarmCommand()}
}
