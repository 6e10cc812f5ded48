package jsonld

import (
	"bytes"
	"encoding/json"
	"html"
	"strconv"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/safetext"
)

// maxDepth keeps walks linear: each level of one reads the levels below it.
const maxDepth = 100

// repairer rewrites a script as compact JSON.
type repairer struct {
	out      []byte
	repaired bool
}

// Parse returns the text of a script, which is in UTF-8, as compact JSON.
// Several values in a row become a list. It never invents the missing end of a
// block that was cut short.
func (r *repairer) Parse(text []byte) Block {
	if value := r.rewrite(text); value != nil {
		return Block{value, r.repaired}
	}
	if bytes.Contains(text, []byte("&quot;")) { // a template escaped it as HTML
		if value := r.rewrite([]byte(html.UnescapeString(string(text)))); value != nil {
			return Block{value, true}
		}
	}
	return Block{}
}

func (r *repairer) rewrite(text []byte) Value {
	r.out, r.repaired = append(r.out[:0], '['), false
	depth, values := 0, 0
	for text = r.skipFiller(text, 0); len(text) > 0; text = r.skipFiller(text, depth) {
		switch c, last := text[0], r.out[len(r.out)-1]; {
		case c == '{' || c == '[':
			if depth == 0 {
				values++
			}
			r.separate()
			depth++
			if depth > maxDepth {
				return nil
			}
			r.out, text = append(r.out, c), text[1:]
		case depth == 0:
			return nil
		case c == '}' || c == ']':
			if last == ',' {
				r.out, r.repaired = r.out[:len(r.out)-1], true
			}
			r.out, text = append(r.out, c), text[1:]
			depth--
		case c == ',' && (last == ',' || last == '[' || last == '{'):
			text, r.repaired = text[1:], true
		case c == ',' || c == ':':
			r.out, text = append(r.out, c), text[1:]
		case c == '"':
			r.separate()
			text = r.copyString(text[1:])
		default:
			r.separate() // or "1 2" would become 12
			end := 1
			for end < len(text) && isScalarByte(text[end]) {
				end++
			}
			r.out, text = append(r.out, text[:end]...), text[end:]
		}
	}
	value := r.out[1:]
	if values > 1 {
		r.out = append(r.out, ']')
		value = r.out
	}
	if depth > 0 || !json.Valid(value) {
		return nil
	}
	return value
}

func isScalarByte(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '.' || c == '+' || c == '-'
}

// separate supplies the comma that is missing before a value.
func (r *repairer) separate() {
	switch r.out[len(r.out)-1] {
	case '[', '{', ',', ':':
	default:
		r.out, r.repaired = append(r.out, ','), true
	}
}

// wrappers are what may stand around a block.
var wrappers = [][]byte{[]byte("<![CDATA["), []byte("]]>"), []byte("<!--"), []byte("-->"), []byte(";"), []byte(",")}

// skipFiller passes over whitespace, comments and wrappers.
func (r *repairer) skipFiller(text []byte, depth int) []byte {
	for len(text) > 0 {
		if c := text[0]; c == ' ' || c == '\n' || c == '\t' || c == '\r' {
			text = text[1:]
			continue
		}
		n := fillerLength(text, depth)
		if n == 0 {
			break
		}
		text, r.repaired = text[n:], true
	}
	return text
}

func fillerLength(text []byte, depth int) int {
	switch c, size := utf8.DecodeRune(text); {
	case c == '"':
		return 0
	case c == '\ufeff' || unicode.IsSpace(c):
		return size
	case bytes.HasPrefix(text, []byte("//<![CDATA[")):
		return len("//<![CDATA[") // the block may follow on the same line
	case bytes.HasPrefix(text, []byte("//")):
		return through(text, "\n")
	case bytes.HasPrefix(text, []byte("/*")):
		return 2 + through(text[2:], "*/")
	case depth == 0:
		for _, wrapper := range wrappers {
			if bytes.HasPrefix(text, wrapper) {
				return len(wrapper)
			}
		}
	}
	return 0
}

func through(text []byte, end string) int {
	if i := bytes.Index(text, []byte(end)); i >= 0 {
		return i + len(end)
	}
	return len(text)
}

// copyString copies a string from after its opening quote, and returns the rest.
func (r *repairer) copyString(text []byte) []byte {
	r.out = append(r.out, '"')
	for {
		n := 0
		for n < len(text) && text[n] != '"' && text[n] != '\\' && text[n] >= ' ' {
			n++
		}
		r.out, text = append(r.out, text[:n]...), text[n:]
		if len(text) == 0 {
			return nil
		}
		switch c := text[0]; {
		case c == '\\':
			text = r.copyEscape(text)
		case c != '"':
			r.out, text = safetext.AppendUnicodeEscape(r.out, rune(c)), text[1:]
			r.repaired = true
		case endsString(text[1:]):
			r.out = append(r.out, '"')
			return text[1:]
		default:
			r.out, text = append(r.out, `\"`...), text[1:]
			r.repaired = true
		}
	}
}

// endsString tells a closing quote from one that should have been escaped, by
// what follows it.
func endsString(after []byte) bool {
	for _, c := range after {
		switch c {
		case ' ', '\t':
		case ',', ':', '}', ']', '\n', '\r':
			return true
		default:
			after = bytes.TrimLeft(after, " \t")
			return bytes.HasPrefix(after, []byte("//")) || bytes.HasPrefix(after, []byte("/*"))
		}
	}
	return true
}

func (r *repairer) copyEscape(text []byte) []byte {
	n := 0
	switch first := codeUnit(text); {
	case len(text) > 1 && bytes.IndexByte([]byte(`"\/bfnrt`), text[1]) >= 0:
		n = 2
	case first >= 0 && !utf16.IsSurrogate(first):
		n = 6
	case first >= 0 && utf16.DecodeRune(first, codeUnit(text[6:])) != unicode.ReplacementChar:
		n = 12
	case first >= 0: // half of a pair, which strict readers refuse
		r.out, r.repaired = append(r.out, `\ufffd`...), true
		return text[6:]
	case len(text) > 1 && text[1] == '\'':
		r.repaired = true
		return text[1:]
	default:
		r.out, r.repaired = append(r.out, `\\`...), true
		return text[1:]
	}
	r.out = append(r.out, text[:n]...)
	return text[n:]
}

// codeUnit returns the value of a leading \uXXXX, or -1.
func codeUnit(text []byte) rune {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	n, err := strconv.ParseUint(string(text[2:6]), 16, 16)
	if err != nil {
		return -1
	}
	return rune(n)
}
