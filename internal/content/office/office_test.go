package office

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/warcmill/warcmill/internal/content/doctext"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/warc"
)

func TestEachFormatGivesItsTextAndProperties(t *testing.T) {
	var r Reader
	for _, c := range []struct {
		format string
		file   parts
		pages  int
		text   string
	}{
		{"docx", report, 0, "Fish & <chips>é new\n10^-6 H2O 1st m^(n+1) 5μg\nShown海\nBox\n\ta b\t\tc\n2 (a+b)/(2c) =x^2 [√y)\nStep\nMerged\nNote\nHead"},
		{"pptx", slides, 2, "First\nCatch\n\tMay\tJune\nCod\t\t7%\nCod\t\t7%\nSpeak up\n10^6"},
		{"xlsx", ledger, 2, "Costs\n海\t\ta m^2\t1904-01-02\t12.3%\tTRUE\t0.3\nRest\nin\t#N/A\t2024-03-09\t12345"},
		{"odt", letter, 3, "A b  c\t10^6 on\nSo x^2.\nNote\nFoot"},
		{"ods", table, 1, "Costs\n\ta\ta\t2024-03-09\t1.5\n\ta\ta\t2024-03-09\t1.5"},
		{"odp", talk, 2, "One\nSpeak up\nTwo"},
		{"epub", book, 0, "One\nTwo\n10^6"},
	} {
		want := doctext.Result{Text: c.text, Title: "Tide tables", Author: "Ida Marsh", Published: "2024-03-09", Pages: c.pages}
		if c.format == "epub" {
			want.Author += "; Bo Reed"
		}
		inUTF16 := c.file[:2:2]
		for i := 2; i < len(c.file); i += 2 {
			inUTF16 = append(inUTF16, c.file[i], toUTF16(c.file[i+1]))
		}
		for _, data := range [][]byte{c.file.deflated(), c.file.stored(), inUTF16.stored()} {
			got, err := r.Read(t.Context(), data)
			if err != nil || got != want || Format(data) != c.format {
				t.Errorf("%s as %q: %v\n got %#v\nwant %#v", c.format, Format(data), err, got, want)
			}
			for end := len(localSignature); end < len(data); end += 7 {
				got, err := r.Read(t.Context(), data[:end])
				checkResult(t, got)
				if !got.IsSalvaged && !errors.Is(err, doctext.ErrTruncated) {
					t.Fatalf("%s cut at %d: %v", c.format, end, err)
				}
			}
		}
	}
}

