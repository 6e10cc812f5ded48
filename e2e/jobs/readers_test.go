package jobs

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/tabletest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

const (
	duckLocation  = ", file VARCHAR, offset BIGINT, length BIGINT"
	arrowLocation = ", file string, offset int64, length int64"
)

func expectSchema(t *testing.T, reader string, got []string, want string) {
	t.Helper()
	if strings.Join(got, ", ") != want {
		t.Errorf("%s sees %s, want %s", reader, strings.Join(got, ", "), want)
	}
}

func expectSame[R any](t *testing.T, reader string, got, want []R) {
	t.Helper()
	if len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
		t.Errorf("%s reads %.200v, want %.200v", reader, got, want)
	}
}

// readsBack checks a job's Parquet directory and Arrow file against its JSONL,
// in the columns of R.
func readsBack[R any](args string, rows int, duck, arrow string) func(*testing.T) {
	return func(t *testing.T) {
		t.Parallel()
		sh, command := withExamples(t), "run "+args+" sample.warc.gz"
		want := clitest.Rows[R](t, sh.Run(0, words(command)...).Stdout)
		if len(want) != rows {
			t.Fatalf("got %d rows, want %d", len(want), rows)
		}
		sh.Run(0, words(command+" -o out --format parquet")...)
		sh.Run(0, words(command+" -o out.arrow")...)
		query := "FROM " + tabletest.Quote(sh.Path("out/*.parquet"))
		expectSchema(t, "DuckDB", tabletest.DuckDBSchema(t, query), duck)
		expectSame(t, "DuckDB", tabletest.DuckDB[R](t, query), want)
		for _, name := range []string{"out", "out.arrow"} {
			columns, got := tabletest.PyArrow[R](t, sh.Path(name))
			for i := range columns { // the two formats name a list's elements differently
				columns[i] = strings.Replace(columns[i], "<item: ", "<element: ", 1)
			}
			expectSchema(t, "pyarrow in "+name, columns, arrow)
			expectSame(t, "pyarrow in "+name, got, want)
		}
	}
}

func TestColumnarOutput(t *testing.T) {
	testenv.Program(t, "python3")
	type text struct {
		ID, URL, Title, Language, Text, File string
		Offset, Length                       int64
	}
	const duckText = "id VARCHAR, url VARCHAR, date TIMESTAMP WITH TIME ZONE, title VARCHAR, language VARCHAR, text VARCHAR" + duckLocation
	const arrowText = "id string, url string, date timestamp[us, tz=UTC], title string, language string, text string" + arrowLocation
	t.Run("text", readsBack[text]("text", 9, duckText, arrowText))
	t.Run("empty", readsBack[text]("text --domain nowhere.test", 0, duckText, arrowText))
	t.Run("count", readsBack[struct {
		Status, Count int64
		Server        string
	}]("count --by status,header:Server", 4, "status BIGINT, server VARCHAR, count BIGINT", "status int64, server string, count int64"))
	t.Run("empty shuffle", readsBack[struct{}]("words --min-pages 99", 0, "word VARCHAR, count BIGINT, pages BIGINT", "word string, count int64, pages int64"))
	t.Run("jsonld", readsBack[struct {
		Types    []string
		Repaired bool
	}]("jsonld --nested", 2, "url VARCHAR, type VARCHAR, types VARCHAR[], item JSON, repaired BOOLEAN"+duckLocation,
		"url string, type string, types list<element: string>, item extension<arrow.json>, repaired bool"+arrowLocation))
	t.Run("exec", readsBack[struct{ Words, Lines float64 }]("exec --script length.py --columns words:int,lines:float", 9,
		"url VARCHAR, words BIGINT, lines DOUBLE"+duckLocation, "url string, words int64, lines double"+arrowLocation))
}

func TestSingleFilesOfRealLinks(t *testing.T) {
	type link struct {
		URL, Target, Text, Rel, Element string
		Offset                          int64
	}
	sh := clitest.New(t)
	command := []string{"run", "links", filepath.Join(testenv.Shared(t, "corpus"), "pages-0000[01].warc.gz"), "--external", "--element", "a"}
	want := clitest.Rows[link](t, sh.Run(0, command...).Stdout)
	if len(want) < 10_000 {
		t.Fatalf("got %d rows", len(want))
	}
	for _, name := range words("links.parquet links.jsonl.gz links.jsonl.zst links.csv.gz links.csv.zst") {
		args := []string{"-o", name}
		if strings.Contains(name, ".csv") {
			args = append(args, "--raw-cells")
		}
		sh.Run(0, slices.Concat(command, args)...)
		expectSame(t, "DuckDB in "+name, tabletest.DuckDB[link](t, "FROM "+tabletest.Quote(sh.Path(name))), want)
	}
}

func TestLargeAndSmallTasksMakeOneParquetFile(t *testing.T) {
	type link struct {
		URL, Target, Text, File string
		Offset                  int64
	}
	sh, corpus := withExamples(t), testenv.Shared(t, "corpus")
	sh.Run(0, words("convert sample.warc.gz -o again.warc.gz")...)
	command := []string{"run", "links", filepath.Join(corpus, "pages-00000.warc.gz"), "sample.warc.gz", "again.warc.gz", filepath.Join(corpus, "pages-00001.warc.gz")}
	want := clitest.Rows[link](t, sh.Run(0, command...).Stdout)
	for _, workers := range words("1 3") {
		sh.Run(0, slices.Concat(command, []string{"--workers", workers, "-o", workers + ".parquet"})...)
	}
	one, _ := os.ReadFile(sh.Path("1.parquet"))
	three, _ := os.ReadFile(sh.Path("3.parquet"))
	if !bytes.Equal(one, three) {
		t.Error("the bytes depend on the workers")
	}
	name := tabletest.Quote(sh.Path("1.parquet"))
	expectSame(t, "DuckDB", tabletest.DuckDB[link](t, "FROM "+name), want)
	_, got := tabletest.PyArrow[link](t, sh.Path("1.parquet"))
	expectSame(t, "pyarrow", got, want)
	expectSame(t, "export", clitest.Rows[link](t, sh.Run(0, words("export 1.parquet --format jsonl")...).Stdout), want)
	// The small tasks share a row group.
	type groups struct{ Count int }
	expectSame(t, "DuckDB", tabletest.DuckDB[groups](t, "SELECT count(DISTINCT row_group_id) AS count FROM parquet_metadata("+name+")"), []groups{{3}})
}
