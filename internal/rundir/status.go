package rundir

import (
	"context"
	"fmt"
)

// Status is where a run stands.
type Status struct {
	Plan *Plan
	// Complete says that _SUCCESS is written.
	Complete bool
	// Done is the number of committed tasks in each stage.
	Done []int
	// Account covers the committed tasks.
	Account
	// Failures are of tasks that are still not committed.
	Failures []Failure
}

// Status reads the directory and changes nothing.
func (d *Dir) Status(ctx context.Context) (s Status, err error) {
	if err := d.Load(ctx); err != nil {
		return s, err
	}
	if s.Plan = d.Plan; s.Plan == nil {
		return s, fmt.Errorf("%s holds no run: it has no %s", d.Output(), planName)
	}
	if s.Complete, err = d.exists(ctx, d.name(successName)); err != nil {
		return s, err
	}
	if s.Complete {
		if m, err := d.Manifest(ctx); err != nil {
			return s, err
		} else if m != nil {
			s.Done, s.Account = d.Plan.Tasks, m.Account
			return s, d.CheckParts(ctx, m)
		}
	}
	s.Done = make([]int, len(d.Plan.Tasks))
	for stage := range s.Done {
		commits, err := d.Commits(ctx, stage)
		if err != nil {
			return s, err
		}
		failures, err := loadByTask[Failure](ctx, d, "failure", stage)
		if err != nil {
			return s, err
		}
		for task, c := range commits {
			if c != nil {
				s.Done[stage]++
				s.Add(&c.Account)
			} else if failures[task] != nil {
				s.Failures = append(s.Failures, *failures[task])
			}
		}
	}
	return s, nil
}
