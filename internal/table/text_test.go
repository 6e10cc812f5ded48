package table

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

var oneText = []Column{{Name: "s"}}

func TestTextFormats(t *testing.T) {
	rows := [][]Cell{
		{
			{Text: []byte("a, \"b\"\n\\")}, {Int: -3}, {Float: 2}, {Bool: true}, {Time: time.Date(2024, 3, 1, 13, 0, 0, 0, time.FixedZone("", 3600))},
			{Text: []byte("{\n \"k\": [1]}")}, {List: []string{"x", "y"}},
		},
		{{Text: []byte("日本")}, {Int: 100}, {Float: 1e-7}, {Null: true}, {}, {}, {}},
	}
	for f, want := range map[Format]string{
		JSONL: `{"s":"a, \"b\"\n\\","i":-3,"f":2.0,"b":true,"t":"2024-03-01T12:00:00Z","j":{"k":[1]},"l":["x","y"]}
{"s":"日本","i":100,"f":1e-07,"b":null,"t":null,"j":null,"l":[]}
`,
		CSV: `s,i,f,b,t,j,l
"a, ""b""
\",-3,2.0,true,2024-03-01T12:00:00Z,"{""k"":[1]}","[""x"",""y""]"
日本,100,1e-07,,,,[]
`,
		TSV: strings.ReplaceAll(`s|i|f|b|t|j|l
a, "b"\n\\|-3|2.0|true|2024-03-01T12:00:00Z|{"k":[1]}|["x","y"]
日本|100|1e-07||||[]
`, "|", "\t"),
		Table: `s            i      f  b     t                     j          l
a, "b"\n\   -3    2.0  true  2024-03-01T12:00:00Z  {"k":[1]}  x, y
日本       100  1e-07
`,
	} {
		if got := write(t, f, everyType, Options{}, rows...); got != want {
			t.Errorf("%s:\n%s\nwant:\n%s", f, got, want)
		}
	}
}

func TestJSONLReadsBack(t *testing.T) {
	rows, want := randomRows(3000)
	var got []sample
	for line := range strings.Lines(write(t, JSONL, everyType, Options{}, rows...)) {
		var row struct {
			sample
			J *json.RawMessage
		}
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		if row.J != nil {
			row.sample.J = new(string(*row.J))
		}
		got = append(got, row.sample)
	}
	sameSamples(t, got, want)
}

func TestEmbeddedJSON(t *testing.T) {
	for text, want := range map[string]string{
		"[ 1 ,\r\n\"a b\" ]":         `[1,"a b"]`,
		"\"\u202e\x7f\xff\"":         `"\u202e\u007f` + "\ufffd\"",
		`"\ud83d\ude00\ud83d\\\""`:   `"\ud83d\ude00` + "\ufffd" + `\\\""`,
		"{broken\n":                  `"{broken\n"`,
		`123456789012345678901234.0`: `123456789012345678901234.0`,
	} {
		if got := string(appendEmbeddedJSON(nil, []byte(text))); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
	row := []Cell{{Float: math.NaN()}, {Float: math.Inf(-1)}}
	if got := write(t, JSONL, []Column{{Name: "a", Type: Float}, {Name: "b", Type: Float}}, Options{}, row); got != `{"a":null,"b":null}`+"\n" {
		t.Errorf("numbers that JSON lacks give %s", got)
	}
}

func TestRawCSVReadsBack(t *testing.T) {
	rows, want := randomRows(3000)
	for i := range rows {
		rows[i] = rows[i][:1] // so that an empty cell is a whole line
	}
	got, err := csv.NewReader(strings.NewReader(write(t, CSV, oneText, Options{RawCells: true}, rows...))).ReadAll()
	if err != nil || len(got) != len(want)+1 {
		t.Fatalf("%d records, %v", len(got), err)
	}
	for i, row := range want {
		text := ""
		if row.S != nil {
			text = strings.ReplaceAll(*row.S, "\r\n", "\n") // as encoding/csv does
		}
		if got[i+1][0] != text {
			t.Fatalf("row %d is %q, want %q", i, got[i+1][0], text)
		}
	}
}

func TestCrawledTextStaysText(t *testing.T) {
	rows, _ := randomRows(3000)
	for _, row := range rows {
		row[5].Text = []byte(`"` + string(row[0].Text) + `"`)
	}
	columns := append([]Column{{Name: "=\x1b\u202e"}}, everyType[1:]...)
	for f, layout := range map[Format]string{Table: "\n", JSONL: "\n", TSV: "\n\t", CSV: "\n\t"} {
		out := write(t, f, columns, Options{}, rows...)
		if i := strings.IndexFunc(out, func(r rune) bool {
			return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) && !strings.ContainsRune(layout, r)
		}); i >= 0 || !utf8.ValidString(out) {
			t.Errorf("%s has invalid UTF-8, or a control character at %d", f, i)
		}
		if f != CSV && f != TSV {
			continue
		}
		// Spreadsheets honour quotes in TSV too.
		r := csv.NewReader(strings.NewReader(out))
		if f == TSV {
			r.Comma, r.LazyQuotes = '\t', true
		}
		records, err := r.ReadAll()
		if err != nil || len(records) != len(rows)+1 {
			t.Fatalf("%s: %d records, %v", f, len(records), err)
		}
		for _, record := range records {
			for i, cell := range record {
				if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 && columns[i].Type.isText() {
					t.Fatalf("%s has the formula %q", f, cell)
				}
			}
		}
	}
}

func TestFormulas(t *testing.T) {
	for _, formula := range []string{"=1+1", "+15550100", "-2+3", "@SUM(A1)", "\u00a0=1", "＝1"} {
		for _, f := range []Format{CSV, TSV} {
			if got := write(t, f, oneText, Options{}, texts(formula)); got != "s\n'"+formula+"\n" {
				t.Errorf("%s: %q", f, got)
			}
			if got := write(t, f, oneText, Options{RawCells: true}, texts(formula)); got != "s\n"+formula+"\n" {
				t.Errorf("raw %s: %q", f, got)
			}
		}
	}
}

func TestTableFitsTheTerminal(t *testing.T) {
	columns := []Column{{Name: "text"}, {Name: "url"}, {Name: "count", Type: Int}}
	var rows [][]Cell
	for i := range 2 * sampleRows {
		rows = append(rows, append(texts(strings.Repeat("日本", i%50), strings.Repeat("u", i/10)), Cell{Int: 12345}))
	}
	measure := runewidth.Condition{StrictEmojiNeutral: true}
	lines := strings.Split(strings.TrimSuffix(write(t, Table, columns, Options{Width: 60}, rows...), "\n"), "\n")
	if len(lines) != len(rows)+1 {
		t.Fatalf("%d lines", len(lines))
	}
	for _, line := range lines[1:] {
		if measure.StringWidth(line) != 60 || !strings.HasSuffix(line, "  12345") {
			t.Fatalf("%q is %d wide", line, measure.StringWidth(line))
		}
	}
	if long := strings.Repeat("x", 5000); !strings.Contains(write(t, Table, oneText, Options{}, texts(long)), long) {
		t.Error("a table without a width cuts text")
	}
}
