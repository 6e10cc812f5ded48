package jobs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// skipUnlessHTML counts any other page as passed over, and reports that it did.
func skipUnlessHTML(t *mapreduce.Task, p *page.Page) bool {
	if !p.IsHTML() {
		t.Skip("not-html")
	}
	return !p.IsHTML()
}

// skipUnlessText is like skipUnlessHTML, but lets plain text pass too.
func skipUnlessText(t *mapreduce.Task, p *page.Page) bool {
	hasText := p.IsHTML() || p.IsText()
	if !hasText {
		t.Skip("not-text")
	}
	return !hasText
}

// scratch returns a function that gives each worker an S of its own, which
// starts as the zero value.
func scratch[S any]() func(*mapreduce.Task) *S {
	state := mapreduce.PerWorker(func() (*S, error) { return new(S), nil }, nil)
	return func(t *mapreduce.Task) *S {
		s, _ := state(t) // only setup can fail
		return s
	}
}

// listed returns the values of a flag that is repeated or has commas, each
// once, or else the fallback.
func listed(given []string, fallback ...string) (values []string) {
	for value := range strings.SplitSeq(strings.Join(given, ","), ",") {
		if value = strings.TrimSpace(value); value != "" {
			values = append(values, value)
		}
	}
	if len(values) == 0 {
		return fallback
	}
	return distinct(values)
}

// distinct returns values without their repeats.
func distinct(values []string) []string {
	seen := make(map[string]bool, len(values))
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		repeat := seen[value]
		seen[value] = true
		return repeat
	})
}

// pageCells is a row whose columns the user chooses.
type pageCells struct {
	URL    string
	Fields mapreduce.Cells
}

// locationColumns are added to each row that is drawn from one page.
var locationColumns = []mapreduce.Column{
	{Name: "file", Doc: "the archive"},
	{Name: "offset", Doc: "where the record starts in the archive as stored", Type: mapreduce.Int},
	{Name: "length", Doc: "its stored length", Type: mapreduce.Int},
}

// checkNames refuses columns that SQL would not tell apart from each other or
// from those that are added.
func checkNames(columns []mapreduce.Column, added ...mapreduce.Column) error {
	var taken []string
	for _, c := range slices.Concat(added, columns) {
		name := strings.ToLower(c.Name)
		if slices.Contains(taken, name) {
			return fmt.Errorf("the result would have two columns named %s; choose another name", c.Name)
		}
		taken = append(taken, name)
	}
	return nil
}

// withRequiredOptions is WithOptions for a job that its defaults cannot build.
// Help then shows the declared columns, so it is given the location's too.
func withRequiredOptions[O any](spec mapreduce.Spec, defaults O, build func(mapreduce.Spec, O) (*mapreduce.Job, error)) *mapreduce.Job {
	shown := spec
	shown.Columns = slices.Concat(spec.Columns, locationColumns)
	return mapreduce.WithOptions(shown, defaults, func(_ mapreduce.Spec, o O) (*mapreduce.Job, error) { return build(spec, o) })
}
