package postgres

import (
	"bytes"
	"testing"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/table"
)

func FuzzParseTableName(f *testing.F) {
	for _, seed := range []string{"pages", "My Schema.Pages", `"a.b"."c""d"`, `"`, "a.", `""`, "a\nb"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		schema, name, err := parseTableName(text)
		if err != nil {
			return
		}
		quoted := quote(name)
		if schema != "" {
			quoted = quote(schema) + "." + quoted
		}
		schemaAgain, nameAgain, err := parseTableName(quoted)
		if err != nil || schemaAgain != schema || nameAgain != name || len(name) > maxName {
			t.Errorf("%q is %q and %q, and then %q and %q: %v", text, schema, name, schemaAgain, nameAgain, err)
		}
	})
}

// Whatever a text holds, a row stays one line of UTF-8 with a field for each column.
func FuzzEncode(f *testing.F) {
	for _, seed := range []string{"plain", "a\tb\r\n\\.\n", "\x00", "caf\xe9", `{"a":"\u0000\\u0000"}`, `"\`, `["a",null]`} {
		f.Add(seed)
	}
	var from []table.Column
	to := []column{{name: "text", category: "S"}, {name: "json", baseType: "jsonb"}, {name: "array", category: "A"}}
	for _, t := range []table.Type{table.String, table.JSON, table.Strings} {
		for _, c := range to {
			from = append(from, table.Column{Name: c.name, Type: t})
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := newEncoder(from, to)
		if err != nil {
			t.Fatal(err)
		}
		row := make([]table.Cell, len(from))
		for i := range row {
			row[i] = table.Cell{Text: []byte(text), List: []string{text}}
		}
		line, mended, err := e.encode(nil, row)
		isOneRow := bytes.Count(line, []byte("\t")) == len(from)-1 && bytes.IndexAny(line, "\x00\r\n") == len(line)-1
		if err != nil || !isOneRow || !utf8.Valid(line) || !utf8.ValidString(text) && !mended {
			t.Errorf("%q became %q, mended %t: %v", text, line, mended, err)
		}
	})
}
