package rundir

import (
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/account"
)

func TestPaceLeavesOutWorkBeforeAPause(t *testing.T) {
	commit := func(from, to time.Duration) *Commit {
		noon := time.Date(2026, 1, 5, 12, 0, 0, 0, time.UTC)
		return &Commit{Account: Account{Log: account.Log{Counters: account.Counters{Bytes: 1000}}, Timing: Timing{Started: noon.Add(from), Finished: noon.Add(to)}}}
	}
	commits := []*Commit{commit(-5*time.Hour, -4*time.Hour), nil, commit(0, 60*time.Second), commit(20*time.Second, 100*time.Second), nil}
	s := Status{Plan: &Plan{Tasks: []int{5}}, Done: []int{3}, Pace: paceOf(commits)}
	if left, known := s.SecondsLeft(); s.Pace != (Pace{0.02, 20}) || left != 100 || !known {
		t.Errorf("%+v, %v s left", s.Pace, left)
	}
	if pace := paceOf(make([]*Commit, 3)); pace != (Pace{}) {
		t.Errorf("without commits: %+v", pace)
	}
}
