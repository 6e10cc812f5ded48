package maintext

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/PuerkitoBio/goquery"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/warcmill/warcmill/internal/testkit/htmltest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// An outline is what a page says, apart from how it is spelled.
type outline struct{ words, headings, cells, code []string }

var goldmarkReader = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))

// ownElements are all that the writer asks for.
const ownElements = "p, br, h1, h2, h3, h4, h5, h6, ul, ol, li, blockquote, pre, code, em, strong, table, thead, tbody, tr, th, td, a[href^='https://mill.example/']"

func outlineOfMarkdown(source []byte) (o outline, err error) {
	var html bytes.Buffer
	if err := goldmarkReader.Convert(source, &html); err != nil {
		return o, err
	}
	doc, err := goquery.NewDocumentFromReader(bytes.NewReader(html.Bytes()))
	if err != nil {
		return o, err
	}
	if strange := doc.Find("body *").Not(ownElements); strange.Length() > 0 || bytes.Contains(html.Bytes(), []byte("<!--")) {
		return o, fmt.Errorf("text has become the element %q", goquery.NodeName(strange))
	}
	o.words = strings.Fields(doc.Text())
	for _, s := range doc.Find("h1, h2, h3, h4, h5, h6").EachIter() {
		o.headings = append(o.headings, goquery.NodeName(s)+oneLine(s.Text()))
	}
	for _, s := range doc.Find("th, td").EachIter() {
		if text := oneLine(s.Text()); text != "" {
			o.cells = append(o.cells, fmt.Sprint(s.Index(), text))
		}
	}
	for _, s := range doc.Find("pre").EachIter() {
		o.code = append(o.code, codeLinesOf(s.Text())...)
	}
	return o, nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func codeLinesOf(code string) (lines []string) {
	for line := range strings.SplitSeq(strings.TrimSuffix(code, "\n"), "\n") {
		if strings.TrimSpace(line) == "" {
			line = ""
		}
		lines = append(lines, line)
	}
	return lines
}

// outlineOfBlocks reads the blocks that e has just written.
func outlineOfBlocks(e *Extractor) (o outline) {
	s := &e.judgment.survey
	table := int32(0)
	for i := int32(0); int(i) < len(s.blocks); {
		end, isRow := s.lineFrom(i)
		own := s.places[s.blocks[i].node].table
		b, text := &s.blocks[i], string(s.textOf(&s.blocks[i]))
		switch {
		case !s.isKept(i, end):
		case isRow && s.nodes[s.places[b.node].row].number <= maxColumns && (own == table || s.nodes[own].isHeaded || s.cellOf(i) != s.cellOf(end-1)):
			table = own
			o.addRow(s, i, end)
		default:
			table, end = 0, i+1
			if s.scores[i] == 0 {
				break
			}
			o.words = append(o.words, strings.Fields(text)...)
			if b.style&preformatted != 0 {
				o.code = append(o.code, codeLinesOf(text)...)
			} else if b.heading > 0 {
				o.headings = append(o.headings, fmt.Sprint("h", b.heading, oneLine(text)))
			}
		}
		i = end
	}
	return o
}

func (o *outline) addRow(s *survey, from, to int32) {
	var last *node
	for i := from; i < to; i++ {
		text := oneLine(string(s.textOf(&s.blocks[i])))
		switch cell := s.cellOf(i); {
		case s.scores[i] == 0:
			continue
		case cell == last:
			o.cells[len(o.cells)-1] += " " + text
		default:
			o.cells, last = append(o.cells, fmt.Sprint(cell.number, text)), cell
		}
		o.words = append(o.words, strings.Fields(text)...)
	}
}

// lettersOnly is for a page with formulas, whose signs and spaces are spelled differently.
func (o outline) lettersOnly() outline {
	drop := func(texts []string) []string {
		return []string{strings.Join(strings.FieldsFunc(strings.Join(texts, ""), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")}
	}
	return outline{drop(o.words), drop(o.headings), drop(o.cells), o.code}
}

// checkRoundTrip has goldmark read a page's Markdown.
func checkRoundTrip(e *Extractor, html []byte, all bool) error {
	plain := strings.Fields(string(e.Append(nil, html, Options{All: all})))
	source := e.Append(nil, html, Options{All: all, Markdown: true, Links: true, Resolve: resolveForTest})
	want := outlineOfBlocks(e)
	got, err := outlineOfMarkdown(source)
	if err != nil {
		return err
	}
	if !slices.Equal(plain, want.words) {
		return fmt.Errorf("the two styles keep %d and %d words", len(plain), len(want.words))
	}
	d := &e.parser.document
	if slices.ContainsFunc(d.runs, func(r run) bool { return r.style&formula != 0 }) && bytes.Contains(bytes.ToLower(html), []byte("<math")) {
		return nil // TeX that is made of MathML has words of its own.
	}
	if d.typesetsTeX || slices.ContainsFunc(d.runs, func(r run) bool { return r.style&(formula|typeset) != 0 }) {
		got, want = got.lettersOnly(), want.lettersOnly()
	}
	for name, pair := range map[string][2][]string{"words": {got.words, want.words}, "headings": {got.headings, want.headings}, "cells": {got.cells, want.cells}, "code": {got.code, want.code}} {
		got, want := pair[0], pair[1]
		for len(got) > 0 && len(want) > 0 && got[0] == want[0] {
			got, want = got[1:], want[1:]
		}
		if len(got)+len(want) > 0 {
			return fmt.Errorf("%s differ: got %.80q, want %.80q", name, got[:min(3, len(got))], want[:min(3, len(want))])
		}
	}
	return nil
}

func TestGoldmarkReadsTheCorpusBack(t *testing.T) {
	var e Extractor
	for i, p := range htmltest.Corpus(t) {
		html := bytes.ToValidUTF8(p.Body, nil)
		for _, all := range []bool{false, true} {
			if err := checkRoundTrip(&e, html, all); err != nil {
				t.Errorf("page %d: %v", i, err)
			}
		}
	}
}

var markdownSoup = strings.Split("<p>~<h2>~</h2>~<ul>~<ol start=2>~</ul>~</ol>~<li>~<blockquote>~</blockquote>~<table><tr><td>~<td>~<th>~<tr>~</table>~<td rowspan=2>~<pre>~</pre>~"+
	"<b>~</b>~<i>~</i>~<code>~</code>~<a href=/x>~<a href=#n>~</a>~<br>~<sup>~</sup>~<sub>~</sub>~<span class=ln>~</span>~<div>~</div>~<div hidden>~ ~ ~\n~\t~"+
	"a~b~語~1~.~)~*~_~`~\\~[~]~(~!~#~-~+~=~|~:~>~&lt;~&amp;~amp;~$~&#126;~\u00ad~\u200b~---~<span class=math>~\\(~\\)~<img class=latex alt='_a*[b](c)|<d>\\'>~<img class=latex alt='*a*'>~<img class=latex alt='{a*}_'>", "~")

func TestGoldmarkReadsAnyMarkupBack(t *testing.T) {
	testenv.Slow(t)
	var e Extractor
	rng := rand.New(rand.NewPCG(7, 8))
	for range 30_000 {
		html := htmltest.Soup(rng, markdownSoup, 16)
		if err := checkRoundTrip(&e, html, true); err != nil {
			t.Fatalf("%q: %v\n%s", html, err, allMarkdown(string(html)))
		}
	}
}

func FuzzMarkdown(f *testing.F) {
	f.Add(strings.Join(markdownSoup, ""))
	f.Add(`<p>a<math><semantics><mfrac><mi>a</mi><mn>2</mn></mfrac></semantics></math><script type=application/ld+json>{"articleBody":"a\u00e4"}</script>`)
	for _, c := range contents {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, html string) {
		if !utf8.ValidString(html) {
			t.Skip()
		}
		var e Extractor
		e.Append(nil, []byte(html), Options{Comments: true})
		if err := checkRoundTrip(&e, []byte(html), true); err != nil {
			t.Errorf("%v\n%s", err, allMarkdown(html))
		}
	})
}
