// Package charset finds the character encoding of a page much as browsers do,
// and converts the page to UTF-8.
package charset

import (
	"bytes"

	"github.com/warcmill/warcmill/internal/content/htmlscan"
)

// Names of encodings, as the Encoding standard spells them in lower case.
const (
	nameUTF8    = "utf-8"
	nameUTF16BE = "utf-16be"
	nameUTF16LE = "utf-16le"
	nameWestern = "windows-1252"
	nameJIS     = "iso-2022-jp"
)

// metaReach is how far a <meta> is sought in a page that reads well as UTF-8.
// In any other it is sought to the end.
const metaReach = 16 << 10

var byteOrderMarks = [...]struct{ mark, name string }{
	{"\xEF\xBB\xBF", nameUTF8}, {"\xFE\xFF", nameUTF16BE}, {"\xFF\xFE", nameUTF16LE},
}

// A Decoder converts one page after another, reusing its memory. The zero
// value is ready. It serves one goroutine at a time.
type Decoder struct {
	scan   htmlscan.Scanner
	out    []byte
	sample []byte
	signs  []byte
	trial  []byte // the sample or the signs, decoded
}

// ToUTF8 returns body as valid UTF-8 with no byte order mark, and the name of
// the encoding it was in, such as "utf-8" or "shift_jis". Bytes that mean
// nothing in that encoding become U+FFFD.
//
// The first of these decides: a byte order mark; the charset in contentType;
// if isHTML, a <meta>; an XML declaration; a guess from the bytes and from the
// last label of host. Unlike in browsers, what the bytes disprove is passed over.
//
// The result is part of body if nothing had to change. Otherwise it is valid
// until the next call.
func (d *Decoder) ToUTF8(body []byte, contentType, host string, isHTML bool) (utf8 []byte, name string) {
	name = lookup(charsetParam(contentType))
	for _, bom := range byteOrderMarks {
		if rest, ok := bytes.CutPrefix(body, []byte(bom.mark)); ok {
			if bom.name != nameUTF8 {
				return d.convert(rest, bom.name), bom.name
			}
			body, name = rest, nameUTF8
			break
		}
	}
	if name = checkUTF16(body, name, isHTML); isUTF16(name) {
		return d.convert(body, name), name
	}
	p := source{body: body, host: host, isHTML: isHTML}
	if name == "" || name == nameUTF8 {
		p.valid = ValidUTF8(body)
	}
	if name == "" {
		name = d.declared(body, isHTML, p.valid)
	}
	switch name {
	case "":
		return d.convertAs(p, d.guess(body, host, isHTML, p.valid))
	case nameUTF8:
		return d.convertUTF8(p)
	}
	return d.convertLegacy(p, name)
}

// source is a body, and what is known of it.
type source struct {
	body          []byte
	host          string
	isHTML, valid bool // known to be valid UTF-8
}

func (d *Decoder) convertAs(p source, name string) ([]byte, string) {
	if name == nameUTF8 && p.valid {
		return p.body, name
	}
	return d.convert(p.body, name), name
}
