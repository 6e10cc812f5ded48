package page_test

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// outline reads to the end, and lists each page's kind and languages.
func outline(r *page.Reader) string {
	var steps []string
	for p, err := range r.All() {
		if _, ok := errors.AsType[*warc.DamageError](err); ok {
			steps = append(steps, "damage")
		} else if err != nil {
			steps = append(steps, err.Error())
		} else {
			steps = append(steps, fmt.Sprint(p.Kind(), must(p.Languages())))
		}
	}
	return strings.Join(steps, "; ")
}

func TestContentDecidesTheKind(t *testing.T) {
	info, html := record(warc.TypeWarcinfo, ""), response("text/html", "")
	ownJSON := record(warc.TypeMetadata, `{"title":"x"}`, "Content-Type: application/json")
	cutWAT := record(warc.TypeMetadata, `{"Envelope":{`, "Content-Type: application/json")
	for _, c := range []struct {
		name, archive string
		need          page.Need
		want          string
	}{
		{"concatenated", info + html + info + watRecord("{}") + info + wetRecord("x"), 0, "WARC []; WAT []; WET []"},
		{"derived records in a WARC", html + wetRecord("x") + watRecord("{}") + html, page.Body, "WARC []; WARC []"},
		{"a crawler's JSON", info + ownJSON + html, page.Body, "WARC []"},
		{"bad JSON", cutWAT + ownJSON + watRecord("{}"), 0, "damage; damage; WAT []"},
		{"bad JSON ahead", watRecord("{}") + cutWAT + watRecord("{}"), page.Language, "WAT []; damage; WAT []"},
		{"WAT for text", watRecord("{}") + watRecord("{}"), page.Text | page.Language, "WAT files hold no text: use WARC or WET files"},
		{"WET for much", wetRecord("x"), page.Text | page.Headers | page.HTML, "WET files hold no headers, HTML: use WARC files"},
		{"endless HTTP head", response(strings.Repeat("x", 2<<20), "") + html, 0, "damage; WARC []"},
	} {
		expect(t, c.name, outline(read(c.archive, c.need)), c.want)
	}
}

func TestLabelBelongsToItsPage(t *testing.T) {
	english, request := response("text/html", "<html lang=en>"), record(warc.TypeRequest, "GET / HTTP/1.1\r\n\r\n")
	own := label("deu", "WARC-Concurrent-To: <urn:test:1>")
	for _, c := range []struct {
		records []string
		want    string
	}{
		{[]string{request, english, own, request, english}, "X [deu]; X [eng]"},
		{[]string{english, request, own}, "X [deu]"},
		{[]string{english, english, own}, "X [eng]; X [deu]"},
		{[]string{english, label("deu", "WARC-Concurrent-To: <urn:test:2>")}, "X [eng]"},
		{[]string{english, label("deu", "WARC-Target-URI: http://b.test/")}, "X [eng]"},
		{[]string{english, label("not a code")}, "X [eng]"},
	} {
		warcFile := strings.Join(c.records, "")
		r := read(warcFile, page.Language)
		expect(t, "WARC", outline(r), strings.ReplaceAll(c.want, "X", "WARC"))
		expect(t, "records", r.Records(), int64(len(c.records)))
		watFile, _ := derive(t, warcFile)
		r = read(watFile, page.Language)
		expect(t, "WAT", outline(r), strings.ReplaceAll(c.want, "X", "WAT"))
		expect(t, "WAT records", r.Records(), int64(len(c.records)+1))
	}
}

func TestLookingAheadHidesNoError(t *testing.T) {
	members := []string{gzipped(response("text/html", "")), gzipped(label("deu")), gzipped(response("text/html", ""))}
	archive := strings.Join(members, "")
	for cut := len(members[0]); cut <= len(archive); cut++ {
		got := outline(read(archive[:cut], page.Language))
		between := cut == len(members[0]) || cut == len(members[0])+len(members[1]) || cut == len(archive)
		if !strings.HasPrefix(got, "WARC [") || strings.Count(got, "damage") != map[bool]int{false: 1}[between] {
			t.Errorf("cut at %d: %s", cut, got)
		}
	}
	failing := io.MultiReader(strings.NewReader(archive), iotest.ErrReader(errors.New("unplugged")))
	got := outline(page.NewReader(warc.NewReader(failing, nil), &page.ReaderOptions{Need: page.Language}))
	if !strings.HasPrefix(got, "WARC [deu]") || !strings.HasSuffix(got, "unplugged") {
		t.Errorf("failing source: %s", got)
	}
}

func TestFinishReportsACutInALargeRecord(t *testing.T) {
	archive := response("video/mp4", strings.Repeat("x", 10<<20))
	for _, need := range []page.Need{0, page.Language} {
		r := read(archive[:9<<20], need)
		_, err := must(r.Next()).Finish()
		expect(t, "cut", errors.Is(err, io.ErrUnexpectedEOF), true)
		expect(t, "the rest", outline(r), "")
	}
}

func TestAllocationsDoNotGrowWithLinks(t *testing.T) {
	warcFile := response("text/html", strings.Repeat("<a href='/x?a&amp;b'>some <b>text</b></a>", 1000))
	watFile, _ := derive(t, warcFile)
	for _, archive := range []string{warcFile, watFile} {
		r := read(strings.Repeat(archive, 12), page.Links)
		if n := testing.AllocsPerRun(10, func() { must(must(r.Next()).Anchors()) }); n > 30 {
			t.Errorf("%v allocations for a page", n)
		}
	}
}

func TestLookingAheadReusesMemory(t *testing.T) {
	const size, pages = 100_000, 100
	var archive strings.Builder
	for i := range pages {
		body := fmt.Sprintf("<title>%d</title>%*s", i, size, "")
		archive.WriteString(response("text/html", body) + label("deu") + response("text/html", body))
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r := read(archive.String(), page.Language)
	for i := range 2 * pages {
		expect(t, "title", must(must(r.Next()).Title()), fmt.Sprint(i/2))
	}
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size*pages/2 {
		t.Errorf("%d bytes allocated for %d pages of %d bytes", allocated, 2*pages, size)
	}
}
