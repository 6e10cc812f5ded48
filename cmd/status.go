package cmd

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl/sharded"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/table"
)

func (a *app) statusCommand() *cobra.Command {
	var f commonFlags
	var ofCrawl crawlStatusFlags
	c := &cobra.Command{
		Use:   "status DIR",
		Short: "Show where a run or a crawl stands",
		Long: `Show where a run stands: tasks done, their rate, the time left in the present
phase, counters, damage, and failures with their causes. Of a crawl, show its URLs
by state and host, or each of them, also while it runs.

DIR is what the run was given as -o. With --format or --fields, the answer is rows.`,
		Example: examples("warcmill status anchors/\nwarcmill status s3://mine/anchors --format jsonl\nwarcmill status site --urls --state broken"),
		Args:    cobra.ExactArgs(1),
		RunE: a.action(&f, func(ctx context.Context, env *input.Env, args []string) error {
			if _, _, err := f.target.RowFormat(); err != nil {
				return err
			}
			if dir := sharded.At(env, args[0]); ofCrawl.applies(ctx, dir) {
				return ofCrawl.show(ctx, env, dir, &f)
			}
			status, err := rundir.At(env.Store, args[0]).Status(ctx)
			if err != nil {
				return err
			}
			if !f.wantsRows() {
				_, err := a.stdout.Write(describeStatus(&status))
				return err
			}
			// A script that asks for the pace must not fail once the run is complete.
			columns := statusColumns
			if !status.Complete || len(f.target.Fields) > 0 {
				columns = slices.Concat(statusColumns, paceColumns)
			}
			return f.printRows(ctx, columns, func(w table.Writer) error { return w.Write(statusCells(&status)[:len(columns)]) })
		}),
	}
	addFlags(c, group("Output", f.format), group("Of a crawl", ofCrawl.register))
	return c
}

func describeStatus(s *rundir.Status) (text []byte) {
	var stages []string
	for stage, tasks := range s.Plan.Tasks {
		stages = append(stages, fmt.Sprintf("%s %d of %d", engine.StageName(stage), s.Done[stage], tasks))
	}
	text = appendLine(text, fmt.Sprintf("%s over %s: %s", s.Plan.Job, account.Count(s.Plan.CountFiles(), "file"), s.State()))
	if m := s.Earlier; m != nil {
		text = appendLine(text, fmt.Sprintf("the result over %s stays until this append is complete", account.Count(m.CountFiles(), "file")))
	}
	text = appendLine(text, "tasks done: "+strings.Join(stages, ", "))
	if !s.Complete {
		text = appendLine(text, describePace(s))
	}
	for _, line := range describeCounters(&s.Counters) {
		text = appendLine(text, line)
	}
	if s.InputLacks {
		text = appendLine(text, "its input comes from a run that passed over damaged or unreadable input")
	}
	if s.InputLimited {
		text = appendLine(text, "its input comes from only the first rows of a result")
	}
	for _, d := range s.Damage {
		text = appendLine(text, d.String())
	}
	for _, file := range s.Unreadable {
		text = appendLine(text, file.String())
	}
	for _, failure := range s.Failures {
		text = appendLine(text, fmt.Sprintf("failed: %s (%s, task %d)", failure.Cause, engine.StageName(failure.Stage), failure.Task))
	}
	return text
}

func phaseOf(s *rundir.Status) string {
	if s.Stage == len(s.Done) {
		return "finish"
	}
	return engine.StageName(s.Stage)
}

func describePace(s *rundir.Status) string {
	left, known := s.SecondsLeft()
	if !known {
		return "next: " + phaseOf(s)
	}
	rate := humanize.CommafWithDigits(60*s.Pace.TasksPerSecond, 1) + " tasks a minute"
	if s.Pace.BytesPerSecond > 0 {
		rate += ", " + account.Bytes(int64(s.Pace.BytesPerSecond)) + "/s"
	}
	return fmt.Sprintf("%s: %s, about %s left; last commit %s ago", phaseOf(s), rate,
		account.Duration(left), account.Duration(max(time.Since(s.Timing.Finished).Seconds(), 0)))
}

var paceColumns = []table.Column{
	{Name: "phase"}, {Name: "tasks_per_second", Type: table.Float}, {Name: "bytes_per_second", Type: table.Float},
	{Name: "seconds_left", Type: table.Float}, {Name: "last_commit", Type: table.Time},
}

var statusColumns = []table.Column{
	{Name: "job"}, {Name: "state"},
	{Name: "tasks", Type: table.Int}, {Name: "tasks_done", Type: table.Int},
	{Name: "files", Type: table.Int}, {Name: "bytes", Type: table.Int}, {Name: "records", Type: table.Int},
	{Name: "pages", Type: table.Int}, {Name: "rows", Type: table.Int}, {Name: "damaged", Type: table.Int},
	{Name: "skipped", Type: table.JSON}, {Name: "counters", Type: table.JSON}, {Name: "failures", Type: table.Strings},
}

func statusCells(s *rundir.Status) []table.Cell {
	var tasks, done int64
	for stage := range s.Plan.Tasks {
		tasks, done = tasks+int64(s.Plan.Tasks[stage]), done+int64(s.Done[stage])
	}
	var failures []string
	for _, failure := range s.Failures {
		failures = append(failures, failure.Cause)
	}
	c := &s.Counters
	left, known := s.SecondsLeft()
	known = known && !s.Complete
	return []table.Cell{
		textCell(s.Plan.Job), textCell(s.State()), {Int: tasks}, {Int: done},
		{Int: c.Files}, {Int: c.Bytes}, {Int: c.Records}, {Int: c.Pages}, {Int: c.Rows}, {Int: c.Damaged},
		countsCell(c.Skipped), countsCell(c.Job), {List: failures},
		{Text: []byte(phaseOf(s)), Null: s.Complete}, {Float: s.Pace.TasksPerSecond, Null: !known}, {Float: s.Pace.BytesPerSecond, Null: !known},
		{Float: left, Null: !known}, {Time: s.Timing.Finished, Null: done == 0},
	}
}

func countsCell(counts map[string]int64) table.Cell {
	if len(counts) == 0 {
		return textCell("{}")
	}
	text, _ := json.Marshal(counts) // strings and integers always encode
	return table.Cell{Text: text}
}
