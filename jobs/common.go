package jobs

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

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

// perWorker returns a function that gives each worker its own copy of initial,
// for memory that is reused from page to page.
func perWorker[S any](initial S) func(*mapreduce.Task) *S {
	state := mapreduce.PerWorker(func() (*S, error) { return new(initial), nil }, nil)
	return func(t *mapreduce.Task) *S {
		s, _ := state(t) // only setup can fail
		return s
	}
}

// listed returns the values of a flag that is repeated or has commas, each
// once, or else the fallback.
func listed(given []string, fallback ...string) (values []string) {
	for value := range strings.SplitSeq(strings.Join(given, ","), ",") {
		value = strings.TrimSpace(value)
		if value != "" {
			values = append(values, value)
		}
	}
	if len(values) == 0 {
		return fallback
	}
	return distinct(values)
}

// cutName splits NAME=VALUE. The = in a[href=x] or a == b ends no name, and then
// the name is empty.
func cutName(text string) (name, value string) {
	name, value, found := strings.Cut(text, "=")
	name = strings.TrimSpace(name)
	isOdd := func(r rune) bool { return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if !found || name == "" || strings.HasPrefix(value, "=") || strings.ContainsFunc(name, isOdd) {
		return "", strings.TrimSpace(text)
	}
	return name, strings.TrimSpace(value)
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

// locationColumns returns those that are added to each row that is drawn from one page.
func locationColumns() (columns []mapreduce.Column) {
	types := map[reflect.Kind]mapreduce.ColumnType{reflect.String: mapreduce.Text, reflect.Int64: mapreduce.Int}
	for f := range reflect.TypeFor[mapreduce.Location]().Fields() {
		columns = append(columns, mapreduce.Column{Name: strings.ToLower(f.Name), Doc: f.Tag.Get("doc"), Type: types[f.Type.Kind()]})
	}
	return columns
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

// withRequiredOptions is WithOptions for a job that cannot be built from its
// defaults. Help then shows only the declared columns, so the location's are added.
func withRequiredOptions[O any](spec mapreduce.Spec, defaults O, build func(mapreduce.Spec, O) (*mapreduce.Job, error)) *mapreduce.Job {
	shown := spec
	shown.Columns = slices.Concat(spec.Columns, locationColumns())
	return mapreduce.WithOptions(shown, defaults, func(given mapreduce.Spec, o O) (*mapreduce.Job, error) {
		given.Columns = spec.Columns
		return build(given, o)
	})
}
