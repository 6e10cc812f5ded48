package engine_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/jobs"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// rowFacts shows all that a page has of its row, and fails on some.
var rowFacts = mapreduce.Extract(mapreduce.Spec{Name: "facts"}, mapreduce.Pages(page.Text),
	func(t *mapreduce.Task, p *page.Page, emit func(string)) error {
		text, err := p.Text()
		if strings.Contains(text, "number 77 ") {
			return errors.New("an unlucky number")
		}
		emit(fmt.Sprintf("%s %s %.20s %d", p.ID(), p.URL(), text, t.ItemID().Offset))
		return err
	})

func textRows(t *testing.T, format table.Format, rows, padding int) []byte {
	var file bytes.Buffer
	w, err := table.NewWriter(&file, format, []table.Column{{Name: "url"}, {Name: "text"}}, table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i := range rows {
		text := fmt.Appendf(nil, "number %d of %d %s", i, i%7, strings.Repeat("x ", padding))
		err = errors.Join(err, w.Write([]table.Cell{{Text: fmt.Appendf(nil, "http://site%d.test/%d", i%5, i)}, {Text: text}}))
	}
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func writeRows(t *testing.T, name string, data []byte) string {
	name = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(name, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return name
}

func withBadLines(data []byte) []byte {
	lines := bytes.SplitAfter(data, []byte("\n"))
	for i := 40; i < len(lines); i += 150 {
		lines[i] = []byte("{\"url\": broken,b,c,d\n")
	}
	return bytes.Join(lines, nil)
}

func gzipped(data []byte) []byte {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, _ = w.Write(data) // A buffer cannot fail.
	_ = w.Close()
	return file.Bytes()
}

func TestRowsGiveTheSameWithAnyWorkers(t *testing.T) {
	lines := withBadLines(textRows(t, table.JSONL, 500, 20))
	for name, c := range map[string]struct {
		data           []byte
		pieceSize      int64
		tasks, damaged int
	}{
		"pieces.jsonl":    {lines, 2000, 1, 5},
		"shares.jsonl":    {lines, 300, 5, 5},
		"batches.csv":     {withBadLines(textRows(t, table.CSV, 500, 20)), 2000, 1, 5},
		"whole.jsonl.gz":  {gzipped(lines), 2000, 1, 5},
		"batches.parquet": {textRows(t, table.Parquet, 500, 20), 2000, 1, 1},
		"shares.arrow":    {textRows(t, table.Arrow, 500, 6000), 90_000, 2, 1},
		"pieces.arrow":    {textRows(t, table.Arrow, 500, 14000), 1 << 20, 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			tr := trial{job: rowFacts, result: "out", inputs: []string{writeRows(t, name, c.data)}, config: engine.Config{PieceSize: c.pieceSize}}
			var want outcome
			for _, tr.workers = range []int{1, 2, 3, 7} {
				dir := t.TempDir()
				result, err := tr.run(dir, nil)
				got := outcomeOf(t, dir, result, err)
				if tr.workers == 1 {
					want = got
				}
				mustEqual(t, fmt.Sprint(tr.workers, " workers"), got, want)
			}
			n := want.Counters
			if len(want.Parts) != c.tasks || n.Damaged != int64(c.damaged) || n.Rows+n.Damaged != 500 || n.Files != 1 || n.Bytes != int64(len(c.data)) {
				t.Errorf("%d parts count %+v", len(want.Parts), n)
			}
			causes := fmt.Sprint(want.Damage)
			place := map[string]string{".csv": "line 79", ".parquet": "row 78", ".arrow": "row 78"}[filepath.Ext(name)]
			if !strings.Contains(causes, cmp.Or(place, "line 78")+": an unlucky") || c.damaged > 1 && !strings.Contains(causes, "line 491: ") {
				t.Errorf("the damage is %s", causes)
			}
		})
	}
}

func TestRowsCutShortAreDamage(t *testing.T) {
	data := gzipped(textRows(t, table.JSONL, 40_000, 10))
	tr := trial{job: pageURLs, result: "out", inputs: []string{writeRows(t, "cut.jsonl.gz", data[:len(data)-500])}, config: engine.Config{PieceSize: 100_000}}
	var outcomes []outcome
	for _, tr.workers = range []int{1, 3} {
		dir := t.TempDir()
		result, err := tr.run(dir, nil)
		outcomes = append(outcomes, outcomeOf(t, dir, result, err))
	}
	if o := outcomes[0]; !reflect.DeepEqual(o, outcomes[1]) || o.Counters.Rows < 39_000 || len(o.Damage) != 1 || !strings.Contains(o.Damage[0].Cause, "cut short") {
		t.Errorf("the counters are %+v and the damage is %v", o.Counters, o.Damage)
	}
}

func TestARunThatCanGrowKeepsALargeFileWholeWhenRepeated(t *testing.T) {
	inputs := []string{writeRows(t, "large.jsonl", textRows(t, table.JSONL, 50, 1))}
	tr := trial{job: rowFacts, result: "out", inputs: inputs, config: engine.Config{PieceSize: 40, Append: true}}
	dir := t.TempDir()
	if _, err := tr.run(dir, nil); err != nil {
		t.Fatal(err)
	}
	tr.config.Append = false
	if result, err := tr.run(dir, nil); err != nil || !result.AlreadyComplete {
		t.Errorf("the repeat gives %+v, %v", result, err)
	}
}

func TestFaultAtEveryStorageOperationOverRows(t *testing.T) {
	testenv.Slow(t)
	upstream := newTrial(t, jobs.Text(jobs.TextOptions{}), "text")
	upstream.config.Output.Format = "parquet"
	dir := t.TempDir()
	if _, err := upstream.run(dir, nil); err != nil {
		t.Fatal(err)
	}
	inputs := []string{filepath.Join(dir, "text"), writeRows(t, "more.jsonl", withBadLines(textRows(t, table.JSONL, 50, 1)))}
	for name, tr := range map[string]trial{
		"words":  {job: jobs.Words(jobs.WordsOptions{}), result: "out", workers: 1, inputs: inputs, config: engine.Config{Partitions: 2}},
		"shares": {job: rowFacts, result: "out", workers: 1, inputs: inputs, config: engine.Config{PieceSize: 40}},
	} {
		for mode, f := range map[string][2]bool{"death": {false, true}, "one failure": {false, false}, "lost reply": {true, false}} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				result, err := tr.run(dir, nil)
				want := outcomeOf(t, dir, result, err)
				if want.Counters.Files != 4 || want.Counters.Damaged != 1 || want.Counters.Rows == 0 {
					t.Fatalf("the undisturbed run counts %+v", want.Counters)
				}
				for at := 1; tr.strikeRows(t, &fault{at: at, takesEffect: f[0], lasts: f[1]}, want); at++ {
					if at > 1000 {
						t.Fatal("the operations do not end")
					}
				}
			})
		}
	}
}

// strikeRows reports whether the run came as far as the fault.
func (tr trial) strikeRows(t *testing.T, f *fault, want outcome) bool {
	dir := t.TempDir()
	result, err := tr.run(dir, f.around)
	if err != nil && !errors.Is(err, errInjected) {
		t.Fatalf("operation %d: the error %q hides its cause", f.at, err)
	}
	if err != nil {
		tr.workers = 3
		result, err = tr.run(dir, nil)
	}
	mustEqual(t, fmt.Sprint("operation ", f.at), outcomeOf(t, dir, result, err), want)
	return f.seen >= f.at
}
