package command

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// ExitCode is how the plugin ends. Pipelines depend on the values.
type ExitCode int

// The exit codes.
const (
	ExitOK ExitCode = iota
	// ExitFailed is any error, and a lint, preflight or doctor that found a problem.
	ExitFailed
	ExitUsage
	ExitWithExceptions
	ExitHalted
	ExitTimedOut
	ExitCancelled
)

// ExitError ends the plugin with a code of its own. With no Err, the command has already said all there is to say.
type ExitError struct {
	Code ExitCode
	Err  error
}

func (e *ExitError) Error() string {
	if e.Err == nil {
		return fmt.Sprintf("exit code %d", e.Code)
	}
	return e.Err.Error()
}

func (e *ExitError) Unwrap() error { return e.Err }

// Exit ends the plugin with the code and no further message.
func Exit(code ExitCode) error {
	if code == ExitOK {
		return nil
	}
	return &ExitError{Code: code}
}

// Usagef reports a mistake in the command line.
func Usagef(format string, args ...any) error {
	return &ExitError{Code: ExitUsage, Err: fmt.Errorf(format, args...)}
}

// Args accepts the named arguments and no others. A name in brackets is optional, and one that ends in ... repeats.
func Args(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) < len(names) && !strings.HasPrefix(names[len(args)], "[") {
			return Usagef("%s is missing", strings.TrimSuffix(names[len(args)], "..."))
		}
		repeats := len(names) > 0 && strings.Contains(names[len(names)-1], "...")
		if len(args) > len(names) && !repeats {
			return Usagef("unexpected argument %q", args[len(names)])
		}
		return nil
	}
}
