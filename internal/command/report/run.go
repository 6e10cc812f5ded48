package report

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/account/tally"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/run/rundir"
)

// ofRun also returns the Status that the page shows.
func ofRun(ctx context.Context, dir *rundir.Dir) (*page, *rundir.Status, error) {
	s, err := dir.Status(ctx)
	if err != nil {
		return nil, nil, err
	}
	// The commits serve only the chart, which a complete run can do without.
	commits, err := dir.Commits(ctx, 0)
	if _, damaged := errors.AsType[*rundir.DamageError](err); err != nil && !damaged {
		return nil, nil, err
	}
	return describeRun(&s, commits), &s, nil
}

// describeRun takes the commits of the stage that reads the input.
func describeRun(s *rundir.Status, commits []*rundir.Commit) *page {
	p := &page{Title: s.Plan.Job + " over " + account.Count(s.Plan.CountFiles(), "file")}
	p.judgeRun(s)
	p.addTotals(s)
	p.addFailures(s.Failures)
	p.addUnreadable(s.Unreadable)
	p.addFunnel(&s.Counters.Funnel, s.Complete)
	p.addReading(commits)
	p.addDamage(&s.Account)
	p.addCounts(section{ID: "skipped", Title: "Skipped on purpose", Heads: []string{"reason", "count"}}, s.Counters.Skipped, plain.always)
	p.addLargest(s)
	p.addCounts(section{ID: "counters", Title: "Counted by the job", Heads: []string{"counter", "count"}}, s.Counters.Job, plain.always)
	p.addRecipe(&s.Plan.Recipe)
	return p
}

func (p *page) judgeRun(s *rundir.Status) {
	missing := "result"
	if s.Earlier != nil {
		missing = "result for the appended files"
	}
	switch damaged := s.Counters.Damaged; {
	case s.Complete && s.Limited:
		p.Verdict, p.Tone = "Stopped at its limit", warn
		p.Explanation = "The result has only the first " + account.Count(s.Counters.Rows, "row") + ", and there may be more."
	case s.Complete && len(s.Unreadable) > 0:
		p.Verdict, p.Tone = "Complete, with files passed over", warn
		p.Explanation = "The result lacks " + account.Count(int64(len(s.Unreadable)), "file") + " that could not be read."
		if damaged > 0 {
			p.Explanation += " It also lacks what was damaged, in " + account.Count(damaged, "place") + "."
		}
	case s.Complete && damaged == 0:
		p.Verdict, p.Tone, p.Explanation = "Complete", good, "Every input was read, and none was damaged."
	case s.Complete:
		p.Verdict, p.Tone = "Complete, with damage", warn
		p.Explanation = "Every input was read, but the result lacks what was damaged, in " + account.Count(damaged, "place") + "."
	case len(s.Failures) > 0:
		p.Verdict, p.Tone = "Failed", bad
		p.Explanation = account.Count(int64(len(s.Failures)), "task") + " failed, so there is no " + missing + ". Finished work is kept: mend the cause and repeat the command."
	default:
		p.Verdict, p.Tone, p.Explanation = "Incomplete", warn, "There is no "+missing+" yet. If the run has stopped, repeat its command."
		if left, known := s.SecondsLeft(); known {
			p.Explanation += fmt.Sprintf(" At its last pace, the %s phase needs about %s more.", engine.StageName(s.Stage), duration(left))
		}
	}
	if s.InputLacks {
		p.Tone = warn
		p.Explanation += " Its input comes from a run that passed over damaged or unreadable input."
	}
	if s.InputLimited {
		p.Tone = warn
		p.Explanation += " Its input comes from only the first rows of a result."
	}
	if s.Earlier != nil {
		p.Explanation += " The result over " + account.Count(s.Earlier.CountFiles(), "file") + " stays until then."
	}
}

func (p *page) addTotals(s *rundir.Status) {
	add := func(name string, done, all int64) {
		b := countBar(name, done, all, good)
		b.Value += " of " + humanize.Comma(all)
		p.Progress = append(p.Progress, b)
	}
	c := &s.Counters
	add("files read", c.Files, s.Plan.CountFiles())
	if !s.Complete { // a complete run may have lost the plan that counts its tasks
		for stage, tasks := range s.Plan.Tasks {
			add(engine.StageName(stage)+" tasks", int64(s.Done[stage]), int64(tasks))
		}
	}
	p.Figures = []figure{{account.Bytes(c.Bytes), "read"}, counted(c.Records, "record")}
	if c.Pages > 0 {
		p.Figures = append(p.Figures, counted(c.Pages, "page"))
	}
	p.Figures = append(p.Figures, counted(c.Rows, "row"), counted(c.Damaged, "damaged place"), figure{duration(s.Timing.BusySeconds), "of workers' time"})
}

