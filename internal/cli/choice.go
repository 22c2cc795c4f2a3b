package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choiceFlag is a flag with a few allowed values.
type choiceFlag struct {
	value   *string
	allowed []string
}

// addChoiceFlag adds a flag that refuses other values, and completes these. *value is its default.
func addChoiceFlag(command *cobra.Command, value *string, name, usage string, allowed ...string) {
	command.Flags().Var(choiceFlag{value, allowed}, name, usage)
	suggestValues(command, name, allowed...)
}

func suggestValues(command *cobra.Command, flag string, values ...string) {
	// It fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func (c choiceFlag) String() string { return *c.value }
func (c choiceFlag) Type() string   { return strings.Join(c.allowed, "|") }

func (c choiceFlag) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = value
	return nil
}
