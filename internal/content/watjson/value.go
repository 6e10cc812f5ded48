package watjson

import (
	"bytes"
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Value is the text of one JSON value that a Doc has checked, or nil for one
// that is absent. It points into the parsed block.
type Value []byte

func (v Value) startsWith(c byte) bool { return len(v) > 0 && v[0] == c }

// Members yields the names and values of an object, in order.
func (v Value) Members() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		s := scanner{b: v}
		for more := v.startsWith('{') && s.open('{'); more; more = s.next('}') {
			if !yield(s.key(), s.value()) {
				return
			}
		}
	}
}

// Get returns the member of an object that has the given name.
func (v Value) Get(name string) (found Value) {
	for key, value := range v.Members() {
		if key.Is(name) {
			found = value
		}
	}
	return found
}

// Field returns the first value of a header field, whatever its spelling.
func (v Value) Field(name string) Value {
	for key, values := range v.Members() {
		if len(key) == len(name)+2 && strings.EqualFold(string(key[1:len(key)-1]), name) {
			for value := range values.Elements() {
				return value
			}
		}
	}
	return nil
}

// Elements yields the elements of an array. Any other value but null is taken
// as an array of itself, since WAT writes a list of one without brackets.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.startsWith('[') {
			if len(v) > 0 && v[0] != 'n' {
				yield(v)
			}
			return
		}
		s := scanner{b: v}
		for more := s.open('['); more; more = s.next(']') {
			if !yield(s.value()) {
				return
			}
		}
	}
}

// Bytes returns a scalar as valid UTF-8, in place if it needs no decoding.
// Numbers and booleans are given as written. An array, which is how WAT records
// a value that was set twice, gives its last element.
func (v Value) Bytes() []byte {
	if len(v) == 0 {
		return nil
	}
	switch v[0] {
	case '"':
		s := v[1 : len(v)-1]
		if bytes.IndexByte(s, '\\') < 0 && utf8.Valid(s) {
			return s
		}
		return unescape(s)
	case '[':
		var last Value
		for last = range v.Elements() { //nolint:revive // only the last is wanted
		}
		return last.Bytes()
	case '{', 'n':
		return nil
	}
	return v
}

// String returns a copy of Bytes.
func (v Value) String() string { return string(v.Bytes()) }

// Is reports whether a scalar equals s.
func (v Value) Is(s string) bool {
	if len(v) == len(s)+2 && v[0] == '"' && string(v[1:len(v)-1]) == s {
		return true
	}
	return string(v.Bytes()) == s
}

// Int returns a whole number, quoted or not, or else fallback.
func (v Value) Int(fallback int64) int64 {
	n, err := strconv.ParseInt(string(v.Bytes()), 10, 64)
	if err != nil {
		return fallback
	}
	return n
}

// unescaped maps the letter after a backslash to the byte it stands for.
var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape decodes the inside of a string. Lone surrogates and bytes that are
// not UTF-8 become U+FFFD.
func unescape(s []byte) []byte {
	out := make([]byte, 0, len(s))
	for len(s) > 0 {
		r, n := rune(s[0]), 1
		switch {
		case r >= utf8.RuneSelf:
			r, n = utf8.DecodeRune(s)
		case r != '\\':
		case s[1] != 'u':
			r, n = rune(unescaped[s[1]]), 2
		default:
			r, n = codeUnit(s), 6
			if pair := utf16.DecodeRune(r, codeUnit(s[6:])); pair != utf8.RuneError {
				r, n = pair, 12
			}
		}
		out, s = utf8.AppendRune(out, r), s[n:]
	}
	return out
}

// codeUnit returns the value of the \uXXXX that s starts with, or -1.
func codeUnit(s []byte) rune {
	if len(s) < 6 || s[0] != '\\' || s[1] != 'u' {
		return -1
	}
	var r rune
	for _, c := range s[2:6] {
		switch {
		case c-'0' < 10:
			r = r<<4 | rune(c-'0')
		case c|0x20-'a' < 6:
			r = r<<4 | rune(c|0x20-'a'+10)
		default:
			return -1
		}
	}
	return r
}
