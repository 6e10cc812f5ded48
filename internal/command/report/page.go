package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/warcmill/warcmill/internal/account"
)

// maxRows is the length of a list. What lies beyond it is summed up.
const maxRows = 20

// A tone is a colour, and a class of the style sheet.
type tone string

const (
	plain tone = "plain"
	good  tone = "good"
	warn  tone = "warn"
	bad   tone = "bad"
	idle  tone = "idle"
	other tone = "other"
)

// always gives every bar of a list the tone t.
func (t tone) always(string) tone { return t }

type page struct {
	Title   string `json:"title"`
	Dir     string `json:"-"`
	Written string `json:"-"`

	Verdict     string   `json:"verdict"`
	Explanation string   `json:"explanation"`
	Tone        tone     `json:"-"`
	Progress    []bar    `json:"progress"`
	Legend      []piece  `json:"-"`
	Figures     []figure `json:"figures"`

	Sections []section `json:"sections"`
}

type figure struct {
	Value string `json:"value"`
	Name  string `json:"name"`
}

func counted(n int64, noun string) figure {
	value, name, _ := strings.Cut(account.Count(n, noun), " ")
	return figure{value, name}
}

// A section has a Chart, or Bars, or Rows, or only its Note.
type section struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Note  string `json:"note,omitempty"`
	Chart *chart `json:"-"`
	// Heads name the cells of Bars or Rows. For Bars, the last is the value's.
	Heads  []string   `json:"heads,omitempty"`
	Bars   []bar      `json:"bars,omitempty"`
	Legend []piece    `json:"-"`
	Rows   [][]string `json:"rows,omitempty"`
}

type bar struct {
	Cells  []string `json:"cells"`
	Value  string   `json:"value"`
	Pieces []piece  `json:"-"`
}

// A piece of a bar is measured in percent.
type piece struct {
	Name     string
	Tone     tone
	X, Width float64
}

// percent keeps whatever is not zero wide enough to see.
func percent(part, whole float64) float64 {
	if part <= 0 || whole <= 0 {
		return 0
	}
	return min(max(100*part/whole, 0.4), 100)
}

func countBar(label string, n, most int64, t tone) bar {
	return bar{[]string{label}, humanize.Comma(n), []piece{{Tone: t, Width: percent(float64(n), float64(most))}}}
}

// addCounts adds s with a bar for each count, unless there are none. The largest
// come first, and those beyond maxRows share one last bar.
func (p *page) addCounts(s section, counts map[string]int64, toneOf func(name string) tone) {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	if len(names) == 0 {
		return
	}
	shown := min(len(names), maxRows)
	var rest int64
	for _, name := range names[shown:] {
		rest += counts[name]
	}
	most := max(counts[names[0]], rest)
	for _, name := range names[:shown] {
		s.Bars = append(s.Bars, countBar(name, counts[name], most, toneOf(name)))
	}
	if shown < len(names) {
		s.Bars = append(s.Bars, countBar(humanize.Comma(int64(len(names)-shown))+" more", rest, most, idle))
	}
	p.Sections = append(p.Sections, s)
}

// someOf is the note of a list that shows only some of its items, such as the "first".
func someOf(which string, shown int, all int64) string {
	if int64(shown) >= all {
		return ""
	}
	return "The " + which + " " + humanize.Comma(int64(shown)) + " of " + humanize.Comma(all) + "."
}
