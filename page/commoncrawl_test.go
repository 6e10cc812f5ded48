package page_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/warc"
	"github.com/warcmill/warcmill/wat"
	"github.com/warcmill/warcmill/wet"
)

// These tests compare what we derive from Common Crawl's WARC files with what
// Common Crawl derived from them. docs/reference/quality.md quotes their figures.

type triple struct{ warc, wat, wet string }

func loadTriple(t *testing.T, year int) triple {
	const dir = "samples/commoncrawl/triple-"
	if year == 2016 {
		const name = dir + "2016-50-sparkwarc-damaged/sample"
		return triple{withTrueLengths(shared(t, name+".warc")), withTrueLengths(shared(t, name+".wat")), withTrueLengths(shared(t, name+".wet"))}
	}
	name := dir + "2024-22-whirlwind/whirlwind.warc"
	if year == 2014 {
		name = dir + "2014-35-eugeneware/CC-MAIN-20140820021334-00006-ip-10-180-136-8.ec2.internal.warc"
	}
	return triple{shared(t, name), shared(t, name+".wat"), shared(t, name+".wet")}
}

// withTrueLengths repairs a file that has lost its carriage returns. It leaves
// out the last record, which is cut.
func withTrueLengths(file string) string {
	length := regexp.MustCompile(`Content-Length: \d+`)
	records := strings.Split(file, "WARC/1.0\n")
	var out strings.Builder
	for _, rec := range records[1 : len(records)-1] {
		head, block, _ := strings.Cut(strings.TrimSuffix(rec, "\n\n"), "\n\n")
		head = length.ReplaceAllString(head, fmt.Sprint("Content-Length: ", len(block)))
		fmt.Fprintf(&out, "WARC/1.0\n%s\n\n%s\r\n\r\n", head, block)
	}
	return out.String()
}

func records(file string) *warc.Reader { return warc.NewReader(strings.NewReader(file), nil) }

func watByID(file string) map[string]*wat.Record {
	byID := map[string]*wat.Record{}
	for rec, err := range wat.NewReader(records(file)).All() {
		byID[must(rec, err).ID] = rec
	}
	return byID
}

// overlap tallies two multisets.
type overlap struct{ both, onlyOurs, onlyTheirs int }

func (o *overlap) add(t *testing.T, ours, theirs []string) {
	for _, item := range ours {
		if i := slices.Index(theirs, item); i >= 0 {
			theirs = slices.Delete(theirs, i, i+1)
			o.both++
		} else {
			t.Logf("only ours: %.200s", item)
			o.onlyOurs++
		}
	}
	for _, item := range theirs {
		t.Logf("only theirs: %.200s", item)
		o.onlyTheirs++
	}
}

func TestWETMatchesCommonCrawl(t *testing.T) {
	for _, year := range []int{2014, 2016, 2024} {
		files := loadTriple(t, year)
		_, derived := derive(t, files.warc)
		ours := map[string]*wet.Record{}
		for rec, err := range wet.NewReader(records(derived)).All() {
			ours[must(rec, err).ID] = rec
		}
		pages := 0
		for want, err := range wet.NewReader(records(files.wet)).All() {
			got := ours[must(want, err).ID]
			if got == nil {
				continue // the WARC sample is shorter
			}
			pages++
			expect(t, "fields", fmt.Sprint(got.URL, got.Date, got.Languages), fmt.Sprint(want.URL, want.Date, want.Languages))
			if year < 2017 { // until then, line breaks followed the source
				got.Text, want.Text = strings.Join(strings.Fields(got.Text), ""), strings.Join(strings.Fields(want.Text), "")
			}
			expect(t, want.URL, got.Text, want.Text)
		}
		expect(t, fmt.Sprint("pages of ", year), pages, map[int]int{2014: 3, 2016: 5, 2024: 1}[year])
	}
}

func TestWATLinksMatchCommonCrawl(t *testing.T) {
	list := func(h *wat.HTML) (urls, texts []string) {
		for _, l := range slices.Concat(h.Links, h.Head, h.Scripts) {
			urls = append(urls, l.Path+" "+l.URL)
			if text := strings.Join(strings.Fields(l.Text), " "); text != "" {
				texts = append(texts, text)
			}
		}
		return urls, texts
	}
	for _, year := range []int{2014, 2016} {
		files := loadTriple(t, year)
		derived, _ := derive(t, files.warc)
		ours := watByID(derived)
		var urls, texts overlap
		pages := 0
		for id, want := range watByID(files.wat) {
			if want.HTML == nil || ours[id] == nil {
				continue
			}
			pages++
			got := ours[id].HTML
			title := []rune(got.Title)
			expect(t, "title as cut in those years", string(title[:min(len(title), 100)]), want.HTML.Title)
			ourURLs, ourTexts := list(got)
			theirURLs, theirTexts := list(want.HTML)
			urls.add(t, ourURLs, theirURLs)
			texts.add(t, ourTexts, theirTexts)
		}
		expect(t, "pages, URLs, anchor texts", fmt.Sprint(pages, urls, texts),
			map[int]string{2014: "1 {42 0 0} {24 0 0}", 2016: "4 {161 0 0} {65 0 0}"}[year])
	}
}

// The 2024 sample describes one request, which shows today's layout.
func TestWATLayoutMatchesCommonCrawl(t *testing.T) {
	files := loadTriple(t, 2024)
	derived, _ := derive(t, files.warc)
	envelope := func(rec *wat.Record) string {
		var doc struct{ Envelope json.RawMessage }
		must(0, json.Unmarshal(rec.JSON, &doc))
		return string(doc.Envelope)
	}
	const id = "<urn:uuid:292f457d-203c-42f2-a1b5-69a4dabefd4f>"
	// Common Crawl leaves a request's final line break out of its length.
	want := strings.Replace(envelope(watByID(files.wat)[id]), `"Headers-Length":"263"`, `"Headers-Length":"265"`, 1)
	expect(t, "envelope", envelope(watByID(derived)[id]), want)
}
