package postgres

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/command/export/database"
	"github.com/warcmill/warcmill/internal/table"
)

// Encode implements [database.Target].
func (t *Table) Encode(dst []byte, row []table.Cell) (_ []byte, mended bool, _ error) {
	return t.encoder.encode(dst, row)
}

// encoder writes the text format of COPY.
type encoder struct {
	fields []field
	text   []byte
}

type field struct {
	from table.Type
	to   column
	// json is set if the table's column is json or jsonb.
	json *database.JSONEncoder
}

// jsonKey is all that comes before the value in what a field's JSON encoder writes.
const jsonKey = `{"v":`

func newEncoder(from []table.Column, to []column) (_ *encoder, err error) {
	e := new(encoder)
	for _, c := range from {
		f := field{from: c.Type}
		f.to, _ = findColumn(to, c.Name)
		if f.to.isJSON() {
			f.json, err = database.NewJSONEncoder([]table.Column{{Name: "v", Type: c.Type}})
		}
		if err != nil {
			return nil, err
		}
		e.fields = append(e.fields, f)
	}
	return e, nil
}

func (e *encoder) encode(dst []byte, row []table.Cell) (_ []byte, mended bool, _ error) {
	for i, f := range e.fields {
		if i > 0 {
			dst = append(dst, '\t')
		}
		if row[i].Null {
			dst = append(dst, `\N`...)
			continue
		}
		text, cellMended, err := e.spell(f, row[i:i+1])
		if err != nil {
			return nil, false, err
		}
		mended = mended || cellMended
		dst = appendEscaped(dst, text)
	}
	return append(dst, '\n'), mended, nil
}

// spell returns one cell as its column's type reads it, which is valid until the next call.
func (e *encoder) spell(f field, one []table.Cell) (text []byte, mended bool, _ error) {
	cell := &one[0]
	switch {
	case f.json != nil:
		object, err := f.json.Encode(one)
		if err != nil {
			return nil, false, err
		}
		text = object[len(jsonKey) : len(object)-1]
		hadNUL := replaceEscapedNULs(text)
		return text, hadNUL || !database.IsUTF8(f.from, cell), nil
	case f.from == table.Strings && f.to.isArray():
		e.text = appendArray(e.text[:0], cell.List)
	case f.from == table.Binary && f.to.baseType == "bytea":
		e.text = hex.AppendEncode(append(e.text[:0], `\x`...), cell.Text)
	case f.from == table.JSON:
		e.text = appendUnwrapped(e.text[:0], cell.Text, f.to.isArray())
	default:
		e.text = table.AppendText(e.text[:0], f.from, cell)
	}
	if utf8.Valid(e.text) && bytes.IndexByte(e.text, 0) < 0 {
		return e.text, false, nil
	}
	return bytes.Map(replaceNUL, e.text), true, nil
}

// replaceNUL is for [bytes.Map], which itself replaces what is not UTF-8.
func replaceNUL(r rune) rune {
	if r == 0 {
		return utf8.RuneError
	}
	return r
}

// replaceEscapedNULs changes valid JSON in place.
func replaceEscapedNULs(text []byte) (replaced bool) {
	for {
		at := bytes.IndexByte(text, '\\')
		if at < 0 {
			return replaced
		}
		if bytes.HasPrefix(text[at:], []byte(`\u0000`)) {
			copy(text[at:], `\ufffd`)
			replaced = true
		}
		text = text[at+2:]
	}
}

// appendUnwrapped is for JSON in a column of another type, where a string loses its quotes.
func appendUnwrapped(dst, value []byte, isArray bool) []byte {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return append(dst, text...)
	}
	var list []string
	if isArray && json.Unmarshal(value, &list) == nil {
		return appendArray(dst, list)
	}
	return append(dst, value...)
}

var elementEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func appendArray(dst []byte, list []string) []byte {
	dst = append(dst, '{')
	for i, element := range list {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, '"')
		dst = append(dst, elementEscaper.Replace(element)...)
		dst = append(dst, '"')
	}
	return append(dst, '}')
}

// escapes has the letter that follows a backslash, for each byte that needs one.
var escapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}

func appendEscaped(dst, text []byte) []byte {
	start := 0
	for i, b := range text {
		if escapes[b] != 0 {
			dst = append(dst, text[start:i]...)
			dst = append(dst, '\\', escapes[b])
			start = i + 1
		}
	}
	return append(dst, text[start:]...)
}
