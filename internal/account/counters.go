package account

import "math"

// Counters account for the input. They add up over tasks, and do not depend on
// workers or interruptions.
type Counters struct {
	Files int64 `json:"files"`
	// Bytes counts the input as stored.
	Bytes   int64 `json:"bytes"`
	Records int64 `json:"records"`
	// Pages counts the captures that a page job took.
	Pages   int64 `json:"pages"`
	Rows    int64 `json:"rows"`
	Damaged int64 `json:"damaged"`
	// Skipped counts what was passed over on purpose, by reason.
	Skipped map[string]int64 `json:"skipped,omitempty"`
	// Job holds the counters that are a job's or a command's own.
	Job map[string]int64 `json:"job,omitempty"`
	// Funnel is zero unless the job filters in steps.
	Funnel Funnel `json:"funnel,omitzero"`
}

// Add adds d to c.
func (c *Counters) Add(d *Counters) {
	c.Files += d.Files
	c.Bytes += d.Bytes
	c.Records += d.Records
	c.Pages += d.Pages
	c.Rows += d.Rows
	c.Damaged += d.Damaged
	for reason, n := range d.Skipped {
		c.Skip(reason, n)
	}
	for name, n := range d.Job {
		c.Count(name, n)
	}
	c.Funnel.Add(&d.Funnel)
}

// Skip adds n to a reason.
func (c *Counters) Skip(reason string, n int64) { increase(&c.Skipped, reason, n) }

// Count adds n to one of the job's counters.
func (c *Counters) Count(name string, n int64) { increase(&c.Job, name, n) }

func increase(counts *map[string]int64, name string, n int64) {
	if *counts == nil {
		*counts = map[string]int64{}
	}
	(*counts)[name] = Plus((*counts)[name], n)
}

// Plus adds to a counter, which stops at the end of its range and never wraps.
func Plus(counter, n int64) int64 {
	switch sum := counter + n; {
	case n > 0 && sum < counter:
		return math.MaxInt64
	case n < 0 && sum > counter:
		return math.MinInt64
	default:
		return sum
	}
}

// Log is what came of reading some input. It is for one goroutine.
type Log struct {
	Counters Counters `json:"counters"`
	Damage   []Damage `json:"damage,omitempty"`
}

// endsWith reports whether the last n places are in file. A file's places lie
// together, so the first of them tells.
func (l *Log) endsWith(n int, file string) bool {
	return len(l.Damage) >= n && l.Damage[len(l.Damage)-n].File == file
}
