// Package clitest runs the command line as a real process. The test binary
// stands in for warcmill, which saves building one.
package clitest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/warcmill/warcmill/cmd"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/mapreduce"
)

const marker = "WARCMILL_TEST_IS_COMMAND"

// Main is the whole TestMain of a package that uses this one.
func Main(m *testing.M, extra ...*mapreduce.Job) {
	if os.Getenv(marker) != "" {
		cmd.Main(extra...)
	}
	m.Run()
}

// Shell is a working directory and an environment to run commands in. By
// default it leads to no server at all.
type Shell struct {
	t   *testing.T
	Dir string
	// Env is added to the environment, and overrides it.
	Env   []string
	Stdin io.Reader
}

// New returns a Shell in an empty directory. Starting processes is slow, so under -short it skips the test.
func New(t *testing.T) *Shell {
	t.Helper()
	testenv.Slow(t)
	home := t.TempDir()
	nowhere := filepath.Join(home, "no-server")
	raceLog := filepath.Join(home, "race")
	t.Cleanup(func() { reportRaces(t, raceLog) })
	return &Shell{t: t, Dir: t.TempDir(), Env: []string{
		marker + "=1", "TMPDIR=" + home, "WARCMILL_CACHE_DIR=" + filepath.Join(home, "cache"),
		"WARCMILL_DATA_URL=" + nowhere, "WARCMILL_INDEX_URL=" + nowhere, "WARCMILL_BACKOFF=2ms",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL=unset://",
		"http_proxy=", "HTTP_PROXY=", "https_proxy=", "HTTPS_PROXY=", "all_proxy=", "ALL_PROXY=", "no_proxy=", "NO_PROXY=",
		`GORACE=atexit_sleep_ms=0 log_path="` + raceLog + `"`,
	}}
}

// reportRaces fails the test if the race detector wrote a log for any command.
// An exit code would not do, since the detector changes only that of a success.
func reportRaces(t *testing.T, log string) {
	dir, prefix := filepath.Split(log)
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix+".") {
			continue
		}
		report, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		t.Errorf("a command has a data race:\n%s", report)
	}
}

// Path returns the full name of a file in the Shell's directory.
func (s *Shell) Path(name string) string { return filepath.Join(s.Dir, name) }

// Write creates a file, and its directory.
func (s *Shell) Write(name string, data []byte) {
	s.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(s.Path(name)), 0o777), os.WriteFile(s.Path(name), data, 0o666)); err != nil {
		s.t.Fatal(err)
	}
}

// Read returns a file's contents.
func (s *Shell) Read(name string) string {
	s.t.Helper()
	data, err := os.ReadFile(s.Path(name))
	if err != nil {
		s.t.Fatal(err)
	}
	return string(data)
}

// Exists reports whether there is such a file or directory.
func (s *Shell) Exists(name string) bool {
	_, err := os.Lstat(s.Path(name))
	return err == nil
}

// Command returns "warcmill args...", not yet started.
func (s *Shell) Command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		s.t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(s.t.Context(), 5*time.Minute)
	s.t.Cleanup(cancel)
	c := exec.CommandContext(ctx, self, args...)
	c.Dir, c.Env, c.Stdin = s.Dir, append(os.Environ(), s.Env...), s.Stdin
	return c
}

// LimitFileSize makes c's writes fail beyond so many blocks of 512 bytes in a
// file. That stands in for a full disk, and needs no privileges.
func (s *Shell) LimitFileSize(c *exec.Cmd, blocks int) {
	s.t.Helper()
	shell, err := exec.LookPath("sh")
	if err != nil {
		s.t.Fatal(err)
	}
	script := fmt.Sprintf(`trap "" XFSZ; ulimit -f %d; exec "$0" "$@"`, blocks)
	c.Path = shell
	c.Args = append([]string{"sh", "-c", script}, c.Args...)
}

// Output is what a command printed.
type Output struct {
	t              *testing.T
	Stdout, Stderr string
	Code           int
}

// Try runs a command to its end, whatever its exit code.
func (s *Shell) Try(args ...string) Output {
	s.t.Helper()
	wait := s.Start(s.Command(args...))
	return wait()
}

// Start starts c, and returns a function that waits for its end. Standard
// output is collected unless c has one.
func (s *Shell) Start(c *exec.Cmd) (wait func() Output) {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	if c.Stdout == nil {
		c.Stdout = &stdout
	}
	c.Stderr = &stderr
	err := c.Start()
	if err != nil {
		s.t.Fatal(err)
	}
	return func() Output {
		_ = c.Wait() // The exit code tells how it ended.
		return Output{s.t, stdout.String(), stderr.String(), c.ProcessState.ExitCode()}
	}
}

// Run runs a command that must exit with code.
func (s *Shell) Run(code int, args ...string) Output {
	s.t.Helper()
	out := s.Try(args...)
	if out.Code != code || strings.Contains(out.Stderr, "goroutine ") {
		s.t.Fatalf("warcmill %s: exit %d, want %d\n%s", strings.Join(args, " "), out.Code, code, out.Stderr)
	}
	return out
}

// Says requires each of texts on standard error.
func (o Output) Says(texts ...string) Output {
	o.t.Helper()
	for _, text := range texts {
		if !strings.Contains(o.Stderr, text) {
			o.t.Errorf("standard error lacks %q:\n%s", text, o.Stderr)
		}
	}
	return o
}

// Prints requires exactly this on standard output.
func (o Output) Prints(want string) Output {
	o.t.Helper()
	if o.Stdout != want {
		o.t.Errorf("standard output is\n%.2000s\nwant\n%.2000s", o.Stdout, want)
	}
	return o
}

// Rows decodes JSON lines.
func Rows[R any](t testing.TB, jsonl string) (rows []R) {
	t.Helper()
	for decoder := json.NewDecoder(strings.NewReader(jsonl)); decoder.More(); {
		var row R
		if err := decoder.Decode(&row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}
