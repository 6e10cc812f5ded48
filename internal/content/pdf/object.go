package pdf

import (
	"bytes"
	"iter"
	"strconv"
	"strings"
)

const (
	whiteSpace = "\x00\t\n\f\r "
	delimiters = whiteSpace + "()<>[]{}/%"
	digits     = "0123456789"
	// mostObjects bounds object numbers, and with them the memory of a rebuilt file.
	mostObjects = 500_000
)

// An object is a numbered part of a file, found without the cross-reference table.
type object struct {
	number int
	// value is the dictionary, if the object is a stream.
	value, stream []byte
}

// objectsOf yields objects in the order of their bytes. The last may be part of a stream.
func objectsOf(data []byte) iter.Seq[object] {
	return func(yield func(object) bool) {
		for rest := data; ; {
			before, after, found := bytes.Cut(rest, []byte("obj"))
			if !found {
				return
			}
			rest = after
			number := objectNumber(before)
			if number == 0 {
				continue
			}
			o := object{number: number}
			var isWhole bool
			o.value, rest, isWhole = bytes.Cut(after, []byte("endobj"))
			start := streamStart(o.value)
			if start > 0 {
				o.value = after[:start-len("stream")]
				o.stream, rest = cutStream(after[start:], o.integer("Length"))
			}
			if start == 0 && !isWhole {
				return
			}
			wantsMore := yield(o)
			if !wantsMore || !isWhole {
				return
			}
			if start > 0 {
				_, rest, _ = bytes.Cut(rest, []byte("endobj"))
			}
		}
	}
}

// objectNumber returns 12 for text that ends in "12 0 ", and 0 for other text.
func objectNumber(text []byte) int {
	generation := bytes.TrimRight(text, whiteSpace)
	number := bytes.TrimRight(bytes.TrimRight(generation, digits), whiteSpace)
	n, err := strconv.Atoi(string(number[len(bytes.TrimRight(number, digits)):]))
	if err != nil || n > mostObjects {
		return 0
	}
	return n
}

// streamStart returns the offset after the keyword that follows a dictionary, or 0.
func streamStart(body []byte) int {
	for offset := 0; ; {
		before, _, found := bytes.Cut(body[offset:], []byte("stream"))
		if !found {
			return 0
		}
		offset += len(before) + len("stream")
		if bytes.HasSuffix(bytes.TrimRight(before, whiteSpace), []byte(">>")) {
			return offset
		}
	}
}

// cutStream splits what follows the keyword "stream" at the end of the stream's data.
func cutStream(data []byte, length int) (stream, rest []byte) {
	data = bytes.TrimPrefix(data, []byte("\r"))
	data = bytes.TrimPrefix(data, []byte("\n"))
	if length > 0 && length < len(data) {
		next := data[length:min(len(data), length+16)]
		if bytes.Contains(next, []byte("endstream")) {
			return data[:length], data[length:]
		}
	}
	stream, rest, _ = bytes.Cut(data, []byte("endstream"))
	return stream, rest
}

// entry returns what follows the first use of a name, at any depth, or nil.
func (o object) entry(key string) []byte {
	name := []byte("/" + key)
	for rest := o.value; ; {
		_, after, found := bytes.Cut(rest, name)
		if !found || len(after) == 0 {
			return nil
		}
		if strings.IndexByte(delimiters, after[0]) >= 0 {
			return bytes.TrimLeft(after, whiteSpace)
		}
		rest = after
	}
}

func (o object) has(key string) bool { return o.entry(key) != nil }

var typeEntry = pattern(`/Type\s*/(\w+)`)

// is reports whether the object, or a dictionary in it, has a type.
func (o object) is(kind string) bool {
	if !o.has(kind) {
		return false
	}
	for _, match := range typeEntry().FindAllSubmatch(o.value, 64) {
		if string(match[1]) == kind {
			return true
		}
	}
	return false
}

// integer returns the number that an entry starts with, or 0.
func (o object) integer(key string) int {
	entry := o.entry(key)
	n, _ := strconv.Atoi(string(entry[:len(entry)-len(bytes.TrimLeft(entry, digits))]))
	return min(n, 1<<30)
}

// reference returns the number of the object that an entry refers to.
func (o object) reference(key string) int { return o.integer(key) }

var referencePattern = pattern(`(\d+)\s+\d+\s+R`)

// referredTo returns the objects that a value refers to, which is an array or a reference.
func referredTo(value []byte) []int {
	value = bytes.TrimLeft(value, whiteSpace)
	end := bytes.IndexAny(value, "]/>")
	if end >= 0 {
		value = value[:end]
	}
	var numbers []int
	for _, match := range referencePattern().FindAllSubmatch(value, mostObjects) {
		number, _ := strconv.Atoi(string(match[1]))
		numbers = append(numbers, number)
	}
	return numbers
}
