package cmd

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/engine"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/rundir"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/warc"
)

// damageLog names each damaged place once.
type damageLog struct {
	console *console.Console
	named   sync.Map
}

func (l *damageLog) name(d rundir.Damage) {
	if _, known := l.named.LoadOrStore(d, true); !known {
		l.console.Notice(describeDamage(d))
	}
}

func describeDamage(d rundir.Damage) string {
	if d.File == input.Stdin {
		d.File = "standard input"
	}
	return fmt.Sprintf("damage in %s at offset %d: %s", d.File, d.Offset, d.Cause)
}

func (a *app) summarize(result *engine.Result, took time.Duration, output string) {
	lines := describeCounters(&result.Counters)
	switch {
	case result.AlreadyComplete:
		lines[0] += "; already complete"
	case result.Resumed > 0:
		lines[0] += fmt.Sprintf("; resumed after %s, finished in %s", console.Count(int64(result.Resumed), "task"), console.Duration(took.Seconds()))
	default:
		lines[0] += " in " + console.Duration(took.Seconds())
	}
	if output != "" {
		lines = append(lines, "output: "+store.Redact(output))
	}
	for _, line := range lines {
		a.console.Line(line)
	}
}

func describeCounters(c *rundir.Counters) []string {
	totals := []string{console.Count(c.Files, "file") + " (" + console.Bytes(c.Bytes) + ")", console.Count(c.Records, "record")}
	if c.Pages > 0 {
		totals = append(totals, console.Count(c.Pages, "page"))
	}
	damage := "no damage"
	if c.Damaged > 0 {
		damage = "damage in " + console.Count(c.Damaged, "place")
	}
	lines := []string{strings.Join(append(totals, console.Count(c.Rows, "row"), damage), ", ")}
	if len(c.Skipped) > 0 {
		lines = append(lines, "skipped: "+describeCounts(c.Skipped))
	}
	if len(c.Job) > 0 {
		lines = append(lines, "counted: "+describeCounts(c.Job))
	}
	return lines
}

func describeCounts(counts map[string]int64) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, humanize.Comma(counts[name])+" "+name)
	}
	return strings.Join(parts, ", ")
}

// withKeptWork adds to a failure how to go on without losing work.
func withKeptWork(err error, result *engine.Result, output string) error {
	if _, failed := errors.AsType[*engine.FailedError](err); !failed || output == "" || result.Counters.Files == 0 {
		return err
	}
	kept := fmt.Errorf("%w; the work on %s is kept", err, console.Count(result.Counters.Files, "file"))
	if errors.Is(err, warc.ErrNotArchive) {
		return fmt.Errorf("%w: replace what is no archive and repeat the command, or leave it out and start afresh with --overwrite", kept)
	}
	return fmt.Errorf("%w, and the same command does the rest", kept)
}

// project scales a sampled run up to all files.
func (a *app) project(result *engine.Result, files int, written int64, shuffled bool) {
	for _, part := range result.Parts {
		written += part.Size
	}
	bound := "about"
	if shuffled {
		bound = "up to" // more files repeat the same keys
	}
	scale := float64(files) / float64(result.Counters.Files)
	a.console.Line(fmt.Sprintf("projected for all %s: %s to read, %.2f CPU hours, %s %s in %s of output",
		console.Count(int64(files), "file"), console.Bytes(int64(scale*float64(result.Counters.Bytes))),
		scale*result.Timing.BusySeconds/3600, bound, console.Count(int64(scale*float64(result.Counters.Rows)), "row"), console.Bytes(int64(scale*float64(written)))))
}

type countingWriter struct {
	w io.Writer
	n int64
}

func (c *countingWriter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p)
	c.n += int64(n)
	return n, err
}
