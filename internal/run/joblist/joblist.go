// Package joblist reads a file of jobs, whose lines are split into words as a
// shell would.
package joblist

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/userlist"
)

// MaxJobs is far more than one machine can keep outputs open for on every core.
const MaxJobs = 256

// Line is one job.
type Line struct {
	// Place names the file and the line, for messages.
	Place string
	// Words start with the job's name.
	Words []string
}

// Read returns the jobs in the named file. It has at least one.
func Read(ctx context.Context, env *input.Env, name string) ([]Line, error) {
	file := input.File{Name: name}
	src, err := env.Open(ctx, file)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	return parse(file.Describe(), src, os.LookupEnv)
}

func parse(name string, src io.Reader, variables lookup) (lines []Line, err error) {
	var place, text string
	for line, err := range userlist.Lines(name, src) {
		if err != nil {
			return nil, err
		}
		if text == "" {
			place = fmt.Sprintf("%s, line %d", name, line.Number)
		}
		text += line.Text
		if start, goesOn := strings.CutSuffix(text, ` \`); goesOn {
			text = start + " "
			continue
		}
		words, err := splitJob(text, variables)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
		text = ""
		if len(words) > 0 {
			lines = append(lines, Line{place, words})
		}
		if len(lines) > MaxJobs {
			return nil, fmt.Errorf("%s has more than the limit of %d jobs", name, MaxJobs)
		}
	}
	switch {
	case text != "":
		return nil, fmt.Errorf("%s ends in a backslash, and no line follows", place)
	case len(lines) == 0:
		return nil, fmt.Errorf("%s has no jobs", name)
	}
	return lines, nil
}

// splitJob lets a line be pasted from a terminal.
func splitJob(text string, variables lookup) ([]string, error) {
	words, err := split(text, variables)
	for _, command := range []string{"warcmill", "run"} {
		if len(words) > 1 && words[0] == command {
			words = words[1:]
		}
	}
	return words, err
}
