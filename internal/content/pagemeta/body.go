package pagemeta

import (
	"bytes"
	"strings"

	"github.com/warcmill/warcmill/internal/content/extract"
	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// These bound the memory and the work of one page.
const (
	maxText   = 1 << 20
	maxRuns   = 50_000
	maxMarks  = 5_000
	maxDepth  = 256
	maxUnwind = 16 // open elements that one end tag can close
)

// How far the text is read.
const nearHeadline, wholeText = 1500, maxText

// body is the visible text of a page, with what its elements say of it.
type body struct {
	// reach is how much was read after the first <h1>, and limit where that ends.
	reach, limit int
	// text has a line for each block, and a space after each run.
	text  []byte
	runs  []run
	marks []mark
	// headline is the page's own heading. It is empty if none was found.
	headline span
	// titles are the keys of the titles in the markup.
	titles [][]byte
	// regions are the elements that open a zone. The first stands for the page.
	regions []region

	open    []element
	url     string
	scratch []byte
}

type span struct{ from, to int }

// A run is the text between two tags.
type run struct {
	span
	region int32
	near   hints // of the elements close around it
}

// A region is an element that has one of the zones.
type region struct {
	parent int32
	own    hints
	all    hints // with those of the regions around it
}

// A mark is an element that may hold a date, an author or a licence.
type mark struct {
	run
	hints hints
	value string // from an attribute
}

type element struct {
	tag    h.Tag
	hints  hints
	region int32
	mark   int // its index, or -1
}

const (
	attrClass = iota
	attrID
	attrItemprop
	attrProperty
	attrTestID
	attrRel
	attrHref
	attrDatetime
	attrContent
	attrTitle
	attrItemtype
)

var bodyNames = h.NewNames("class", "id", "itemprop", "property", "data-testid", "rel", "href", "datetime", "content", "title", "itemtype")

func (b *body) read(s *h.Scanner, url string, reach int) {
	*b = body{
		reach: reach, limit: maxText, url: url, text: b.text[:0], runs: b.runs[:0], marks: b.marks[:0], scratch: b.scratch,
		regions: append(b.regions[:0], region{}), open: append(b.open[:0], element{mark: -1}),
	}
	for len(b.text) < b.limit && len(b.runs) < maxRuns && s.Next() {
		b.addText(s)
		if blocks[s.Tag()] && len(b.text) > 0 {
			b.text[len(b.text)-1] = '\n'
		}
		switch s.Kind() {
		case h.StartTag:
			b.start(s)
		case h.EndTag:
			b.end(s.Tag())
		}
	}
	b.closeFrom(1)
}

func (b *body) addText(s *h.Scanner) {
	region := b.open[len(b.open)-1].region
	if len(s.Text()) == 0 || s.Mode() != h.Normal || b.regions[region].all&inControl != 0 {
		return
	}
	text := bytes.TrimSpace(s.Text())
	if bytes.IndexByte(text, '&') >= 0 {
		b.scratch = s.AppendText(b.scratch[:0])
		text = b.scratch
	}
	from := len(b.text)
	b.text = extract.CollapseSpace(b.text, clip(text, maxText))
	if len(b.text) > from {
		b.runs = append(b.runs, run{span{from, len(b.text)}, region, b.nearHints()})
		b.text = append(b.text, ' ')
	}
}

func (b *body) nearHints() (near hints) {
	const levels = 4
	for _, e := range b.open[max(0, len(b.open)-levels):] {
		near |= e.hints &^ zones
	}
	return near
}

func (b *body) start(s *h.Scanner) {
	tag := s.Tag()
	if tag == h.HTML || tag == h.Body || tag == h.Script || s.InForeign() && tag != h.SVG {
		return
	}
	if endedByTwin[tag] && b.open[len(b.open)-1].tag == tag {
		b.closeFrom(len(b.open) - 1)
	}
	isEmpty := h.Void[tag] || tag == h.SVG && s.SelfClosing()
	if isEmpty && tag != h.Meta || len(b.open) == maxDepth {
		return
	}
	if tag == h.H1 && len(b.text) > 0 {
		b.limit = min(b.limit, len(b.text)+b.reach)
	}
	attrs := s.Pick(bodyNames)
	e := element{tag: tag, hints: b.hintsOfElement(tag, attrs), region: b.open[len(b.open)-1].region, mark: -1}
	if own := e.hints & zones; own != 0 && len(b.regions) < maxRuns {
		b.regions = append(b.regions, region{e.region, own, own | b.regions[e.region].all})
		e.region = int32(len(b.regions) - 1)
	}
	if e.hints&(isDate|isAuthor|isName|isLicense) != 0 && len(b.marks) < maxMarks {
		e.mark = len(b.marks)
		at := run{span{len(b.text), len(b.text)}, e.region, b.nearHints()}
		b.marks = append(b.marks, mark{at, e.hints, b.valueOf(e.hints, attrs)})
	}
	if !isEmpty {
		b.open = append(b.open, e)
	}
}

func (b *body) hintsOfElement(tag h.Tag, attrs *h.Picks) hints {
	found := tagHints[tag]
	if attrs.Found == 0 {
		return found
	}
	found |= hintsOf(attrs.Value(attrClass)) | hintsOf(attrs.Value(attrID)) | hintsOf(attrs.Value(attrTestID))
	declared := hintsOf(attrs.Value(attrItemprop)) | hintsOf(attrs.Value(attrProperty)) | hintsOf(attrs.Value(attrRel))
	found |= declared
	if declared&(isPublished|isAuthor) != 0 {
		found |= isDeclared
	}
	if declared&isPublished != 0 {
		found &^= isModified
	}
	if itemtype := attrs.Value(attrItemtype); bytes.HasSuffix(itemtype, []byte("Comment")) || bytes.HasSuffix(itemtype, []byte("Review")) {
		found |= inComment
	}
	if attrs.Value(attrDatetime) != nil {
		found |= isDate
	}
	if tag == h.A {
		found |= b.hintsOfLink(attrs)
	}
	return found
}

// profileSegments stand before a person in the path of a link.
//
//nolint:misspell // These are other languages.
var profileSegments = newWordSet("author authors autor autoren auteur autore u user users member members profile profil")

var accountWords = newPhrases("login|logout|sign|regist|connect|password|account")

func isProfile(href []byte) bool {
	href = bytes.TrimSuffix(href, []byte("/"))
	dir := href[:max(0, bytes.LastIndexByte(href, '/'))]
	return profileSegments[string(dir[bytes.LastIndexByte(dir, '/')+1:])] && !accountWords.occurIn(string(href[len(dir):]))
}

func (b *body) hintsOfLink(attrs *h.Picks) (found hints) {
	href := attrs.Value(attrHref)
	if hasToken(attrs.Value(attrRel), "license") {
		return isLicense | isDeclared
	}
	if bytes.Contains(href, []byte(commonsHost)) {
		return isLicense
	}
	if isProfile(href) {
		found = isAuthor | isName
	}
	target, _, _ := bytes.Cut(href, []byte("#"))
	if len(target) == 0 || len(target) > 1 && strings.HasSuffix(b.url, string(target[max(0, len(target)-24):])) {
		return found
	}
	return found | inLink
}

func (b *body) valueOf(found hints, attrs *h.Picks) string {
	names := []int{attrContent}
	switch {
	case found&isLicense != 0:
		names = []int{attrHref}
	case found&isDate != 0:
		names = []int{attrDatetime, attrContent, attrTitle}
	}
	for _, name := range names {
		if value := attrs.Value(name); len(value) > 0 {
			b.scratch = b.scratch[:0]
			return string(clip(value.Decode(&b.scratch), maxValue))
		}
	}
	return ""
}

func (b *body) end(tag h.Tag) {
	for i := len(b.open) - 1; i > 0 && i >= len(b.open)-maxUnwind; i-- {
		if b.open[i].tag == tag {
			b.closeFrom(i)
			return
		}
	}
}

func (b *body) closeFrom(depth int) {
	for _, e := range b.open[depth:] {
		if e.mark >= 0 {
			b.marks[e.mark].to = len(b.text)
		}
	}
	b.open = b.open[:depth]
}
