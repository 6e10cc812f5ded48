package wat_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/warc"
	"github.com/warcmill/warcmill/wat"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func archive(drafts ...*warc.Draft) []byte {
	var b bytes.Buffer
	w := warc.NewWriter(&b, nil)
	for _, d := range drafts {
		must(w.Write(d))
	}
	return b.Bytes()
}

func description(year int, text string) *warc.Draft {
	d := warc.NewDraft(warc.TypeMetadata, "http://a.test/", time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC), "application/json", strings.NewReader(text))
	d.Header.Add("WARC-Refers-To", "<urn:arc:a.arc.gz:7>")
	return d
}

func response(rest string) *warc.Draft {
	return warc.NewResponse("http://a.test/", time.Time{}, strings.NewReader("HTTP/1.1 200 OK\r\n"+rest))
}

func readAll(file []byte) (records []*wat.Record, errs []error) {
	for rec, err := range wat.NewReader(warc.NewReader(bytes.NewReader(file), nil)).All() {
		if err != nil {
			errs = append(errs, err)
		} else {
			records = append(records, rec)
		}
	}
	return records, errs
}

// derive returns what a Writer makes of a file, and the errors it goes on after.
func derive(file []byte, opts *warc.ReaderOptions) (out []byte, errs []error) {
	var b bytes.Buffer
	w := wat.NewWriter(warc.NewWriter(&b, nil), &wat.WriterOptions{Filename: "a.warc.wat.gz"})
	for rec, err := range warc.NewReader(bytes.NewReader(file), opts).All() {
		if err == nil {
			err = w.Write(rec)
		}
		if err != nil {
			errs = append(errs, err)
		}
	}
	must(0, w.Close())
	return b.Bytes(), errs
}

func isDamage(err error) bool {
	_, ok := errors.AsType[*warc.DamageError](err)
	return ok
}

func TestRealFilesOfEveryYear(t *testing.T) {
	for name, want := range map[string]int{
		"triple-2014-35-eugeneware/CC-MAIN-20140820021334-00006-ip-10-180-136-8.ec2.internal.warc.wat": 8,
		"wat/webindex/wat-18.warc":                       17,
		"wat/webindex/wat.warc":                          1,
		"triple-2016-50-sparkwarc-damaged/sample.wat.gz": 15,
		"triple-2024-22-whirlwind/whirlwind.warc.wat.gz": 1,
		"pair-2026-12/sample.wat.gz":                     399,
	} {
		records, _ := readAll(must(os.ReadFile(testenv.Shared(t, "samples/commoncrawl/"+name))))
		expect(t, name, len(records), want)
		for _, r := range records {
			isHTTP := r.Type == warc.TypeRequest || r.Type == warc.TypeResponse
			if r.ID == "" || r.Date.IsZero() || r.Source.Filename == "" || r.Source.Length == 0 || !json.Valid(r.JSON) ||
				isHTTP != (r.HTTP != nil) || isHTTP != (r.Fields.Len() == 0) || isHTTP && r.HTTP.Header.Len() == 0 {
				t.Errorf("%s: incomplete record at offset %d", name, r.Offset)
			}
		}
	}
}

func TestScalarsArraysAndEmptyLinks(t *testing.T) {
	const text = `{"Container":{"Filename":"a.warc.gz","Offset":951,"Gzip-Metadata":{"Deflate-Length":"66","Inflated-CRC":"-6"}},` +
		`"Envelope":{"WARC-Header-Metadata":{"WARC-Type":"response","WARC-Protocol":["h2","tls/1.3"],"WARC-Target-URI":"<http://a.test/>"},` +
		`"Payload-Metadata":{"Actual-Content-Length":["1","2"],"HTTP-Response-Metadata":{"Entity-Length":["3","4"],` +
		`"Response-Message":{"Status":"404"},"Headers":{"set-cookie":["a","b"],"Set-Cookie":"c"},"New":{"x":[1]},` +
		`"HTML-Metadata":{"Head":{"Title":"&lt;","Metas":[{"name":"n","content":"&lt;"}],"Scripts":[{"path":"SCRIPT@/src","url":"s"}]},` +
		`"Links":[{},{"path":"A@/href","url":"?a&amp;b&copy=1","text":"&copy=1","title":"&lt;"},{"path":"STYLE/#text","href":"c"}]}}}}}`
	records, errs := readAll(archive(description(2025, text), description(2018, text)))
	expect(t, "errors", errs, nil)
	r := records[0]
	expect(t, "source", r.Source, wat.Location{Filename: "a.warc.gz", Offset: 951, Length: 66})
	expect(t, "head", fmt.Sprintln(r.URL, r.Header.Values("warc-protocol"), r.HTTP.Status, r.HTTP.PayloadLength, r.HTTP.Header.Values("set-cookie")),
		"http://a.test/ [h2 tls/1.3] 404 4 [a b c]\n")
	html := func(lt, url, text string) *wat.HTML {
		return &wat.HTML{
			Title: lt, Metas: []wat.Meta{{Name: "n", Content: lt}}, Scripts: []wat.Link{{Path: "SCRIPT@/src", URL: "s"}},
			Links: []wat.Link{{Path: "A@/href", URL: url, Text: text, Title: lt}, {Path: "STYLE/#text", URL: "c"}},
		}
	}
	expect(t, "decoded already", r.HTML, html("&lt;", "?a&amp;b&copy=1", "&copy=1"))
	expect(t, "before 2019", records[1].HTML, html("<", "?a&b&copy=1", "©=1"))
}

