package mapreduce_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/warcmill/warcmill/commoncrawl"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/mapreduce/mapreducetest"
	"github.com/warcmill/warcmill/page"
)

type typedRow struct {
	URL   string
	Date  time.Time
	Parts []string
	Size  *int
}

var typedJob = mapreduce.Extract(mapreduce.Spec{Name: "typed", Doc: "Every type."}, mapreduce.Pages(page.Body),
	func(t *mapreduce.Task, p *page.Page, emit func(typedRow)) error {
		body, err := p.Body()
		if string(body) == "bad" {
			t.Warn(errors.New("a bad page"))
			return errors.New("no good")
		}
		row := typedRow{URL: p.URL(), Date: p.Date(), Parts: strings.Fields(string(body))}
		if len(body) > 0 {
			row.Size = new(len(body))
		}
		emit(row)
		return err
	})

var hostsJob = mapreduce.Aggregate(mapreduce.Spec{Name: "hosts", Columns: []mapreduce.Column{{Name: "host"}, {Name: "pages"}}}, mapreduce.Pages(0),
	func(_ *mapreduce.Task, p *page.Page, emit func(string, int)) error {
		emit(p.Host(), 1)
		return nil
	}, mapreduce.Sum)

func bodies(t *testing.T, texts ...string) []string {
	var pages []mapreducetest.Page
	for i, text := range texts {
		pages = append(pages, mapreducetest.Page{URL: fmt.Sprintf("https://h%d.test/%d", i%2, i), Body: text})
	}
	return mapreducetest.Write(t, pages...)
}

func TestRowsComeBackTyped(t *testing.T) {
	inputs := bodies(t, "a b", "", "=c")
	for _, output := range []string{"", "out", "out.parquet", "out.jsonl"} {
		config := mapreduce.Config{Inputs: inputs}
		if output != "" {
			config.Output = filepath.Join(t.TempDir(), output)
		}
		rows, result, err := mapreduce.Collect[typedRow](t.Context(), typedJob, config)
		if err != nil || len(rows) != 3 || result.Rows != 3 || (output == "") != (len(result.Parts) == 0) {
			t.Fatalf("%q: %v, %+v: %v", output, rows, result, err)
		}
		if !slices.Equal(rows[0].Parts, []string{"a", "b"}) || *rows[0].Size != 3 || rows[1].Size != nil || rows[2].Parts[0] != "=c" || rows[2].Date.Year() != 2025 {
			t.Errorf("%q: %+v", output, rows)
		}
		config.Overwrite = true
		pairs, _, err := mapreduce.Collect[mapreduce.Pair[string, int]](t.Context(), hostsJob, config)
		if want := []mapreduce.Pair[string, int]{{Key: "h0.test", Value: 2}, {Key: "h1.test", Value: 1}}; err != nil || !slices.Equal(pairs, want) {
			t.Errorf("%q: %v: %v", output, pairs, err)
		}
	}
	type located struct {
		mapreduce.Location
		URL string
	}
	rows, _, err := mapreduce.Collect[located](t.Context(), typedJob, mapreduce.Config{Inputs: inputs})
	if err != nil || rows[2].File != inputs[2] || rows[2].Length == 0 || rows[2].URL != "https://h0.test/2" {
		t.Errorf("%+v: %v", rows, err)
	}
}

// A CSV file guards its cells against spreadsheets, which must not show in the rows.
func TestRowsAreNotReturnedThroughAFormatThatChangesThem(t *testing.T) {
	config := mapreduce.Config{Inputs: bodies(t, "=c"), Output: filepath.Join(t.TempDir(), "out.csv")}
	if _, _, err := mapreduce.Collect[typedRow](t.Context(), typedJob, config); !errors.Is(err, mapreduce.ErrUsage) {
		t.Errorf("got %v", err)
	}
}

func TestAnErrorOfTheCallerEndsEach(t *testing.T) {
	enough, calls := errors.New("enough"), 0
	_, err := mapreduce.Each(t.Context(), typedJob, mapreduce.Config{Inputs: bodies(t, "a", "b", "c")}, func(typedRow) error {
		calls++
		return enough
	})
	if !errors.Is(err, enough) || calls != 1 {
		t.Errorf("%d calls, and %v", calls, err)
	}
}

func TestAPanicOfTheCallerIsNoDamage(t *testing.T) {
	result, err := mapreduce.Each(t.Context(), typedJob, mapreduce.Config{Inputs: bodies(t, "a", "b")}, func(typedRow) error { panic("oops") })
	if err == nil || !strings.Contains(err.Error(), "oops") || len(result.Damage) > 0 {
		t.Errorf("%+v, and %v", result, err)
	}
}

