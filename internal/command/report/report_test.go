package report

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/account/tally"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

var noon = time.Date(2026, 1, 5, 12, 0, 0, 0, time.UTC)

func span(from, to time.Duration, amount float64) tally.Span {
	return tally.Span{From: noon.Add(from), To: noon.Add(to), Amount: amount}
}

func TestRatesLeaveOutOnlyLongPauses(t *testing.T) {
	const s, day = time.Second, 24 * time.Hour
	line := layOut([]tally.Span{span(day, day+s, 7), span(0, 2*s, 20), span(s, 2*s, 5), span(3*s, 4*s, 1)})
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }
	if got := line.rates(5); !slices.EqualFunc(got, []float64{10, 15, 0, 1, 7}, near) || !slices.Equal(line.pauses, []float64{4}) {
		t.Errorf("rates %v, with pauses at %v", got, line.pauses)
	}
}

func TestOddClocksGiveNumbers(t *testing.T) {
	for _, spans := range [][]tally.Span{{span(0, 0, 5)}, {span(time.Hour, 0, 5)}, {span(0, time.Second, 0)}} {
		s := throughput(spans, 4, func(rate float64) string { return fmt.Sprint(rate) })
		if text := fmt.Sprint(s.Note, *s.Chart); strings.Contains(text, "NaN") || strings.Contains(text, "Inf") {
			t.Error(text)
		}
	}
}

func TestPageOfALargeRunIsSmall(t *testing.T) {
	testenv.Slow(t)
	const files, tasks = 100_000, 4000
	s := &rundir.Status{Plan: &rundir.Plan{Tasks: []int{tasks}}, Done: []int{tasks / 2}}
	long := strings.Repeat("x", 1000)
	for i := range files {
		name := fmt.Sprintf("f%x", i)
		s.Plan.Inputs = append(s.Plan.Inputs, rundir.Input{Name: name})
		s.Counters.Skip(name, 1)
		s.Counters.Count(name, 1)
	}
	var commits []*rundir.Commit
	for i := range tasks {
		at := noon.Add(time.Duration(i) * time.Second)
		commits = append(commits, &rundir.Commit{Account: rundir.Account{Timing: rundir.Timing{Started: at, Finished: at.Add(time.Minute)}}})
		s.Failures = append(s.Failures, rundir.Failure{Task: i, Cause: long})
		s.Damage = append(s.Damage, account.Damage{File: long, Cause: fmt.Sprintf("cause x%d", i)})
	}
	s.Counters.Damaged = files
	var html bytes.Buffer
	if err := describeRun(s, commits).write(&html); err != nil {
		t.Fatal(err)
	}
	if html.Len() > 100<<10 {
		t.Errorf("the page has %d bytes", html.Len())
	}
	for _, want := range []string{"The first 20 of 4,000.", "The first 20 of 100,000.", "99,980 more", ">96,000<"} {
		if !strings.Contains(html.String(), want) {
			t.Errorf("the page does not account for what it leaves out: no %q", want)
		}
	}
}
