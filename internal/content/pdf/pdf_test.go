package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/content/doctext"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

var tides = fixture.PDF("Tides of Ørmouth", "Ada Quill", "High water is at noon.\nThe har-\nbour   closes at dusk.", "", "Café hours vary.")

var tidesResult = doctext.Result{
	Text:  "High water is at noon.\nThe harbour closes at dusk.\n\nCafé hours vary.",
	Title: "Tides of Ørmouth", Author: "Ada Quill", Published: "2024-03-09", Pages: 3,
}

func before(data []byte, marker string) []byte {
	return data[:bytes.LastIndex(data, []byte(marker))]
}

func readsTides(t *testing.T, reader *Reader) {
	t.Helper()
	got, err := reader.Read(t.Context(), tides, Limits{})
	if err != nil || got != tidesResult {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestIs(t *testing.T) {
	for head, want := range map[string]bool{
		string(tides):                                       true,
		"\ufeff\r\n" + string(tides):                        true,
		"<b>Warning</b>: no such key\n" + string(tides):     true,
		strings.Repeat("x", 2000) + string(tides):           false,
		"<html><pre>" + string(tides):                       false,
		"A file starts with\n%PDF-1.4\nand then goes on.\n": false,
		"%PDF- is the mark of such a file.\n":               false,
		"":                                                  false,
	} {
		if Is([]byte(head)) != want {
			t.Errorf("Is(%.50q) is not %t", head, want)
		}
	}
}

func TestOutcomes(t *testing.T) {
	testenv.Slow(t)
	salvaged := tidesResult
	salvaged.IsSalvaged = true
	firstPage := doctext.Result{Text: "High water is at noon.\nThe harbour closes at dusk.", Pages: 3, IsSalvaged: true,
		Title: salvaged.Title, Author: salvaged.Author, Published: salvaged.Published}
	var reader Reader
	defer reader.Close()
	for _, c := range []struct {
		name string
		data []byte
		want doctext.Result
		err  error
	}{
		{name: "whole", data: tides, want: tidesResult},
		{name: "stray bytes around it", data: fmt.Appendf(nil, "\r\n%s<html>%2000s", tides, ""), want: tidesResult},
		{name: "no end marker", data: before(tides, "%%EOF"), want: tidesResult},
		{name: "blank", data: fixture.DrawnPDF(""), want: doctext.Result{Pages: 1}},
		{name: "owner's password", data: fixture.EncryptedPDF("", "Open"), want: doctext.Result{Text: "Open", Pages: 1}},
		{name: "user's password", data: fixture.EncryptedPDF("sesame", "Shut"), err: doctext.ErrEncrypted},
		{name: "scanned", data: fixture.ScannedPDF(), err: doctext.ErrScanned},
		{name: "table lost", data: before(tides, "\nxref"), want: salvaged},
		{name: "pages lost", data: before(tides, "\n8 0 obj"), want: firstPage},
		{name: "all text lost", data: tides[:100], err: doctext.ErrTruncated},
		{name: "broken", data: []byte("%PDF-1.4\nnothing\n%%EOF\n"), err: errBroken},
	} {
		got, err := reader.Read(t.Context(), c.data, Limits{})
		if !errors.Is(err, c.err) || got != c.want {
			t.Errorf("%s: got %+v, %v", c.name, got, err)
		}
	}
}

func TestLimitsSpareTheNextFile(t *testing.T) {
	heavy := fixture.DrawnPDF("BT /F 9 Tf " + strings.Repeat("(word) Tj 0 -1 Td ", 600_000))
	var reader Reader
	defer reader.Close()
	readsTides(t, &reader)
	for want, limits := range map[string]Limits{
		"memory limit of 48 MiB": {Memory: 48 << 20},
		"memory limit of 1 B":    {Memory: 1},
		"time limit of 20ms":     {Timeout: 20 * time.Millisecond},
		"time limit of 1ns":      {Timeout: 1},
	} {
		_, err := reader.Read(t.Context(), heavy, limits)
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrRuntime) {
			t.Errorf("got %v, want the %s", err, want)
		}
		readsTides(t, &reader)
	}
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	_, err := reader.Read(ctx, heavy, Limits{})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after a cancellation", err)
	}
	readsTides(t, &reader)
}

func TestReadersWorkSideBySide(t *testing.T) {
	var group sync.WaitGroup
	for range 12 {
		group.Go(func() {
			var reader Reader
			defer reader.Close()
			for range 3 {
				readsTides(t, &reader)
			}
		})
	}
	group.Wait()
}

func TestArabicWordsKeepTheirOrder(t *testing.T) {
	// Browsers draw such a word from left to right, and name the text of each glyph.
	content := "BT /F 12 Tf 50 700 Td"
	for _, letter := range []string{"0631", "062d", "0628"} {
		content += " /Span <</ActualText <feff" + letter + ">>> BDC (x) Tj EMC"
	}
	var reader Reader
	defer reader.Close()
	got, err := reader.Read(t.Context(), fixture.DrawnPDF(content+" ET"), Limits{})
	if err != nil || got.Text != "\u0628\u062d\u0631" {
		t.Errorf("got %+q, %v", got.Text, err)
	}
}

func TestCleanText(t *testing.T) {
	got := cleanText(" o\ufb03ce\u00a0 hy\x02phen\r\n \r\nsoft\u00adly\x00\ufffe\xff ")
	if got != "office hyphen\nsoftly" {
		t.Errorf("got %q", got)
	}
}

const withXMP = `1 0 obj <</Type/Catalog/Metadata 3 0 R>> endobj
2 0 obj <</Type/Metadata>> stream
<x:xmpmeta><RDF><Description CreateDate="2001-01-01"/></RDF></x:xmpmeta>
endstream endobj
3 0 obj <</Type/Metadata>> stream
<x:xmpmeta><rdf:RDF><rdf:Description xmp:CreateDate="2024-03-09T10:00:00Z">
<dc:title><rdf:Alt><rdf:li>Tides</rdf:li></rdf:Alt></dc:title>
<dc:creator><rdf:Seq><rdf:li>Ada Quill</rdf:li><rdf:li>Bo Reed</rdf:li></rdf:Seq></dc:creator>
</rdf:Description></rdf:RDF></x:xmpmeta>
endstream endobj`

func TestXMPOfTheCatalogFillsGaps(t *testing.T) {
	got := doctext.Result{Title: "Kept"}
	fillFromXMP(&got, []byte(withXMP))
	if got != (doctext.Result{Title: "Kept", Author: "Ada Quill; Bo Reed", Published: "2024-03-09"}) {
		t.Errorf("got %+v", got)
	}
}

func FuzzRebuild(f *testing.F) {
	f.Add(tides)
	f.Add([]byte(withXMP))
	f.Add([]byte("1 0 obj<</Type/ObjStm/First 9>>stream\n2 0 3 29 <</Type/Pages/Kids[3 0 R]>>  <</Type/Page/Contents 4 0 R>>endstream endobj 5 0 obj<<>>stream\nBT Tf Tj"))
	f.Fuzz(func(t *testing.T, data []byte) {
		Is(data)
		isCut(data)
		fillFromXMP(&doctext.Result{}, data)
		file, _ := rebuild(t.Context(), data)
		if !Is(file) || isCut(file) {
			t.Errorf("the rebuilt file is not whole: %q", file)
		}
		if len(file) > 20*len(data)+8*mostInflated {
			t.Errorf("%d bytes became %d", len(data), len(file))
		}
	})
}
