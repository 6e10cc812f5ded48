package serve_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

func (a app) rowsOf(list answer) (rows []answer) {
	a.t.Helper()
	must(a.t, json.Unmarshal(list.Rows, &rows))
	return rows
}

func TestRowsAreThoseOfTheResult(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	for i := range 3 {
		sh.Write(fmt.Sprintf("in/%d.warc.gz", i), fixture.Archive(fixture.Site(i, 5+i)...))
	}
	for _, format := range words("jsonl csv parquet") {
		sh.Run(0, words("run links in -o "+format+" --format "+format)...)
	}
	want := clitest.Rows[map[string]json.RawMessage](t, sh.Run(0, words("export jsonl")...).Stdout)
	if !sh.Exists("jsonl/part-00002.jsonl") {
		t.Fatal("no page would span parts")
	}
	a := serve(t, sh, "jsonl csv parquet")
	for _, format := range words("jsonl csv parquet") {
		seen := 0
		for path := "/dirs/" + format + "/rows?limit=7"; path != ""; {
			list := a.ask(path)
			for _, row := range a.rowsOf(list) {
				for i, column := range list.Columns {
					if got, want := string(row.Cells[i]), string(want[seen][column.Name]); got != want {
						t.Fatalf("in %s, row %d has the %s %s, want %s", format, seen+1, column.Name, got, want)
					}
				}
				seen++
			}
			path = list.Next
		}
		if seen != len(want) {
			t.Errorf("%s has %d rows, want %d", format, seen, len(want))
		}
	}
	a.refuses("/dirs/csv/rows?page=9", 404, "not-found")
	a.refuses("/dirs/csv/row?number=9999", 404, "not-found")
	a.refuses("/dirs/csv/search?q=a", 404, "not-found")
}

func TestLongCellsAndChangedParts(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	long := strings.Repeat("ö", 5000)
	sh.Write("in.warc.gz", fixture.Archive(fixture.Page{URL: "http://a.test/", Type: "text/plain; charset=utf-8", Body: long}))
	sh.Run(0, words("run text in.warc.gz -o a/out")...)
	sh.Run(0, words("run text in.warc.gz -o b/out --domain none.test")...)
	a := serve(t, sh, "a/out b/out ./a/out/")
	if got := a.ask("/").Dirs; len(got) != 2 || got[1].Name != "out-2" || got[1].Kind != "run" || got[1].State != "complete" {
		t.Errorf("the directories are %+v", got)
	}
	row := a.rowsOf(a.ask("/dirs/out/rows"))[0]
	if !slices.Equal(row.Cut, words("text")) || strings.Contains(a.get(200, "/dirs/out/rows"), long[:1000]) {
		t.Errorf("the cut cells are %q", row.Cut)
	}
	if !strings.Contains(a.page(200, row.Link).Text(), long) || !strings.Contains(a.get(200, row.Link), long) {
		t.Error("the row is not whole")
	}
	if got := a.page(200, "/dirs/out-2/rows").Find("#empty h2").Text(); got != "This result has no rows" {
		t.Errorf("an empty result says %q", got)
	}

	const part = "a/out/part-00000.jsonl"
	whole := sh.Read(part)
	sh.Write(part, []byte(strings.Replace(whole, "a.test", "b.test", 1)))
	a.refuses("/dirs/out/rows", 500, "unreadable")

	sh.Write("outside.jsonl", []byte(whole))
	must(t, os.Remove(sh.Path(part)))
	must(t, os.Symlink(sh.Path("outside.jsonl"), sh.Path(part)))
	a.await("/dirs/out/rows", func(got answer) bool { return strings.Contains(got.Error.Message, "outside the directories") })
}
