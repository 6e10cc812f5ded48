package warc

import (
	"fmt"
	"strings"
	"time"
)

// Type is the value of a record's WARC-Type field, in lower case. Files may
// hold types beyond the standard ones.
type Type string

// The standard record types.
const (
	TypeWarcinfo     Type = "warcinfo"
	TypeResponse     Type = "response"
	TypeResource     Type = "resource"
	TypeRequest      Type = "request"
	TypeMetadata     Type = "metadata"
	TypeRevisit      Type = "revisit"
	TypeConversion   Type = "conversion"
	TypeContinuation Type = "continuation"
)

const (
	fieldType          = "WARC-Type"
	fieldID            = "WARC-Record-ID"
	fieldDate          = "WARC-Date"
	fieldURL           = "WARC-Target-URI"
	fieldIP            = "WARC-IP-Address"
	fieldFilename      = "WARC-Filename"
	fieldProfile       = "WARC-Profile"
	fieldTruncated     = "WARC-Truncated"
	fieldSegment       = "WARC-Segment-Number"
	fieldBlockDigest   = "WARC-Block-Digest"
	fieldPayloadDigest = "WARC-Payload-Digest"
	fieldLength        = "Content-Length"
	fieldContentType   = "Content-Type"

	mediaRequest  = "application/http; msgtype=request"
	mediaResponse = "application/http; msgtype=response"

	profileBase      = "http://netpreserve.org/warc/"
	profileIdentical = "identical-payload-digest"

	crlf      = "\r\n"
	recordEnd = crlf + crlf
)

func (h *Header) recordType() Type { return Type(strings.ToLower(h.Get(fieldType))) }

// check refuses a field that would not read back as itself.
func (f field) check() error {
	if f.name == "" || strings.ContainsFunc(f.name, func(r rune) bool { return r <= ' ' || r == ':' || r >= 0x7f }) {
		return fmt.Errorf("invalid header name %q", f.name)
	}
	if strings.ContainsAny(f.value, crlf) {
		return fmt.Errorf("value of header %s contains a line break", f.name)
	}
	return nil
}

func (f field) appendTo(dst []byte) []byte {
	return append(append(append(append(dst, f.name...), ": "...), f.value...), crlf...)
}

// AppendText appends the fields as lines: those that were read byte for byte,
// and those added since ending in CRLF. It refuses an added field with an
// invalid name, or with CR or LF in its value.
func (h *Header) AppendText(dst []byte) ([]byte, error) {
	if h == nil {
		return dst, nil
	}
	out := append(dst, h.text...) //nolint:gocritic // dst is returned on failure
	for _, f := range h.added {
		if err := f.check(); err != nil {
			return dst, err
		}
		out = f.appendTo(out)
	}
	return out, nil
}

// parseLength returns -1 unless s is a decimal number of a plausible size.
func parseLength[T string | []byte](s T) int64 {
	var n int64
	for i := range len(s) {
		if !isDigit(s[i]) || n >= 1<<58 {
			return -1
		}
		n = n*10 + int64(s[i]-'0')
	}
	if len(s) == 0 {
		return -1
	}
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// The first standardDates layouts are those of WARC 1.1. The rest are seen in
// real files.
var dateLayouts = [...]string{
	time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02", "2006-01", "2006",
	"2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateTime, compactDate, time.RFC1123,
}

const (
	standardDates = 5
	compactDate   = "20060102150405"
)

func parseDate(s string) (t time.Time, standard bool) {
	for i, layout := range dateLayouts {
		if t, err := time.Parse(layout, s); err == nil {
			return t.UTC(), i < standardDates
		}
	}
	return time.Time{}, false
}
