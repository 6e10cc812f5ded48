package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/warcmill/warcmill/internal/safetext"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// readAll reads a stream, up to its first error.
func readAll(t testing.TB, src io.Reader, columns []Column) (rows [][]Cell, err error) {
	file, err := Open(t.Context(), Stream(src), OpenOptions{AllowTable: true})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := file.Require(columnNames(columns)...); err != nil {
		return nil, err
	}
	return readWhole(t, file, columns)
}

func mustOpen(t testing.TB, data string, o OpenOptions) *File {
	t.Helper()
	file, err := Open(t.Context(), Bytes([]byte(data)), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	return file
}

func readWhole(t testing.TB, file *File, columns []Column) (rows [][]Cell, err error) {
	r, err := file.Read(t.Context(), columns, ReadOptions{})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for {
		row, err := r.Read()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			return rows, nil
		}
		if err != nil {
			return rows, err
		}
		if len(row) != len(columns) {
			t.Fatalf("a row has %d cells", len(row))
		}
		row = slices.Clone(row)
		for i := range row {
			row[i].Text = bytes.Clone(row[i].Text)
			row[i].List = slices.Clone(row[i].List)
		}
		rows = append(rows, row)
	}
}

// sameRows compares the rows as JSONL, which loses nothing of these.
func sameRows(t *testing.T, columns []Column, got, want [][]Cell) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d rows, want %d", len(got), len(want))
	}
	gotLines := strings.Split(write(t, JSONL, columns, Options{}, got...), "\n")
	wantLines := strings.Split(write(t, JSONL, columns, Options{}, want...), "\n")
	for i := range got {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("row %d is %.300s, want %.300s", i, gotLines[i], wantLines[i])
		}
	}
}

// afterLosses returns what textLayout promises for a string in CSV or TSV that a manifest vouches for.
func afterLosses(c Cell, f Format, raw bool) Cell {
	if c.Null || len(c.Text) == 0 {
		return Cell{}
	}
	if !raw && c.Text[0] == '\'' && isFormula(c.Text[1:]) {
		return Cell{Text: c.Text[1:]}
	}
	if f == TSV || raw {
		return c
	}
	var shown bytes.Buffer
	w := safetext.NewWriter(&shown)
	_, _ = w.Write(c.Text)
	w.Close()
	if isFormula(c.Text) && !isFormula(shown.Bytes()) {
		return Cell{Text: append([]byte("'"), shown.Bytes()...)}
	}
	return Cell{Text: shown.Bytes()}
}

func TestReaderUndoesWriter(t *testing.T) {
	testenv.Slow(t)
	for _, f := range Formats()[1:] {
		for _, raw := range []bool{false, true} {
			t.Run(string(f), func(t *testing.T) {
				rows, _ := randomRows(5000)
				for i, row := range rows[:1000] {
					row[5].Text, _ = json.Marshal(row[6].List)
					if i%3 == 0 || len(row[6].List) == 0 {
						row[5].Text = []byte(`-1.5`)
					}
				}
				rows[1][0] = Cell{Text: bytes.Repeat([]byte("long, \"long\"\\\n"), 50_000)}
				rows[2][0] = Cell{Text: []byte("'=1")}
				rows[3][6] = Cell{List: slices.Repeat([]string{"a list that is longer than a page of Parquet, which is 1 MiB"}, 20_000)}
				data := write(t, f, everyType, Options{RawCells: raw}, rows...)
				file := mustOpen(t, data, OpenOptions{Format: f, Written: &Written{everyType, raw}})
				got, err := readWhole(t, file, everyType)
				if err != nil {
					t.Fatal(err)
				}
				if base, _ := f.split(); base == CSV || base == TSV {
					for _, row := range rows {
						row[0] = afterLosses(row[0], base, raw)
					}
				}
				sameRows(t, everyType, got, rows)
			})
		}
	}
}

func TestReaderPicksColumns(t *testing.T) {
	columns := []Column{{Name: "a"}, {Name: "n", Type: Int}, {Name: "z"}}
	wanted := []Column{columns[1], columns[0]}
	for _, f := range Formats() {
		t.Run(string(f), func(t *testing.T) {
			data := write(t, f, columns, Options{}, []Cell{{Text: []byte("x")}, {Int: -7}, {Text: []byte("y")}})
			got, err := readAll(t, iotest.OneByteReader(strings.NewReader(data)), wanted)
			if err != nil {
				t.Fatal(err)
			}
			sameRows(t, wanted, got, [][]Cell{{{Int: -7}, {Text: []byte("x")}}})
			for message, c := range map[string]Column{
				`no column is named "b"`:            {Name: "b"},
				`column "a" is not of type int`:     {Name: "a", Type: Int},
				`column "n" is not of type time`:    {Name: "n", Type: Time},
				`column "z" is not of type strings`: {Name: "z", Type: Strings},
			} {
				_, err := readAll(t, strings.NewReader(data), []Column{c})
				if err == nil || !strings.Contains(err.Error(), message) {
					t.Errorf("got %v, want %s", err, message)
				}
			}
			got, err = readAll(t, strings.NewReader(write(t, f, columns, Options{})), wanted)
			if err != nil || len(got) > 0 {
				t.Errorf("no rows gave %v, %v", got, err)
			}
		})
	}
}

