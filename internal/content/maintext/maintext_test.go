package maintext

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/testkit/htmltest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func mainText(html string) string { return string(new(Extractor).Append(nil, []byte(html), Options{})) }

// Only the furniture has the word ZZ.
const (
	classyTop = `<div class="cookie-banner">ZZ We use cookies to improve your visit, and by going on you agree to that. <button>ZZ Accept</button></div>
<header><a href="/">ZZ Mill</a><nav><ul><li><a href="/a">ZZ Home</a><li><a href="/b">ZZ Shop</a><li><a href="/c">ZZ About</a></ul></nav></header><main>`
	classyEnd = `</main><aside><h3>ZZ Popular</h3><ul><li><a href="/1">ZZ Ten loaves that you should bake this winter</a><li><a href="/2">ZZ What a miller does all day</a></ul></aside>
<div class="related-posts"><h3>ZZ Read next</h3><a href="/3">ZZ Why the wheel stopped turning</a></div>
<footer><p>ZZ © 2026 The Mill. All rights reserved, and no part may be copied without our leave.</p></footer>`
	plainTop = `<div><a href="/">ZZ Mill</a> | <a href="/b">ZZ Shop</a> | <a href="/c">ZZ About</a></div><div>`
	plainEnd = `</div><div><div><a href="/1">ZZ Imprint</a></div><div><a href="/2">ZZ Jobs</a></div><div>ZZ © 2026 The Mill</div></div>`
)

func article(title string, paragraphs ...string) [2]string {
	return [2]string{"<h1>" + title + "</h1><p>" + strings.Join(paragraphs, "<p>") + "</p>", title + "\n" + strings.Join(paragraphs, "\n")}
}

// contents holds HTML, and its text.
var contents = map[string][2]string{
	"article": article("The wheel turns again",
		"After two winters of repair, the water wheel at the old mill turned again on Sunday, in front of a small crowd.",
		"Nobody cheered.", "The oak for its paddles was felled upstream, and dried for three years before it was cut."),
	"japanese": article("水車が再び回る", "二冬にわたる修理を経て、古い水車は日曜日に再び回り始めた。", "羽根に使われた樫の木は上流で伐採され、三年間乾燥させたものだ。"),
	"arabic": article("العجلة تدور من جديد", "بعد شتاءين من الإصلاح، دارت عجلة الطاحونة القديمة يوم الأحد أمام جمع صغير من الناس.",
		"قطع خشب البلوط من أعلى النهر، وجفف ثلاث سنوات قبل أن ينشر."),
	"thai": article("กังหันน้ำหมุนอีกครั้ง", "หลังจากซ่อมแซมมาสองฤดูหนาว กังหันน้ำของโรงสีเก่าก็หมุนอีกครั้งเมื่อวันอาทิตย์",
		"ไม้ที่ใช้ทำใบพัดถูกตัดจากต้นน้ำและตากแห้งไว้นานสามปีก่อนนำมาเลื่อย"),
	"russian": article("Колесо снова крутится", "После двух зим ремонта колесо старой мельницы в воскресенье снова закрутилось.",
		"Дуб для лопастей срубили выше по течению и сушили три года."),
	"documentation": {`<h1>grind</h1><p>Call <code>grind</code> once for each sack, and <a href="/sift">sift</a> what it returns before you store it.
<pre>
for sack in cart:
    <span>grind</span>(sack)
</pre><h2>Settings</h2><table><tr><th>Name<th>Default<th>Meaning<tr><td>gap<td>2<td><p>Space between the stones.<tr><td>speed<td><td>Turns a minute.</table>
<ul><li>Keep the grain dry.<li>Never run the stones empty.</ul>`,
		"grind\nCall grind once for each sack, and sift what it returns before you store it.\nfor sack in cart:\n    grind(sack)\nSettings\n" +
			"Name\tDefault\tMeaning\ngap\t2\tSpace between the stones.\nspeed\t\tTurns a minute.\nKeep the grain dry.\nNever run the stones empty."},
	"forum": {`<h1>Why is my rye loaf flat?</h1><div class="post"><div class="message">My loaf rises well, but it falls as soon as it goes into the oven. What am I doing wrong?</div></div>
<div class="post"><div class="message">It has proved too long. Try an hour less, and keep the dough a little cooler.</div></div>
<div class="post"><div class="message">That was it, thank you.<br>The next one came out tall.</div></div>`,
		"Why is my rye loaf flat?\nMy loaf rises well, but it falls as soon as it goes into the oven. What am I doing wrong?\n" +
			"It has proved too long. Try an hour less, and keep the dough a little cooler.\nThat was it, thank you.\nThe next one came out tall."},
	"product": {`<div class="product"><h1>Rye flour, 5 kg</h1><div class="description"><p>Stone-ground from whole grain, and packed on the day of milling.</p>
<ul><li>Protein: 9 g<li>Keeps six months</ul></div></div>`,
		"Rye flour, 5 kg\nStone-ground from whole grain, and packed on the day of milling.\nProtein: 9 g\nKeeps six months"},
	"listing": func() (c [2]string) {
		c = [2]string{"<h1>Courses</h1>", "Courses"}
		for _, name := range []string{"rye", "spelt", "barley", "oats", "millet", "emmer"} {
			c[0] += fmt.Sprintf(`<div><h2><a href="/%s">Baking with %[1]s</a></h2><p>A day at the mill, from a sack of %[1]s to a finished loaf.</div>`, name)
			c[1] += fmt.Sprintf("\nBaking with %s\nA day at the mill, from a sack of %[1]s to a finished loaf.", name)
		}
		return c
	}(),
}

