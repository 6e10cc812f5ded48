package watjson

import (
	"bytes"
	"time"

	"github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/warc"
)

// decodedSince lies between Common Crawl's last WAT files with raw character
// references (May 2019) and its first without.
var decodedSince = time.Date(2019, time.June, 13, 0, 0, 0, 0, time.UTC)

// Entities decodes the character references that old WAT files left in values
// taken from HTML, and leaves those of newer files alone.
type Entities struct {
	Raw bool // the values hold references
}

// EntitiesOf goes by the date of the WAT record, so that a record fetched alone
// reads the same as in its file.
func EntitiesOf(rec *warc.Record) Entities {
	date := rec.Date()
	return Entities{Raw: !date.IsZero() && date.Before(decodedSince)}
}

// Attribute returns the value of an attribute, in place if possible.
func (e Entities) Attribute(v Value) []byte {
	b := v.Bytes()
	if !e.Raw || bytes.IndexByte(b, '&') < 0 {
		return b
	}
	var buf []byte
	return htmlscan.Value(b).Decode(&buf)
}

// Text returns the text of an element, in place if possible.
func (e Entities) Text(v Value) []byte {
	b := v.Bytes()
	if !e.Raw {
		return b
	}
	var out []byte
	for i := bytes.IndexByte(b, '&'); i >= 0; i = bytes.IndexByte(b, '&') {
		var n int
		out, n = htmlscan.AppendReference(append(out, b[:i]...), b[i:])
		b = b[i+n:]
	}
	if out == nil {
		return b
	}
	return append(out, b...)
}
