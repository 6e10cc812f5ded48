package table

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// The second writer is flushed at will, and its caller reuses the cells' memory.
func TestSameRowsGiveSameBytes(t *testing.T) {
	testenv.Slow(t)
	for _, f := range Formats() {
		rows, _ := randomRows(20_000)
		want := write(t, f, everyType, Options{}, rows...)
		var got strings.Builder
		w, _ := NewWriter(&got, f, everyType, Options{})
		for i, row := range rows {
			err := w.Write(row)
			for _, cell := range row {
				clear(cell.Text)
				clear(cell.List)
			}
			if i%777 == 0 {
				err = errors.Join(err, w.Flush())
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if err := w.Close(); err != nil || got.String() != want {
			t.Errorf("%s differs (%v)", f, err)
		}
	}
}

func TestNoRowsKeepTheHeader(t *testing.T) {
	for f, want := range map[Format]string{CSV: "a,b\n", TSV: "a\tb\n", Table: "a  b\n", JSONL: ""} {
		if got := write(t, f, []Column{{Name: "a"}, {Name: "b"}}, Options{}); got != want {
			t.Errorf("%s gives %q", f, got)
		}
	}
	for f, magic := range map[Format]string{"jsonl.gz": "\x1f\x8b", "jsonl.zst": "\x28\xb5\x2f\xfd"} {
		if got := write(t, f, oneText, Options{}); !strings.HasPrefix(got, magic) {
			t.Errorf("%s gives %q", f, got)
		}
	}
}

// smallDisk fills up.
type smallDisk struct{ room int }

func (d *smallDisk) Write(p []byte) (int, error) {
	n := min(len(p), d.room)
	if d.room -= n; n < len(p) {
		return n, syscall.ENOSPC
	}
	return n, nil
}

func TestFullDiskIsReported(t *testing.T) {
	rows, _ := randomRows(5000)
	for _, f := range Formats() {
		size := len(write(t, f, everyType, Options{}, rows...))
		for _, room := range []int{0, size / 2, size - 1} {
			w, err := NewWriter(&smallDisk{room}, f, everyType, Options{})
			if err != nil {
				t.Fatal(err)
			}
			for _, row := range rows {
				_ = w.Write(row)
			}
			if err := w.Close(); !errors.Is(err, syscall.ENOSPC) {
				t.Errorf("%s with room for %d of %d bytes: %v", f, room, size, err)
			}
		}
	}
}

func TestMisuse(t *testing.T) {
	for _, columns := range [][]Column{nil, {{}}, {{Name: "a"}, {Name: "a"}}, {{Name: "\xff"}}, {{Name: "a", Type: 99}}} {
		if _, err := NewWriter(io.Discard, CSV, columns, Options{}); err == nil {
			t.Errorf("%v is accepted", columns)
		}
	}
	w, _ := NewWriter(io.Discard, CSV, oneText, Options{})
	if w.Write(texts("a", "b")) == nil || w.Close() == nil {
		t.Error("a row of the wrong length is accepted")
	}
	w, _ = NewWriter(io.Discard, Parquet, oneText, Options{})
	if err := errors.Join(w.Close(), w.Close()); err != nil || w.Write(texts("a")) == nil {
		t.Errorf("closing twice gives %v, or a row is accepted after that", err)
	}
}

func TestFormatNames(t *testing.T) {
	for name, want := range map[string]Format{"a.CSV": CSV, "a.ndjson.gz": "jsonl.gz", "a.txt": Table, "a.parquet": Parquet, "csv": "", "a.parquet.gz": ""} {
		if got, ok := FormatOfName(name); got != want || ok != (want != "") {
			t.Errorf("FormatOfName(%q) = %q, %v", name, got, ok)
		}
	}
	for name, want := range map[string]Format{"NDJSON": JSONL, ".tsv.zst": "tsv.zst", "xml": "", "": ""} {
		if got, err := ParseFormat(name); got != want || (err != nil) != (want == "") {
			t.Errorf("ParseFormat(%q) = %q, %v", name, got, err)
		}
	}
}

var linkColumns = []Column{{Name: "url"}, {Name: "target"}, {Name: "text"}, {Name: "date", Type: Time}, {Name: "file"}, {Name: "offset", Type: Int}}

// linkRows returns rows like those of a link job: some 250 bytes of JSON each.
func linkRows(n int) (rows [][]Cell) {
	r := rand.New(rand.NewPCG(3, 4))
	labels := []string{"Read more", "Contact us, today", "Über uns", "Новости и события", "お問い合わせ", `The "best" of 2024`}
	for i := range n {
		site := fmt.Sprintf("https://www.site%d.example.com/", i/80)
		row := texts(site+"blog/2024/03/a-page", fmt.Sprintf("%sproducts/%x?ref=menu", site, r.Uint64()), labels[r.IntN(len(labels))], "", "segments/1/warc/sample-00000.warc.gz", "")
		row[3].Time, row[5].Int = time.Unix(1709294400+int64(i/80), 0), int64(i/80)*25_000
		rows = append(rows, row)
	}
	return rows
}

func TestTextRowsDoNotAllocate(t *testing.T) {
	rows, _ := randomRows(2000)
	for _, row := range rows {
		row[5].Null = true // encoding/json takes its scanner from a pool, which the race detector drains
	}
	for _, f := range []Format{JSONL, CSV, TSV} {
		w, _ := NewWriter(io.Discard, f, everyType, Options{})
		if n := testing.AllocsPerRun(3, func() {
			for _, row := range rows {
				_ = w.Write(row)
			}
		}); n > 0 {
			t.Errorf("%s allocates %v times for %d rows", f, n, len(rows))
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	testenv.Slow(t)
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // drops pooled zstd encoders, whose number depends on scheduling
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	r := rand.New(rand.NewPCG(5, 6))
	row := []Cell{{Text: make([]byte, 50_000)}}
	for _, f := range []Format{Parquet, Arrow, "jsonl.zst"} {
		before := live()
		w, _ := NewWriter(io.Discard, f, oneText, Options{})
		for i := range 3000 { // 150 MB that compresses little
			for j := range row[0].Text {
				row[0].Text[j] = '#' + byte(r.Uint32()&31)
			}
			if err := w.Write(row); err != nil {
				t.Fatal(err)
			}
			if i%200 != 0 {
				continue
			}
			if held := live() - before; held > 48<<20 {
				t.Fatalf("%s holds %d MiB after %d rows", f, held>>20, i)
			}
		}
	}
}

// BenchmarkWrite reports the bytes of the rows as JSONL, whatever the format.
func BenchmarkWrite(b *testing.B) {
	rows := linkRows(200_000)
	size := len(write(b, JSONL, linkColumns, Options{}, rows...))
	for _, f := range []Format{JSONL, CSV, TSV, Table, Parquet, Arrow, "jsonl.gz", "jsonl.zst"} {
		b.Run(string(f), func(b *testing.B) {
			b.SetBytes(int64(size))
			b.ReportAllocs()
			for b.Loop() {
				w, _ := NewWriter(io.Discard, f, linkColumns, Options{})
				for _, row := range rows {
					_ = w.Write(row)
				}
				if err := w.Close(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