func TestContentIsKeptAndFurnitureDropped(t *testing.T) {
	for name, c := range contents {
		for frame, around := range map[string][2]string{"classes": {classyTop, classyEnd}, "divs": {plainTop, plainEnd}, "alone": {}} {
			if got := mainText(around[0] + c[0] + around[1]); got != c[1] {
				t.Errorf("%s in %s:\n%s\nwant:\n%s", name, frame, got, c[1])
			}
		}
	}
}

func TestWrappersAreNoFurniture(t *testing.T) {
	c := contents["article"]
	for _, wrapper := range []string{`<div class="page has-sidebar">`, `<div class="sidebar-layout">`, `<form>`, `<nav>`, `<noscript>`, `<div class="cookies-accepted">`} {
		if got := mainText(wrapper + plainTop + c[0] + plainEnd); got != c[1] {
			t.Errorf("in %s: %q", wrapper, got)
		}
	}
}

func TestBlocks(t *testing.T) {
	for html, want := range map[string]string{
		"":                                      "",
		"a <b>b</b>c\n\t d&nbsp;&amp;\x1b\x00e": "a bc d & e",
		"<p>a<p>b</p>c</p>d":                    "a|b|c|d",
		"a<br>b<br> <br>c<br>":                  "a\nb|c",
		"<title>t</title><script>x</script><style>y</style><svg><text>z</text></svg><svg/>a": "a",
		"<select><option>x</select>a<template><p>y</template><textarea>z</textarea>":         "a",
		"<template shadowrootmode=open><p>a</template>":                                      "a",
		`a<span class="sr-only">x</span><i hidden>y</i><b style="display: none">z</b>`:       "a",
		"<ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp>字<rt>じ</ruby>":                                "漢字",
		"<span>Price</span><span>12</span> <b>W</b><i>ord</i> <code><b>a</b><b>B</b></code>": "Price 12 Word aB",
		"<svg><path><p>a":                "a",
		"<p>a<span hidden>x<p>b":         "a|b",
		"<pre>\n a\n\n\tb </pre>c":       " a\n\n\tb|c",
		"<h1>a</h2>b":                    "a|b",
		"<div>a<table><td>b</div>c<td>d": "a|bc|d",
	} {
		var e Extractor
		e.parser.start(fitted().words, []byte(html), leastRoom, &Options{})
		e.parser.parse()
		var got []string
		for _, b := range e.parser.blocks {
			got = append(got, string(e.parser.text[b.from:b.to]))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q gives %q, want %q", html, got, want)
		}
	}
}

func TestAnyMarkupGivesCleanText(t *testing.T) {
	pieces := strings.Split("<p>|</p>|<div class=nav>|</div>|<table>|</table>|<tr>|</tr>|<td>|</td>|<li>|<ul>|</ul>|<a href=#>|</a>|<b>|</b>|<br>|<pre>|</pre>|"+
		"<svg>|</svg>|<h1>|</h2>|<x-y>|</x-y>|<template>|</template>|<span hidden>|<img>|<title>|</title>|<xmp>|</xmp>|&amp;|&#1;|\x00|\r| |\n|\u00a0|語|word|A longer sentence, which ends here.", "|")
	rng := rand.New(rand.NewPCG(1, 2))
	var reused Extractor
	for range 4000 {
		html := htmltest.Soup(rng, pieces, 40)
		got := reused.Append(nil, html, Options{})
		isControl := func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }
		if !utf8.Valid(got) || bytes.ContainsFunc(got, isControl) || bytes.HasSuffix(got, []byte("\n")) || string(got) != mainText(string(html)) {
			t.Fatalf("%q gives %q, and in a new Extractor %q", html, got, mainText(string(html)))
		}
	}
}

// Any of these would take minutes if a step were quadratic.
func TestDeepAndLongPages(t *testing.T) {
	testenv.Slow(t)
	const n = 50_000
	c := contents["article"]
	for _, piece := range []string{"<div>", "<b>", "<div>x", "<span></i>", "<table><tr><td>x", "<ul><li>x", "<td>x", "<b></p>", "<div><a href=x>y"} {
		if got := mainText(c[0] + strings.Repeat(piece, n)); !strings.Contains(got, "two winters") && !strings.ContainsAny(piece, "xy") {
			t.Errorf("before %s the text is lost", piece)
		}
	}
	if got := mainText(strings.Repeat("<div>", n) + c[0]); got != c[1] {
		t.Errorf("deep down: %q", got)
	}
}

func BenchmarkCorpus(b *testing.B) {
	var e Extractor
	var text []byte
	htmltest.Benchmark(b, func(p htmltest.Page) { text = e.Append(text[:0], p.Body, Options{}) })
}
