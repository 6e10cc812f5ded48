package page

import (
	"bytes"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/warcmill/warcmill/internal/content/htmlscan"
)

// maxOpen is under half of the parser's 512 levels, since the parser can double
// the depth: <table><td> implies a <tbody> and a <tr>.
const maxOpen = 240

// A parser opens every unclosed formatting element again in each later block, so
// a few hundred of them can make a tree thousands of times the size of its page.
const (
	maxReopened   = 2 << 20
	maxFormatting = 8
)

var formatting = []string{"b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"}

// reopensTooMuch estimates the copies that unclosed formatting elements cause.
func reopensTooMuch(src []byte) bool {
	var s htmlscan.Scanner
	var name []byte
	var unclosed [16]int
	all, copies := 0, 0
	for s.Reset(src); s.Next() && copies <= maxReopened; {
		if s.Kind() != htmlscan.StartTag && s.Kind() != htmlscan.EndTag {
			continue
		}
		name = s.AppendName(name[:0])
		switch i := slices.Index(formatting, string(name)); {
		case i < 0:
			copies += max(all-maxFormatting, 0)
		case s.Kind() == htmlscan.StartTag:
			unclosed[i]++
			all++
		case unclosed[i] > 0:
			unclosed[i]--
			all--
		}
	}
	return copies > maxReopened
}

// flatten rewrites a page so that its tags nest properly, maxOpen deep at most.
func flatten(src []byte) []byte {
	f := flattener{out: make([]byte, 0, len(src)), count: map[string]int{}}
	z := html.NewTokenizer(bytes.NewReader(src))
	var raw []byte
	for kind := z.Next(); kind != html.ErrorToken; kind = z.Next() {
		raw = append(raw[:0], z.Raw()...) // TagName changes Raw
		name, _ := z.TagName()
		switch kind {
		case html.StartTagToken, html.SelfClosingTagToken:
			if string(name) == "noscript" {
				z.NextIsNotRawText()
			}
			if f.isSurplus(string(name)) {
				continue
			}
			foreign := f.count["svg"]+f.count["math"] > 0 || string(name) == "svg"
			if !staysFlat(name) && (kind == html.StartTagToken || !foreign) {
				f.start(string(name))
			}
		case html.EndTagToken:
			if !staysFlat(name) {
				f.end(string(name))
				continue
			}
		}
		f.out = append(f.out, raw...)
	}
	return f.out
}

type flattener struct {
	out     []byte
	started []string       // elements whose end tags have not come
	open    []int          // those of them that are still open in out
	count   map[string]int // of started, by name
}

// isSurplus reports whether an element is one formatting element too many.
func (f *flattener) isSurplus(name string) bool {
	if !slices.Contains(formatting, name) {
		return false
	}
	started := 0
	for _, name := range formatting {
		started += f.count[name]
	}
	return started >= maxFormatting
}

func (f *flattener) start(name string) {
	if n := len(f.started); n > 0 && f.started[n-1] == name && endsItsLike(name) {
		f.end(name)
	}
	if len(f.open) == maxOpen {
		f.closeFrom(f.open[maxOpen/2])
	}
	f.open = append(f.open, len(f.started))
	f.started = append(f.started, name)
	f.count[name]++
}

func (f *flattener) end(name string) {
	for ended := f.count[name] == 0; !ended; {
		last := len(f.started) - 1
		f.closeFrom(last)
		f.count[f.started[last]]--
		ended, f.started = f.started[last] == name, f.started[:last]
	}
}

// closeFrom writes end tags for the open elements from started[first] on.
func (f *flattener) closeFrom(first int) {
	for n := len(f.open) - 1; n >= 0 && f.open[n] >= first; n-- {
		f.out = append(append(append(f.out, "</"...), f.started[f.open[n]]...), '>')
		f.open = f.open[:n]
	}
}

// staysFlat reports whether an element is void, or occurs only once in a tree.
func staysFlat(name []byte) bool {
	switch atom.Lookup(name) {
	case atom.Area, atom.Base, atom.Br, atom.Col, atom.Embed, atom.Hr, atom.Img, atom.Input, atom.Link,
		atom.Meta, atom.Param, atom.Source, atom.Track, atom.Wbr, atom.Html, atom.Head, atom.Body:
		return true
	}
	return false
}

func endsItsLike(name string) bool {
	switch name {
	case "p", "li", "dd", "dt", "td", "th", "option":
		return true
	}
	return false
}
