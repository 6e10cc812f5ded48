package search

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/input/filter"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/jobs"
	"github.com/warcmill/warcmill/mapreduce"
)

const someRows = `{"url":"https://a.example/1","date":"2025-01-01T00:00:00Z","language":"eng","text":"rye rye oat"}
{"url":"http://a.example/1","date":"2024-01-01T00:00:00Z","language":"eng","text":"rye"}
{"url":"https://b.example/2","date":"2024-06-01T00:00:00Z","language":"deu","text":"oat oat\noat oat"}
{"url":"https://c.example/3","date":"2024-06-01T00:00:00Z","language":"eng","text":"rye and some more words"}
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openSome(t *testing.T) *Index {
	rows, dir := filepath.Join(t.TempDir(), "rows.jsonl"), filepath.Join(t.TempDir(), "ix")
	must(t, os.WriteFile(rows, []byte(someRows), 0o600))
	_, err := mapreduce.Run(t.Context(), jobs.Fulltext(jobs.FulltextOptions{}), mapreduce.Config{Inputs: []string{rows}, Output: dir, Partitions: 3})
	must(t, err)
	x, err := Open(t.Context(), store.New(store.Options{}), dir)
	must(t, err)
	t.Cleanup(func() { must(t, x.Close()) })
	return x
}

func TestScoresAreBM25(t *testing.T) {
	results, err := openSome(t).Search(t.Context(), Query{Text: "oat", Limit: 1})
	must(t, err)
	// Two of four pages have the word, and the best has it 4 times in 4 words, where the mean is 13/4.
	want := math.Log(1+(4-2+0.5)/(2+0.5)) * 4 * 2.2 / (4 + 1.2*(0.25+0.75*4/3.25))
	if results.Total != 2 || len(results.Hits) != 1 || math.Abs(results.Hits[0].Score-want) > 1e-9 {
		t.Errorf("got %+v, want the score %v", results, want)
	}
}

func TestDocumentsCapturesAndLanguages(t *testing.T) {
	x, ctx := openSome(t), t.Context()
	if got := x.Languages(); !slices.Equal(got, []Language{{"eng", 3}, {"deu", 1}}) {
		t.Error(got)
	}
	captures, err := x.Captures(ctx, "HTTPS://A.example/1#top")
	must(t, err)
	var texts []string
	for _, capture := range captures {
		d, text, err := x.Document(ctx, capture.Number)
		if err != nil || d != capture {
			t.Error(d, err)
		}
		texts = append(texts, text)
	}
	if !slices.Equal(texts, []string{"rye", "rye rye oat"}) {
		t.Error(texts)
	}
	if _, _, err := x.Document(ctx, 4); !errors.Is(err, ErrNoDocument) {
		t.Error(err)
	}
	f, err := CompileFilter(filter.Spec{Domains: []string{"a.example"}, Languages: []string{"en"}, Until: "2024"})
	must(t, err)
	results, err := x.Search(ctx, Query{Filter: f})
	if err != nil || results.Total != 1 || results.Hits[0].Document != captures[0] {
		t.Error(results, err)
	}
}

func TestPagingBesideCancelledSearches(t *testing.T) {
	x := openSome(t)
	all, err := x.Search(t.Context(), Query{Text: "rye OR oat"})
	must(t, err)
	var group sync.WaitGroup
	for i := range 200 {
		ctx, cancel := context.WithCancel(t.Context())
		group.Go(cancel)
		group.Go(func() {
			if got, err := x.Search(ctx, Query{Text: "rye"}); !errors.Is(err, context.Canceled) && len(got.Hits) != 3 {
				t.Error(got, err)
			}
		})
		group.Go(func() {
			got, err := x.Search(t.Context(), Query{Text: "rye OR oat", Offset: i % 4, Limit: 1})
			if err != nil || got.Total != 4 || len(got.Hits) != 1 || got.Hits[0].Document != all.Hits[i%4].Document {
				t.Error(got, err)
			}
		})
	}
	group.Wait()
}

func snippetOf(query, text string) Snippet {
	phrases := parse(query).phrases
	return newHighlighter(phrases, slices.Repeat([]float64{1}, len(phrases))).snippet(text)
}

func TestSnippets(t *testing.T) {
	filler := strings.Repeat("filler ", 100)
	for _, c := range []struct{ query, text, want string }{
		{"cafe -au", "Un\n\nCAFE\u0301 au lait", "Un [CAFE\u0301] au lait"},
		{`"e mail" 京`, "mail E-Mail 東京都", "mail [E-Mail] 東[京]都"},
		{"rye oat", "rye " + filler + "\nRye and oat", "…[Rye] and [oat]"},
		{"title", filler, strings.TrimSpace(filler[:238]) + "…"},
	} {
		s := snippetOf(c.query, c.text)
		got := s.Text
		for _, m := range slices.Backward(s.Matches) {
			got = got[:m.Start] + "[" + got[m.Start:m.End] + "]" + got[m.End:]
		}
		if got != c.want {
			t.Errorf("%s gives %q", c.query, got)
		}
	}
}

func TestListing(t *testing.T) {
	var h Hit
	h.Title = "Rye\x1b[2J"
	h.URL = "https://a.example/\x07"
	h.Snippet = snippetOf(`"dark rye"`, "We bake a loaf of dark rye \x1b]0;x 東京東京東京東京東京東京東京")
	var shown strings.Builder
	must(t, (&listing{dst: &shown, width: 26, bold: true}).write(h))
	want := `<1. Rye\x1b[2J>
   https://a.example/\x07
   We bake a loaf of <dark>
   <rye> \x1b]0;x
   東京東京東京東京東京東
   京東京
`
	if got := strings.NewReplacer(boldOn, "<", boldOff, ">").Replace(shown.String()); got != want {
		t.Errorf("got\n%s", got)
	}
}

func FuzzQueryAndSnippet(f *testing.F) {
	f.Add(`a OR -"b c" site:x/y “東 ㈠`, "a\xff b c 東、"+strings.Repeat("㈠ ", 200))
	f.Fuzz(func(t *testing.T, query, text string) {
		s := snippetOf(query, text)
		if !utf8.ValidString(s.Text) || strings.Contains(s.Text, "\n") || len(s.Text) > 4*snippetSize {
			t.Fatalf("%q", s.Text)
		}
		at := 0
		for _, m := range s.Matches {
			if m.Start < at || m.End < m.Start || !utf8.ValidString(s.Text[m.Start:m.End]) {
				t.Fatalf("%v in %q", s.Matches, s.Text)
			}
			at = m.End
		}
		var shown strings.Builder
		must(t, (&listing{dst: &shown}).write(Hit{Snippet: s}))
		if strings.ContainsAny(shown.String(), "\x1b\r\x07") {
			t.Fatalf("%q", shown.String())
		}
	})
}
