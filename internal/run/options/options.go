// Package options presents the fields of a job's options struct as flags, and
// as values that a plan can record.
package options

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/table/rows"
)

// File is a side file. Its contents are what counts, not its name.
type File struct {
	Name string
	Data []byte
}

// Rows names rows beside the input, and has the columns that they share.
type Rows struct{ Names, Columns []string }

// Option is one field. It is a pflag.Value.
type Option struct {
	Name, Short, Doc string
	value            reflect.Value
	kind             string // the option tag
	repeated         bool
}

// Of returns the options of the struct that pointer points to.
func Of(pointer reflect.Value) ([]*Option, error) {
	if pointer.Elem().Kind() != reflect.Struct {
		return nil, fmt.Errorf("options must be a struct, not %v", pointer.Elem().Type())
	}
	var all []*Option
	seen := map[string]bool{}
	for f, value := range pointer.Elem().Fields() {
		if f.IsExported() && (f.Type == reflect.TypeFor[*[]string]() || f.Type.Kind() == reflect.Pointer && f.Type.ConvertibleTo(filePointer)) {
			value = copyOfTarget(value)
		}
		name, short, _ := strings.Cut(f.Tag.Get("flag"), ",")
		o := &Option{Name: cmp.Or(name, rows.Words(f.Name, '-')), Short: short, Doc: f.Tag.Get("doc"), value: value, kind: f.Tag.Get("option")}
		switch {
		case !f.IsExported():
			return nil, fmt.Errorf("option %s is not exported", f.Name)
		case o.Type() == "":
			return nil, fmt.Errorf("option %s cannot have type %v; use bool, string, []string, int, float64, time.Duration or File", f.Name, f.Type)
		case len(short) > 1:
			return nil, fmt.Errorf("the short flag of option %s is not one letter", f.Name)
		case seen[o.Name] || seen["-"+short] && short != "":
			return nil, fmt.Errorf("option %s has the flag of another", f.Name)
		}
		seen[o.Name], seen["-"+short] = true, true
		all = append(all, o)
	}
	return all, nil
}

// copyOfTarget points a field at a copy of its target and returns that copy, so that
// runs do not change the defaults that they share.
func copyOfTarget(field reflect.Value) reflect.Value {
	target := reflect.New(field.Type().Elem())
	if !field.IsNil() {
		target.Elem().Set(field.Elem())
	}
	field.Set(target)
	return target.Elem()
}

var filePointer, rowsPointer = reflect.TypeFor[*File](), reflect.TypeFor[*Rows]()

// Type names the kind of value, for help text.
func (o *Option) Type() string {
	switch t := o.value.Type(); {
	case t == reflect.TypeFor[time.Duration]():
		return "duration"
	case t == reflect.TypeFor[[]string](), t.Kind() == reflect.String:
		return "string"
	case reflect.PointerTo(t).ConvertibleTo(filePointer):
		return "file"
	case reflect.PointerTo(t).ConvertibleTo(rowsPointer):
		return "rows"
	case t.Kind() == reflect.Bool:
		return "bool"
	case o.value.CanInt():
		return "int"
	case t.Kind() == reflect.Float64:
		return "float"
	}
	return ""
}

// File returns the field if it is a side file, else nil.
func (o *Option) File() *File {
	if o.Type() != "file" {
		return nil
	}
	file, _ := reflect.TypeAssert[*File](o.value.Addr().Convert(filePointer))
	return file
}

// Rows returns the field if it names rows, else nil.
func (o *Option) Rows() *Rows {
	if o.Type() != "rows" {
		return nil
	}
	rows, _ := reflect.TypeAssert[*Rows](o.value.Addr().Convert(rowsPointer))
	return rows
}

// Domains returns the field if it lists domains or files of them, else nil.
func (o *Option) Domains() *[]string {
	if o.kind != "domains" {
		return nil
	}
	list, _ := reflect.TypeAssert[*[]string](o.value.Addr())
	return list
}

// IsList reports whether a side file may be any ROWS, which the job gets as text.
func (o *Option) IsList() bool { return o.kind == "list" }

// IsModel reports whether a side file may be very large.
func (o *Option) IsModel() bool { return o.kind == "model" }

// MayBeDirectory reports whether a side file may be one, which the job gets as a tar archive.
func (o *Option) MayBeDirectory() bool { return o.kind == "directory" }

// IsSites reports whether a side file is a table of websites.
func (o *Option) IsSites() bool { return o.kind == "sites" && o.File() != nil }

// IsTuning reports whether the option cannot change the answer.
func (o *Option) IsTuning() bool { return o.kind == "tuning" }

// Set parses a flag's argument. A list takes one element each time.
func (o *Option) Set(text string) error {
	switch kind := o.Type(); {
	case o.value.Kind() == reflect.Slice:
		if !o.repeated {
			o.value.SetZero()
		}
		o.repeated = true
		o.value.Set(reflect.Append(o.value, reflect.ValueOf(text)))
	case kind == "rows" && text == "":
		return errors.New("expected the name of a run or a file")
	case kind == "rows":
		if !o.repeated {
			o.value.SetZero()
		}
		o.repeated = true
		o.Rows().Names = append(o.Rows().Names, text)
	case kind == "file" && text == "": // An unset shell variable must not switch off an opt-out list.
		return errors.New("expected the name of a file")
	case kind == "file" && o.repeated && text != o.File().Name: // Nor must a second list replace the first.
		return errors.New("the flag takes one file, and is given twice; join the files into one")
	case kind == "file":
		o.repeated = true
		*o.File() = File{Name: text}
	case kind == "string":
		o.value.SetString(text)
	case kind == "bool":
		b, err := strconv.ParseBool(text)
		o.value.SetBool(b)
		return expected(err, "true or false")
	case kind == "duration":
		d, err := time.ParseDuration(text)
		o.value.SetInt(int64(d))
		return expected(err, "a duration such as 30s")
	case kind == "int":
		n, err := strconv.ParseInt(text, 10, o.value.Type().Bits())
		o.value.SetInt(n)
		return expected(err, "a whole number")
	default:
		f, err := strconv.ParseFloat(text, 64)
		o.value.SetFloat(f)
		return expected(err, "a number")
	}
	return nil
}

func expected(err error, what string) error {
	if err != nil {
		return errors.New("expected " + what)
	}
	return nil
}

// String returns the value as help text shows a default: empty for a zero.
func (o *Option) String() string {
	switch {
	case o.IsZero() && o.Type() == "bool":
		return "false"
	case o.IsZero():
		return ""
	case o.File() != nil:
		return o.File().Name
	case o.Rows() != nil:
		return fmt.Sprint(o.Rows().Names)
	}
	return fmt.Sprint(o.value)
}

// IsZero reports whether the option is unset.
func (o *Option) IsZero() bool {
	return o.value.IsZero() || o.value.Kind() == reflect.Slice && o.value.Len() == 0
}

// Clear unsets the option, even if it has a default.
func (o *Option) Clear() { o.value.SetZero() }

// SetJSON undoes JSON.
func (o *Option) SetJSON(value json.RawMessage) error {
	return json.Unmarshal(value, o.value.Addr().Interface())
}

// JSON returns the value of an option that is not a file.
func (o *Option) JSON() (json.RawMessage, error) { return json.Marshal(o.value.Interface()) }
