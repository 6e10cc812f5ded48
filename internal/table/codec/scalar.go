// Package codec turns Go values into bytes that sort as the values do, so that
// a shuffle can order keys without knowing their type. No encoding is a prefix
// of another of the same type.
//
// The encodings are stored in run directories, and must not change. Decoding
// panics on bytes that this package did not write: those are checksummed.
package codec

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
	"time"
)

// An integer starts with intZero plus its length, or, if it is negative, with
// intZero minus one, minus the length of its complement.
const intZero = 0x80

// AppendUint appends the encoding of u.
func AppendUint(dst []byte, u uint64) []byte {
	size := (bits.Len64(u) + 7) / 8
	return appendLow(append(dst, byte(intZero+size)), u, size)
}

// AppendInt appends the encoding of n.
func AppendInt(dst []byte, n int64) []byte {
	if n >= 0 {
		return AppendUint(dst, uint64(n))
	}
	size := (bits.Len64(uint64(^n)) + 7) / 8
	return appendLow(append(dst, byte(intZero-1-size)), uint64(n), size)
}

// appendLow appends all eight bytes and drops the spare ones, which is quicker than a loop.
func appendLow(dst []byte, u uint64, size int) []byte {
	return binary.BigEndian.AppendUint64(dst, u<<(64-8*size))[:len(dst)+size]
}

// CutInt decodes an integer of either kind.
func CutInt(src []byte) (n int64, rest []byte) {
	size := int(src[0]) - intZero
	if size < 0 {
		n, size = -1, -1-size
	}
	for _, b := range src[1 : 1+size] {
		n = n<<8 | int64(b)
	}
	return n, src[1+size:]
}

// AppendFloat appends the encoding of f.
func AppendFloat(dst []byte, f float64) []byte {
	u := math.Float64bits(f + 0) // adding zero makes -0 and 0 one key
	if u>>63 == 1 {
		return binary.BigEndian.AppendUint64(dst, ^u)
	}
	return binary.BigEndian.AppendUint64(dst, u|1<<63)
}

// CutFloat decodes a float.
func CutFloat(src []byte) (f float64, rest []byte) {
	u := binary.BigEndian.Uint64(src)
	if u>>63 == 0 {
		return math.Float64frombits(^u), src[8:]
	}
	return math.Float64frombits(u &^ (1 << 63)), src[8:]
}

// AppendBool appends the encoding of b.
func AppendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// CutBool decodes a bool. A list is a true before each element, then a false.
func CutBool(src []byte) (b bool, rest []byte) { return src[0] != 0, src[1:] }

// AppendTime appends the encoding of t, without its zone.
func AppendTime(dst []byte, t time.Time) []byte {
	return AppendInt(AppendInt(dst, t.Unix()), int64(t.Nanosecond()))
}

// CutTime decodes a time, in UTC.
func CutTime(src []byte) (t time.Time, rest []byte) {
	seconds, src := CutInt(src)
	nanos, rest := CutInt(src)
	return time.Unix(seconds, nanos).UTC(), rest
}

// In text, a zero byte is followed by one of these.
const (
	textEnd  = 0x01
	textZero = 0xff
)

// AppendString appends the encoding of s.
func AppendString(dst []byte, s string) []byte {
	if s != "" {
		dst = escapeZeros(append(dst, s...), len(dst), strings.IndexByte(s, 0))
	}
	return append(dst, 0, textEnd)
}

// AppendBytes appends the encoding of b, which is that of the same string.
func AppendBytes(dst, b []byte) []byte {
	dst = escapeZeros(append(dst, b...), len(dst), bytes.IndexByte(b, 0))
	return append(dst, 0, textEnd)
}

// escapeZeros takes where a text starts in dst, and its first zero or -1.
func escapeZeros(dst []byte, start, first int) []byte {
	if first < 0 {
		return dst
	}
	return escapeZerosFrom(dst, start+first)
}

func escapeZerosFrom(dst []byte, at int) []byte {
	return append(dst[:at], bytes.ReplaceAll(dst[at:], []byte{0}, []byte{0, textZero})...)
}

// CutBytes decodes text, which may share memory with src.
func CutBytes(src []byte) (text, rest []byte) {
	if src[0] == 0 && src[1] == textEnd {
		return src[:0:0], src[2:]
	}
	for {
		i := bytes.IndexByte(src, 0)
		switch {
		case src[i+1] == textZero:
			text, src = append(text, src[:i+1]...), src[i+2:]
		case text == nil:
			return src[:i:i], src[i+2:]
		default:
			return append(text, src[:i]...), src[i+2:]
		}
	}
}
