package watjson

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// maxDepth bounds nesting. Real WAT records reach eight levels.
const maxDepth = 200

// scanner walks JSON text and checks all of it, also what it skips. After the
// first fault it stands at the end of the text, so that every loop ends.
type scanner struct {
	b     []byte
	i     int
	depth int
	err   error

	escaped int // where the last string that held an escape starts, plus one
	ignored Link
}

func (s *scanner) stop(err error) {
	if s.err == nil {
		s.err = err
	}
	s.i = len(s.b)
}

// unexpected fails on the byte at i.
func (s *scanner) unexpected(i int) {
	switch {
	case s.err != nil:
	case i >= len(s.b):
		s.stop(fmt.Errorf("JSON is cut short after %d bytes", len(s.b)))
	default:
		s.stop(fmt.Errorf("malformed JSON: unexpected %q at byte %d", s.b[i:i+1], i))
	}
}

// peek moves to the next byte that is not whitespace and returns it, or 0.
func (s *scanner) peek() byte {
	for ; s.i < len(s.b); s.i++ {
		if c := s.b[s.i]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

// value passes over the next value and returns it.
func (s *scanner) value() Value {
	c := s.peek()
	start := s.i
	switch c {
	case '"':
		return s.quoted()
	case '{':
		if s.compact(&s.ignored) {
			break
		}
		for more := s.open('{'); more; more = s.next('}') {
			s.key()
			s.value()
		}
	case '[':
		for more := s.open('['); more; more = s.next(']') {
			s.value()
		}
	case 't':
		s.literal("true")
	case 'f':
		s.literal("false")
	case 'n':
		s.literal("null")
	default:
		s.number()
	}
	return s.b[start:s.i]
}

// open enters the object or array that must come next, and reports whether it
// has members. A null stands for an empty one.
func (s *scanner) open(bracket byte) bool {
	if c := s.peek(); c != bracket {
		at := s.i
		s.value()
		if c != 'n' && s.err == nil {
			s.stop(fmt.Errorf("JSON is not laid out as WAT: expected %q at byte %d", bracket, at))
		}
		return false
	}
	s.i++
	if s.peek() == bracket+2 { // '[' + 2 is ']', '{' + 2 is '}'
		s.i++
		return false
	}
	s.depth++
	if s.depth > maxDepth {
		s.stop(errTooDeep)
		return false
	}
	return true
}

// next moves past a comma, or leaves the object or array and returns false.
func (s *scanner) next(closing byte) bool {
	switch s.peek() {
	case ',':
		s.i++
		return true
	case closing:
		s.i++
		s.depth--
	default:
		s.unexpected(s.i)
	}
	return false
}

// key passes over a member's name and colon, and returns the name.
func (s *scanner) key() Value {
	if s.peek() != '"' {
		s.unexpected(s.i)
		return nil
	}
	name := s.quoted()
	if s.peek() != ':' {
		s.unexpected(s.i)
		return nil
	}
	s.i++
	return name
}

// quoted passes over the string whose opening quote is next.
func (s *scanner) quoted() Value {
	b, start := s.b, s.i
	for i := start + 1; ; {
		i = skipPlain(b, i)
		if i < len(b) && b[i] == '"' {
			s.i = i + 1
			return b[start : i+1]
		}
		n := escapeLength(b[i:])
		if n == 0 {
			s.unexpected(i)
			return nil
		}
		i += n
		s.escaped = start + 1
	}
}

// name is key for a name that is only compared with known ones.
func (s *scanner) name() []byte {
	start := s.i
	key := s.key()
	if key == nil || s.escaped > start {
		return key.Bytes()
	}
	return key[1 : len(key)-1]
}

// skipPlain returns the index of the first quote, backslash or control byte
// from i on, or len(b). It tests eight bytes at once.
func skipPlain(b []byte, i int) int {
	for ; i+8 <= len(b); i += 8 {
		if found := special(binary.LittleEndian.Uint64(b[i : i+8])); found != 0 {
			return i + bits.TrailingZeros64(found)>>3
		}
	}
	for i < len(b) && b[i] >= ' ' && b[i] != '"' && b[i] != '\\' {
		i++
	}
	return i
}

// special sets the high bit of the first quote, backslash or control byte in w.
// A borrow can mark a later byte wrongly, but never the first.
func special(w uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	// Flipping bit 1 turns a quote into 0x20 and keeps controls below it.
	return (((w ^ ones*2) - ones*0x21) | ((w ^ ones*'\\') - ones)) &^ w & highs
}

// escapeLength returns the length of the escape that b starts with, or 0.
func escapeLength(b []byte) int {
	if len(b) < 2 || b[0] != '\\' {
		return 0
	}
	if unescaped[b[1]] != 0 {
		return 2
	}
	if codeUnit(b) >= 0 {
		return 6
	}
	return 0
}

func (s *scanner) literal(word string) {
	for i := range len(word) {
		if !s.accept(word[i]) {
			s.unexpected(s.i)
			return
		}
	}
}

func (s *scanner) number() {
	s.accept('-')
	if !s.accept('0') {
		s.digits()
	}
	if s.accept('.') {
		s.digits()
	}
	if s.accept('e') || s.accept('E') {
		if !s.accept('+') {
			s.accept('-')
		}
		s.digits()
	}
}

func (s *scanner) digits() {
	start := s.i
	for s.i < len(s.b) && s.b[s.i]-'0' < 10 {
		s.i++
	}
	if s.i == start {
		s.unexpected(s.i)
	}
}

func (s *scanner) accept(c byte) bool {
	if s.i < len(s.b) && s.b[s.i] == c {
		s.i++
		return true
	}
	return false
}
