// Package markdown spells text so that a reader of CommonMark with tables and
// dollar maths takes it for that text, and never for markup.
package markdown

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Context says where text stands.
type Context struct{ InHeading, InCell bool }

// AppendText appends text, which has no line break.
func AppendText(dst, text []byte, in Context) []byte {
	start := 0
	for i, c := range text {
		if mayBeMarkup[c] && isMarkup(text, i, in) {
			dst = append(append(dst, text[start:i]...), '\\')
			start = i
		}
	}
	return append(dst, text[start:]...)
}

var mayBeMarkup = func() (table [256]bool) {
	for _, c := range "\\`*[]$~<&_|#" {
		table[c] = true
	}
	return table
}()

// isMarkup leaves alone what is plainly harmless: snake_case, a < b, R&D.
func isMarkup(text []byte, i int, in Context) bool {
	after := text[i+1:]
	switch text[i] {
	case '|':
		return in.InCell
	case '#':
		return in.InHeading && len(after) == 0
	case '<':
		return len(after) == 0 || after[0] != ' '
	case '&':
		return mayBeReference(after)
	case '_':
		last, _ := utf8.DecodeLastRune(text[:i])
		next, _ := utf8.DecodeRune(after)
		return !isAlphanumeric(last) || !isAlphanumeric(next)
	}
	return true
}

// mayBeReference reports whether what follows an ampersand could be a character
// reference, perhaps with text that is yet to come.
func mayBeReference(after []byte) bool {
	const longest = 32
	rest := bytes.TrimLeftFunc(after[:min(len(after), longest)], func(r rune) bool { return r == '#' || isAlphanumeric(r) })
	return len(rest) == 0 || rest[0] == ';'
}

// EscapeLineStart keeps the line that begins at dst[start] from opening a heading, a
// list, a quote or a table.
func EscapeLineStart(dst []byte, start int) []byte {
	rest := bytes.TrimLeft(dst[start:], "0123456789")
	at := len(dst) - len(rest)
	switch {
	case len(rest) == 0:
		return dst
	case at == start && strings.IndexByte("#>-+=|:", rest[0]) >= 0:
	case at > start && (rest[0] == '.' || rest[0] == ')') && (len(rest) == 1 || rest[1] == ' '):
	default:
		return dst
	}
	return slices.Insert(dst, at, '\\')
}

// AppendCode appends a span of code, which has no line break and no space at either end.
func AppendCode(dst, code []byte, in Context) []byte {
	fence, pad := Fence(code, 1), ""
	if bytes.HasPrefix(code, []byte("`")) || bytes.HasSuffix(code, []byte("`")) {
		pad = " "
	}
	if in.InCell {
		code = bytes.ReplaceAll(code, []byte("|"), []byte(`\|`))
	}
	dst = append(append(dst, fence...), pad...)
	dst = append(dst, code...)
	return append(append(dst, pad...), fence...)
}

// Fence returns more backticks than code has in a row, and at least so many.
func Fence(code []byte, least int) string {
	row := 0
	for _, c := range code {
		row++
		if c != '`' {
			row = 0
		}
		least = max(least, row+1)
	}
	return strings.Repeat("`", least)
}

// AppendMath appends TeX between dollars. A reader that knows no maths takes the TeX
// for Markdown, so what could be markup gets another spelling with the same meaning.
func AppendMath(dst, tex []byte, isDisplay bool, in Context) []byte {
	delimiter := "$"
	if isDisplay {
		delimiter = "$$"
	}
	dst = append(dst, delimiter...)
	start := len(dst)
	dst = appendTeX(dst, bytes.TrimSpace(tex), in)
	dst = dst[:start+len(bytes.TrimRight(dst[start:], " "))]
	// A dollar after a backslash is no delimiter, nor are two that enclose nothing. Right
	// before it, a sign could open emphasis.
	if len(dst) == start || strings.IndexByte(`\*_`, dst[len(dst)-1]) >= 0 {
		dst = append(dst, " {}"...)
	}
	return append(dst, delimiter...)
}

