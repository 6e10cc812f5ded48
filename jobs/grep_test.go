package jobs

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/mapreduce"
)

func TestGrep(t *testing.T) {
	type found struct{ Part, Pattern, Match, Context string }
	input := archiveOf(t,
		fixture.Page{URL: "https://a.test/mill", Header: "Server: Mill/2\r\n", Body: "<p class=mill>Ölmill <b>mi</b>ll C++"},
		fixture.Page{URL: "https://b.test/", Type: "application/javascript", Body: "mill()"})
	mill := []string{"mill", "mill"}
	result := expectRows(t, Grep(GrepOptions{Patterns: mill, Context: 2}), input, found{"html", "mill", "mill", "s=mill>Ö"}, found{"html", "mill", "mill", "Ölmill <"})
	if result.Skipped["not-text"] != 1 {
		t.Errorf("got %+v", result)
	}
	expectRows(t, Grep(GrepOptions{Patterns: mill, In: []string{"text"}, Words: true, Context: 1}), input, found{"text", "mill", "mill", " mill "})
	expectRows(t, Grep(GrepOptions{Patterns: []string{`^server: (.*)$`, "MILL$"}, In: []string{"headers,url"}, IgnoreCase: true}), input,
		found{"headers", `^server: (.*)$`, "Server: Mill/2", "Server: Mill/2"}, found{"url", "MILL$", "mill", "mill"})
	expectRows(t, Grep(GrepOptions{File: mapreduce.File{Data: []byte("C++\nmill\n")}, Fixed: true, In: []string{"body"}, MaxCount: 1}), input,
		found{"body", "mill", "mill", "mill"}, found{"body", "C++", "C++", "C++"}, found{"body", "mill", "mill", "mill"})
}

type grepMatch struct{ URL, Pattern, Match string }

func TestGrepOnCorpus(t *testing.T) {
	patterns := []string{`UA-\d+-\d+`, `(?i)newsletter`, `\b[\w.]+@\w+\.com\b`, `<h1.*?>`, "Twitter", "privacy", "cookie", "Copyright", "©"}
	compareOnCorpus(t, Grep(GrepOptions{Patterns: patterns}), func(r grepMatch) string { return r.URL }, func(p referencePage, rows []grepMatch) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool {
			var got []string
			for _, row := range rows {
				if row.Pattern == pattern {
					got = append(got, row.Match)
				}
			}
			return !slices.Equal(got, regexp.MustCompile(pattern).FindAllString(string(p.Body), -1))
		})
	})
}

func TestGrepOnWETAndWAT(t *testing.T) {
	var want []grepMatch
	for _, p := range wetPages(t) {
		want = append(want, slices.Repeat([]grepMatch{{p.URL, "2026", "2026"}}, strings.Count(p.Text, "2026"))...)
	}
	expectRows(t, Grep(GrepOptions{Patterns: []string{"2026"}, In: []string{"text"}}), realWET(t), want...)
	job := Grep(GrepOptions{Patterns: []string{"^(server|date): .*"}, IgnoreCase: true, In: []string{"headers"}})
	fromWAT, _ := rowsOf[grepMatch](t, job, pair2014(t, "warc.wat"))
	fromWARC, _ := rowsOf[grepMatch](t, job, pair2014(t, "warc"))
	if len(fromWAT) < 2 || slices.ContainsFunc(fromWAT, func(m grepMatch) bool { return !slices.Contains(fromWARC, m) }) {
		t.Errorf("got %v, which is not among %v", fromWAT, fromWARC)
	}
}
