// Package cmd is the warcmill command line. A program that calls [Main] with
// jobs of its own is all of warcmill, plus those jobs.
package cmd

import (
	"context"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/fleet"
	"github.com/warcmill/warcmill/jobs"
	"github.com/warcmill/warcmill/mapreduce"
)

// Main runs the command that os.Args names, and exits. Each of extra becomes a
// job of "run", in place of a built-in one of the same name.
func Main(extra ...*mapreduce.Job) {
	// With a handler, a closed pipe is a failed write and not the end.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	a := newApp(os.Stdin, os.Stdout, os.Stderr, extra)
	os.Exit(a.execute(a.stopper.Listen(), os.Args[1:]))
}

// app is what all commands share.
type app struct {
	stdin  io.Reader
	stdout io.Writer
	// width is that of the terminal which stdout is, else 0.
	width   int
	console *console.Console
	jobs    []*engine.Job
	stopper fleet.Stopper
	// discarded says that --overwrite has removed earlier work, as it would again.
	discarded bool
}

func newApp(stdin io.Reader, stdout, stderr io.Writer, extra []*mapreduce.Job) *app {
	a := &app{stdin: stdin, stdout: pipeWriter{stdout}, width: console.Width(stdout), console: console.New(stderr)}
	if a.width > 0 {
		a.stdout = a.console.Share(a.stdout)
	}
	for _, typed := range slices.Concat(jobs.All(), extra) {
		job := engine.JobOf(typed)
		a.jobs = slices.DeleteFunc(a.jobs, func(j *engine.Job) bool { return j.Describe().Name == job.Describe().Name })
		a.jobs = append(a.jobs, job)
	}
	return a
}

func (a *app) execute(ctx context.Context, args []string) (exitCode int) {
	root := a.rootCommand()
	a.takeJobsFile(root, args)
	args = withQueryLast(root, args)
	root.SetArgs(append([]string{}, args...)) // cobra reads os.Args for nil
	command, err := root.ExecuteContextC(ctx)
	return a.report(ctx, command, err)
}
