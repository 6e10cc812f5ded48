// Package child runs a user's script in a pool of subprocesses, and exchanges a line
// of JSON with one of them for each page. docs/reference/exec.md states the protocol.
package child

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// Program is a script, and how to run it.
type Program struct {
	Script      mapreduce.File
	Interpreter string
	Args, Send  []string
	// Columns are those of a row, or the keys of a sum. Without any, a row is
	// one JSON value.
	Columns []mapreduce.Column
	Sum     bool
	// Batch, Scripts and StartTimeout have defaults for zero.
	Batch, Scripts        int
	Timeout, StartTimeout time.Duration
	ShowStderr            bool

	// Input is nil unless the input is rows.
	Input []mapreduce.InputColumn

	// row has the columns that are sent as "row".
	row []mapreduce.InputColumn
	// name is what messages call the script.
	name string
	// interpreter is empty for a compiled program.
	interpreter []string
}

// Limits on a Program.
const (
	maxBatch   = 10_000
	maxScripts = 1000
)

// Prepare must be called before NewPool. It returns what pages must serve, or a
// usage error.
func (p *Program) Prepare() (need page.Need, err error) {
	p.name = path.Base(filepath.ToSlash(p.Script.Name))
	if !filepath.IsLocal(p.name) || p.name == "." {
		p.name = "script"
	}
	switch {
	case p.Timeout < 0:
		return 0, errors.New("--timeout cannot be negative")
	case p.StartTimeout < 0:
		return 0, errors.New("--start-timeout cannot be negative")
	case p.Batch < 0 || p.Batch > maxBatch:
		return 0, fmt.Errorf("--batch must be from 1 to %d", maxBatch)
	case p.Scripts < 0 || p.Scripts > maxScripts:
		return 0, fmt.Errorf("--scripts must be from 1 to %d", maxScripts)
	}
	for _, name := range p.Send {
		partNeed, ok := needs[name]
		if !ok {
			return 0, fmt.Errorf("--send: %q is not text, main, markdown, title, html, body, links, headers, languages, row or url", name)
		}
		if name == "main" && p.Input != nil {
			partNeed = page.Text
		}
		need |= partNeed
	}
	if err := p.prepareRow(); err != nil {
		return 0, err
	}
	p.interpreter = strings.Fields(p.Interpreter)
	if len(p.interpreter) == 0 {
		p.interpreter = interpreterOf(p.Script.Data)
	}
	if len(p.interpreter) > 0 {
		if _, err := exec.LookPath(p.interpreter[0]); err != nil {
			return 0, fmt.Errorf("%s needs %s, which cannot be run; name another command with --interpreter", p.name, p.interpreter[0])
		}
	}
	return need, nil
}

// startLimit is how long the script may take to start, or 0 for no limit. By default
// it is never less than what a page may take.
func (p *Program) startLimit() time.Duration {
	const usual = 10 * time.Minute
	if p.StartTimeout > 0 || p.Timeout == 0 {
		return p.StartTimeout
	}
	return max(usual, p.Timeout)
}

// interpreterOf goes by the content, since that is what a plan holds. Reading
// #! here also serves a file that is not executable or has Windows line ends.
func interpreterOf(script []byte) []string {
	first, _, _ := bytes.Cut(bytes.TrimPrefix(script, []byte("\ufeff")), []byte("\n"))
	if line, ok := bytes.CutPrefix(first, []byte("#!")); ok {
		command := strings.Fields(string(line))
		if len(command) > 1 && path.Base(command[0]) == "env" && !strings.ContainsAny(command[1], "-=") {
			return command[1:]
		}
		return command
	}
	if bytes.IndexByte(script, 0) >= 0 {
		return nil
	}
	return []string{"python3"}
}

// command writes the script into dir. It is this copy that runs, so the
// original may change, or be on another machine.
func (p *Program) command(dir string, number, count int) (*exec.Cmd, error) {
	script := filepath.Join(dir, p.name)
	// A process forked meanwhile would hold the file open, and so unrunnable.
	syscall.ForkLock.RLock()
	err := os.WriteFile(script, p.Script.Data, 0o700)
	syscall.ForkLock.RUnlock()
	words := slices.Concat(p.interpreter, []string{script}, p.Args)
	cmd := exec.Command(words[0], words[1:]...)
	// Python then neither holds answers back nor depends on the locale.
	cmd.Env = append(os.Environ(), "PYTHONUNBUFFERED=1", "PYTHONIOENCODING=utf-8")
	cmd.Env = append(cmd.Env, "WARCMILL_WORKER="+strconv.Itoa(number), "WARCMILL_WORKERS="+strconv.Itoa(count))
	return cmd, err
}
