package cdxindex

import (
	"strings"
	"unicode/utf8"
)

const hexDigits = "0123456789abcdef"

// unescape percent-decodes until nothing changes, in one pass: a decoded byte
// may complete an escape that began before it.
func unescape(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := range len(s) {
		out = append(out, s[i])
		for n := len(out); n >= 3 && out[n-3] == '%'; n = len(out) {
			high, low := hexValue(out[n-2]), hexValue(out[n-1])
			if high < 0 || low < 0 {
				break
			}
			out = append(out[:n-3], byte(high<<4|low))
		}
	}
	return string(out)
}

func hexValue(b byte) int {
	if 'A' <= b && b <= 'F' {
		b += 'a' - 'A'
	}
	return strings.IndexByte(hexDigits, b)
}

func needsEscape(b byte) bool { return b <= ' ' || b >= utf8.RuneSelf || b == '#' || b == '%' }

func escape(s string) string { return escapeIf(s, needsEscape) }

func escapeIf(s string, needed func(byte) bool) string {
	var out []byte
	copied := 0
	for i := range len(s) {
		if needed(s[i]) {
			out, copied = appendEscape(append(out, s[copied:i]...), s[i]), i+1
		}
	}
	if out == nil {
		return s
	}
	return string(append(out, s[copied:]...))
}

func appendEscape(dst []byte, b byte) []byte {
	return append(dst, '%', hexDigits[b>>4], hexDigits[b&15])
}

// oldSpelling returns a key as crawls before 2025-05 have it, with the escapes
// that are not UTF-8 escaped once more.
func oldSpelling(key string) string {
	if !strings.Contains(key, "%") {
		return key
	}
	var out []byte
	for text := unescape(key); text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			out = append(out, '%', '2', '5', hexDigits[text[0]>>4], hexDigits[text[0]&15])
		} else {
			out = append(out, escape(text[:size])...)
		}
		text = text[size:]
	}
	return string(out)
}

// lower changes only ASCII letters.
func lower(s string) string {
	first := strings.IndexFunc(s, func(r rune) bool { return 'A' <= r && r <= 'Z' })
	if first < 0 {
		return s
	}
	out := []byte(s)
	for i := first; i < len(out); i++ {
		if 'A' <= out[i] && out[i] <= 'Z' {
			out[i] += 'a' - 'A'
		}
	}
	return string(out)
}

func allDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return true
}
