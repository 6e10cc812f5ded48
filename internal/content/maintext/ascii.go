package maintext

import h "github.com/warcmill/warcmill/internal/content/htmlscan"

func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }
func isSpace(c byte) bool  { return c <= ' ' }

func trimStart(text []byte, drop func(byte) bool) []byte {
	for len(text) > 0 && drop(text[0]) {
		text = text[1:]
	}
	return text
}

func trimEnd(text []byte, drop func(byte) bool) []byte {
	for len(text) > 0 && drop(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func isAll(text []byte, is func(byte) bool) bool { return len(trimStart(text, is)) == 0 }

// hasPrefixFold takes a prefix in lower case.
func hasPrefixFold(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && h.EqualFold(text[:len(prefix)], prefix)
}

func count(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}

// isBlank is isAll for white space, which is asked of most pieces of a page.
func isBlank(text []byte) bool {
	for _, c := range text {
		if c > ' ' {
			return false
		}
	}
	return true
}
