// Package spark runs the steps of a plan through spark-submit. The workers are
// copies of the running program, so a custom job needs nothing more.
package spark

import (
	"context"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/fleet"
	"github.com/warcmill/warcmill/internal/store"
)

//go:embed driver.py
var driver []byte

const (
	workerName = "warcmill-worker"
	// stopTime is how long Spark has to release its executors.
	stopTime = 20 * time.Second
)

// Options say how to reach Spark.
type Options struct {
	Master string
	// Args are further options for spark-submit, and Conf holds KEY=VALUE properties.
	Args, Conf []string
	// Log is the file for Spark's own output. Without it, a temporary one is
	// kept after a failure.
	Log string

	env *input.Env
}

// FindSubmit returns the path of spark-submit.
func FindSubmit() (string, error) {
	if home := os.Getenv("SPARK_HOME"); home != "" {
		if path, err := exec.LookPath(filepath.Join(home, "bin", "spark-submit")); err == nil {
			return path, nil
		}
	}
	if path, err := exec.LookPath("spark-submit"); err == nil {
		return path, nil
	}
	return "", account.Usagef("{engine} spark needs spark-submit, on the PATH or in $SPARK_HOME/bin")
}

// spec is the argument of driver.py.
type spec struct {
	Program string       `json:"program"`
	Steps   []fleet.Step `json:"steps"`
	Cores   int          `json:"cores"`
	Shards  int          `json:"shards"`
	Env     []string     `json:"env"`
	Mark    string       `json:"mark"`
}

// Run plans runs and has Spark carry them out. If f.Cores is zero, it is spark.task.cpus.
func Run(ctx context.Context, env *input.Env, runs engine.Group, f *fleet.Fleet, o Options) ([]engine.Outcome, error) {
	const pollInterval = 3 * time.Second
	program, err := FindSubmit()
	if err != nil {
		return nil, err
	}
	f.Plans, err = runs.Plan(ctx)
	if err != nil {
		return nil, err
	}
	outcomes, unfinished := outcomesOf(ctx, runs, nil)
	if unfinished == nil {
		return outcomes, nil
	}
	watching, stopWatching := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() { unfinished.Watch(watching, pollInterval) })
	sparkErr := o.Submit(ctx, env, program, f)
	stopWatching()
	watcher.Wait()
	// The run directory has the last word: spark-submit may not wait for its driver.
	outcomes, _ = outcomesOf(ctx, runs, sparkErr)
	return outcomes, nil
}

// outcomesOf also returns one of the runs that have work left, if any has.
func outcomesOf(ctx context.Context, runs engine.Group, sparkErr error) (outcomes []engine.Outcome, unfinished *engine.Run) {
	for _, run := range runs {
		result, complete, err := run.Outcome(ctx)
		if !complete && err == nil {
			unfinished = run
			err = fmt.Errorf(`spark-submit has returned, but the run is not complete; "warcmill status %s" follows it`, store.Redact(run.Output()))
		}
		if !complete && sparkErr != nil {
			err = sparkErr
		}
		outcomes = append(outcomes, engine.Outcome{Result: result, Err: err})
	}
	return outcomes, unfinished
}

// Submit has Spark do the steps of what is planned, and returns when spark-submit does.
func (o Options) Submit(ctx context.Context, env *input.Env, program string, f *fleet.Fleet) error {
	o.env = env
	for _, property := range o.Conf {
		o.Args = append(slices.Clip(o.Args), "--conf", property)
	}
	dir, err := os.MkdirTemp(o.env.TmpDir, "warcmill-spark-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	args, err := o.stage(f, dir)
	if err != nil {
		return err
	}
	file, err := o.createLog()
	if err != nil {
		return err
	}
	defer file.Close()
	output := &output{log: file, notice: func(text string) { o.env.Warn(errors.New(text)) }}
	submit := exec.CommandContext(ctx, program, args...)
	submit.Stdout, submit.Stderr, submit.WaitDelay = output, output, stopTime
	submit.Cancel = func() error { return submit.Process.Signal(syscall.SIGTERM) }
	if err := submit.Run(); err != nil && ctx.Err() == nil && !errors.Is(err, exec.ErrWaitDelay) {
		err = fmt.Errorf("%s; Spark's output is in %s", output.explain(err), file.Name())
		switch output.workerCode {
		case fleet.ExitRefused:
			return account.Usage(err)
		case fleet.ExitInterrupted:
			o.env.Warn(err)
			return engine.ErrDrained
		}
		return err
	}
	if o.Log == "" {
		_ = os.Remove(file.Name())
	}
	return ctx.Err()
}

func (o *Options) createLog() (*os.File, error) {
	if o.Log != "" {
		return os.Create(o.Log)
	}
	return os.CreateTemp(o.env.TmpDir, "warcmill-spark-*.log")
}

// stage puts the driver and the worker into dir, and returns the arguments of
// spark-submit.
func (o *Options) stage(f *fleet.Fleet, dir string) ([]string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	script, worker := filepath.Join(dir, "driver.py"), filepath.Join(dir, workerName)
	if err := os.WriteFile(script, driver, 0o600); err != nil {
		return nil, err
	}
	if err := copySelf(worker); err != nil {
		return nil, err
	}
	argument, err := json.Marshal(spec{workerName, f.Steps(), f.Cores, f.Shards, f.Env, mark})
	if err != nil {
		return nil, err
	}
	args := []string{"--name", f.Name()}
	if o.Master != "" {
		args = append(args, "--master", o.Master)
	}
	if f.Cores > 0 {
		args = append(args, "--conf", fmt.Sprint("spark.task.cpus=", f.Cores))
	}
	uri := strings.ReplaceAll((&url.URL{Scheme: "file", Path: worker}).String(), ",", "%2C")
	return slices.Concat(args, withFile(o.Args, uri), []string{script, base64.StdEncoding.EncodeToString(argument)}), nil
}

// withFile adds to the user's files, since Spark heeds only the last --files, and
// spark.files only without one.
func withFile(args []string, uri string) []string {
	files := []string{uri}
	for i, arg := range args {
		if i > 0 && (args[i-1] == "--files" || args[i-1] == "--conf") {
			arg = args[i-1] + "=" + arg
		}
		for _, prefix := range []string{"--files=", "--conf=spark.files="} {
			if theirs, ok := strings.CutPrefix(arg, prefix); ok {
				files = append(files, theirs)
			}
		}
	}
	return append(slices.Clone(args), "--files", strings.Join(files, ","))
}

// copySelf gives the program a name that no cluster manager misreads.
func copySelf(to string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	src, err := os.Open(self)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return errors.Join(err, dst.Close())
}
