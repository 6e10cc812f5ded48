// Package rows derives a table's columns from a Go type, and turns a value of
// that type, as package codec encodes it, into cells.
package rows

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/codec"
)

// Layout maps the fields of a row to columns.
type Layout struct {
	Columns []table.Column
	// open is the first of the columns that share one list of strings, or -1.
	open, openCount int
	// unsigned holds the columns whose values may be too large for an int64.
	unsigned []int
	// nullable says for each column that its field is a pointer.
	nullable []bool
	// appended counts the last columns, which Append has added.
	appended int
}

// Of returns the layout of t. Nested structs are flattened, a nil pointer is
// null, and a tag such as `col:"name,binary"` makes a binary column of a []byte.
// The declared columns, if any, name the fields in order; a field of type
// openType takes all those that are left over.
func Of(t reflect.Type, declared []table.Column, openType reflect.Type) (Layout, error) {
	l := Layout{open: -1}
	if err := l.addField(t, table.Column{Name: "value"}, openType); err != nil {
		return Layout{}, err
	}
	if l.open >= 0 {
		l.openCount = max(len(declared)-len(l.Columns), 0)
		l.Columns = slices.Insert(l.Columns, l.open, make([]table.Column, l.openCount)...)
		l.nullable = slices.Insert(l.nullable, l.open, make([]bool, l.openCount)...)
		for i, column := range l.unsigned {
			if column >= l.open {
				l.unsigned[i] += l.openCount
			}
		}
	}
	if len(declared) > 0 && len(declared) != len(l.Columns) {
		return Layout{}, fmt.Errorf("%d columns are declared, but a row of type %v has %d", len(declared), t, len(l.Columns))
	}
	for i, d := range declared {
		c := &l.Columns[i]
		c.Name, c.Doc = cmp.Or(d.Name, c.Name), cmp.Or(d.Doc, c.Doc)
		if l.open <= i && i < l.open+l.openCount {
			c.Type, c.Verbatim = d.Type, d.Verbatim
		}
	}
	return l, nil
}

func (l *Layout) addField(t reflect.Type, c table.Column, openType reflect.Type) error {
	switch {
	case c.Type == table.Binary:
	case t == openType && l.open >= 0:
		return errors.New("a row can have only one field of run-time columns")
	case t == openType:
		l.open = len(l.Columns)
		return nil
	case t.Kind() == reflect.Struct && t != reflect.TypeFor[time.Time]():
		for f := range t.Fields() {
			if err := l.addField(f.Type, ColumnOf(f), openType); err != nil {
				return err
			}
		}
		return nil
	}
	return l.addColumn(t, c)
}

// ColumnOf returns the name and description of a field's column. Its type is
// Binary if the tag says so, and otherwise not yet known.
func ColumnOf(f reflect.StructField) table.Column {
	name, isBinary := strings.CutSuffix(f.Tag.Get("col"), ",binary")
	c := table.Column{Name: cmp.Or(name, Words(f.Name, '_')), Doc: f.Tag.Get("doc")}
	if isBinary {
		c.Type = table.Binary
	}
	return c
}

func (l *Layout) addColumn(field reflect.Type, c table.Column) error {
	t := field
	if field.Kind() == reflect.Pointer {
		t = field.Elem()
	}
	natural, ok := typeOf(t)
	switch {
	case !ok:
		return fmt.Errorf("column %s cannot have type %v; use string, int64, float64, bool, time.Time, []string or json.RawMessage, or a pointer to one", c.Name, field)
	case c.Type != table.Binary:
		c.Type = natural
	case natural != table.String:
		return fmt.Errorf("column %s is binary, so it needs type []byte and not %v", c.Name, field)
	}
	if reflect.Zero(t).CanUint() {
		l.unsigned = append(l.unsigned, len(l.Columns))
	}
	l.nullable = append(l.nullable, t != field)
	l.Columns = append(l.Columns, c)
	return nil
}

func typeOf(t reflect.Type) (_ table.Type, ok bool) {
	zero := reflect.Zero(t)
	switch {
	case t == reflect.TypeFor[time.Time]():
		return table.Time, true
	case t == reflect.TypeFor[json.RawMessage]():
		return table.JSON, true
	case t.Kind() == reflect.String, t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return table.String, true
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.String:
		return table.Strings, true
	case t.Kind() == reflect.Bool:
		return table.Bool, true
	case zero.CanInt(), zero.CanUint():
		return table.Int, true
	}
	return table.Float, zero.CanFloat()
}

