package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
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

// restrictedFlag is a flag of any type that refuses some of its values.
type restrictedFlag struct {
	pflag.Value
	wanted string
	valid  func() bool
}

// restrictFlag refuses a given value unless valid then holds. wanted describes the valid ones.
func restrictFlag(command *cobra.Command, name, wanted string, valid func() bool) {
	flag := command.Flags().Lookup(name)
	flag.Value = restrictedFlag{flag.Value, wanted, valid}
}

func (r restrictedFlag) Set(value string) error {
	if r.Value.Set(value) != nil || !r.valid() {
		return errors.New("give " + r.wanted)
	}
	return nil
}

// addCountFlag adds a flag for a number of 1 or more. A default of 0 means that it was not given.
func addCountFlag(command *cobra.Command, count *int, name string, byDefault int, usage string) {
	command.Flags().IntVar(count, name, byDefault, usage)
	restrictFlag(command, name, "a whole number of 1 or more", func() bool { return *count >= 1 })
}

func addIDPropertyFlag(command *cobra.Command, property *string) {
	command.Flags().StringVar(property, "id-property", "",
		"property with the questions' ids (default sourceId, else the UUID)")
}
