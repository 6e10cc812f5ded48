package cdxindex

import (
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// CDX11Header is the first line of a CDX-11 file.
const CDX11Header = " CDX N b a m s k r M S V g\n"

// AppendCDXJ appends the capture as a line in Common Crawl's spelling, with its
// newline. Fields of a parsed line that a Capture lacks come last. Bytes that are
// not UTF-8 are percent-encoded.
func (c *Capture) AppendCDXJ(dst []byte) []byte {
	dst = appendColumn(appendColumn(dst, c.Key), c.Timestamp)
	dst = appendString(append(dst, `{"url": `...), c.URL)
	dst = appendMember(dst, "mime", c.MediaType)
	dst = appendMember(dst, "mime-detected", c.DetectedType)
	if c.Status != 0 {
		dst = appendNumber(dst, "status", int64(c.Status))
	}
	dst = appendMember(dst, "digest", c.Digest)
	if c.Length != 0 {
		dst = appendNumber(dst, "length", c.Length)
	}
	if c.hasOffset() {
		dst = appendNumber(dst, "offset", c.Offset)
	}
	dst = appendMember(dst, "filename", c.Filename)
	dst = appendMember(dst, "charset", c.Charset)
	dst = appendMember(dst, "languages", c.Languages)
	dst = appendMember(dst, "truncated", c.Truncated)
	dst = appendMember(dst, "redirect", c.Redirect)
	dst = appendMember(dst, "ipaddress", c.IP)
	return append(append(dst, c.other...), "}\n"...)
}

func (c *Capture) hasOffset() bool { return c.Offset != 0 || c.Filename != "" }

func appendName(dst []byte, name string) []byte {
	return append(append(append(dst, `, "`...), name...), `": `...)
}

func appendMember(dst []byte, name, value string) []byte {
	if value == "" {
		return dst
	}
	return appendString(appendName(dst, name), value)
}

func appendNumber(dst []byte, name string, n int64) []byte {
	return append(strconv.AppendInt(append(appendName(dst, name), '"'), n, 10), '"')
}

// appendString writes JSON in printable ASCII.
func appendString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for i := 0; i < len(s); i++ {
		switch b := s[i]; {
		case b == '"' || b == '\\':
			dst = append(dst, '\\', b)
		case ' ' <= b && b <= '~':
			dst = append(dst, b)
		default:
			r, size := utf8.DecodeRuneInString(s[i:])
			i += size - 1
			if r == utf8.RuneError && size == 1 {
				dst = appendEscape(dst, b)
				continue
			}
			for _, u := range utf16.AppendRune(make([]uint16, 0, 2), r) {
				dst = append(dst, '\\', 'u', hexDigits[u>>12], hexDigits[u>>8&15], hexDigits[u>>4&15], hexDigits[u&15])
			}
		}
	}
	return append(dst, '"')
}

// AppendCDX11 appends the capture as a CDX-11 line, with its newline. Spaces and
// control characters in a field are percent-encoded.
func (c *Capture) AppendCDX11(dst []byte) []byte {
	url := c.URL
	if url != "" && url[0] == '{' { // it would pass for CDXJ
		url = "%7b" + url[1:]
	}
	for _, text := range [...]string{c.Key, c.Timestamp, url, c.MediaType} {
		dst = appendColumn(dst, text)
	}
	dst = appendCount(dst, int64(c.Status), c.Status != 0)
	for _, text := range [...]string{c.Digest, c.Redirect, ""} {
		dst = appendColumn(dst, text)
	}
	dst = appendCount(appendCount(dst, c.Length, c.Length != 0), c.Offset, c.hasOffset())
	dst = appendColumn(dst, c.Filename)
	dst[len(dst)-1] = '\n'
	return dst
}

// appendColumn appends text and a space.
func appendColumn(dst []byte, text string) []byte {
	if text == "" {
		return append(dst, "- "...)
	}
	return append(append(dst, escapeIf(text, func(b byte) bool { return b <= ' ' })...), ' ')
}

func appendCount(dst []byte, n int64, known bool) []byte {
	if !known {
		return appendColumn(dst, "")
	}
	return append(strconv.AppendInt(dst, n, 10), ' ')
}
