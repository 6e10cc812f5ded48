package jobs

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

type pageText struct{ URL, Title, Language, Text string }

func TestText(t *testing.T) {
	const german = "Unser Mehl kommt aus der alten Mühle, und wir backen daraus jeden Morgen frisches Brot für die ganze Stadt."
	input := archiveOf(t,
		fixture.Page{URL: "https://a.test/", Body: `<html lang=fr><title> Brot </title><script>x</script><p>` + german + `<p>Ja<b>wohl</b>`},
		fixture.Page{URL: "https://b.test/", Type: "text/plain", Body: german},
		fixture.Page{URL: "https://c.test/", Body: "<p>1"},
		fixture.Page{URL: "https://d.test/", Type: "application/pdf", Body: "%PDF-1.4"})
	want := []pageText{{"https://a.test/", "Brot", "deu", "Brot\n" + german + "\nJawohl"}, {"https://b.test/", "", "deu", german}, {"https://c.test/", "", "", "1"}}
	if result := expectRows(t, Text(TextOptions{}), input, want...); result.Skipped["not-text"] != 1 || result.Counters["languages-detected"] != 2 {
		t.Errorf("got %+v", result)
	}
	expectRows(t, Text(TextOptions{DetectLanguage: true}), input, want...)
}

func withoutSpace(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), "")
}

func TestTextOnCorpus(t *testing.T) {
	compareOnCorpus(t, Text(TextOptions{}), func(r pageText) string { return r.URL }, func(p referencePage, rows []pageText) bool {
		shown := p.tree.Clone()
		shown.Find("script, style, iframe, noembed, noframes").Remove()
		return len(rows) == 1 && withoutSpace(rows[0].Text) == withoutSpace(shown.Text())
	})
}

// wetPages reads the real WET file by its delimiters.
func wetPages(t *testing.T) (pages []pageText) {
	data, err := os.ReadFile(realWET(t))
	if err != nil {
		t.Fatal(err)
	}
	uri, language := regexp.MustCompile(`WARC-Target-URI: (\S+)`), regexp.MustCompile(`WARC-Identified-Content-Language: (\w+)|$`)
	for record := range strings.SplitSeq(string(data), "WARC/1.0\r\n") {
		if header, text, _ := strings.Cut(record, "\r\n\r\n"); strings.Contains(header, "WARC-Type: conversion") {
			pages = append(pages, pageText{uri.FindStringSubmatch(header)[1], "", language.FindStringSubmatch(header)[1], strings.TrimRight(text, " \r\n")})
		}
	}
	return pages
}

func TestTextFromWET(t *testing.T) {
	rows, _ := rowsOf[pageText](t, Text(TextOptions{}), realWET(t))
	want := wetPages(t)
	if len(rows) != len(want) || len(want) < 200 {
		t.Fatalf("got %d pages, want %d", len(rows), len(want))
	}
	for i, row := range rows {
		if want[i].Language == "" {
			row.Language = "" // detected
		}
		if row != want[i] {
			t.Errorf("got %.200v, want %.200v", row, want[i])
		}
	}
}

func TestTextPrefersTheCrawlsLabel(t *testing.T) {
	type identity struct{ ID, URL, Date, Language string }
	want := identity{"<urn:uuid:2aabeff2-67f5-4608-8466-e87c6296e2b6>", "https://an.wikipedia.org/wiki/Escopete", "2024-05-18T01:58:10Z", "spa"}
	expectRows(t, Text(TextOptions{}), whirlwind(t, "warc"), want) // the page declares Aragonese
	expectRows(t, Text(TextOptions{}), whirlwind(t, "warc.wet"), want)
}
