package database

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/table"
)

const (
	// maxID is OpenSearch's limit, in bytes.
	maxID      = 512
	hashPrefix = "sha256:"
)

// RowID spells the values that identify a row: one as its text, and several as a JSON list
// of texts. What is empty or too long is hashed, and so is what could pass for a hash.
func (p Plan) RowID(row []table.Cell) (string, error) {
	values := make([]string, len(p.ID))
	for i, place := range p.ID {
		column := p.Columns[place]
		values[i] = string(table.AppendText(nil, column.Type, &row[place]))
		if column.Type == table.Float {
			// Another file may have the same numbers as ints.
			values[i] = strings.TrimSuffix(values[i], ".0")
		}
		switch {
		case row[place].Null:
			return "", fmt.Errorf("its id %q is null", column.Name)
		case !utf8.ValidString(values[i]) || strings.Contains(values[i], "\x00"):
			// Once mended, it might be another row's id.
			return "", fmt.Errorf("its id %q has a NUL, or is not UTF-8", column.Name)
		}
	}
	id := values[0]
	if len(values) > 1 {
		id = string(table.AppendText(nil, table.Strings, &table.Cell{List: values}))
	}
	if id == "" || len(id) > maxID || strings.HasPrefix(id, hashPrefix) {
		id = fmt.Sprintf("%s%x", hashPrefix, sha256.Sum256([]byte(id)))
	}
	return id, nil
}

// IsUTF8 is false of a cell with text that is not.
func IsUTF8(t table.Type, c *table.Cell) bool {
	switch {
	case c.Null:
		return true
	case t == table.String, t == table.JSON:
		return utf8.Valid(c.Text)
	case t == table.Strings:
		return !slices.ContainsFunc(c.List, func(s string) bool { return !utf8.ValidString(s) })
	}
	return true
}

// JSONEncoder spells rows as an export to JSON lines does.
type JSONEncoder struct {
	line   bytes.Buffer
	writer table.Writer
}

// NewJSONEncoder returns an encoder of rows with these columns.
func NewJSONEncoder(columns []table.Column) (_ *JSONEncoder, err error) {
	e := new(JSONEncoder)
	e.writer, err = table.NewWriter(&e.line, table.JSONL, columns, table.Options{})
	return e, err
}

// Encode returns an object without a line break, which is valid until the next call.
func (e *JSONEncoder) Encode(row []table.Cell) ([]byte, error) {
	e.line.Reset()
	if err := e.writer.Write(row); err != nil {
		return nil, err
	}
	err := e.writer.Flush()
	return bytes.TrimSuffix(e.line.Bytes(), []byte("\n")), err
}
