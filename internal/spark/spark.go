// Package spark runs the steps of a plan through spark-submit. The workers are
// copies of the running program, so a custom job needs nothing more.
package spark

import (
	"cmp"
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
	"syscall"
	"time"

	"github.com/warcmill/warcmill/internal/fleet"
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
	// Submit is the path of spark-submit, and Args are further options for it.
	Submit, Master string
	Args           []string
	TmpDir         string
	// Log is the file for Spark's own output. Without it, a temporary one is
	// kept after a failure.
	Log string
	// Notice is told what ended the workers that did not succeed.
	Notice func(string)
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
	return "", errors.New("--engine spark needs spark-submit, on the PATH or in $SPARK_HOME/bin")
}

// Error means that Spark ended before the run did.
type Error struct {
	// WorkerCode is the exit code of the workers, or 0 if the fault is Spark's.
	WorkerCode int
	cause, log string
}

func (e *Error) Error() string { return fmt.Sprintf("%s; Spark's output is in %s", e.cause, e.log) }

// spec is the argument of driver.py.
type spec struct {
	Program string       `json:"program"`
	Steps   []fleet.Step `json:"steps"`
	Cores   int          `json:"cores"`
	Shards  int          `json:"shards"`
	Env     []string     `json:"env"`
	Mark    string       `json:"mark"`
}

// Run returns when spark-submit does. If f.Cores is zero, it is spark.task.cpus.
func Run(ctx context.Context, f *fleet.Fleet, o Options) error {
	dir, err := os.MkdirTemp(o.TmpDir, "warcmill-spark-")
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
	output := &output{log: file, notice: o.Notice}
	submit := exec.CommandContext(ctx, o.Submit, args...)
	submit.Stdout, submit.Stderr, submit.WaitDelay = output, output, stopTime
	submit.Cancel = func() error { return submit.Process.Signal(syscall.SIGTERM) }
	if err = submit.Run(); err != nil && ctx.Err() == nil && !errors.Is(err, exec.ErrWaitDelay) {
		return &Error{output.workerCode, output.explain(err), file.Name()}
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
	return os.CreateTemp(o.TmpDir, "warcmill-spark-*.log")
}

// stage puts the driver and the worker into dir, and returns the arguments of
// spark-submit.
func (o *Options) stage(f *fleet.Fleet, dir string) ([]string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	script, worker := filepath.Join(dir, "driver.py"), filepath.Join(dir, workerName)
	if err := cmp.Or(os.WriteFile(script, driver, 0o600), copySelf(worker)); err != nil {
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
