package office

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"
)

// A scanner reads XML in place. encoding/xml bounds neither tokens nor depth, and
// allocates for each token, which would make the limits slow to reach.
//
// The children of the current element are read by
//
//	for level := s.depth(); s.nextChild(level); { ... }
//
// and whatever the loop's body leaves unread of a child is skipped.
type scanner struct {
	d    *document
	data []byte
	at   int
	// isCut says that data may end anywhere, and hasEnded that it has.
	isCut, hasEnded bool
	// open holds the full names of the open elements.
	open [][]byte
	// name is the local name of a start tag, and empty for any other token.
	name, attributes []byte
	// isEmpty says that the start tag is its own end tag.
	isEmpty bool
	// text is that of a text token, with references replaced.
	text            []byte
	decoded, joined []byte
	tokens          int
}

// scan calls read at the root element of data, and then checks the rest.
func (d *document) scan(data []byte, isCut bool, read func(*scanner)) {
	s := &scanner{d: d, data: data, isCut: isCut}
	if !s.nextChild(0) {
		s.endEarly()
		return
	}
	read(s)
	for s.depth() > 0 && s.next() {
		continue
	}
}

func (s *scanner) depth() int { return len(s.open) }

func (s *scanner) is(name string) bool { return string(s.name) == name }

// nextChild moves to the next child element of the element that is open at level.
func (s *scanner) nextChild(level int) bool {
	for s.depth() >= level && s.next() {
		if len(s.name) > 0 && s.depth() == level+1 {
			return true
		}
	}
	return false
}

// nextNode is nextChild that also stops at text.
func (s *scanner) nextNode(level int) bool {
	for s.depth() >= level && s.next() {
		if len(s.name) > 0 && s.depth() == level+1 || len(s.text) > 0 && s.depth() == level {
			return true
		}
	}
	return false
}

// nextInside is nextChild for elements at any depth.
func (s *scanner) nextInside(level int) bool {
	for s.depth() >= level && s.next() {
		if len(s.name) > 0 {
			return true
		}
	}
	return false
}

// content reads all the text in the current element. It is valid until the next call.
func (s *scanner) content() []byte {
	s.joined = s.joined[:0]
	for level := s.depth(); s.depth() >= level && s.next(); {
		if len(s.joined)+len(s.text) > maxText {
			s.d.fail(errLongText)
			break
		}
		s.joined = append(s.joined, s.text...)
	}
	return s.joined
}

// next reads one token.
func (s *scanner) next() bool {
	s.name, s.text = nil, nil
	s.tokens++
	if s.tokens%1024 == 0 {
		s.d.fail(s.d.ctx.Err())
	}
	rest := s.data[s.at:]
	switch {
	case s.d.err != nil, s.hasEnded:
		return false
	case s.isEmpty:
		s.isEmpty = false
		s.open = s.open[:len(s.open)-1]
	case len(rest) < 2:
		s.endEarly()
	case rest[0] != '<':
		s.readText(rest)
	case rest[1] == '/':
		s.readEndTag()
	case rest[1] == '?':
		s.readBetween("<?", "?>")
	case rest[1] != '!':
		s.readStartTag(rest)
	case hasPrefix(rest, "<!--"):
		s.readBetween("<!--", "-->")
	case hasPrefix(rest, "<![CDATA["):
		s.text = s.readBetween("<![CDATA[", "]]>")
	case bytes.Contains(s.readBetween("<!", ">"), []byte("!ENTITY")):
		s.d.fail(errEntities)
	}
	return s.d.err == nil && !s.hasEnded
}

func (s *scanner) endEarly() {
	s.hasEnded = true
	if !s.isCut {
		s.d.fail(errors.New("bad XML: it ends before its root element does"))
	}
}

func (s *scanner) fail(cause string) {
	s.d.fail(fmt.Errorf("bad XML near byte %d: %s", s.at, cause))
}

func (s *scanner) readBetween(opener, closer string) []byte {
	rest := s.data[s.at+len(opener):]
	end := bytes.Index(rest, []byte(closer))
	if end < 0 {
		s.endEarly()
		return nil
	}
	s.at += len(opener) + end + len(closer)
	return rest[:end]
}

func (s *scanner) readText(rest []byte) {
	end := bytes.IndexByte(rest, '<')
	if end < 0 {
		end = len(rest)
	}
	text := rest[:end]
	if end == len(rest) {
		if last := bytes.LastIndexByte(text, '&'); last > bytes.LastIndexByte(text, ';') {
			text = text[:last]
		}
	}
	s.text = s.decode(text)
	s.at += end
}

