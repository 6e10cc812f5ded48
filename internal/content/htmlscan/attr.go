package htmlscan

import "iter"

// A Value is an attribute's value as written, without its quotes. It is nil
// only for an attribute that is absent.
type Value []byte

// Append appends the decoded value to dst.
func (v Value) Append(dst []byte) []byte { return decode(dst, v, references|inAttribute) }

// Decode returns the decoded value. That is v itself where nothing needs
// decoding; otherwise it is appended to *buf, whose earlier content stays.
func (v Value) Decode(buf *[]byte) []byte {
	if plainPrefix(v) == len(v) {
		return v[:len(v):len(v)]
	}
	n := len(*buf)
	*buf = v.Append(*buf)
	return (*buf)[n:len(*buf):len(*buf)]
}

// readAttr reads the attribute whose name starts at b[i]. It returns the end
// of the name, the extent of the value, and the position after the attribute.
func readAttr(b []byte, i int) (nameEnd, from, to, next int) {
	nameEnd = until(b, i+1, endsAttrName) // the first byte may be "="
	i = skip(b, nameEnd, space)
	if i == len(b) || b[i] != '=' {
		return nameEnd, nameEnd, nameEnd, nameEnd
	}
	i = skip(b, i+1, space)
	if i < len(b) && (b[i] == '"' || b[i] == '\'') {
		to = find(b, i+1, b[i])
		return nameEnd, i + 1, to, min(to+1, len(b))
	}
	to = until(b, i, space|closer)
	return nameEnd, i, to, to
}

// firstAttr returns where the start tag's first attribute, or its ">", is.
func (s *Scanner) firstAttr() int {
	return skip(s.src, until(s.src, s.start+2, endsTagName), space|slash)
}

// Attr returns the value of a start tag's attribute, or nil if it has none of
// that name, which must be in lower case. Of repeats, the first counts.
func (s *Scanner) Attr(name string) Value {
	if s.kind != StartTag {
		return nil
	}
	for i := s.firstAttr(); i < s.end-1; {
		nameEnd, from, to, next := readAttr(s.src, i)
		if EqualFold(s.src[i:nameEnd], name) {
			return s.src[from:to]
		}
		i = skip(s.src, next, space|slash)
	}
	return nil
}

// AttrNames yields the names of a start tag's attributes as written, with repeats.
func (s *Scanner) AttrNames() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if s.kind != StartTag {
			return
		}
		for name := range Attributes(s.Markup()) {
			if !yield(name) {
				return
			}
		}
	}
}

// TagName returns the name in the Markup of a start or end tag, as written.
func TagName(markup []byte) []byte {
	from := 1
	if markup[from] == '/' {
		from++
	}
	return markup[from:until(markup, from, endsTagName)]
}

// Attributes yields those in the Markup of a start tag as written, with repeats. markup may be empty.
func Attributes(markup []byte) iter.Seq2[[]byte, Value] {
	return func(yield func([]byte, Value) bool) {
		if len(markup) == 0 {
			return
		}
		for i := skip(markup, until(markup, 2, endsTagName), space|slash); i < len(markup)-1; {
			nameEnd, from, to, next := readAttr(markup, i)
			if !yield(markup[i:nameEnd], markup[from:to]) {
				return
			}
			i = skip(markup, next, space|slash)
		}
	}
}

// AppendLower appends the name of an element or attribute in lower case.
func AppendLower(dst, name []byte) []byte { return appendName(dst, name) }

// SelfClosing reports whether a start tag ends in "/>". HTML elements ignore
// that; those of SVG and MathML have no content.
func (s *Scanner) SelfClosing() bool {
	if s.kind != StartTag || s.src[s.end-2] != '/' {
		return false
	}
	// The slash may instead end an unquoted value.
	next := 0
	for i := s.firstAttr(); i < s.end-1; i = skip(s.src, next, space|slash) {
		_, _, _, next = readAttr(s.src, i)
	}
	return next < s.end-1
}
