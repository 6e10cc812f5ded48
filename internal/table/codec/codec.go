package codec

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Codec encodes values of one type. It is not safe for concurrent use; Clone
// makes another.
type Codec[T any] struct {
	coder coder
	// slot is where reflection reaches the value, so that none escapes to the heap.
	slot *T
	// fields are those of the value in slot, with nested structs flattened.
	fields []boundField
}

type boundField struct {
	coder *coder
	value reflect.Value
	// The commonest types are reached without reflection.
	text   *string
	bytes  *[]byte
	number *int64
}

// For returns the Codec of T, which may be made of strings, numbers, bools,
// times, pointers, slices, arrays and structs with exported fields.
func For[T any]() (*Codec[T], error) {
	c, err := compile(reflect.TypeFor[T](), nil)
	if err != nil {
		return nil, err
	}
	return (&Codec[T]{coder: c}).Clone(), nil
}

// Clone returns a Codec for another goroutine.
func (c *Codec[T]) Clone() *Codec[T] {
	slot := new(T)
	clone := &Codec[T]{coder: c.coder, slot: slot}
	clone.fields = bind(nil, &clone.coder, reflect.ValueOf(slot).Elem())
	return clone
}

func bind(fields []boundField, c *coder, v reflect.Value) []boundField {
	if c.fields == nil {
		text, _ := reflect.TypeAssert[*string](v.Addr())
		raw, _ := reflect.TypeAssert[*[]byte](v.Addr())
		number, _ := reflect.TypeAssert[*int64](v.Addr())
		return append(fields, boundField{c, v, text, raw, number})
	}
	for i := range c.fields {
		fields = bind(fields, &c.fields[i], v.Field(i))
	}
	return fields
}

// Shape describes the encoding. Types of one shape read each other's bytes.
func (c *Codec[T]) Shape() string { return c.coder.shape }

// Append appends the encoding of v.
func (c *Codec[T]) Append(dst []byte, v T) []byte {
	*c.slot = v
	for i := range c.fields {
		switch f := &c.fields[i]; {
		case f.text != nil:
			dst = AppendString(dst, *f.text)
		case f.number != nil:
			dst = AppendInt(dst, *f.number)
		case f.bytes != nil:
			dst = AppendBytes(dst, *f.bytes)
		default:
			dst = f.coder.append(dst, f.value)
		}
	}
	return dst
}

// Decode returns the value that src starts with. It shares no memory with src.
func (c *Codec[T]) Decode(src []byte) T {
	for i := range c.fields {
		if f := &c.fields[i]; f.number != nil {
			*f.number, src = CutInt(src)
		} else {
			src = f.coder.cut(src, f.value)
		}
	}
	return *c.slot
}

type coder struct {
	shape  string
	fields []coder // of a struct
	append func(dst []byte, v reflect.Value) []byte
	cut    func(src []byte, v reflect.Value) (rest []byte)
}

func scalar[S any](shape string, get func(reflect.Value) S, set func(reflect.Value, S),
	encode func([]byte, S) []byte, decode func([]byte) (S, []byte)) coder {
	return coder{
		shape:  shape,
		append: func(dst []byte, v reflect.Value) []byte { return encode(dst, get(v)) },
		cut: func(src []byte, v reflect.Value) []byte {
			s, rest := decode(src)
			set(v, s)
			return rest
		},
	}
}

func compile(t reflect.Type, outer []reflect.Type) (coder, error) {
	if slices.Contains(outer, t) {
		return coder{}, fmt.Errorf("type %v contains itself", t)
	}
	zero := reflect.Zero(t)
	switch {
	case t == reflect.TypeFor[time.Time]():
		return scalar("time", getTime, setTime, AppendTime, CutTime), nil
	case t.Kind() == reflect.String:
		return scalar("text", reflect.Value.String, reflect.Value.SetString, AppendString, cutString), nil
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return scalar("text", reflect.Value.Bytes, setBytes, AppendBytes, CutBytes), nil
	case t.Kind() == reflect.Bool:
		return scalar("bool", reflect.Value.Bool, reflect.Value.SetBool, AppendBool, CutBool), nil
	case zero.CanInt():
		return scalar("int", reflect.Value.Int, reflect.Value.SetInt, AppendInt, CutInt), nil
	case zero.CanUint():
		return scalar("uint", reflect.Value.Uint, reflect.Value.SetUint, AppendUint, cutUint), nil
	case zero.CanFloat():
		return scalar("float", reflect.Value.Float, reflect.Value.SetFloat, AppendFloat, CutFloat), nil
	case t.Kind() == reflect.Struct:
		return compileStruct(t, append(outer, t))
	case t.Kind() == reflect.Pointer:
		elem, err := compile(t.Elem(), append(outer, t))
		return pointerTo(elem), err
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		elem, err := compile(t.Elem(), append(outer, t))
		if t.Kind() == reflect.Array {
			return arrayOf(elem, t.Len()), err
		}
		return sliceOf(elem), err
	}
	return coder{}, fmt.Errorf("type %v cannot be stored; use strings, numbers, bools, times, pointers, slices, arrays and structs", t)
}

