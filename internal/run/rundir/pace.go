package rundir

import "time"

// paceWindow is how far before the latest commit others count towards the pace.
// It keeps a pause, or a fleet of another size, from distorting it for long.
const paceWindow = 10 * time.Minute

// Pace is how fast a stage has lately been going, by the workers' clocks.
type Pace struct {
	TasksPerSecond float64
	// BytesPerSecond counts input, so it is zero after the first stage.
	BytesPerSecond float64
}

// paceOf returns the zero Pace if no task is committed.
func paceOf(commits []*Commit) Pace {
	var all Timing
	for _, c := range commits {
		if c != nil {
			all.Add(c.Timing)
		}
	}
	var recent Timing
	var tasks, bytes float64
	for _, c := range commits {
		if c != nil && all.Finished.Sub(c.Timing.Finished) <= paceWindow {
			recent.Add(c.Timing)
			tasks, bytes = tasks+1, bytes+float64(c.Counters.Bytes)
		}
	}
	seconds := recent.Finished.Sub(recent.Started).Seconds()
	if seconds <= 0 {
		return Pace{}
	}
	return Pace{tasks / seconds, bytes / seconds}
}

// SecondsLeft estimates how long the present stage will take, if it can.
func (s *Status) SecondsLeft() (seconds float64, known bool) {
	if s.Pace.TasksPerSecond == 0 {
		return 0, false
	}
	return float64(s.Plan.Tasks[s.Stage]-s.Done[s.Stage]) / s.Pace.TasksPerSecond, true
}
