package page_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

func TestAnchorsOfRealWAT(t *testing.T) {
	r, texts := read(shared(t, pairWAT), page.Links), 0
	for p, err := range r.All() {
		if must(p, err).Status()/100 != 2 {
			continue
		}
		for _, a := range must(p.Anchors()) {
			if a.Text != "" {
				texts++
			}
		}
	}
	expect(t, "anchor texts", texts, 13077)
	expect(t, "records", r.Records(), 400)
}

func TestAnchorTextsAreThoseOfAnchors(t *testing.T) {
	for _, name := range []string{pairWAT, "samples/commoncrawl/wat/webindex/wat-18.warc", "samples/commoncrawl/warc/resiliparse-2020-34/warcfile.warc.gz"} {
		var got, want []string
		for p, err := range read(shared(t, name), page.Links).All() {
			got = must(must(p, err).AppendAnchorTexts(got))
			for _, a := range must(p.Anchors()) {
				if a.Text != "" {
					want = append(want, a.Text)
				}
			}
		}
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: the %d texts differ from the %d of Anchors", name, len(got), len(want))
		}
	}
}

func TestRealWATAndWETAgree(t *testing.T) {
	type facts struct {
		url, languages string
		date           int64
	}
	factsOf := func(p *page.Page) facts {
		return facts{p.URL(), strings.Join(must(p.Languages()), ","), p.Date().Unix()}
	}
	inWAT := map[string]facts{}
	r := read(shared(t, pairWAT), page.Language)
	last := ""
	for p, err := range r.All() {
		last = must(p, err).ID()
		inWAT[last] = factsOf(p)
	}
	delete(inWAT, last) // the sample ends before its label
	expect(t, "records", r.Records(), 400)
	joined := 0
	for p, err := range read(shared(t, pairWET), page.Language).All() {
		if err != nil {
			break // the sample is cut in a record
		}
		want, ok := inWAT[p.ID()]
		if got := factsOf(p); ok && got.languages != "" {
			joined++
			if got != want {
				t.Errorf("WET has %v, WAT %v", got, want)
			}
		}
	}
	if joined < 100 {
		t.Errorf("only %d pages are in both", joined)
	}
}

func TestRealLabelBeatsDeclaration(t *testing.T) {
	file := shared(t, "samples/commoncrawl/triple-2024-22-whirlwind/whirlwind.warc.gz")
	for need, want := range map[page.Need]string{page.Language: "spa", 0: "arg"} {
		if got := must(must(read(file, need).Next()).Languages()); !slices.Equal(got, []string{want}) {
			t.Errorf("need %q: got %q, want %s", need, got, want)
		}
	}
}

func BenchmarkAnchors(b *testing.B) {
	for name, file := range map[string]string{"WAT": pairWAT, "WARC": "corpus/pages-00000.warc.gz"} {
		data := shared(b, file)
		records, size := warc.NewReader(strings.NewReader(data), nil), int64(0)
		for rec, err := range records.All() {
			size += must(rec, err).Size()
		}
		b.Run(name+"/records", func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				records.Reset(strings.NewReader(data), nil)
				for rec, err := range records.All() {
					must(rec, err)
				}
			}
		})
		var texts []string
		for work, do := range map[string]func(*page.Page){
			"anchors": func(p *page.Page) { must(p.Anchors()) },
			"texts":   func(p *page.Page) { texts = must(p.AppendAnchorTexts(texts[:0])) },
		} {
			b.Run(name+"/"+work, func(b *testing.B) {
				b.SetBytes(size)
				b.ReportAllocs()
				r := page.NewReader(records, nil)
				for b.Loop() {
					records.Reset(strings.NewReader(data), nil)
					r.Reset(records)
					for p, err := range r.All() {
						do(must(p, err))
					}
				}
			})
		}
	}
}
