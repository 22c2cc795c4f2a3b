package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// restrictedFlag is a flag of any type that refuses some of its values.
type restrictedFlag struct {
	pflag.Value
	kind, wanted string
	valid        func() bool
}

func (r restrictedFlag) Type() string { return r.kind }

func (r restrictedFlag) Set(value string) error {
	if r.Value.Set(value) != nil || !r.valid() {
		return errors.New("give " + r.wanted)
	}
	return nil
}

// restrictFlag refuses a given value unless valid then holds. wanted describes the valid ones.
func restrictFlag(command *cobra.Command, name, wanted string, valid func() bool) *restrictedFlag {
	flag := command.Flags().Lookup(name)
	restricted := &restrictedFlag{flag.Value, flag.Value.Type(), wanted, valid}
	flag.Value = restricted
	return restricted
}

// addChoiceFlag adds a flag that refuses other values, and completes these. *value is its default.
func addChoiceFlag(command *cobra.Command, value *string, name, usage string, allowed ...string) {
	command.Flags().StringVar(value, name, *value, usage)
	isAllowed := func() bool { return slices.Contains(allowed, *value) }
	restrictFlag(command, name, "one of "+strings.Join(allowed, ", "), isAllowed).kind = strings.Join(allowed, "|")
	suggestValues(command, name, allowed...)
}

func suggestValues(command *cobra.Command, flag string, values ...string) {
	// It fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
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