func compileStruct(t reflect.Type, outer []reflect.Type) (coder, error) {
	var fields []coder
	var shapes []string
	for f := range t.Fields() {
		if !f.IsExported() {
			return coder{}, fmt.Errorf("field %s of %v is not exported, and would be lost", f.Name, t)
		}
		c, err := compile(f.Type, outer)
		if err != nil {
			return coder{}, fmt.Errorf("field %s: %w", f.Name, err)
		}
		fields, shapes = append(fields, c), append(shapes, c.shape)
	}
	return coder{
		shape:  "{" + strings.Join(shapes, " ") + "}",
		fields: fields,
		append: func(dst []byte, v reflect.Value) []byte {
			for i := range fields {
				dst = fields[i].append(dst, v.Field(i))
			}
			return dst
		},
		cut: func(src []byte, v reflect.Value) []byte {
			for i := range fields {
				src = fields[i].cut(src, v.Field(i))
			}
			return src
		},
	}, nil
}

func arrayOf(elem coder, n int) coder {
	return coder{
		shape: fmt.Sprintf("[%d]%s", n, elem.shape),
		append: func(dst []byte, v reflect.Value) []byte {
			for i := range n {
				dst = elem.append(dst, v.Index(i))
			}
			return dst
		},
		cut: func(src []byte, v reflect.Value) []byte {
			for i := range n {
				src = elem.cut(src, v.Index(i))
			}
			return src
		},
	}
}

func sliceOf(elem coder) coder {
	return coder{
		shape: "[]" + elem.shape,
		append: func(dst []byte, v reflect.Value) []byte {
			for i := range v.Len() {
				dst = elem.append(AppendBool(dst, true), v.Index(i))
			}
			return AppendBool(dst, false)
		},
		cut: func(src []byte, v reflect.Value) []byte {
			v.SetZero() // the last slice now belongs to the caller
			for n := 0; ; n++ {
				more, rest := CutBool(src)
				if !more {
					return rest
				}
				v.Grow(1)
				v.SetLen(n + 1)
				src = elem.cut(rest, v.Index(n))
			}
		},
	}
}

// pointerTo sorts nil before every value.
func pointerTo(elem coder) coder {
	return coder{
		shape: "*" + elem.shape,
		append: func(dst []byte, v reflect.Value) []byte {
			if v.IsNil() {
				return AppendBool(dst, false)
			}
			return elem.append(AppendBool(dst, true), v.Elem())
		},
		cut: func(src []byte, v reflect.Value) []byte {
			present, rest := CutBool(src)
			if !present {
				v.SetZero()
				return rest
			}
			v.Set(reflect.New(v.Type().Elem())) // the last value now belongs to the caller
			return elem.cut(rest, v.Elem())
		},
	}
}

func getTime(v reflect.Value) time.Time {
	t, _ := reflect.TypeAssert[time.Time](v)
	return t
}

func setTime(v reflect.Value, t time.Time) {
	p, _ := reflect.TypeAssert[*time.Time](v.Addr())
	*p = t
}

func setBytes(v reflect.Value, b []byte) { v.SetBytes(bytes.Clone(b)) }

func cutString(src []byte) (string, []byte) {
	text, rest := CutBytes(src)
	return string(text), rest
}

func cutUint(src []byte) (uint64, []byte) {
	n, rest := CutInt(src)
	return uint64(n), rest
}
