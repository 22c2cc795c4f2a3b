package cli

import (
	"errors"
	"fmt"
)

const (
	exitOK          = 0
	exitFailure     = 1
	exitUsage       = 2
	exitPartial     = 3
	exitInterrupted = 130
)

const exitCodeHelp = `Exit codes:
  0    success
  1    failure
  2    wrong arguments or flags
  3    finished, but some input was skipped or refused; each case was reported
  130  interrupted`

type exitError struct {
	error
	code int
}

func (e exitError) Unwrap() error { return e.error }

// usageError marks a mistake in the command line.
func usageError(err error) error { return exitError{err, exitUsage} }

func usagef(format string, values ...any) error { return usageError(fmt.Errorf(format, values...)) }

func exitCode(err error, otherwise int) int {
	if coded, ok := errors.AsType[exitError](err); ok {
		return coded.code
	}
	return otherwise
}
