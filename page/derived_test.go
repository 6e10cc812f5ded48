package page_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
	"github.com/warcmill/warcmill/wat"
	"github.com/warcmill/warcmill/wet"
)

func derive(t *testing.T, archive string) (watFile, wetFile string) {
	t.Helper()
	var watOut, wetOut strings.Builder
	plain := &warc.WriterOptions{Compression: warc.Uncompressed}
	watWriter, wetWriter := wat.NewWriter(warc.NewWriter(&watOut, plain), nil), wet.NewWriter(warc.NewWriter(&wetOut, plain), nil)
	for rec, err := range warc.NewReader(strings.NewReader(archive), nil).All() {
		must(0, watWriter.Write(must(rec, err)))
	}
	for rec, err := range warc.NewReader(strings.NewReader(archive), nil).All() {
		must(0, wetWriter.Write(must(rec, err)))
	}
	must(0, watWriter.Close())
	must(0, wetWriter.Close())
	return watOut.String(), wetOut.String()
}

// asInWAT lists all that WAT serves. WAT orders links differently, and cuts
// data: URLs.
func asInWAT(p *page.Page) []string {
	facts := []string{
		fmt.Sprintln(p.Type(), p.ID(), p.URL(), p.Date(), p.IP(), p.Digest(), p.Status(), p.MediaType(), p.IsHTML()),
		must(p.Title()),
		fmt.Sprint(must(p.Languages())),
	}
	inline := func(l page.Link) bool { return strings.HasPrefix(l.Href, "data:") }
	facts = slices.AppendSeq(facts, strings.Lines(describe(slices.DeleteFunc(must(p.Anchors()), inline))))
	rest := slices.Collect(strings.Lines(describe(slices.DeleteFunc(must(p.Links()), inline))))
	for name, value := range p.Header().All() {
		rest = append(rest, strings.ToValidUTF8(name+": "+value, "\ufffd"))
	}
	slices.Sort(rest)
	return append(facts, rest...)
}

func sameWhenDerived(t *testing.T, archive string) {
	watFile, wetFile := derive(t, archive)
	fromWAT, fromWET := read(watFile, page.Links|page.Language), read(wetFile, page.Text)
	pages := 0
	for p, err := range read(archive, page.Language).All() {
		pages++
		want, got := asInWAT(must(p, err)), asInWAT(must(fromWAT.Next()))
		if !slices.Equal(got, want) {
			for len(got) > 1 && len(want) > 1 && got[0] == want[0] {
				got, want = got[1:], want[1:]
			}
			t.Errorf("%s: WAT has %.200q, WARC %.200q", p.URL(), got[0], want[0])
		}
		text := must(p.Text())
		if !p.IsHTML() || text == "" || p.Status() >= 300 {
			continue
		}
		q := must(fromWET.Next())
		if q.ID() != p.ID() || q.URL() != p.URL() || q.Date().Unix() != p.Date().Unix() || must(q.Text()) != text {
			t.Errorf("%s differs in WET", p.URL())
		}
		if got := must(q.Languages()); len(got) > 0 && !slices.Equal(got, must(p.Languages())) {
			t.Errorf("%s: WET has languages %q", p.URL(), got)
		}
	}
	for _, r := range []*page.Reader{fromWAT, fromWET} {
		for p := range r.All() {
			t.Errorf("left over: %v", p)
		}
	}
	if pages == 0 {
		t.Error("no pages")
	}
}

func TestDerivedFilesGiveTheSamePages(t *testing.T) {
	t.Run("invented", func(t *testing.T) {
		sameWhenDerived(t, response("text/html\r\nSet-Cookie: a\r\nset-cookie: b\r\nSet-Cookie: c", richPage)+label("deu")+
			response("text/html", "<meta charset=koi8-r><a href='?q=\xc1'>\xc1 &amp;lt;</a>")+
			response("text/html", "%PDF-1.4 <a href=x>")+
			response("", "<html lang=fi><p>\r\n\r\nWARC/1.0</p><a href=''></a>")+
			response("text/plain", "words")+
			record(warc.TypeResponse, "HTTP/1.1 404 Gone\r\nContent-Type: text/html\r\n\r\n<a href=/>home</a>")+
			record(warc.TypeResponse, "20250304 a.test. IN A 192.0.2.1", "Content-Type: text/dns")+
			record(warc.TypeRevisit, "HTTP/1.1 304 Same\r\nContent-Type: text/html\r\n\r\n")+
			record(warc.TypeResource, richPage, "Content-Type: text/html")+
			response("text/html", "<a href=big>big</a>"+strings.Repeat("many words ", 900_000)))
	})
	for _, name := range []string{
		"corpus/pages-00003.warc.gz",
		"samples/commoncrawl/warc/resiliparse-2020-34/warcfile.warc.gz",
		"samples/commoncrawl/triple-2024-22-whirlwind/whirlwind.warc.gz",
	} {
		t.Run(name, func(t *testing.T) { sameWhenDerived(t, shared(t, name)) })
	}
}
