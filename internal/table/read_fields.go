package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"unicode/utf8"
)

var errObject = errors.New("it is not a JSON object as warcmill writes them, with the same keys on every line")

// split divides the record into fields. The standard library's parsers would
// allocate for each row, and decode the columns that are not wanted.
func (r *TextReader) split() error {
	r.fields = r.fields[:0]
	text, whole := bytes.CutSuffix(r.record, []byte("\n"))
	switch {
	case r.Format == Table && bytes.Contains(text, []byte(ellipsis)):
		return errors.New("a cell was cut to fit a terminal")
	case r.Format == Table:
		r.fields = slices.AppendSeq(r.fields, bytes.FieldsSeq(text))
	case !whole:
		return errors.New("it is cut short: the line has no end")
	case r.Format == JSONL:
		return r.splitObject(text)
	case r.Format == TSV:
		r.splitDelimited(text, '\t')
	default:
		r.splitDelimited(text, ',')
	}
	return nil
}

// splitDelimited serves TSV too, in which no field starts with a quote.
func (r *TextReader) splitDelimited(text []byte, separator byte) {
	for {
		end := 0
		// A doubled quote looks like the end of one quoted part and the start of the next.
		for end < len(text) && text[end] == '"' {
			end += bytes.IndexByte(text[end+1:], '"') + len(`""`)
		}
		size := bytes.IndexByte(text[end:], separator)
		if size < 0 {
			r.fields = append(r.fields, text)
			return
		}
		r.fields = append(r.fields, text[:end+size])
		text = text[end+size+1:]
	}
}

func (r *TextReader) splitObject(text []byte) error {
	for before := byte('{'); len(text) > 1 && text[0] == before; before = ',' {
		text = text[1:]
		if r.line == 1 {
			r.keys = append(r.keys, bytes.Clone(text[:r.jsonValueSize(text)]))
		}
		if len(r.fields) == len(r.keys) {
			return errObject
		}
		key := r.keys[len(r.fields)]
		if len(text) <= len(key) || !bytes.HasPrefix(text, key) || text[len(key)] != ':' {
			return errObject
		}
		text = text[len(key)+1:]
		size := r.jsonValueSize(text)
		r.fields = append(r.fields, text[:size])
		text = text[size:]
	}
	if len(r.fields) == 0 || string(text) != "}" {
		return errObject
	}
	return nil
}

// jsonValueSize finds the end of the key or value that text starts with, and does not check it.
func (r *TextReader) jsonValueSize(text []byte) int {
	if !r.Escaped && len(text) > 0 && text[0] == '"' {
		return bytes.IndexByte(text[1:], '"') + len(`""`)
	}
	depth := 0
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case quoted && c == '"' && depth == 0:
			return i + 1
		case c == '"':
			quoted = !quoted
		case quoted:
		case depth == 0 && (c == ',' || c == '}'):
			return i
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return len(text)
}

// decode reports whether the field holds a value of type t, or no value.
func (r *TextReader) decode(c *Cell, t Type, field []byte) bool {
	text, ok := field, true
	switch r.Format {
	case JSONL:
		c.Null = string(field) == "null"
		if !c.Null && (t == String || t == Time) {
			text, ok = r.unquoteJSON(field)
		}
	case CSV, TSV:
		if r.Escaped {
			text, ok = r.unescapeDelimited(field)
		}
		if len(text) > 0 && text[0] == '\'' && isFormula(text[1:]) {
			text = text[1:]
		}
		c.Null = len(text) == 0
	}
	if !ok || c.Null {
		*c = Cell{Null: true}
		return ok
	}
	var err error
	switch t {
	case String, JSON:
		c.Text = text
		return t == String || json.Valid(text)
	case Int:
		c.Int, err = strconv.ParseInt(string(text), 10, 64)
		return err == nil && text[0] != '+'
	case Float:
		c.Float, err = strconv.ParseFloat(string(text), 64)
	case Bool:
		c.Bool = string(text) == "true"
		return c.Bool || string(text) == "false"
	case Time:
		err = c.Time.UnmarshalText(text)
	case Strings:
		clear(c.List) // A null element would otherwise keep an earlier row's text.
		err = json.Unmarshal(text, &c.List)
	}
	return err == nil
}

func (r *TextReader) unquoteJSON(field []byte) (text []byte, ok bool) {
	if !isQuoted(field) {
		return nil, false
	}
	inner := field[1 : len(field)-1]
	if !r.Escaped {
		return inner, true
	}
	return r.unescape(inner)
}

func isQuoted(field []byte) bool {
	return len(field) >= 2 && field[0] == '"' && field[len(field)-1] == '"'
}

func (r *TextReader) unescapeDelimited(field []byte) (text []byte, ok bool) {
	if r.Format == TSV {
		return r.unescape(field)
	}
	if !isQuoted(field) {
		return field, bytes.IndexByte(field, '"') < 0
	}
	inner := field[1 : len(field)-1]
	start := len(r.unescaped)
	for {
		before, after, found := bytes.Cut(inner, []byte(`"`))
		r.unescaped = append(r.unescaped, before...)
		if !bytes.HasPrefix(after, []byte(`"`)) {
			return r.unescaped[start:], !found
		}
		r.unescaped = append(r.unescaped, '"')
		inner = after[1:]
	}
}

// unescape serves JSON and TSV, for which a Writer uses only escapes that Go has too.
func (r *TextReader) unescape(field []byte) (text []byte, ok bool) {
	start := len(r.unescaped)
	for at := bytes.IndexByte(field, '\\'); at >= 0; at = bytes.IndexByte(field, '\\') {
		escape := field[at:min(at+len(`\u0000`), len(field))]
		char, _, tail, err := strconv.UnquoteChar(string(escape), '"')
		if err != nil {
			return nil, false
		}
		r.unescaped = append(r.unescaped, field[:at]...)
		r.unescaped = utf8.AppendRune(r.unescaped, char)
		field = field[at+len(escape)-len(tail):]
	}
	r.unescaped = append(r.unescaped, field...)
	return r.unescaped[start:], true
}
