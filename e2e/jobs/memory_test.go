package jobs

import (
	"iter"
	"runtime/metrics"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

const manyPages, valuesPerPage = 1000, 10_000

type oneKeyRow struct{ Values, Sum, Mapped int64 }

// oneKey gives one key all values, and reports the memory that the runtime has
// mapped by the end, which never shrinks.
var oneKey = mapreduce.Group(mapreduce.Spec{Name: "one-key"}, mapreduce.Pages(0),
	func(_ *mapreduce.Task, _ *page.Page, emit func(string, int64)) error {
		for n := range int64(valuesPerPage) {
			emit("the only key", n)
		}
		return nil
	},
	func(_ *mapreduce.Task, _ string, values iter.Seq[int64], emit func(oneKeyRow)) error {
		var row oneKeyRow
		for n := range values {
			row.Values, row.Sum = row.Values+1, row.Sum+n
		}
		mapped := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
		metrics.Read(mapped)
		row.Mapped = int64(mapped[0].Value.Uint64())
		emit(row)
		return nil
	})

// Held in memory, the pairs would take over 160 MB.
func TestOneKeyWithTenMillionValues(t *testing.T) {
	sh := clitest.New(t)
	sh.Write("in.warc.gz", fixture.Archive(fixture.Site(0, manyPages)...))
	got := clitest.Rows[oneKeyRow](t, sh.Run(0, words("run one-key in.warc.gz --memory 64MiB")...).Stdout)[0]
	t.Logf("%d MiB", got.Mapped>>20)
	if got.Values != manyPages*valuesPerPage || got.Sum != got.Values*(valuesPerPage-1)/2 || got.Mapped > 96<<20 {
		t.Errorf("got %+v", got)
	}
}
