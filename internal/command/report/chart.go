package report

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/account/tally"
)

const (
	maxColumns = 60
	// A pause is left out of a chart if it is this long, and a tenth of the whole.
	minPause = 10 * time.Minute
)

// A chart is a rate over time. Its lengths are percentages.
type chart struct {
	From, To  string
	Top, Half string
	Columns   []column
	// Pauses are where time is left out.
	Pauses []float64
}

type column struct {
	X, Y, Width, Height float64
	Rate                string
}

// throughput charts spans in so many columns. spell puts an amount per second into words.
func throughput(spans []tally.Span, columns int, spell func(rate float64) string) section {
	s := section{ID: "throughput", Title: "Throughput"}
	line := layOut(spans)
	if line.length <= 0 {
		s.Note = "There are no times to show."
		return s
	}
	rates := line.rates(columns)
	top := roundUp(slices.Max(rates))
	s.Chart = &chart{From: moment(line.from), To: moment(line.to), Top: spell(top), Half: spell(top / 2)}
	width, mean := 100/float64(columns), 0.0
	for i, rate := range rates {
		height := percent(rate, top)
		s.Chart.Columns = append(s.Chart.Columns, column{(float64(i) + 0.08) * width, 100 - height, 0.84 * width, height, spell(rate)})
		mean += rate / float64(columns)
	}
	s.Note = fmt.Sprintf("%s on average, over %s.", spell(mean), duration(line.length))
	for _, at := range line.pauses {
		s.Chart.Pauses = append(s.Chart.Pauses, 100*at/line.length)
	}
	if len(line.pauses) > 0 {
		s.Note += fmt.Sprintf(" Left out, where the line is dashed: %s of %s in all.", account.Count(int64(len(line.pauses)), "pause"), duration(line.paused))
	}
	return s
}

func duration(seconds float64) string {
	if seconds < 1 {
		return fmt.Sprintf("%.0f ms", math.Ceil(1000*seconds))
	}
	return account.Duration(seconds)
}

// roundUp returns a top for the axis whose half is a round number too.
func roundUp(peak float64) float64 {
	if peak <= 0 {
		return 2
	}
	unit := math.Pow(10, math.Floor(math.Log10(peak)))
	if peak > 2*unit {
		return unit * math.Ceil(peak/unit)
	}
	return unit / 5 * math.Ceil(5*peak/unit)
}

// A timeline has its spans in seconds of work, so that a run which was resumed
// the next day is not two slivers with nothing between them.
type timeline struct {
	from, to       time.Time
	spans          []stretch
	length, paused float64
	pauses         []float64
}

type stretch struct{ from, to, amount float64 }

// layOut puts spans on a timeline. It sorts them in place.
func layOut(spans []tally.Span) (line timeline) {
	if len(spans) == 0 {
		return line
	}
	slices.SortFunc(spans, func(a, b tally.Span) int { return a.From.Compare(b.From) })
	line.from = spans[0].From
	line.to = slices.MaxFunc(spans, func(a, b tally.Span) int { return a.To.Compare(b.To) }).To
	long := max(minPause, line.to.Sub(line.from)/10).Seconds()
	for _, span := range spans {
		start := span.From.Sub(line.from).Seconds() - line.paused
		if gap := start - line.length; gap >= long {
			line.paused += gap
			line.pauses = append(line.pauses, line.length)
			start = line.length
		}
		// A clock can stand still or be set back.
		end := start + max(span.To.Sub(span.From), time.Microsecond).Seconds()
		line.spans = append(line.spans, stretch{start, end, span.Amount})
		line.length = max(line.length, end)
	}
	return line
}

// rates spreads each amount evenly over its time.
func (line *timeline) rates(columns int) []float64 {
	rates, width := make([]float64, columns), line.length/float64(columns)
	for _, s := range line.spans {
		for i := int(s.from / width); i < columns && float64(i)*width < s.to; i++ {
			overlap := min(s.to, float64(i+1)*width) - max(s.from, float64(i)*width)
			rates[i] += s.amount * max(overlap, 0) / (s.to - s.from) / width
		}
	}
	return rates
}
