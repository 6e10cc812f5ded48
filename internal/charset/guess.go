package charset

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/saintfish/chardet"
)

const sampleSize = 2 << 10

// guess names the likeliest encoding of a body that declares none.
func (d *Decoder) guess(body []byte, host string, isHTML, valid bool) string {
	switch {
	case valid && (bytes.Contains(body, []byte("\x1b$B")) || bytes.Contains(body, []byte("\x1b$@"))) && asciiPrefix(body) == len(body):
		return nameJIS
	case valid || mostlyUTF8(body, isHTML):
		return nameUTF8
	}
	d.sample = appendSample(d.sample[:0], body)
	if best, err := chardet.NewTextDetector().DetectBest(d.sample); err == nil && best.Confidence >= 30 {
		if name := lookup(strings.Replace(best.Charset, "GB-", "GB", 1)); name != "" {
			return name
		}
	}
	if strings.HasSuffix(host, ".ru") {
		return "windows-1251"
	}
	return nameWestern
}

// mostlyUTF8 reports whether body is UTF-8 but for a character cut in half at
// its end, or a few stray bytes. Legacy text is seldom valid by chance.
func mostlyUTF8(body []byte, isHTML bool) bool {
	good, bad := 0, 0
	for body = body[asciiPrefix(body):]; len(body) > 0; body = body[asciiPrefix(body):] {
		// Plain text may well end in one accented letter; a page does not.
		if !utf8.FullRune(body) && (isHTML || good > 0 || len(body) > 1) {
			break
		}
		_, size := utf8.DecodeRune(body)
		if size == 1 {
			bad++
		} else {
			good++
		}
		body = body[size:]
	}
	return good >= 4*bad
}

// appendSample appends the words of body that hold bytes beyond ASCII, with
// some of what surrounds them. Markup would otherwise outweigh them.
func appendSample(dst, body []byte) []byte {
	const margin = 24
	for len(dst) < sampleSize {
		first := asciiPrefix(body)
		if first == len(body) {
			break
		}
		from := first
		for from > 0 && first-from < margin && body[from-1] != '>' && body[from-1] != '"' {
			from--
		}
		to := first
		for last := first; to < len(body) && to-last < margin && to-from < sampleSize && body[to] != '<' && body[to] != '"'; to++ {
			if body[to] >= utf8.RuneSelf {
				last = to
			}
		}
		dst, body = append(append(dst, body[from:to]...), ' '), body[to:]
	}
	return dst
}
