package cmd

import (
	"context"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/safetext"
	"github.com/warcmill/warcmill/internal/table"
)

const stoppedAtLimit = "stopped at --limit: there may be more rows"

func describeRead(c *account.Counters) []string {
	return []string{account.Count(c.Files, "file") + " (" + account.Bytes(c.Bytes) + ")", account.Count(c.Records, "record")}
}

func describeDamaged(c *account.Counters) string {
	if c.Damaged > 0 {
		return "damage in " + account.Count(c.Damaged, "place")
	}
	return "no damage"
}

func describeCounters(c *account.Counters) []string {
	totals := describeRead(c)
	if c.Pages > 0 {
		totals = append(totals, account.Count(c.Pages, "page"))
	}
	lines := []string{strings.Join(append(totals, account.Count(c.Rows, "row"), describeDamaged(c)), ", ")}
	if len(c.Skipped) > 0 {
		lines = append(lines, "skipped: "+account.Counts(c.Skipped))
	}
	if len(c.Job) > 0 {
		lines = append(lines, "counted: "+account.Counts(c.Job))
	}
	if n := c.Job["documents-not-read"]; n > 0 {
		lines = append(lines, "--documents would read "+account.Count(n, "PDF, Office or EPUB file"))
	}
	return append(lines, describeFunnel(&c.Funnel)...)
}

// describeEnding follows the counts of a command that can resume.
func describeEnding(alreadyComplete bool, resumed int64, noun string, took time.Duration) string {
	switch {
	case alreadyComplete:
		return "; already complete"
	case resumed > 0:
		return "; resumed after " + account.Count(resumed, noun) + ", finished in " + account.Duration(took.Seconds())
	}
	return " in " + account.Duration(took.Seconds())
}

func since(started time.Time) string { return " in " + account.Duration(time.Since(started).Seconds()) }

// printRows writes the rows that fill makes to standard output.
func (f *commonFlags) printRows(ctx context.Context, columns []table.Column, fill func(table.Writer) error) error {
	return f.target.WriteRows(ctx, nil, nil, columns, fill)
}

func textCell(s string) table.Cell { return table.Cell{Text: []byte(s)} }

func appendLine(dst []byte, text string) []byte { return append(safetext.AppendLine(dst, text), '\n') }