func TestDescriptionOfARC(t *testing.T) {
	records, _ := readAll(archive(description(2014, `{"Envelope":{"Format":"ARC","ARC-Header-Metadata":{"Target-URI":"http://a.test/","Date":"20080430204825"}}}`)))
	r := records[0]
	expect(t, "record", fmt.Sprintln(r.Type, r.ID, r.URL, r.Date), "response <urn:arc:a.arc.gz:7> http://a.test/ 2008-04-30 20:48:25 +0000 UTC\n")
}

func TestBadJSONIsDamageAndOtherFilesAreRefused(t *testing.T) {
	const whole = `{"Envelope":{"WARC-Header-Metadata":{}}}`
	records, errs := readAll(archive(description(2025, whole[:20]), description(2025, whole), description(2025, "junk"), description(2025, whole)))
	if len(records) != 2 || len(errs) != 2 || !isDamage(errs[0]) || !isDamage(errs[1]) {
		t.Errorf("%d records, errors %v", len(records), errs)
	}
	for _, first := range []*warc.Draft{response("\r\n"), description(2025, `{"title":"x"}`)} {
		if _, errs := readAll(archive(first, description(2025, whole))); len(errs) != 1 || !errors.Is(errs[0], wat.ErrNotWAT) {
			t.Errorf("errors %v", errs)
		}
	}
}

func TestWriterDescribesEveryRecord(t *testing.T) {
	fields := warc.ParseFields([]byte("software: test\n"))
	page := response("Content-Type: text/html\r\nA: 1\r\nA: 2\r\n\r\n" +
		`<html lang=en><meta charset=utf-8><meta name=a content=""><link href=l hreflang=de rel=r><style>@import "c";</style>` +
		`<a href="" title=t>x<img src="data:image/png;base64,AAAA" alt=""></a><form action=f method=get>`)
	request, _ := warc.NewExchange("http://a.test/", time.Time{}, strings.NewReader("GET / HTTP/1.1\r\nHost: a.test\r\n\r\n"), nil)
	file := archive(warc.NewWarcinfo("a.warc.gz", fields), request, page, warc.NewMetadata(page.Header, fields))
	out, errs := derive(file, nil)
	expect(t, "errors", errs, nil)
	records, _ := readAll(out)
	expect(t, "records", len(records), 4)
	for _, r := range records {
		stored := file[r.Source.Offset:][:r.Source.Length]
		original := must(warc.NewReader(bytes.NewReader(stored), nil).Next())
		expect(t, "original", fmt.Sprintln(r.Source.Filename, r.Type, r.ID), fmt.Sprintln("a.warc.gz", original.Type(), original.ID()))
		inflated := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(stored)))))
		if want := fmt.Sprintf(`"Inflated-Length":"%d"`, len(inflated)); !bytes.Contains(r.JSON, []byte(want)) {
			t.Errorf("%s lacks %s", r.JSON, want)
		}
	}
	expect(t, "fields", records[0].Fields.Get("software")+records[3].Fields.Get("software")+records[1].HTTP.Method, "testtestGET")
	expect(t, "digest", records[2].HTTP.PayloadDigest, records[2].Header.Get("WARC-Payload-Digest"))
	const want = `"Headers":{"Content-Type":"text/html","A":["1","2"]},"HTML-Metadata":{"Head":{` +
		`"Metas":[{"name":"HTML@/lang","content":"en"},{"name":"a","content":""}],"Link":[{"path":"LINK@/href","url":"l","rel":"r"}]},` +
		`"Links":[{"path":"STYLE/#text","href":"c"},{"path":"A@/href","url":"","title":"t","text":"x"},` +
		`{"path":"IMG@/src","url":"data:image/png;base64,","alt":""},{"path":"FORM@/action","url":"f","method":"get"}]}`
	if !bytes.Contains(records[2].JSON, []byte(want)) {
		t.Errorf("%s\nlacks %s", records[2].JSON, want)
	}
	if _, errs := derive(out, nil); len(errs) == 0 || isDamage(errs[0]) {
		t.Errorf("deriving from WAT: %v", errs)
	}
}

func TestSetSource(t *testing.T) {
	var b bytes.Buffer
	w := wat.NewWriter(warc.NewWriter(&b, nil), nil)
	w.SetSource("b.warc", warc.Uncompressed)
	must(0, w.Write(must(warc.NewReader(bytes.NewReader(archive(warc.NewWarcinfo("a.warc.gz", nil))), nil).Next())))
	records, _ := readAll(b.Bytes())
	if want := `{"Container":{"Filename":"b.warc","Compressed":false,"Offset":"0"},`; !bytes.HasPrefix(records[0].JSON, []byte(want)) {
		t.Errorf("%s", records[0].JSON)
	}
}

func TestWriterGoesOnAfterDamage(t *testing.T) {
	const html = "Content-Type: text/html\r\n\r\n"
	file := archive(response(html+strings.Repeat("<p>", 1000)), response(html+"<p>"), response("\r\n"+strings.Repeat("x", 20<<20)))
	out, errs := derive(file[:len(file)-100], &warc.ReaderOptions{MaxBodySize: 100})
	if records, _ := readAll(out); len(records) != 2 || len(errs) == 0 || !isDamage(errs[len(errs)-1]) {
		t.Errorf("%d records, errors %v", len(records), errs)
	}

	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	must(z.Write(bytes.Repeat([]byte("<p>"), 1000)))
	must(0, z.Close())
	out, errs = derive(archive(response("Content-Encoding: gzip\r\n"+html+zipped.String())), &warc.ReaderOptions{MaxBodySize: 500})
	if records, _ := readAll(out); len(records) != 1 || records[0].HTML != nil || len(errs) != 1 || !isDamage(errs[0]) {
		t.Errorf("over the limit: %d records, errors %v", len(records), errs)
	}
}
