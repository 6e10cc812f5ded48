package table

import (
	"fmt"
	"slices"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/tabletest"
)

// The rows repeat up to some point, and are distinct from there on.
func TestADictionaryMayEndAnywhere(t *testing.T) {
	type row struct {
		S *string
		N int64
		L []string
	}
	columns := []Column{{Name: "s"}, {Name: "n", Type: Int}, {Name: "l", Type: Strings}}
	for _, c := range []struct {
		repeating, distinct int
		encodings           string
	}{
		{3, 0, "PLAIN, RLE"},
		{3000, 0, "RLE_DICTIONARY, PLAIN, RLE"},
		{3000, 3000, "PLAIN, RLE"},
		{pageLevels + 100, 40_000, "RLE_DICTIONARY, PLAIN, RLE"},
	} {
		var rows [][]Cell
		var want []row
		for i := range c.repeating + c.distinct {
			n := i / 7 % 300
			if i >= c.repeating {
				n = i
			}
			text := fmt.Sprintf("value %d \xff", n)
			cells := []Cell{{Text: []byte(text), Null: i%50 == 1}, {Int: int64(-n)}, {List: []string{text, ""}}}
			read := row{N: int64(-n), L: []string{validText(text), ""}}
			if !cells[0].Null {
				read.S = &read.L[0]
			}
			rows, want = append(rows, cells), append(want, read)
		}
		path := writeFile(t, Parquet, columns, rows...)
		_, byPyArrow := tabletest.PyArrow[row](t, path)
		for reader, got := range map[string][]row{"pyarrow": byPyArrow, "DuckDB": tabletest.DuckDB[row](t, "FROM "+tabletest.Quote(path))} {
			isSame := func(a, b row) bool {
				return a.N == b.N && slices.Equal(a.L, b.L) && (a.S == nil) == (b.S == nil) && (a.S == nil || *a.S == *b.S)
			}
			if !slices.EqualFunc(got, want, isSame) {
				t.Errorf("%+v: %s reads other rows", c, reader)
			}
		}
		found := tabletest.DuckDB[struct{ Encodings string }](t, "SELECT encodings FROM parquet_metadata("+tabletest.Quote(path)+") WHERE column_id = 0")
		if len(found) != 1 || found[0].Encodings != c.encodings {
			t.Errorf("%+v: the encodings are %v", c, found)
		}
		first := write(t, Parquet, columns, Options{}, rows...)
		for range 8 {
			if write(t, Parquet, columns, Options{}, rows...) != first {
				t.Fatalf("%+v: the same rows give other bytes", c)
			}
		}
	}
}

func TestNumbersHaveBounds(t *testing.T) {
	columns := []Column{{Name: "i", Type: Int}, {Name: "f", Type: Float}, {Name: "b", Type: Bool}}
	path := writeFile(t, Parquet, columns,
		[]Cell{{Int: 5}, {Float: 0}, {Bool: true}},
		[]Cell{{Int: -7}, {Float: 2.5}, {Null: true}},
		[]Cell{{Null: true}, {Float: 1}, {Bool: true}})
	type stats struct {
		Least, Most string
		Nulls       int
	}
	got := tabletest.DuckDB[stats](t, "SELECT stats_min_value AS least, stats_max_value AS most, stats_null_count AS nulls FROM parquet_metadata("+
		tabletest.Quote(path)+") ORDER BY column_id")
	if want := []stats{{"-7", "5", 1}, {"-0.0", "2.5", 0}, {"true", "true", 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
