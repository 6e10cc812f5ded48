// Package cmd is the warcmill command line. A program that calls [Main] with
// jobs of its own is all of warcmill, plus those jobs. [Run] does one command inside
// another program.
package cmd

import (
	"context"
	"errors"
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
	a.ownsProcess = true
	os.Exit(a.execute(a.stopper.Listen(), os.Args[1:]))
}

// Run runs the command in args, which lack the program's name, and returns its exit code: 0 if
// it is complete, 1 if it has failed, 2 for wrong usage, 3 if it has passed over damaged input,
// and 75 if ctx has ended first. Each of the streams may be nil, and extra is as for [Main].
//
// Unlike Main, it handles no signal and leaves the garbage collector alone, and it may be
// called any number of times at once. The workers of "--engine spark" and "--emit slurm" are
// copies of the running program, so those need Main.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer, extra ...*mapreduce.Job) (exitCode int) {
	if stdout == nil {
		stdout = io.Discard
	}
	if stderr == nil {
		stderr = io.Discard
	}
	a := newApp(stdin, stdout, stderr, extra)
	if stdin == nil {
		a.stdin = noInput{}
	}
	ctx, release := a.stopper.Within(ctx)
	defer release()
	return a.execute(ctx, args)
}

// noInput fails, since an empty input would give an empty answer.
type noInput struct{}

func (noInput) Read([]byte) (int, error) { return 0, errors.New("there is no standard input") }

// app is what all commands share.
type app struct {
	stdin  io.Reader
	stdout io.Writer
	// width is that of the terminal which stdout is, else 0.
	width   int
	console *console.Console
	jobs    []*engine.Job
	stopper fleet.Stopper
	// ownsProcess says that the command is all that the process does.
	ownsProcess bool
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
	// The error for an unknown command is to name that, and not its flags.
	root.FParseErrWhitelist.UnknownFlags = len(args) > 0 && args[0] != "" && args[0][0] != '-'
	a.takeJobsFile(root, args)
	args = withQueryLast(root, args)
	root.SetArgs(append([]string{}, args...)) // cobra reads os.Args for nil
	command, err := root.ExecuteContextC(ctx)
	return a.report(ctx, command, err)
}