func (s *scanner) readEndTag() {
	name := s.readBetween("</", ">")
	if s.hasEnded {
		return
	}
	if s.depth() == 0 || !bytes.Equal(bytes.TrimSpace(name), s.open[s.depth()-1]) {
		s.fail(fmt.Sprintf("the end tag %.40q closes no such element", name))
		return
	}
	s.open = s.open[:s.depth()-1]
}

func (s *scanner) readStartTag(rest []byte) {
	nameEnd, localStart := 1, 1
	for ; nameEnd < len(rest) && rest[nameEnd] > ' ' && rest[nameEnd] != '>' && rest[nameEnd] != '/'; nameEnd++ {
		if rest[nameEnd] == ':' {
			localStart = nameEnd + 1
		}
	}
	end := nameEnd
	var quote byte
	for ; end < len(rest) && (quote != 0 || rest[end] != '>'); end++ {
		switch c := rest[end]; {
		case c == '<':
			s.fail("a tag is not closed")
			return
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		}
	}
	switch {
	case end > maxTag:
		s.d.fail(errLongTag)
	case end == len(rest):
		s.endEarly()
	case localStart == nameEnd:
		s.fail("a tag has no name")
	case s.depth() == maxDepth:
		s.d.fail(errDeepXML)
	case s.d.elements == maxElements:
		s.d.fail(errManyElements)
	default:
		s.d.elements++
		s.name, s.attributes = rest[localStart:nameEnd], rest[nameEnd:end]
		s.isEmpty = rest[end-1] == '/'
		s.open = append(s.open, rest[1:nameEnd])
		s.at += end + 1
	}
}

// attribute returns a value of the current start tag by its local name, or nil. A name
// that starts with a colon asks for one with a prefix. The value is valid until the next call.
func (s *scanner) attribute(name string) []byte {
	for rest := s.attributes; ; {
		equals := bytes.IndexByte(rest, '=')
		if equals < 0 {
			return nil
		}
		key := bytes.TrimSpace(rest[:equals])
		rest = bytes.TrimSpace(rest[equals+1:])
		if len(rest) == 0 || rest[0] != '"' && rest[0] != '\'' {
			s.fail("an attribute has no quotes")
			return nil
		}
		var value []byte
		value, rest, _ = bytes.Cut(rest[1:], rest[:1])
		if hasPrefix(key, "xmlns:") {
			continue
		}
		prefix := len(key) - len(name)
		if prefix >= 0 && string(key[prefix:]) == name && (prefix == 0 || name[0] == ':' || key[prefix-1] == ':') {
			return s.decode(value)
		}
	}
}

func (s *scanner) attributeIs(name, value string) bool { return string(s.attribute(name)) == value }

// count returns an attribute that is a whole number, or else fallback.
func (s *scanner) count(name string, fallback int) int {
	return parseCount(s.attribute(name), fallback)
}

// parseCount saturates at the largest int32.
func parseCount(digits []byte, fallback int) int {
	digits = bytes.TrimSpace(digits)
	if len(digits) == 0 {
		return fallback
	}
	var n int64
	for _, c := range digits {
		if c < '0' || c > '9' {
			return fallback
		}
		n = min(n*10+int64(c-'0'), math.MaxInt32)
	}
	return int(n)
}

var predefinedEntities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

// decode replaces the references in text.
func (s *scanner) decode(text []byte) []byte {
	if bytes.IndexByte(text, '&') < 0 {
		return text
	}
	if len(text) > maxText {
		s.d.fail(errLongText)
		return nil
	}
	s.decoded = s.decoded[:0]
	for {
		before, after, found := bytes.Cut(text, []byte("&"))
		s.decoded = append(s.decoded, before...)
		if !found {
			return s.decoded
		}
		reference, rest, isClosed := bytes.Cut(after, []byte(";"))
		r, isKnown := parseReference(reference)
		if !isClosed || !isKnown {
			s.fail(fmt.Sprintf("the entity %.20q is unknown", reference))
			return nil
		}
		s.decoded = utf8.AppendRune(s.decoded, r)
		text = rest
	}
}

func parseReference(reference []byte) (rune, bool) {
	digits, isNumber := bytes.CutPrefix(reference, []byte("#"))
	if !isNumber {
		r, isKnown := predefinedEntities[string(reference)]
		return r, isKnown
	}
	base := 10
	if hasPrefix(digits, "x") {
		digits, base = digits[1:], 16
	}
	n, err := strconv.ParseUint(string(digits), base, 31)
	return rune(n), err == nil
}
