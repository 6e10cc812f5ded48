package charset

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/transform"
)

// convert decodes body from the encoding of that name.
func (d *Decoder) convert(body []byte, name string) []byte {
	switch name {
	case nameUTF8:
		if ValidUTF8(body) {
			return body
		}
	case nameUTF16BE, nameUTF16LE, nameJIS:
	default:
		if asciiPrefix(body) == len(body) {
			return body
		}
	}
	d.out = appendDecoded(d.out[:0], body, name)
	return d.out
}

func appendDecoded(dst, src []byte, name string) []byte {
	enc, err := htmlindex.Get(name)
	if err != nil {
		panic("charset: no encoding is named " + name)
	}
	if name == "gbk" {
		enc = simplifiedchinese.GB18030 // the standard reads both with this superset
	}
	if table, ok := enc.(*charmap.Charmap); ok {
		return appendSingleByte(dst, src, table)
	}
	return appendTransformed(dst, src, enc)
}

func appendSingleByte(dst, src []byte, table *charmap.Charmap) []byte {
	for len(src) > 0 {
		i := asciiPrefix(src)
		dst = append(dst, src[:i]...)
		for ; i < len(src) && src[i] >= utf8.RuneSelf; i++ {
			dst = utf8.AppendRune(dst, table.DecodeByte(src[i]))
		}
		src = src[i:]
	}
	return dst
}

// appendMixed keeps what is valid UTF-8, and reads the other bytes as windows-1252.
func appendMixed(dst, src []byte) []byte {
	for len(src) > 0 {
		r, size := utf8.DecodeRune(src)
		if size == 1 {
			r = charmap.Windows1252.DecodeByte(src[0])
		}
		dst, src = utf8.AppendRune(dst, r), src[size:]
	}
	return dst
}

func appendTransformed(dst, src []byte, enc encoding.Encoding) []byte {
	decoder := enc.NewDecoder()
	for len(src) > 0 {
		dst = slices.Grow(dst, len(src)+len(src)/2+2*utf8.UTFMax)
		written, read, err := decoder.Transform(dst[len(dst):cap(dst)], src, true)
		dst, src = dst[:len(dst)+written], src[read:]
		if len(src) > 0 && !errors.Is(err, transform.ErrShortDst) {
			dst, src = utf8.AppendRune(dst, utf8.RuneError), src[1:]
		}
	}
	return dst
}

// asciiPrefix returns the position of the first byte beyond ASCII, or len(b).
func asciiPrefix(b []byte) int {
	i := 0
	for ; i+8 <= len(b); i += 8 {
		if high := binary.LittleEndian.Uint64(b[i:]) & 0x8080808080808080; high != 0 {
			return i + bits.TrailingZeros64(high)/8
		}
	}
	for i < len(b) && b[i] < utf8.RuneSelf {
		i++
	}
	return i
}
