package userlist

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

var (
	domains   = []Column{DomainColumn()}
	urls      = []Column{URLColumn()}
	weights   = []Column{DomainColumn(), {Name: "weight", Optional: true, Clean: Number}}
	locations = []Column{
		{Name: "filename", Aliases: []string{"file", "warc_filename"}},
		{Name: "offset", Aliases: []string{"warc_record_offset"}, Clean: WholeNumber},
		{Name: "length", Aliases: []string{"warc_record_length"}, Clean: WholeNumber},
	}
)

// read returns the rows with | between cells and a space between rows.
func read(text string, columns []Column) (string, error) {
	var rows []string
	for row, err := range Rows("list", iotest.OneByteReader(strings.NewReader(text)), columns...) {
		if err != nil {
			return "", err
		}
		rows = append(rows, strings.Join(row.Cells, "|"))
	}
	return strings.Join(rows, " "), nil
}

func readDomains(r io.Reader) ([]string, error) {
	return Options{}.Values("list", r, DomainColumn(), "domains")
}

func sameRows(t *testing.T, columns []Column, want string, files ...string) {
	t.Helper()
	for _, file := range files {
		if got, err := read(file, columns); got != want || err != nil {
			t.Errorf("%q gives %q, %v; want %q", file, got, err, want)
		}
	}
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

func TestEncodings(t *testing.T) {
	const text = "Domain\r\nmüller.test\r\nb.test\r\n"
	z, _ := zstd.NewWriter(nil)
	files := []string{text, string(z.EncodeAll([]byte(text), nil))}
	for _, e := range []encoding.Encoding{
		unicode.UTF8BOM, charmap.Windows1252,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
	} {
		file, err := e.NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file, gzipped(file))
	}
	sameRows(t, domains, "xn--mller-kva.test b.test", files...)
}

func TestDomainLayouts(t *testing.T) {
	sameRows(t, domains, "a.test b.test",
		"a.test\nb.test", "a.test\rb.test\r", "\n\na.test\r\r\nb.test\n\x1a",
		" A.Test\u00a0\n\u200bb.test.\t\n",
		"# mine\na.test # the first, or so\n// old\nb.test\n",
		"\"# mine, all mine\"\n\"a.test\"\n'b.test'\n",
		"*.a.test\nhttps://user@b.test:8443/x?y,z\n",
		"Our shops\nExported 2024-03-01\n\nDOMAIN\na.test\nb.test\n",
		"Rivals of c.test\na.test\nb.test\n",
		"a.test\ndomain\nb.test\n",
		"\ufeffdomain,n\na.test,1\n\ufeffdomain,n\nb.test,2\n",
		"1,a.test\n2,b.test\n", "a.test,\nb.test,\n", ";a.test;;\n;;;\n;b.test;;\n",
		"a.test,website\nb.test,shop\n",
		"Domains\n1,a.test\n2,b.test\n",
		"Domains,,\nrank,Domain Name,note\n1,a.test,\"two\nlines, \"\"quoted\"\"\"\n2,,none\n3,b.test\n",
		"Rang;Adresse\n1,5;a.test\n2,5;b.test\n",
		"sep=;\nn;host\n1;a.test\n2;b.test\n",
		"url\tdomain\nhttp://www.a.test/\ta.test\n\tb.test\n",
		"rank,domain\n#N/A,a.test\n#2,b.test\n#3.test,c.test\n",
		"mail,site\nx@c.test,a.test\ny@c.test,b.test\n",
		`{"domain":"a.test"}`+"\n"+`{"n":[1],"Domain":"b.test"}`,
	)
}

func TestURLLayouts(t *testing.T) {
	sameRows(t, urls, "http://a.test/x,y;z#f https://b.test/",
		"a.test/x,y;z#f\nHTTPS://b.test/\n",
		"<http://a.test/x,y;z#f>\nhttps://b.test/ # home\n",
		"n,URL\n1,\"http://a.test/x,y;z#f\"\n2, https://b.test/\n",
		"http://a.test/x,y;z#f\t1\nhttps://b.test/\t2\n",
		"URLs\nurl\tn\nhttp://a.test/x,y;z#f\t1\nhttps://b.test/\t2\n",
		`test,a)/x,y;z 20240301000000 {"url": "http://a.test/x,y;z#f"}`+"\n"+`test,b)/ 20240301000000 {"url": "https://b.test/"}`,
	)
	sameRows(t, urls, "http://a.test/x http://b.test/", "a.test/x,,\nb.test/,,\n", "a.test/x, one\nb.test/, two\n", "url,n\na.test/x,1\nb.test/,2\n")
	sameRows(t, urls, "http://a.test/x,1", "url\na.test/x,1\n", `"a.test/x,1"`)
	sameRows(t, urls, "http://a.test/x y", `"a.test/x y"`, "url,n\na.test/x y,1\n")
	sameRows(t, urls, "http://localhost:8080/ http://[::1]/ http://a.test/?u=http://b.test", "localhost:8080/\n[::1]/\na.test/?u=http://b.test")
	sameRows(t, urls, "", "", "\n# nothing\n", "url\n", "url,n\n", ",,\n")
}

