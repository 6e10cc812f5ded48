package compat

import (
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

const storedParquet = "run grep -e rye --context 1000 in --workers 1 -o "

// makeParquetRun leaves a run to one file. Its first task has stored row groups, its second
// a few rows, and its third has failed.
func makeParquetRun(_ *testing.T, sh *clitest.Shell) {
	few := fixture.Archive(fixture.Page{URL: "https://shop.example/", Body: "rye"})
	sh.Write("in/0.warc.gz", fixture.Archive(fixture.Page{URL: "https://mill.example/", Body: strings.Repeat("rye and oats ", 2000)}))
	sh.Write("in/1.warc.gz", few)
	sh.Write("in/2.warc.gz", append(few, "junk"...))
	sh.Run(1, strings.Fields(storedParquet+"out.parquet --strict")...)
	makeMovable(sh, ".out.parquet.run")
}

func TestStoredRunsToOneParquetFileResume(t *testing.T) {
	storeIfAsked(t, storedName("parquet", rundir.SecondFormat), makeParquetRun)
	sh := restore(t, "parquet", rundir.SecondFormat)
	sh.Run(3, strings.Fields(storedParquet+"out.parquet")...).Says("resumed after 2 tasks")
	sh.Run(3, strings.Fields(storedParquet+"fresh.jsonl")...)
	if got := sh.Run(0, "export", "out.parquet").Stdout; got != sh.Read("fresh.jsonl") || strings.Count(got, "\n") != 2002 {
		t.Errorf("the file has other rows:\n%.500s", got)
	}
}
