package maintext

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/htmltest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// All that is allocated counts, so the peak is lower whenever the collector runs.
func TestDensePagesTakeLittleMemory(t *testing.T) {
	testenv.Slow(t)
	const size = 2 << 20
	for _, piece := range []string{"<p>a", "<tr><td>1<td>2", "<b>", "<i>a</i>", "<div>a"} {
		html := bytes.Repeat([]byte(piece), size/len(piece))
		var e Extractor
		e.Append(nil, html[:size/4], Options{}) // The first part's memory is the same for any length.
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		e.Append(nil, html, Options{})
		runtime.ReadMemStats(&after)
		if perByte := (after.TotalAlloc - before.TotalAlloc) / size; perByte > 20 {
			t.Errorf("%s takes %d bytes for a byte", piece, perByte)
		}
	}
}

func TestPartsKeepRowsWhole(t *testing.T) {
	testenv.Slow(t)
	var html, want strings.Builder
	html.WriteString("<main><table>")
	for i := range leastRoom / 2 {
		fmt.Fprintf(&html, "<tr><td>%d<td>Rye flour<td>%d kg", i, i+1)
		fmt.Fprintf(&want, "%d\tRye flour\t%d kg\n", i, i+1)
	}
	if got := mainText(html.String()) + "\n"; got != want.String() {
		t.Errorf("got %d bytes, want %d", len(got), want.Len())
	}
}

func TestPartsShareOneThreshold(t *testing.T) {
	article := strings.Repeat("<p>"+strings.Repeat("The wheel turned again on Sunday, in front of a small crowd. ", 8), 2000)
	links := strings.Repeat("<li><a href=/x>More</a>", leastRoom)
	html := "<main>" + article + "</main><ul class=menu>" + links
	if got := mainText(html); strings.Count(got, "\n") != 1999 || strings.Contains(got, "More") {
		t.Errorf("got %d lines, of which %d are links", strings.Count(got, "\n")+1, strings.Count(got, "More"))
	}
}

func TestPartsHoldEveryBlock(t *testing.T) {
	pieces := strings.Split("<p>|</p>|<div>|</div>|<table>|</table>|<tr>|<td>|<li>|<b>|</b>|<br>|<h1>|a|b c", "|")
	letters := func(html []byte, room int) (all []byte) {
		var e Extractor
		e.parser.start(fitted().words, html, room, &Options{})
		for more := true; more; e.parser.startPart() {
			more = e.parser.parse()
			e.judge(fitted(), &Options{})
			for _, b := range e.parser.blocks {
				all = append(all, e.parser.text[b.from:b.to]...)
			}
		}
		return bytes.Join(bytes.Fields(all), nil)
	}
	rng := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		html := htmltest.Soup(rng, pieces, 200)
		if got, want := letters(html, 16), letters(html, leastRoom); !bytes.Equal(got, want) {
			t.Fatalf("%q gives %q, want %q", html, got, want)
		}
	}
}