func TestReaderOfOneColumn(t *testing.T) {
	columns := []Column{{Name: "s"}}
	rows := [][]Cell{texts(`a,"b"\`), texts(""), texts("\n")}
	for _, f := range Formats()[1:] {
		got, err := readWhole(t, mustOpen(t, write(t, f, columns, Options{}, rows...), OpenOptions{Format: f, Written: &Written{Columns: columns}}), columns)
		if err != nil {
			t.Fatal(f, err)
		}
		sameRows(t, columns, got, rows)
	}
}

func TestReaderOfManyBatches(t *testing.T) {
	columns := []Column{{Name: "f", Type: Float}}
	rows := slices.Repeat([][]Cell{{{Float: math.Inf(-1)}}}, rowGroupRows+5)
	for _, f := range []Format{Parquet, Arrow} {
		r, err := mustOpen(t, write(t, f, columns, Options{}, rows...), OpenOptions{}).Read(t.Context(), columns, ReadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		n := 0
		for row, err := r.Read(); err == nil && math.IsInf(row[0].Float, -1); row, err = r.Read() {
			n++
		}
		r.Close()
		if n != len(rows) {
			t.Errorf("%s: %d rows, want %d", f, n, len(rows))
		}
	}
}

func TestReaderNamesTheBadLine(t *testing.T) {
	columns := []Column{{Name: "s"}, {Name: "i", Type: Int}}
	const object = `{"s":"a","i":1}` + "\n"
	for data, message := range map[string]string{
		"s,i\n\"a\nb\",1\nc,x\n":              `line 4: column "i" is not of type int: "x"`,
		"s,i\na,1,2\n":                        "line 2: 3 cells",
		"s,i\n\"a,1\nb,2\n":                   "line 2: a quotation mark is never closed",
		"s,i\n\"a\"b,1\n":                     "line 2: text follows a closing quotation mark",
		"s,s,i\n":                             `two columns are named "s"`,
		"s  i\n\na…  1\n":                     "line 3: a cell was cut",
		"s  i\na b  1\n":                      "line 2: 3 cells",
		object + `{"s":"a""","i":1}` + "\n":   "line 2: it is not a JSON object",
		object + `{"s":"a"b"c","i":1}` + "\n": "line 2",
		object + `{"s":"a\q","i":1}` + "\n":   `line 2: column "s"`,
		object + `{"s":"a","i":1.5}` + "\n":   `line 2: column "i"`,
		object + "\n" + `{"s":"a","i":1`:      "line 3: the JSON object does not end",
	} {
		_, err := readAll(t, strings.NewReader(data), columns)
		if err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%q gave %v, want %s", data, err, message)
		}
	}
}

// CSV and TSV cannot show that they were cut, nor can JSONL that ends with a whole row.
func TestReaderReportsCuts(t *testing.T) {
	testenv.Slow(t)
	rows, _ := randomRows(12)
	failure := errors.New("the disk failed")
	for _, f := range Formats()[1:] {
		data := write(t, f, everyType, Options{}, rows...)
		for size := 1; size < len(data); size += 1 + size/200 {
			got, err := readAll(t, strings.NewReader(data[:size]), everyType)
			if err == nil && (f.IsBinary() || f == JSONL && data[size-1] != '\n' && data[size] != '\n') {
				t.Fatalf("%s cut at %d of %d gave %d rows and no error", f, size, len(data), len(got))
			}
		}
		for _, size := range []int{0, len(data) / 2, len(data)} {
			_, err := readAll(t, io.MultiReader(strings.NewReader(data[:size]), iotest.ErrReader(failure)), everyType)
			if !errors.Is(err, failure) {
				t.Errorf("%s: a failure at %d of %d gave %v", f, size, len(data), err)
			}
		}
	}
}

// These formats have no checksums, so not all damage is an error.
func TestDamageIsNoPanic(t *testing.T) {
	testenv.Slow(t)
	rows, _ := randomRows(12)
	for _, f := range []Format{Parquet, Arrow} {
		data := []byte(write(t, f, everyType, Options{}, rows...))
		for at := 0; at < len(data); at += 3 {
			data[at] ^= 0x55
			_, _ = readAll(t, bytes.NewReader(data), everyType)
			data[at] ^= 0x55
		}
	}
}

func TestReadingDoesNotAllocate(t *testing.T) {
	rows, _ := randomRows(2000)
	for _, f := range []Format{JSONL, CSV, TSV, Parquet, Arrow} {
		data := write(t, f, everyType, Options{}, rows...)
		r, err := mustOpen(t, data, OpenOptions{}).Read(t.Context(), everyType[:5], ReadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		allocations := testing.AllocsPerRun(100, func() {
			for range 10 {
				if _, err := r.Read(); err != nil {
					t.Fatal(err)
				}
			}
		})
		r.Close()
		if allocations > 0 {
			t.Errorf("%s: %v allocations in ten rows", f, allocations)
		}
	}
}

func FuzzReadJSONL(f *testing.F) { fuzzText(f, JSONL) }
func FuzzReadCSV(f *testing.F)   { fuzzText(f, CSV) }
func FuzzReadTSV(f *testing.F)   { fuzzText(f, TSV) }
func FuzzReadTable(f *testing.F) { fuzzText(f, Table) }

// fuzzText uses its input as a file, and then as a cell that must come back.
func fuzzText(f *testing.F, format Format) {
	rows, _ := randomRows(8)
	for _, row := range rows {
		f.Add(write(f, format, everyType, Options{}, row))
	}
	columns := []Column{{Name: "a"}, {Name: "b"}}
	f.Fuzz(func(t *testing.T, data string) {
		_, _ = readAll(t, strings.NewReader(data), everyType)
		if format == Table {
			return
		}
		row := texts(validText(data), "end")
		file := mustOpen(t, write(t, format, columns, Options{RawCells: true}, row), OpenOptions{Format: format, Written: &Written{columns, true}})
		got, err := readWhole(t, file, columns)
		if err != nil {
			t.Fatal(err)
		}
		if format != JSONL {
			row[0] = afterLosses(row[0], format, true)
		}
		sameRows(t, columns, got, [][]Cell{row})
	})
}
