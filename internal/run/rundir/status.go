package rundir

import "context"

// Status is where a run stands.
type Status struct {
	Plan *Plan
	// Complete says that _SUCCESS is written.
	Complete bool
	// Done is the number of committed tasks in each stage.
	Done []int
	// Stage is the first with tasks left, or else len(Done). Pace is its pace.
	Stage int
	Pace  Pace
	// Account covers the committed tasks.
	Account
	// Failures are of tasks that are still not committed, or were rejected.
	Failures []Failure
}

// State is complete, failed or incomplete.
func (s *Status) State() string {
	switch {
	case s.Complete:
		return "complete"
	case len(s.Failures) > 0:
		return "failed"
	}
	return "incomplete"
}

// Status reads the directory and changes nothing.
func (d *Dir) Status(ctx context.Context) (s Status, err error) {
	if err := d.loadExisting(ctx); err != nil {
		return s, err
	}
	s.Plan = d.Plan
	if s.Complete, err = d.exists(ctx, d.name(successName)); err != nil {
		return s, err
	}
	if s.Complete {
		if m, err := d.Manifest(ctx); err != nil {
			return s, err
		} else if m != nil {
			s.Done, s.Stage, s.Account = d.Plan.Tasks, len(d.Plan.Tasks), m.Account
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
			}
			if f := failures[task]; f != nil && (c == nil || f.Rejected) {
				s.Failures = append(s.Failures, *f)
			}
		}
		if s.Stage == stage && s.Done[stage] == len(commits) {
			s.Stage++
		} else if s.Stage == stage {
			s.Pace = paceOf(commits)
		}
	}
	return s, nil
}