// Words spells a Go name in lower case with a separator: "TargetURL" becomes
// "target_url", and "URLs" becomes "urls".
func Words(name string, separator rune) string {
	var b strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) {
			endsAcronym := i+2 < len(runes) && unicode.IsLower(runes[i+1])
			if !unicode.IsUpper(runes[i-1]) || endsAcronym {
				b.WriteRune(separator)
			}
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

// Index returns the position of the named column, or -1.
func (l *Layout) Index(name string) int {
	return slices.IndexFunc(l.Columns, func(c table.Column) bool { return c.Name == name })
}

// Decode fills one cell per column. The cells share memory with row.
func (l *Layout) Decode(row []byte, cells []table.Cell) error {
	rest, err := l.decodeOwn(row, cells)
	if err == nil {
		l.cutColumns(rest, cells, len(cells)-l.appended, len(cells))
	}
	return err
}

// decodeOwn leaves out the appended columns, and returns their bytes.
func (l *Layout) decodeOwn(row []byte, cells []table.Cell) (rest []byte, err error) {
	from := 0
	if l.open >= 0 {
		from = l.open + l.openCount
		if row, err = l.cutOpen(l.cutColumns(row, cells, 0, l.open), cells[l.open:from]); err != nil {
			return nil, err
		}
	}
	rest = l.cutColumns(row, cells, from, len(cells)-l.appended)
	for _, i := range l.unsigned {
		if cells[i].Int < 0 {
			return nil, fmt.Errorf("column %s holds signed 64-bit integers, and %d is too large", l.Columns[i].Name, uint64(cells[i].Int))
		}
	}
	return rest, nil
}

// Writer writes encoded rows to a table.
type Writer struct {
	layout *Layout
	dst    table.Writer
	cells  []table.Cell
	// appended is what the last cells were decoded from. It is the same for the rows of one page.
	appended []byte
}

// Append adds the columns of more, which has no open ones.
func (l *Layout) Append(more Layout) {
	l.Columns = slices.Concat(l.Columns, more.Columns)
	l.nullable = slices.Concat(l.nullable, more.nullable)
	l.appended += len(more.Columns)
}

// NewWriter returns a Writer to dst, which must have the layout's columns.
func (l *Layout) NewWriter(dst table.Writer) *Writer {
	return &Writer{layout: l, dst: dst, cells: make([]table.Cell, len(l.Columns))}
}

// Add writes one row.
func (w *Writer) Add(row []byte) error {
	l := w.layout
	rest, err := l.decodeOwn(row, w.cells)
	if err != nil {
		return err
	}
	if !bytes.Equal(rest, w.appended) {
		w.appended = append(w.appended[:0], rest...)
		l.cutColumns(w.appended, w.cells, len(w.cells)-l.appended, len(w.cells))
	}
	return w.dst.Write(w.cells)
}

func (l *Layout) cutColumns(row []byte, cells []table.Cell, from, to int) (rest []byte) {
	for i := from; i < to; i++ {
		c, present := &cells[i], true
		if l.nullable[i] {
			present, row = codec.CutBool(row)
		}
		switch t := l.Columns[i].Type; {
		case !present:
			*c = table.Cell{Null: true}
		case t == table.String:
			c.Null = false
			c.Text, row = codec.CutBytes(row)
		default:
			c.Null = false
			row = cut(row, t, c)
		}
	}
	return row
}

func cut(row []byte, t table.Type, c *table.Cell) (rest []byte) {
	switch t {
	case table.Int:
		c.Int, rest = codec.CutInt(row)
	case table.Float:
		c.Float, rest = codec.CutFloat(row)
	case table.Bool:
		c.Bool, rest = codec.CutBool(row)
	case table.Time:
		c.Time, rest = codec.CutTime(row)
	case table.Strings:
		c.List = c.List[:0]
		var more bool
		for more, rest = codec.CutBool(row); more; more, rest = codec.CutBool(rest) {
			c.Text, rest = codec.CutBytes(rest)
			c.List = append(c.List, string(c.Text))
		}
	default:
		c.Text, rest = codec.CutBytes(row)
	}
	return rest
}

// cutOpen makes null the cells for which the list is too short.
func (l *Layout) cutOpen(row []byte, cells []table.Cell) ([]byte, error) {
	more, row := codec.CutBool(row)
	for i := range cells {
		cells[i] = table.Cell{Null: !more}
		if more {
			cells[i].Text, row = codec.CutBytes(row)
			more, row = codec.CutBool(row)
			if column := l.Columns[l.open+i]; !parse(&cells[i], column.Type) {
				return nil, fmt.Errorf("column %s has type %v, which %.40q is not", column.Name, column.Type, cells[i].Text)
			}
		}
	}
	if more {
		return nil, fmt.Errorf("a row has more cells than its %d run-time columns", len(cells))
	}
	return row, nil
}

func parse(c *table.Cell, t table.Type) bool {
	var err error
	switch {
	case t == table.String, t == table.Binary:
	case len(c.Text) == 0:
		c.Null = true
	case t == table.Int:
		c.Int, err = strconv.ParseInt(string(c.Text), 10, 64)
	case t == table.Float:
		c.Float, err = strconv.ParseFloat(string(c.Text), 64)
	case t == table.Bool:
		c.Bool, err = strconv.ParseBool(string(c.Text))
	}
	return err == nil
}