func (p *page) addFailures(failures []rundir.Failure) {
	if len(failures) == 0 {
		return
	}
	s := section{ID: "failures", Title: "Failed tasks", Heads: []string{"task", "cause"}, Note: someOf("first", maxRows, int64(len(failures)))}
	for _, f := range failures[:min(len(failures), maxRows)] {
		s.Rows = append(s.Rows, []string{fmt.Sprint(engine.StageName(f.Stage), " ", f.Task), f.Cause})
	}
	p.Sections = append(p.Sections, s)
}

func (p *page) addUnreadable(files []account.Unreadable) {
	if len(files) == 0 {
		return
	}
	s := section{ID: "unreadable", Title: "Files passed over", Heads: []string{"file", "cause"}, Note: someOf("first", maxRows, int64(len(files)))}
	for _, f := range files[:min(len(files), maxRows)] {
		s.Rows = append(s.Rows, []string{f.File, f.Cause})
	}
	if s.Note != "" {
		s.Note += " The status command lists all."
	}
	p.Sections = append(p.Sections, s)
}

func (p *page) addReading(commits []*rundir.Commit) {
	var spans []tally.Span
	for _, c := range commits {
		if c != nil {
			spans = append(spans, tally.Span{From: c.Timing.Started, To: c.Timing.Finished, Amount: float64(c.Counters.Bytes)})
		}
	}
	p.Sections = append(p.Sections, throughput(spans, maxColumns, func(rate float64) string { return account.Bytes(int64(math.Round(rate))) + "/s" }))
}

func (p *page) addDamage(a *rundir.Account) {
	if a.Counters.Damaged == 0 {
		return
	}
	causes := tally.Causes{}
	places := section{ID: "places", Title: "Damaged places", Heads: []string{"file", "offset", "cause"}}
	for _, d := range a.Damage {
		causes.Add(d.Cause)
		if len(places.Rows) < maxRows {
			places.Rows = append(places.Rows, []string{d.File, strconv.FormatInt(d.Offset, 10), d.Cause})
		}
	}
	if unlisted := a.Counters.Damaged - int64(len(a.Damage)); unlisted > 0 {
		causes["only counted, in files with much damage"] = unlisted
	}
	places.Note = someOf("first", len(places.Rows), a.Counters.Damaged)
	if places.Note != "" {
		places.Note += " The status command lists more."
	}
	p.addCounts(section{ID: "damage", Title: "Damage by cause", Heads: []string{"cause", "places"}}, causes, bad.always)
	p.Sections = append(p.Sections, places)
}

func (p *page) addLargest(s *rundir.Status) {
	l := &s.Largest
	if len(l.Rows) == 0 {
		return
	}
	top := section{ID: "top", Title: "Top rows", Heads: append(slices.Clone(l.Columns), l.By), Note: someOf("largest", len(l.Rows), s.Counters.Rows)}
	if !s.Complete {
		top.Note = "Of the parts that are written so far."
	}
	for _, row := range l.Rows {
		top.Bars = append(top.Bars, bar{row.Cells, number(row.Value), []piece{{Tone: plain, Width: percent(row.Value, l.Rows[0].Value)}}})
	}
	p.Sections = append(p.Sections, top)
}

func number(value float64) string {
	if value == math.Trunc(value) && math.Abs(value) < 1e18 {
		return humanize.Comma(int64(value))
	}
	return strconv.FormatFloat(value, 'g', 6, 64)
}

func (p *page) addRecipe(r *rundir.Recipe) {
	s := section{ID: "recipe", Title: "What was run", Rows: [][]string{{"job", r.Job}, {"--format", string(r.Format)}}}
	for _, name := range slices.Sorted(maps.Keys(r.Options)) {
		s.Rows = append(s.Rows, flagRow(name, r.Options[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Settings)) {
		s.Rows = append(s.Rows, flagRow(name, r.Settings[name]))
	}
	if len(r.Inputs) > 0 {
		s.Rows = append(s.Rows, []string{"first input", r.Inputs[0].Name})
	}
	if len(r.Inputs) > 1 {
		s.Rows = append(s.Rows, []string{"last input", r.Inputs[len(r.Inputs)-1].Name})
	}
	p.Sections = append(p.Sections, s)
}

// flagRow shows texts and lists of them as they were typed, and all else as JSON.
func flagRow(name string, value json.RawMessage) []string {
	var text string
	var list []string
	if json.Unmarshal(value, &list) == nil {
		text = strings.Join(list, ", ")
	} else if json.Unmarshal(value, &text) != nil {
		text = string(value)
	}
	return []string{"--" + name, text}
}