func TestSeveralColumns(t *testing.T) {
	sameRows(t, locations, "a.warc.gz|1234|56",
		"a.warc.gz,1234,56", "a.warc.gz  1234 56", "Hits\na.warc.gz\t1234\t56",
		`"url","warc_record_length","warc_filename","warc_record_offset"`+"\n"+`"http://a.test/","56","a.warc.gz","1234"`,
		"File;Length;Offset\na.warc.gz;56,0;1.234\n",
		"# filename length offset\na.warc.gz 56 1234\n",
		`{"file":"a.warc.gz","offset":1234,"length":"56"}`,
	)
	sameRows(t, weights, "a.test|0.5 b.test|", "a.test 0.5\nb.test", "a.test;0,5\nb.test;", "Weight,Host\n50%,a.test\n,b.test")
}

func TestAnEmptyCellOfAnAlignedTableShiftsNoOther(t *testing.T) {
	columns := append(slices.Clone(locations), Column{Name: "url", Optional: true})
	sameRows(t, columns, "ä.warc|0|9| b.warc|9|10|http://b.test/",
		"file    offset  length  url             date\n"+
			"ä.warc       0       9                  2026\n"+
			"b.warc       9      10  http://b.test/  2026\n",
		"file    offset  note  length  url\n"+
			"ä.warc       0             9\n"+
			"b.warc       9  x         10  http://b.test/\n",
		"file offset length url\nä.warc 0 9\nb.warc 9 10 http://b.test/\n")
}

func TestAnIndentedValueKeepsItsColumn(t *testing.T) {
	sameRows(t, weights, "a.test|2 b.test|", "domain  weight\na.test       2\n        b.test\n")
}

func TestFaultsAreNamed(t *testing.T) {
	long := strings.Repeat("a.test\n", 300)
	for _, c := range []struct {
		columns    []Column
		file, want string
	}{
		{domains, "PK\x03\x04rest", "list: this is a spreadsheet (.xlsx"},
		{domains, "\xd0\xcf\x11\xe0rest", "list: this is a spreadsheet (.xls)"},
		{urls, `[{"url":"a.test"}]`, "this is a JSON array"},
		{domains, "<!DOCTYPE html><p>", "an HTML page"},
		{domains, "a.test\nb\x00\n", "line 2: a zero byte"},
		{domains, "a.test\r\n\r\nnot a domain\r\n", `line 3: "not a domain" is not a domain`},
		{domains, long + "Total\n", `line 301: "Total" is not a domain`},
		{domains, "a..test\nb.test\n", `line 1: "a..test" is not a domain`},
		{domains, "gov\nb.test\n", "line 1: \"gov\" is not a domain; a whole top-level"},
		{domains, "a.test b.test\nc.test\n", "line 1"},
		{domains, "a.test\nb.test,c.test\n", "line 2"},
		{domains, "a.test\nx@b.test\n", "line 2"},
		{domains, "my shop.test\nb.test\n", "line 1"},
		{domains, "domain\nn/a\n", `line 2: "n/a" is not a domain`},
		{domains, "nothing here\n", "line 1"},
		{domains, "\na.test,b.test\nc.test,d.test\n", "line 2: columns 1 and 2 could both be the domain"},
		{domains, "domain,Domain\na.test,b.test\n", "line 1: two columns are named"},
		{domains, "1,a.test\nn,domain\n2,b.test\n", "line 1: this looks like data"},
		{domains, "n,domain\n1,a.test\nb.test\n", `line 3: "b.test" is not in the domain column`},
		{domains, "domain,note\na.test,\"open\nb.test,x\n", "line 2: a quotation mark is never closed"},
		{domains, "domain,note\na.test,\"open\nb.test,\"x\n", "line 2: text follows a closing"},
		{domains, "\"a.test\nb.test\n", "line 1: a quotation mark is never closed"},
		{urls, "http://a.test/x,1\nhttp://b.test/y,2\n", `line 1: "," could separate columns or be part of the url`},
		{urls, "url,n\nhttp://a.test/x,y,1\n", "line 2: 3 cells where other rows have 2"},
		{urls, "http://a.test/\nhttp://b.test/ Home page\n", "line 2: \"http://b.test/ Home page\" has a space"},
		{urls, "http://a.test/x,y\nhttp://b.test/my file\nhttp://c.test/\n", "line 2"},
		{urls, "http:/a.test/\nhttp://b.test/\n", "line 1"},
		{urls, `{"url":"http://a.test/"}` + "\n{", "line 2: not a JSON object"},
		{urls, `{"n":1}`, `line 1: no column is named "url"`},
		{locations, "file,length,start\na.warc,1,2\n", `line 1: no column is named "offset"`},
		{locations, "http://a.test/,a.warc,1,2\n", `line 1: no column is named "filename"`},
		{locations, "file,offset,length\na.warc,,2\n", "line 2: no offset"},
		{locations, "file,offset,length\na.warc,1.23E+08,2\n", "line 2: \"1.23E+08\" may have been rounded"},
		{locations, "a.warc,x,2\nb.warc,1,2\n", `line 1: "x" is not a whole number`},
	} {
		got, err := read(c.file, c.columns)
		if fault := new(Error); !errors.As(err, &fault) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80q gives %q, %v; want an error with %q", c.file, got, err, c.want)
		}
	}
}

