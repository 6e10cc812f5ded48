package jsonld

import (
	"bytes"
	"encoding/json"
	"iter"
	"strings"
)

// Value is valid JSON without spaces between its tokens, or nil for a value
// that is absent. Methods for one kind of value find nothing in the others.
type Value []byte

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return len(v) > 0 && v[0] == '{' }

// IsList reports whether v is an array.
func (v Value) IsList() bool { return len(v) > 0 && v[0] == '[' }

// Text returns the content of a string, or a number as written.
func (v Value) Text() (text string) {
	switch {
	case len(v) == 0:
	case v[0] == '-' || '0' <= v[0] && v[0] <= '9':
		return string(v)
	case v[0] != '"':
	case bytes.IndexByte(v, '\\') < 0:
		return string(v[1 : len(v)-1])
	default:
		_ = json.Unmarshal(v, &text) // v is valid
	}
	return text
}

// Members yields the names, as written between their quotes, and the values of
// an object.
func (v Value) Members() iter.Seq2[[]byte, Value] {
	return func(yield func([]byte, Value) bool) {
		if !v.IsObject() {
			return
		}
		for rest := v[1:]; len(rest) > 1; {
			var name, value Value
			name, rest = rest.cut()
			value, rest = rest.cut()
			if !yield(name[1:len(name)-1], value) {
				return
			}
		}
	}
}

// Get returns an object's first member of that name.
func (v Value) Get(name string) Value {
	for key, value := range v.Members() {
		if string(key) == name {
			return value
		}
	}
	return nil
}

// Each yields the elements of a list, or else v itself, since JSON-LD allows
// one value wherever it allows several.
func (v Value) Each() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.IsList() {
			if len(v) > 0 {
				yield(v)
			}
			return
		}
		for rest := v[1:]; len(rest) > 1; {
			var element Value
			element, rest = rest.cut()
			if !yield(element) {
				return
			}
		}
	}
}

// cut splits off the first value, and drops the punctuation after it.
func (v Value) cut() (first, rest Value) {
	depth := 0
	for i := 0; ; i++ {
		switch v[i] {
		case '"':
			for i++; v[i] != '"'; i++ {
				if v[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth < 0 {
				return v[:i], nil
			}
		case ',', ':':
			if depth == 0 {
				return v[:i], v[i+1:]
			}
		}
	}
}

// Types returns an object's @type values, each as a [TypeName].
func (v Value) Types() (types []string) {
	for t := range v.Get("@type").Each() {
		if name := TypeName(t.Text()); name != "" {
			types = append(types, name)
		}
	}
	return types
}

// TypeName drops the prefix of a schema.org type, as in https://schema.org/Book
// or schema:Book.
func TypeName(name string) string {
	name = strings.TrimSpace(name)
	if _, after, found := strings.Cut(name, "schema.org/"); found {
		return after
	}
	return strings.TrimPrefix(name, "schema:")
}

// WalkItems visits the objects at the top of a block, with lists and @graph
// flattened. An object that holds a graph is an item only if it has a type.
func (v Value) WalkItems(visit func(Value)) {
	if v.IsObject() {
		graph := v.Get("@graph")
		if len(v) > len("{}") && (graph == nil || v.Get("@type") != nil) {
			visit(v)
		}
		graph.WalkItems(visit)
	} else if v.IsList() {
		for element := range v.Each() {
			element.WalkItems(visit)
		}
	}
}

// WalkObjects visits every object in v at any depth, each before those it holds.
// It does not look into @context, which defines terms and states no facts.
func (v Value) WalkObjects(visit func(Value)) {
	if v.IsObject() {
		visit(v)
		for name, member := range v.Members() {
			if string(name) != "@context" {
				member.WalkObjects(visit)
			}
		}
	} else if v.IsList() {
		for element := range v.Each() {
			element.WalkObjects(visit)
		}
	}
}