func appendTeX(dst, tex []byte, in Context) []byte {
	start := len(dst)
	for i := 0; i < len(tex); i++ {
		c, after := tex[i], tex[i+1:]
		isBefore := func(next byte) bool { return len(after) > 0 && after[0] == next }
		switch {
		case c == '\\' && isBefore('|') && in.InCell:
			dst = append(dst, `\Vert `...)
			i++
		case c == '\\' && len(after) > 0 && strings.IndexByte(`\$_*&[]`, after[0]) >= 0:
			dst = append(dst, c, after[0])
			i++
		case c <= ' ' || c == 0x7F || c == '~':
			if len(dst) > start && dst[len(dst)-1] != ' ' {
				dst = append(dst, ' ')
			}
		case c == '$':
			dst = append(dst, `\$`...)
		case c == '`':
			dst = append(dst, "‘"...)
		case c == '|' && in.InCell:
			dst = append(dst, `\|`...)
		case c == '<' && !isBefore(' '), c == ']' && isBefore('('), c == '&' && mayBeReference(after):
			dst = append(dst, c, ' ')
		case c == '_' && !isBefore(' ') && (i == 0 || !isASCIIAlphanumeric(tex[i-1])):
			dst = append(dst, c, ' ') // So it cannot open emphasis.
		case c == '*' && !isBefore(' ') && (!isBefore('}') || i == 0 || !isASCIIAlphanumeric(tex[i-1])):
			dst = append(dst, c, ' ') // That spares the name in \begin{align*}, where it cannot either.
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

// AppendOpeningBracket begins a link, which an exclamation mark would make an image.
func AppendOpeningBracket(dst []byte) []byte {
	if bytes.HasSuffix(dst, []byte("!")) {
		dst = append(dst[:len(dst)-1], `\!`...)
	}
	return append(dst, '[')
}

// AppendDestination ends a link or an image.
func AppendDestination(dst []byte, url string) []byte {
	dst = append(dst, "]("...)
	for i := range len(url) {
		switch c := url[i]; {
		case c == '(', c == ')', c == '&' && mayBeReference([]byte(url[i+1:min(len(url), i+40)])):
			dst = append(dst, '\\', c)
		case c <= ' ' || c == 0x7F || strings.IndexByte("\\<>|`$", c) >= 0:
			dst = fmt.Appendf(dst, "%%%02X", c)
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, ')')
}

// CanEmphasize reports whether asterisks around text would be read as emphasis, given the
// characters on either side. A line's ends count as spaces.
func CanEmphasize(before rune, text []byte, after rune) bool {
	first, _ := utf8.DecodeRune(text)
	last, _ := utf8.DecodeLastRune(text)
	return (isBoundary(before) || isAlphanumeric(first)) && (isBoundary(after) || isAlphanumeric(last))
}

func isBoundary(r rune) bool { return r == ' ' || unicode.IsPunct(r) }

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isASCIIAlphanumeric(c byte) bool { return c < utf8.RuneSelf && isAlphanumeric(rune(c)) }

// AppendPlain appends plain text, whose empty lines part paragraphs. Other lines stay
// lines, but lose their indentation.
func AppendPlain(dst, text []byte) []byte {
	isBlank := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	begin, separator := len(dst), ""
	var words []byte
	for line := range bytes.Lines(text) {
		words = words[:0]
		for word := range bytes.FieldsFuncSeq(line, isBlank) {
			words = append(append(words, word...), ' ')
		}
		if len(words) == 0 {
			separator = "\n\n"
			continue
		}
		if len(dst) > begin {
			dst = append(dst, separator...)
		}
		start := len(dst)
		dst = EscapeLineStart(AppendText(dst, words[:len(words)-1], Context{}), start)
		separator = "  \n"
	}
	return dst
}