func TestCutGzipNeverReadsAsComplete(t *testing.T) {
	var list strings.Builder
	for i := range 300 {
		fmt.Fprintf(&list, "site%d.test\n", i)
	}
	file := gzipped(list.String())
	for cut := 2; cut < len(file); cut++ {
		if got, err := readDomains(strings.NewReader(file[:cut])); err == nil {
			t.Fatalf("cut at %d of %d: %d domains and no error", cut, len(file), len(got))
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte{'a'}, len(p))), nil }

func TestUnusableSources(t *testing.T) {
	if _, err := readDomains(endless{}); err == nil || !strings.Contains(err.Error(), "4 MiB") {
		t.Errorf("an endless line gives %v", err)
	}
	if _, err := readDomains(strings.NewReader("domain\n")); err == nil || err.Error() != "list: the list has no domains" {
		t.Errorf("an empty list gives %v", err)
	}
	failing := io.MultiReader(strings.NewReader(strings.Repeat("a.test\n", 500)), iotest.ErrReader(io.ErrClosedPipe))
	if _, err := readDomains(failing); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failed read gives %v", err)
	}
}

func TestLinesAndPatterns(t *testing.T) {
	var lines []Line
	for line, err := range Lines("list", strings.NewReader("\ufeff# note\r\n \"a\", b #c \r\n\r\ncaf\xe9")) {
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, line)
	}
	if want := []Line{{2, `"a", b #c`}, {4, "café"}}; !slices.Equal(lines, want) {
		t.Errorf("got %v, want %v", lines, want)
	}
	want := []string{"*.a.test", "b.test/*", "https://c.test/x", "*.de"}
	patterns, err := Options{}.Values("list", strings.NewReader("URL\n"+strings.Join(want, "\n")), PatternColumn(), "URLs")
	if err != nil || !slices.Equal(patterns, want) {
		t.Errorf("got %q, want %q", patterns, want)
	}
}

func TestCleaners(t *testing.T) {
	for _, c := range []struct {
		clean func(string) (string, error)
		cases map[string]string // "" for an error
	}{
		{WholeNumber, map[string]string{
			"0": "0", "007": "7", "１２": "12", "1,234,567": "1234567", "1.000": "1000", "1\u202f234": "1234", "12,34,567": "1234567", "1,234.00": "1234",
			"1234.000": "1234", "1.234E+03": "1234", "0E+00": "0", "1.5": "", "-1": "", "1,23": "", "1e3": "", "9223372036854775808": "",
		}},
		{Number, map[string]string{
			"0,125": "0.125", "０．５": "0.5", "1.234": "1.234", "1.234,5": "1234.5", "1,234.5": "1234.5", "−2": "-2", "7 %": "0.07", "1,5E-3": "0.0015",
			"1,234": "", "NaN": "", "1e999": "", "1,2,3": "", "0x10": "", "%": "",
		}},
		{Domain, map[string]string{
			"DE": "de", ".co.uk": "co.uk", "Bücher.test": "xn--bcher-kva.test", "192.0.2.1": "192.0.2.1", "2001:DB8:0::1": "2001:db8::1",
			"a_b.test": "a_b.test", "": "", "*": "", "1.5": "", "a.*.test": "", "mailto:x": "", "a test": "",
		}},
	} {
		for cell, want := range c.cases {
			if got, err := c.clean(cell); got != want || (err != nil) != (want == "") {
				t.Errorf("%q gives %q, %v; want %q", cell, got, err, want)
			}
		}
	}
}

func FuzzRows(f *testing.F) {
	for _, seed := range []string{"a.test\n", "sep=;\nurl;n\n\"a.test\";1", "# file,offset,length\na,1,2", `{"url":"a.test"}`, "\xff\xfea\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		for _, columns := range [][]Column{domains, urls, weights, locations} {
			got, err := read(file, columns)
			if err != nil && strings.ContainsAny(err.Error(), "\n\x1b") {
				t.Fatalf("unsafe message %q", err)
			}
			if err == nil && columns[0].Name == "domain" && strings.ContainsAny(got, "\n\"/,") {
				t.Fatalf("%q is not a list of domains", got)
			}
		}
	})
}

func BenchmarkDomains(b *testing.B) {
	var list bytes.Buffer
	for i := range 100_000 {
		fmt.Fprintf(&list, "%d,site%d.example.com\n", i, i)
	}
	b.SetBytes(int64(list.Len()))
	for b.Loop() {
		if _, err := readDomains(bytes.NewReader(list.Bytes())); err != nil {
			b.Fatal(err)
		}
	}
}
