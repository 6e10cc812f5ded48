package safetext

import (
	"io"
	"unicode/utf8"
)

// Text is a string or its bytes.
type Text interface{ ~string | ~[]byte }

// Line returns s in a form that is safe to print and takes one line.
func Line(s string) string {
	if PlainPrefix(s, 0, 0) == len(s) {
		return s
	}
	return string(AppendLine(nil, s))
}

// Short is like [Line], but puts an ellipsis for all after so many characters of s.
func Short(s string, characters int) string {
	for i := range s {
		characters--
		if characters < 0 {
			return Line(s[:i]) + "…"
		}
	}
	return Line(s)
}

// AppendLine appends s to dst as [Line] would return it.
func AppendLine[T Text](dst []byte, s T) []byte {
	return appendSafe(dst, s, false)
}

func appendSafe[T Text](dst []byte, s T, keepLayout bool) []byte {
	for {
		n := PlainPrefix(s, 0, 0)
		dst = append(dst, s[:n]...)
		if n == len(s) {
			return dst
		}
		r, size := DecodeRune(s[n:])
		if keepLayout && (r == '\n' || r == '\t') {
			dst = append(dst, byte(r))
		} else {
			dst = AppendRune(dst, r)
		}
		s = s[n+size:]
	}
}

// AppendRune appends r, or its visible escape if it is a control character.
func AppendRune(dst []byte, r rune) []byte {
	switch {
	case !IsControl(r):
		return utf8.AppendRune(dst, r)
	case r == '\n':
		return append(dst, `\n`...)
	case r == '\r':
		return append(dst, `\r`...)
	case r == '\t':
		return append(dst, `\t`...)
	case r < utf8.RuneSelf:
		return append(dst, '\\', 'x', hexDigits[r>>4], hexDigits[r&15])
	}
	return AppendUnicodeEscape(dst, r)
}

const hexDigits = "0123456789abcdef"

// AppendUnicodeEscape appends r, which must be below U+10000, as \uXXXX.
func AppendUnicodeEscape(dst []byte, r rune) []byte {
	return append(dst, '\\', 'u', hexDigits[r>>12&15], hexDigits[r>>8&15], hexDigits[r>>4&15], hexDigits[r&15])
}

// IsControl reports whether r must be kept from a terminal. The direction
// marks U+200E and U+200F are part of ordinary right-to-left text, and pass.
func IsControl(r rune) bool {
	return r < 0x20 || 0x7f <= r && r <= 0x9f || 0x2028 <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
}

// Writer does for text of many lines what [Line] does for one: newlines and
// tabs pass, and other control characters are made visible.
type Writer struct {
	w       io.Writer
	partial []byte // a character that the last write left unfinished
	out     []byte
}

// NewWriter returns a Writer that writes to w.
func NewWriter(w io.Writer) *Writer {
	return &Writer{w: w}
}

// Write writes all of p but for an unfinished character at its end, which
// waits for the next call or for Close.
func (w *Writer) Write(p []byte) (int, error) {
	text := p
	if len(w.partial) > 0 {
		w.partial = append(w.partial, p...)
		text = w.partial
	}
	whole := wholeRunes(text)
	err := w.write(text[:whole])
	w.partial = append(w.partial[:0], text[whole:]...)
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

// Close writes what is held back, and leaves the underlying writer open.
func (w *Writer) Close() error {
	rest := w.partial
	w.partial = nil
	return w.write(rest)
}

func (w *Writer) write(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	w.out = appendSafe(w.out[:0], text, true)
	_, err := w.w.Write(w.out)
	return err
}

// wholeRunes returns the length of p without an unfinished last character.
func wholeRunes(p []byte) int {
	for i := len(p) - 1; i >= 0 && i > len(p)-utf8.UTFMax; i-- {
		if utf8.RuneStart(p[i]) && !utf8.FullRune(p[i:]) {
			return i
		}
	}
	return len(p)
}
