package discover

import (
	"unicode"
	"unicode/utf8"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// maxText is about how many bytes of a link's text are kept, and how many of its labels.
const maxText = 512

// linkText is the start of a text, with its white space collapsed.
type linkText struct {
	bytes []byte
	// spaced says that a space goes before the next character.
	spaced bool
}

func (t *linkText) reset() { t.bytes = t.bytes[:0] }

func (t *linkText) isFull() bool { return len(t.bytes) >= maxText }

func (t *linkText) add(text []byte) {
	for len(text) > 0 && !t.isFull() {
		r, size := utf8.DecodeRune(text)
		text = text[size:]
		if r <= ' ' || unicode.IsSpace(r) {
			t.spaced = true
			continue
		}
		if t.spaced && len(t.bytes) > 0 {
			t.bytes = append(t.bytes, ' ')
		}
		t.bytes, t.spaced = utf8.AppendRune(t.bytes, r), false
	}
}

// addApart adds text as words of its own.
func (t *linkText) addApart(text []byte) {
	t.spaced = true
	t.add(text)
	t.spaced = true
}

func (f *Finder) readsText() bool { return f.Prefer != nil || f.KeepText }

// wantsTextOf reports whether the text of another occurrence could add anything to a link.
func (f *Finder) wantsTextOf(link *Link) bool {
	return f.Prefer != nil && !link.Preferred || f.KeepText && link.Text == ""
}

// takeText gives a link the text of one occurrence.
func (f *Finder) takeText(link *Link, text []byte) {
	if len(text) == 0 {
		return
	}
	if f.Prefer != nil && !link.Preferred {
		link.Preferred = f.Prefer(text)
	}
	if f.KeepText && link.Text == "" {
		link.Text = string(text)
	}
}

// inlineTags may stand inside a word.
var inlineTags = h.NewSet(
	h.Abbr, h.B, h.Bdi, h.Bdo, h.Big, h.Cite, h.Code, h.Em, h.Font, h.I, h.Mark, h.Nobr, h.S, h.Small, h.Span, h.Strong,
	h.Sub, h.Sup, h.Tt, h.U, h.Wbr,
)

func (r *pageReader) beginAnchor(index int) {
	if !r.wantsTextOf(&r.found.Links[index]) {
		return
	}
	r.anchor = index
	r.text.reset()
	r.labels.reset()
	r.labels.addApart(r.decode(r.scan.Attr("title")))
	r.labels.addApart(r.decode(r.scan.Attr("aria-label")))
	if r.scan.Tag() == h.Area {
		r.text.add(r.decode(r.scan.Attr("alt")))
		r.endAnchor()
	}
}

// gatherText reads one step of the scanner inside an anchor.
func (r *pageReader) gatherText() {
	if isVisible(&r.scan) {
		r.values = r.scan.AppendText(r.values[:0])
		r.text.add(r.values)
	}
	switch tag := r.scan.Tag(); {
	case tag == h.A || tag == h.Area || r.text.isFull():
		r.endAnchor()
	case tag == h.Img && r.scan.Kind() == h.StartTag:
		r.text.addApart(r.decode(r.scan.Attr("alt")))
	case !inlineTags[tag] && r.scan.Kind() != h.Comment:
		r.text.spaced = true
	}
}

func (r *pageReader) endAnchor() {
	if r.anchor == noLink {
		return
	}
	text := r.text.bytes
	if len(text) > 0 && len(r.labels.bytes) > 0 {
		text = append(text, ' ')
	}
	text = append(text, r.labels.bytes...)
	r.takeText(&r.found.Links[r.anchor], text)
	r.anchor = noLink
}
