// Package child runs a user's script as a subprocess, and exchanges a line of
// JSON with it for each page. docs/jobs.md states the protocol.
package child

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// Config holds the options of the exec job.
type Config struct {
	Script      mapreduce.File
	Interpreter string
	Args, Send  []string
	// Columns are those of a row, or the keys of a sum. Without any, a row is
	// one JSON value and a key is one text.
	Columns    []mapreduce.Column
	Sum        bool
	Timeout    time.Duration
	ShowStderr bool
}

// Program is a checked Config.
type Program struct {
	config Config
	// name is what messages call the script.
	name string
	// interpreter is empty for a compiled program.
	interpreter []string
	parts       []part
}

// NewProgram checks a Config. Its errors are usage errors.
func NewProgram(c Config) (*Program, error) {
	p := &Program{config: c, name: path.Base(filepath.ToSlash(c.Script.Name)), interpreter: strings.Fields(c.Interpreter)}
	if !filepath.IsLocal(p.name) || p.name == "." {
		p.name = "script"
	}
	if c.Timeout < 0 {
		return nil, errors.New("--timeout cannot be negative")
	}
	for _, name := range c.Send {
		part, ok := parts[name]
		if !ok {
			return nil, fmt.Errorf("--send: %q is not text, title, html, body, links, headers, languages or url", name)
		}
		p.parts = append(p.parts, part)
	}
	if len(p.interpreter) == 0 {
		p.interpreter = interpreterOf(c.Script.Data)
	}
	if len(p.interpreter) > 0 {
		if _, err := exec.LookPath(p.interpreter[0]); err != nil {
			return nil, fmt.Errorf("%s needs %s, which cannot be run; name another command with --interpreter", p.name, p.interpreter[0])
		}
	}
	return p, nil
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

// Need returns what pages must serve.
func (p *Program) Need() (need page.Need) {
	for _, part := range p.parts {
		need |= part.need
	}
	return need
}

// OnlyForText reports whether a page that is neither HTML nor plain text has
// nothing of what is sent.
func (p *Program) OnlyForText() bool {
	return p.Need() != 0 && p.Need()&(page.Headers|page.Body) == 0
}

// command writes the script into dir. It is this copy that runs, so the
// original may change, or be on another machine.
func (p *Program) command(dir string) (*exec.Cmd, error) {
	script := filepath.Join(dir, p.name)
	// A process forked meanwhile would hold the file open, and so unrunnable.
	syscall.ForkLock.RLock()
	err := os.WriteFile(script, p.config.Script.Data, 0o700)
	syscall.ForkLock.RUnlock()
	words := append(append(append([]string{}, p.interpreter...), script), p.config.Args...)
	cmd := exec.Command(words[0], words[1:]...)
	// Python then neither holds answers back nor depends on the locale.
	cmd.Env = append(os.Environ(), "PYTHONUNBUFFERED=1", "PYTHONIOENCODING=utf-8")
	return cmd, err
}
