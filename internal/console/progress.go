package console

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Progress is how far one activity is.
type Progress struct {
	// Activity is a word such as "reading". Nothing is shown without one.
	Activity string
	// Total is 0 if it is not known. Resumed is the part of Done that took no
	// time, and so is left out of the rate.
	Done, Resumed, Total int64
	// Bytes says that the numbers count bytes.
	Bytes bool
	// Detail is more text, such as "3/10 tasks".
	Detail string
}

// meter turns Progress into a rate and a time left.
type meter struct {
	activity string
	started  time.Time
	// seen is when the last Progress came; a new activity began about then.
	seen time.Time
}

func (m *meter) describe(p Progress, now time.Time, barWidth int) string {
	if m.activity != "" && m.activity != p.Activity {
		m.started = m.seen
	}
	m.activity, m.seen = p.Activity, now
	parts := []string{p.Activity}
	if p.Total > 0 {
		share := min(float64(p.Done)/float64(p.Total), 1)
		if filled := int(share * float64(barWidth)); barWidth > 0 {
			parts = append(parts, "["+strings.Repeat("=", filled)+strings.Repeat(" ", barWidth-filled)+"]")
		}
		parts = append(parts, fmt.Sprintf("%d%%", int(share*100)))
	}
	rate := float64(p.Done-p.Resumed) / now.Sub(m.started).Seconds()
	if p.Bytes {
		parts = append(parts, Bytes(p.Done), Bytes(int64(rate))+"/s")
	}
	if p.Total > p.Done && rate > 0 {
		parts = append(parts, Duration(float64(p.Total-p.Done)/rate)+" left")
	}
	if p.Detail != "" {
		parts = append(parts, p.Detail)
	}
	return strings.Join(parts, "  ")
}

// Bytes spells a size, as in "1.2 GB".
func Bytes(n int64) string { return humanize.Bytes(uint64(max(n, 0))) }

// Duration spells a number of seconds to about two digits.
func Duration(seconds float64) string {
	switch {
	case seconds < 10:
		return fmt.Sprintf("%.1f s", seconds)
	case seconds < 120:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds < 7200:
		return fmt.Sprintf("%.0f min", seconds/60)
	}
	return fmt.Sprintf("%.1f h", seconds/3600)
}

// Count spells a number of things, as in "1,200 pages".
func Count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}
