package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl/sharded"
	"github.com/warcmill/warcmill/internal/input/userlist"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/fleet"
)

const (
	exitComplete    = 0
	exitFailed      = 1
	exitUsage       = fleet.ExitRefused
	exitDamaged     = 3
	exitInterrupted = fleet.ExitInterrupted
)

var (
	// errDamaged ends a command that has already named the damage it passed over.
	errDamaged    = errors.New("damaged input was passed over")
	errClosedPipe = errors.New("the reader of standard output has gone")
)

// actionError tells the errors of a command's work from cobra's own, which are
// all about usage.
type actionError struct{ error }

func (e actionError) Unwrap() error { return e.error }

func (a *app) report(ctx context.Context, command *cobra.Command, err error) (exitCode int) {
	_, fromAction := errors.AsType[actionError](err)
	switch {
	case err == nil, errors.Is(err, errClosedPipe):
		return exitComplete
	case errors.Is(err, errDamaged):
		return exitDamaged
	case ctx.Err() == nil && sharded.IsInterruption(err):
		a.console.Warn(fmt.Errorf("%w; repeat the command to go on", err))
		return exitInterrupted
	case ctx.Err() != nil, errors.Is(err, engine.ErrDrained):
		a.console.Notice("interrupted" + a.resumeHint(command))
		return exitInterrupted
	case !fromAction:
		a.console.Warn(fmt.Errorf("%w (see '%s --help')", err, command.CommandPath()))
		return exitUsage
	}
	if bad, ok := errors.AsType[*userlist.BadRowsError](err); ok && len(bad.Rows) > 1 {
		for _, row := range bad.Rows {
			a.console.Warn(row)
		}
		a.console.Warn(bad.Summary)
	} else {
		a.console.Warn(err)
	}
	if account.IsUsage(err) {
		return exitUsage
	}
	return exitFailed
}

func (a *app) resumeHint(command *cobra.Command) string {
	switch flags := command.Flags(); {
	case a.discarded:
		return "; repeat the command without --overwrite to finish"
	case flags.Changed("output"), flags.Changed("files"), flags.Changed(jobsFlag):
		return "; repeat the command to finish"
	}
	return ""
}

// pipeWriter tells a closed standard output from other broken pipes.
type pipeWriter struct{ w io.Writer }

func (p pipeWriter) Write(data []byte) (int, error) {
	n, err := p.w.Write(data)
	if errors.Is(err, syscall.EPIPE) {
		err = errClosedPipe
	}
	return n, err
}
