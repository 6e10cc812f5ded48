package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/warcmill/warcmill/internal/misuse"
)

const (
	exitComplete    = 0
	exitFailed      = 1
	exitUsage       = 2
	exitDamaged     = 3
	exitInterrupted = 75
)

var (
	// errDamaged ends a command that has already named the damage it passed over.
	errDamaged    = errors.New("damaged input was passed over")
	errClosedPipe = errors.New("the reader of standard output has gone")
)

// usage marks an error as wrong usage.
func usage(err error) error { return misuse.Mark(err) }

// actionError tells the errors of a command's work from cobra's own, which are
// all about usage.
type actionError struct{ error }

func (e actionError) Unwrap() error { return e.error }

// action makes a command's RunE.
func action(do func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(c *cobra.Command, args []string) error {
		if err := do(c.Context(), args); err != nil {
			return actionError{err}
		}
		return nil
	}
}

func (a *app) report(ctx context.Context, command *cobra.Command, err error) (exitCode int) {
	_, fromAction := errors.AsType[actionError](err)
	switch {
	case err == nil, errors.Is(err, errClosedPipe):
		return exitComplete
	case errors.Is(err, errDamaged):
		return exitDamaged
	case ctx.Err() != nil:
		a.console.Notice("interrupted" + resumeHint(command))
		return exitInterrupted
	case !fromAction:
		a.console.Notice(fmt.Sprintf("%s (see '%s --help')", oneLine(err), command.CommandPath()))
		return exitUsage
	}
	a.console.Notice(oneLine(err))
	if misuse.Is(err) {
		return exitUsage
	}
	return exitFailed
}

func resumeHint(command *cobra.Command) string {
	if flags := command.Flags(); flags.Changed("output") || flags.Changed("files") {
		return "; repeat the command to finish"
	}
	return ""
}

// oneLine undoes the line breaks of errors.Join.
func oneLine(err error) string { return strings.ReplaceAll(err.Error(), "\n", "; ") }

// pipeWriter tells a closed standard output from other broken pipes.
type pipeWriter struct{ w io.Writer }

func (p pipeWriter) Write(data []byte) (int, error) {
	n, err := p.w.Write(data)
	if errors.Is(err, syscall.EPIPE) {
		err = errClosedPipe
	}
	return n, err
}
