package warc

import (
	"iter"
	"slices"
	"strings"
)

// Header is a list of WARC or HTTP fields. It keeps their order, spelling and
// repeats, and matches names without regard to case. The zero value is empty
// and ready to use, and a nil *Header reads as empty.
type Header struct {
	// text holds whole lines exactly as they were read. Searching it on demand
	// costs less than indexing it, and lets it be written back unchanged.
	text  string
	added []field
}

type field struct{ name, value string }

// ParseFields parses an application/warc-fields block, such as that of a
// warcinfo record. It passes over lines that are not fields.
func ParseFields(block []byte) *Header {
	var text strings.Builder
	text.Grow(len(block) + len(crlf))
	for lines, rest := "", terminated(string(block)); rest != ""; {
		lines, rest = cutField(rest)
		if name, _ := splitField(lines); name != "" {
			text.WriteString(lines)
		}
	}
	return &Header{text: text.String()}
}

func terminated(lines string) string {
	if lines != "" && lines[len(lines)-1] != '\n' {
		return lines + "\r\n"
	}
	return lines
}

// cutField splits off the first line of text with its continuation lines.
func cutField(text string) (lines, rest string) {
	end := 0
	for {
		end += strings.IndexByte(text[end:], '\n') + 1
		if end == len(text) || !isBlank(text[end]) {
			return text[:end], text[end:]
		}
	}
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func isSpace(c byte) bool { return isBlank(c) || c == '\r' || c == '\n' }

func trimSpace(s string) string {
	for s != "" && isSpace(s[0]) {
		s = s[1:]
	}
	for s != "" && isSpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

// splitField returns an empty name if lines is not a field.
func splitField(lines string) (name, folded string) {
	name, folded, ok := strings.Cut(lines, ":")
	if !ok || strings.IndexByte(name, '\n') >= 0 {
		return "", ""
	}
	return trimSpace(name), folded
}

// matchField returns the value in lines if the field has that name.
func matchField(lines, name string) (folded string, ok bool) {
	for lines != "" && isBlank(lines[0]) {
		lines = lines[1:]
	}
	n := len(name)
	if n == 0 || len(lines) <= n || lines[n] != ':' && !isBlank(lines[n]) || !strings.EqualFold(lines[:n], name) {
		return "", false
	}
	for isBlank(lines[n]) {
		n++
	}
	return lines[n+1:], lines[n] == ':'
}

func unfold(value string) string {
	value = trimSpace(value)
	if strings.IndexByte(value, '\n') < 0 {
		return value
	}
	var parts []string
	for line := range strings.Lines(value) {
		line = trimSpace(line)
		if line != "" {
			parts = append(parts, line)
		}
	}
	return strings.Join(parts, " ")
}

// each calls yield with the values of name until it returns false.
func (h *Header) each(name string, yield func(string) bool) {
	if h == nil {
		return
	}
	for lines, rest := "", h.text; rest != ""; {
		lines, rest = cutField(rest)
		if value, ok := matchField(lines, name); ok && !yield(unfold(value)) {
			return
		}
	}
	for _, f := range h.added {
		if strings.EqualFold(f.name, name) && !yield(f.value) {
			return
		}
	}
}

// Get returns the first value of name, or "" if there is none.
func (h *Header) Get(name string) (value string) {
	h.each(name, func(v string) bool { value = v; return false })
	return value
}

// Values returns every value of name, in order.
func (h *Header) Values(name string) (values []string) {
	h.each(name, func(v string) bool { values = append(values, v); return true })
	return values
}

// All iterates over the names and values, in order.
func (h *Header) All() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		if h == nil {
			return
		}
		for lines, rest := "", h.text; rest != ""; {
			lines, rest = cutField(rest)
			if name, value := splitField(lines); name != "" && !yield(name, unfold(value)) {
				return
			}
		}
		for _, f := range h.added {
			if !yield(f.name, f.value) {
				return
			}
		}
	}
}

// Len returns the number of fields, repeats included.
func (h *Header) Len() (n int) {
	for range h.All() {
		n++
	}
	return n
}

// Clone returns a copy that can be changed without affecting h.
func (h *Header) Clone() *Header {
	if h == nil {
		return new(Header)
	}
	return &Header{text: h.text, added: slices.Clone(h.added)}
}

// Add appends a field. A Writer refuses one with a line break in it.
func (h *Header) Add(name, value string) { h.added = append(h.added, field{name, value}) }

// Set gives name a single value, in the place of its first if it has one.
func (h *Header) Set(name, value string) {
	f := field{name, value}
	if f.check() != nil {
		h.Del(name) // an invalid field stays out of text, so that AppendText refuses it
	} else if h.replace(name, &f) {
		return
	}
	h.Add(name, value)
}

// Del removes every field of that name.
func (h *Header) Del(name string) { h.replace(name, nil) }

// replace removes the fields called name, and puts with, unless it is nil,
// where the first was.
func (h *Header) replace(name string, with *field) (found bool) {
	var text strings.Builder
	for lines, rest := "", h.text; rest != ""; {
		lines, rest = cutField(rest)
		if _, ok := matchField(lines, name); !ok {
			text.WriteString(lines)
		} else if with != nil && !found {
			text.Write(with.appendTo(nil))
			found = true
		}
	}
	added := make([]field, 0, cap(h.added))
	for _, f := range h.added {
		if !strings.EqualFold(f.name, name) {
			added = append(added, f)
		} else if with != nil && !found {
			added, found = append(added, *with), true
		}
	}
	h.text, h.added = text.String(), added
	return found
}
