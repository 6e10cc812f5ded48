package rundir

import "time"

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
	// Job holds the job's own counters.
	Job map[string]int64 `json:"job,omitempty"`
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
}

// Skip adds n to a reason.
func (c *Counters) Skip(reason string, n int64) { increase(&c.Skipped, reason, n) }

// Count adds n to one of the job's counters.
func (c *Counters) Count(name string, n int64) { increase(&c.Job, name, n) }

func increase(counts *map[string]int64, name string, n int64) {
	if *counts == nil {
		*counts = map[string]int64{}
	}
	(*counts)[name] += n
}

// Damage is a place in the input that could not be used.
type Damage struct {
	File   string `json:"file"`
	Offset int64  `json:"offset"`
	Cause  string `json:"cause"`
}

// Timing says when work was done. Unlike counters, it differs between runs.
type Timing struct {
	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished"`
	// BusySeconds is the time that workers spent other than waiting for input.
	BusySeconds float64 `json:"busy_seconds"`
}

// Add widens t to cover u.
func (t *Timing) Add(u Timing) {
	if t.Started.IsZero() || u.Started.Before(t.Started) {
		t.Started = u.Started
	}
	if u.Finished.After(t.Finished) {
		t.Finished = u.Finished
	}
	t.BusySeconds += u.BusySeconds
}

// Account is what a task, or a whole run, did.
type Account struct {
	Counters Counters `json:"counters"`
	Damage   []Damage `json:"damage,omitempty"`
	Timing   Timing   `json:"timing"`
	Leaders  Leaders  `json:"leaders,omitzero"`
}

// Add adds b to a.
func (a *Account) Add(b *Account) {
	a.Counters.Add(&b.Counters)
	a.Damage = append(a.Damage, b.Damage...)
	a.Timing.Add(b.Timing)
	a.Leaders.Add(&b.Leaders)
}
