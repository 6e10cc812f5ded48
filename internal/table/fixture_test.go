package table

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

var everyType = []Column{
	{Name: "s", Type: String}, {Name: "i", Type: Int}, {Name: "f", Type: Float}, {Name: "b", Type: Bool},
	{Name: "t", Type: Time}, {Name: "j", Type: JSON}, {Name: "l", Type: Strings},
}

// sample is a row of everyType, as other readers hand it back through JSON.
type sample struct {
	S *string
	I *int64
	F *float64
	B *bool
	T *time.Time
	J *string
	L []string
}

var awkward = []string{
	"", " ", "plain words", "é日本😀", `"`, `\`, ",", ";", "\n", "\r\n", "\t", "\x00", "\x1b[2J", "\x7f", "\u009b", "\u202e", "\u2028",
	"\xff", "\xe3\x81", "\xed\xa0\x80", "=1+1", "-", "@", "NULL",
}

func awkwardText(r *rand.Rand) (text string) {
	for range r.IntN(4) {
		text += awkward[r.IntN(len(awkward))]
	}
	return text
}

// validText replaces each invalid byte.
func validText(s string) string { return string([]rune(s)) }

// randomRows returns rows of everyType and what a reader should find in them.
func randomRows(n int) (rows [][]Cell, want []sample) {
	r := rand.New(rand.NewPCG(1, 2))
	for range n {
		text := awkwardText(r)
		document, _ := json.Marshal(map[string]int{"n": r.IntN(9)})
		row := []Cell{
			{Text: []byte(text)}, {Int: int64(r.Uint64()) >> r.IntN(64)}, {Float: r.NormFloat64() * math.Pow10(r.IntN(40)-20)}, {Bool: r.IntN(2) == 0},
			{Time: time.UnixMicro(r.Int64N(2e15)).In(time.FixedZone("", 3600))}, {Text: document}, {},
		}
		s := sample{new(validText(text)), new(row[1].Int), new(row[2].Float), new(row[3].Bool), new(row[4].Time.UTC()), new(string(document)), []string{}}
		for range r.IntN(4) {
			element := awkwardText(r)
			row[6].List, s.L = append(row[6].List, element), append(s.L, validText(element))
		}
		for i := range row {
			if row[i].Null = r.IntN(8) == 0; row[i].Null {
				reflect.ValueOf(&s).Elem().Field(i).SetZero()
			}
		}
		rows, want = append(rows, row), append(want, s)
	}
	return rows, want
}

func sameSamples(t *testing.T, got, want []sample) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d rows, want %d", len(got), len(want))
	}
	for i := range got {
		if got[i].T != nil {
			*got[i].T = got[i].T.UTC()
		}
		a, _ := json.Marshal(got[i])
		b, _ := json.Marshal(want[i])
		if !bytes.Equal(a, b) {
			t.Fatalf("row %d is %s, want %s", i, a, b)
		}
	}
}

func write(t testing.TB, f Format, columns []Column, opts Options, rows ...[]Cell) string {
	t.Helper()
	var out strings.Builder
	w, err := NewWriter(&out, f, columns, opts)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		if err := w.Write(row); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func writeFile(t *testing.T, f Format, columns []Column, rows ...[]Cell) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows."+f.Extension())
	if err := os.WriteFile(path, []byte(write(t, f, columns, Options{RawCells: true}, rows...)), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func texts(values ...string) (row []Cell) {
	for _, s := range values {
		row = append(row, Cell{Text: []byte(s)})
	}
	return row
}
