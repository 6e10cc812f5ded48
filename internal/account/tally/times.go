package tally

import "time"

// Times counts moments in steps, which widen as they grow many.
type Times struct {
	// A step is 1<<Shift milliseconds. Counts is keyed by steps since 1970.
	Shift  int
	Counts map[int64]int64
}

const maxSteps = 4096

// Span is an amount of work, and the time over which it was done.
type Span struct {
	From, To time.Time
	Amount   float64
}

// Add counts one moment.
func (t *Times) Add(moment time.Time) {
	if t.Counts == nil {
		t.Counts = map[int64]int64{}
	}
	t.Counts[moment.UnixMilli()>>t.Shift]++
	for len(t.Counts) > maxSteps {
		wider := make(map[int64]int64, maxSteps)
		for step, n := range t.Counts {
			wider[step>>1] += n
		}
		t.Shift, t.Counts = t.Shift+1, wider
	}
}

// Spans returns the steps that have a count, in no order.
func (t *Times) Spans() (spans []Span) {
	for step, n := range t.Counts {
		spans = append(spans, Span{time.UnixMilli(step << t.Shift), time.UnixMilli((step + 1) << t.Shift), float64(n)})
	}
	return spans
}
