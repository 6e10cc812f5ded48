package mapreduce_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/warcmill/warcmill/jobs"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

func ExampleRows() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	text := filepath.Join(dir, "text.parquet")
	config := mapreduce.Config{Inputs: []string{"../examples/sample.warc.gz"}, Output: text}
	if _, err := mapreduce.Run(context.Background(), jobs.Text(jobs.TextOptions{Main: true}), config); err != nil {
		fmt.Println(err)
	}

	type document struct {
		Language string
		Content  string `col:"text"`
	}
	lines := mapreduce.Aggregate(
		mapreduce.Spec{Name: "lines", Columns: []mapreduce.Column{{Name: "language"}, {Name: "lines"}}},
		mapreduce.Rows[document](),
		func(_ *mapreduce.Task, d document, emit func(string, int)) error {
			emit(d.Language, strings.Count(d.Content, "\n")+1)
			return nil
		},
		mapreduce.Sum)
	if _, err := mapreduce.Run(context.Background(), lines, mapreduce.Config{Inputs: []string{text}, Writer: os.Stdout}); err != nil {
		fmt.Println(err)
	}
	// Output:
	// {"language":"deu","lines":2}
	// {"language":"eng","lines":25}
}

type scored struct {
	URL   string
	Score *float64
	Votes uint8
	Seen  time.Time
}

var copyScored = mapreduce.Extract(mapreduce.Spec{Name: "copy"}, mapreduce.Rows[scored](), func(_ *mapreduce.Task, row scored, emit func(scored)) error {
	emit(row)
	return nil
})

func runOnRows(t *testing.T, job *mapreduce.Job, name, rows string, config mapreduce.Config) (string, mapreduce.Result, error) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile(name, []byte(rows), 0o666); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	config.Inputs, config.Writer, config.Format = []string{name}, &out, "csv"
	result, err := mapreduce.Run(t.Context(), job, config)
	return out.String(), result, err
}

func TestTypedRows(t *testing.T) {
	const rows = "extra,votes,url,score,seen\nx,1,http://a.test/,0.5,2024-03-01\nx,2,http://a.test/2,,\nx,300,http://a.test/3,1,\n" +
		"x,4,http://a.test/4,high,\ny,5,http://a.test/5,1,\nx,6,http://b.test/,1,\n"
	filter := mapreduce.Filter{Domains: []string{"a.test"}, Where: `extra == "x" && votes > 0`}
	got, result, err := runOnRows(t, copyScored, "a.csv", rows, mapreduce.Config{Filter: filter})
	const want = "url,score,votes,seen,file,offset,length\nhttp://a.test/,0.5,1,2024-03-01T00:00:00Z,a.csv,27,0\nhttp://a.test/2,,2,,a.csv,61,0\n"
	if err != nil || got != want || result.Skipped["where"] != 1 || result.Skipped["domain"] != 1 {
		t.Errorf("got %v, %+v and\n%s", err, result, got)
	}
	if damage := fmt.Sprint(result.Damage); !strings.Contains(damage, "line 4: column votes has 300") || !strings.Contains(damage, `line 5: column "score" is not of type float`) {
		t.Errorf("the damage is %s", damage)
	}
}

func TestJobsAndInputsThatDoNotFit(t *testing.T) {
	unasked := mapreduce.Extract(mapreduce.Spec{Name: "unasked"}, mapreduce.PagesWithColumns(0, "url"), func(_ *mapreduce.Task, p *page.Page, _ func(int)) error {
		_, _, err := p.Column("votes")
		return err
	})
	for want, job := range map[string]*mapreduce.Job{
		"copy: the rows have no column score; they have url, votes": copyScored,
		`reads the column "votes" without naming it`:                unasked,
		"a row is a struct": mapreduce.Extract(mapreduce.Spec{Name: "n"}, mapreduce.Rows[int](), func(*mapreduce.Task, int, func(int)) error { return nil }),
	} {
		if _, _, err := runOnRows(t, job, "a.csv", "url,votes\na,1\n", mapreduce.Config{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, _, err := runOnRows(t, copyScored, "a.warc", "WARC/1.1\r\n", mapreduce.Config{}); err == nil || !strings.Contains(err.Error(), "copy reads rows") {
		t.Errorf("an archive gives %v", err)
	}
}