func toUTF16(text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		encoded = le.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

func TestOtherFilesHaveNoFormat(t *testing.T) {
	for i, data := range [][]byte{
		nil,
		[]byte("%PDF-1.7"),
		fixture.Zip("word/list.xml", "<a/>"),
		fixture.Zip("META-INF/MANIFEST.MF", "", "A.class", ""),
		parts{"inner.docx", string(report.stored())}.stored(),
		odf("graphics", "").stored(),
		ooxml("ms-excel.sheet.binary", "xl/workbook.bin", "xl/workbook.bin", "", "xl/theme.xml", "").stored(),
		ole("WordDocument"),
	} {
		_, err := new(Reader).Read(t.Context(), data)
		if Format(data) != "" || !errors.Is(err, errUnknownFormat) {
			t.Errorf("file %d is %q: %v", i, Format(data), err)
		}
	}
}

func ole(stream string) []byte {
	data := make([]byte, 2048)
	copy(data, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
	copy(data[1024+128:], toUTF16(stream)[2:])
	return data
}

func TestEncryptedFilesSaySo(t *testing.T) {
	cutODF := letter.with("content.xml", "\x91\x07noise").stored()
	for i, data := range [][]byte{
		ole("EncryptedPackage"),
		letter.with(manifestPart, "<m:manifest><m:file-entry><m:encryption-data/></m:file-entry></m:manifest>").stored(),
		cutODF[:len(cutODF)-40],
		book.with(encryptionPart, encryption("b/a%20a.xhtml")).stored(),
	} {
		_, err := new(Reader).Read(t.Context(), data)
		if !errors.Is(err, doctext.ErrEncrypted) || Format(data) == "" {
			t.Errorf("file %d is %q: %v", i, Format(data), err)
		}
	}
}

func TestACutFileGivesWhatIsLeft(t *testing.T) {
	cutAfter := func(p parts, text string) []byte {
		data := p.stored()
		return data[:bytes.LastIndex(data, []byte(text))+len(text)]
	}
	long := fixture.DOCX("", "", "Start", strings.Repeat("ebb and flow ", 1e5))
	for _, c := range []struct {
		data []byte
		end  string
	}{
		{cutAfter(report, "Fish &am"), "Fish\nNote\nHead"},
		{cutAfter(ledger.with("xl/a.xml", worksheet("<c><v>7</v></c><c><v>12345</v></c>")), "<v>123"), "Rest\n7"},
		{cutAfter(slides.with("inner.xlsx", string(ledger.stored())+"more"), "mo"), "10^6"},
		{long[:len(long)-1000], "Start\nebb and flow"},
	} {
		got, err := new(Reader).Read(t.Context(), c.data)
		if !got.IsSalvaged || !strings.HasSuffix(got.Text, c.end) && (len(got.Text) < 1000 || !strings.HasPrefix(got.Text, c.end)) {
			t.Errorf("got %.200q, %v, and not %q", got.Text, err, c.end)
		}
	}
}

func TestBreakageNamesThePartAndTheCause(t *testing.T) {
	for want, data := range map[string][]byte{
		`"Odd/h.xml": its checksum is wrong`:       bytes.Replace(report.stored(), []byte("Head"), []byte("Heat"), 1),
		`"ppt/slides/slide1.xml": it is missing`:   slides.without("ppt/slides/slide1.xml").stored(),
		`"ppt/slides/slide2.xml" has no relations`: slides.without("ppt/slides/_rels/slide2.xml.rels").stored(),
		`"n.xml": bad XML: it ends before`:         report.with("n.xml", "<a><b/>").stored(),
		`"n.xml": bad XML near byte 10: the end`:   report.with("n.xml", "<a><b></a>").stored(),
		`has no relationship "r9"`:                 report.with(reportBody, body(`<w:sectPr><w:headerReference r:id="r9"/></w:sectPr>`)).stored(),
		`it refers to endnotes`:                    report.with(reportBody, body(`<w:endnoteReference/>`)).stored(),
		`the entity "x" is unknown`:                report.with("n.xml", "<a>&x;</a>").stored(),
		`"xl/b.xml": the shared string "0" is`:     ledger.with("xl/t.xml", "<sst/>").stored(),
		`"b/b.xhtml": it is missing`:               book.without("b/b.xhtml").stored(),
		`"content.xml": its root element`:          letter.with("content.xml", "<html/>").stored(),
		"the zip directory is damaged":             bytes.Replace(report.stored(), []byte(directorySignature), []byte("oops"), 1),
	} {
		got, err := new(Reader).Read(t.Context(), data)
		if err == nil || !strings.Contains(err.Error(), want) || got.Text != "" || Format(data) == "" {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestBombsMeetTheirLimits(t *testing.T) {
	testenv.Slow(t)
	many := strings.Repeat
	word := func(xml string) parts { return report.with(reportBody, body(xml)) }
	row := func(xml string) parts { return table.with("content.xml", odfContent(xml)) }
	const endless = `<t:table-cell t:number-columns-repeated="7000000"><t:p>a</t:p></t:table-cell>`
	for name, c := range map[string]struct {
		limit error
		file  func() parts
	}{
		"part": {errLargePart, func() parts { return word(many(" ", maxPart)) }},
		"reuse": {errLargeFile, func() parts {
			return word(many(`<relIds r:dm="r4"/>`, 300)).with("odd/d.xml", "<a>"+many(" ", 1<<20)+"</a>")
		}},
		"tiny": {errLargeFile, func() parts { return word(many(`<relIds r:dm="r4"/>`, 1e5)) }},
		"cycle": {errDeepParts, func() parts {
			return report.with("odd/d.xml", `<a><relIds r:dm="r0"/></a>`).with("odd/_rels/d.xml.rels", rels("x d.xml"))
		}},
		"entries":   {errManyEntries, manyEntries},
		"entities":  {errEntities, func() parts { return report.with(reportBody, `<!DOCTYPE a [<!ENTITY b "c">]><a/>`) }},
		"elements":  {errManyElements, func() parts { return word(many("<a/>", maxElements)) }},
		"depth":     {errDeepXML, func() parts { return word(many("<a>", 1e5)) }},
		"tag":       {errLongTag, func() parts { return word("<a" + many(` b=""`, 1e6) + "/>") }},
		"text":      {errLongText, func() parts { return word(many(paragraph(many("a", 1000)), 60000)) }},
		"equation":  {errLongEquation, func() parts { return word("<oMath>" + many("<f/>", 1e5) + "</oMath>") }},
		"UTF-16":    {errLargeNonUTF8, func() parts { return report.with(reportBody, many("<\x00", maxConverted)) }},
		"relations": {errManyNames, func() parts { return report.with("_rels/.rels", "<a>"+many("<b/>", 1e6)+"</a>") }},
		"strings":   {errManyStrings, func() parts { return ledger.with("xl/t.xml", "<sst>"+many("<si/>", maxSharedStrings+1)+"</sst>") }},
		"shared": {errLongText, func() parts {
			return ledger.with("xl/t.xml", "<sst><si><t>"+many("a", 15<<20)+"</t></si></sst>").with("xl/b.xml", worksheet(many(`<c t="s"><v>0</v></c>`, 3e6)))
		}},
		"cells": {errLongText, func() parts { return row(many(endless, 2)) }},
		"rows": {errLongText, func() parts {
			return row(`<t:table-row t:number-rows-repeated="99999999999"><t:p>a</t:p></t:table-row>`)
		}},
		"spaces": {errLongText, func() parts { return row(`<t:p>a<t:s t:c="99999999999"/>b</t:p>`) }},
		"footers": {errLargeFile, func() parts {
			return letter.with("styles.xml", "<a><master-styles>"+many("<footer>"+strings.Replace(endless, "7", "3", 1)+"</footer>", 1000)+"</master-styles></a>")
		}},
		"chapter": {errLargeChapter, func() parts { return book.with("b/b.xhtml", many(" ", maxChapter+1)) }},
		"chapters": {errMuchHTML, func() parts {
			return book.with("b/b.xhtml", many(" ", 1<<20)).with("b/p.opf", `<package><item id="b" href="b.xhtml"/>`+many(`<itemref idref="b"/>`, 99)+"</package>")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := new(Reader).Read(t.Context(), c.file().stored())
			if !errors.Is(err, c.limit) || !errors.Is(err, warc.ErrTooLarge) {
				t.Errorf("got %v, want %v", err, c.limit)
			}
		})
	}
}

func TestOverlappingEntriesCountEachTime(t *testing.T) {
	const copies = 300
	var links, references []string
	for i := range copies {
		links = append(links, fmt.Sprintf("x %03d.xml", i))
		references = append(references, fmt.Sprintf(`<relIds r:dm="r%d"/>`, i))
	}
	data := report.with("odd/_rels/main part.xml.rels", rels(links...)).with(reportBody, body(strings.Join(references, ""))).
		with("odd/000.xml", "<a>"+strings.Repeat(" ", 1<<20)+"</a>").deflated()
	// The last entry of the directory is listed again under other names.
	end := slices.Clone(data[len(data)-endSize:])
	last := slices.Clone(data[bytes.LastIndex(data, []byte(directorySignature)) : len(data)-endSize])
	data = data[:len(data)-endSize]
	for i := 1; i < copies; i++ {
		data = append(data, bytes.Replace(last, []byte("000.xml"), fmt.Appendf(nil, "%03d.xml", i), 1)...)
	}
	le.PutUint16(end[10:], le.Uint16(end[10:])+copies-1)
	le.PutUint32(end[12:], le.Uint32(end[12:])+uint32((copies-1)*len(last)))
	_, err := new(Reader).Read(t.Context(), append(data, end...))
	if !errors.Is(err, errLargeFile) {
		t.Error(err)
	}
}

func manyEntries() (p parts) {
	for range maxEntries + 1 {
		p = append(p, "a", "")
	}
	return p
}

// A lateContext ends once it has been asked some number of times.
type lateContext struct {
	context.Context
	left int
}

func (c *lateContext) Err() error {
	c.left--
	if c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestReadingStopsInsideAPart(t *testing.T) {
	ctx := &lateContext{t.Context(), 50}
	_, err := new(Reader).Read(ctx, report.with(reportBody, body(strings.Repeat("<a/>", 1e5))).stored())
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestNumbersReadAsTheirFormatsShowThem(t *testing.T) {
	for _, c := range [][3]string{
		{"45360", "d/m/yy", "2024-03-09"},
		{"59", "[$-409]mmmm", "1900-02-28"},
		{"61", "yyyy", "1900-03-01"},
		{"45360.999999999", "yyyy-mm-dd hh:mm:ss", "2024-03-10 00:00:00"},
		{"0.75", "h:mm AM/PM", "18:00"},
		{"1.5", "[h]:mm", "36:00"},
		{"-1", "yyyy", "-1"},
		{"0.145", "0%", "15%"},
		{"3", `[Red]0.0 "days"\h`, "3"},
		{"501", "00000", "00501"},
		{"1.1000000000000001", "General", "1.1"},
		{"1.5E-3", "0.00E+00", "0.0015"},
		{"6.02E+23", "General", "6.02E+23"},
	} {
		got := new(numberWriter).format([]byte(c[0]), parseNumberFormat([]byte(c[1])))
		if string(got) != c[2] {
			t.Errorf("%s as %s is %s, not %s", c[0], c[1], got, c[2])
		}
	}
}