func TestWrongUsageCanBeTestedFor(t *testing.T) {
	inputs := bodies(t, "a")
	run := func(job *mapreduce.Job, config mapreduce.Config) error {
		_, _, err := mapreduce.Collect[struct{ URL string }](t.Context(), job, config)
		return err
	}
	_, _, wrongType := mapreduce.Collect[struct{ URL int }](t.Context(), typedJob, mapreduce.Config{Inputs: inputs})
	_, noOutput := mapreduce.Plan(t.Context(), typedJob, mapreduce.Config{Inputs: inputs})
	_, badShard := mapreduce.Work(t.Context(), typedJob, mapreduce.Config{Output: "x"}, mapreduce.Shard{Index: 2, Count: 2})
	for cause, err := range map[string]error{
		"no job":                  run(nil, mapreduce.Config{Inputs: inputs}),
		"no input":                run(typedJob, mapreduce.Config{}),
		"Workers":                 run(typedJob, mapreduce.Config{Inputs: inputs, Workers: -1}),
		"columns are host, pages": run(hostsJob, mapreduce.Config{Inputs: inputs}),
		"neither Inputs":          run(typedJob, mapreduce.Config{Inputs: inputs, Query: &commoncrawl.Query{Patterns: []string{"*"}}}),
		"has the type string":     wrongType,
		"Output":                  noOutput,
		"Count-1":                 badShard,
	} {
		if !errors.Is(err, mapreduce.ErrUsage) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", cause, err)
		}
	}
	if err := run(typedJob, mapreduce.Config{Inputs: []string{inputs[0] + ".gone"}}); err == nil || errors.Is(err, mapreduce.ErrUsage) {
		t.Errorf("a missing file gives %v", err)
	}
}

func TestCallbacks(t *testing.T) {
	config := mapreduce.Config{Inputs: bodies(t, "a", "bad", "c"), Output: filepath.Join(t.TempDir(), "out")}
	for _, isRepeat := range []bool{false, true} {
		var last mapreduce.Progress
		var damage []mapreduce.Damage
		var warnings []error
		config.OnProgress = func(p mapreduce.Progress) { last = p }
		config.OnDamage = func(d mapreduce.Damage) { damage = append(damage, d) }
		config.OnWarning = func(err error) { warnings = append(warnings, err) }
		result, err := mapreduce.Run(t.Context(), typedJob, config)
		if err != nil || len(damage) != 1 || !slices.Equal(damage, result.Damage) || result.AlreadyComplete != isRepeat {
			t.Errorf("told of %v, and got %+v: %v", damage, result, err)
		}
		if !isRepeat && (len(warnings) != 1 || !last.Bytes || last.Done != result.Bytes || last.Total != result.Bytes) {
			t.Errorf("the warnings are %v, and the last progress is %+v", warnings, last)
		}
	}
}

func TestPlanWorkFinishAndRead(t *testing.T) {
	ctx, dir := t.Context(), filepath.Join(t.TempDir(), "out")
	status, err := mapreduce.Plan(ctx, hostsJob, mapreduce.Config{Inputs: bodies(t, "a", "b", "c"), Output: dir, Partitions: 2})
	if want := []mapreduce.Stage{{Tasks: 3}, {Tasks: 2}}; err != nil || !slices.Equal(status.Stages, want) || status.Job != "hosts" {
		t.Fatalf("%+v: %v", status, err)
	}
	worker := mapreduce.Config{Output: dir}
	if _, err := mapreduce.Work(ctx, hostsJob, worker, mapreduce.Shard{Stage: 1}); !errors.Is(err, mapreduce.ErrUsage) {
		t.Errorf("reducing first gives %v", err)
	}
	type hostRow struct {
		Host  string
		Pages int
	}
	for _, shard := range []mapreduce.Shard{{Index: 1, Count: 2}, {Index: 0, Count: 2}, {Stage: 1}} {
		for row, err := range mapreduce.Read[hostRow](ctx, dir) {
			if err == nil {
				t.Errorf("an incomplete run gives %v", row)
			}
		}
		if _, err := mapreduce.Work(ctx, hostsJob, worker, shard); err != nil {
			t.Fatal(err)
		}
	}
	result, err := mapreduce.Finish(ctx, hostsJob, worker)
	status, statusErr := mapreduce.ReadStatus(ctx, dir)
	if err := errors.Join(err, statusErr); err != nil || result.Pages != 3 || len(result.Parts) != 2 || !status.Complete || status.Result.Rows != 2 {
		t.Fatalf("%+v and %+v: %v", result, status, err)
	}
	pages := 0
	for row, err := range mapreduce.Read[hostRow](ctx, dir) {
		if err != nil {
			t.Fatal(err)
		}
		pages += row.Pages
	}
	if pages != 3 {
		t.Errorf("read %d pages", pages)
	}
}

func TestReadIsLoud(t *testing.T) {
	name := filepath.Join(t.TempDir(), "rows.jsonl")
	if err := os.WriteFile(name, []byte("{\"n\":1}\n{\"n\":\n{\"n\":3}\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	var damaged, lacking error
	for _, err := range mapreduce.Read[struct{ N int }](t.Context(), name) {
		damaged = err
	}
	for _, err := range mapreduce.Read[struct{ M int }](t.Context(), name) {
		lacking = err
	}
	if damaged == nil || !errors.Is(lacking, mapreduce.ErrUsage) {
		t.Errorf("a damaged row gives %v, and a missing column %v", damaged, lacking)
	}
}

func TestAJobDescribesItself(t *testing.T) {
	columns, err := typedJob.Columns()
	var got []string
	for _, c := range columns {
		got = append(got, c.Name)
	}
	if err != nil || strings.Join(got, " ") != "url date parts size file offset length" || columns[1].Type != mapreduce.Time || columns[3].Type != mapreduce.Int {
		t.Errorf("%+v: %v", columns, err)
	}
	if typedJob.Name() != "typed" || typedJob.Doc() != "Every type." {
		t.Errorf("%s: %s", typedJob.Name(), typedJob.Doc())
	}
}
