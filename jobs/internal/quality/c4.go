package quality

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode"

	"github.com/warcmill/warcmill/jobs/internal/quality/token"
)

// A cleaner applies C4's rules to each line, and gathers the lines that stay.
type cleaner struct {
	rules *rules
	// rewrites is false if no rule removes anything. White space then stays as it is, too.
	rewrites bool
	kept     []byte
	tokens   int // in the kept lines
	// isBracketFirst says that a curly bracket came before any "lorem ipsum".
	isBracketFirst  bool
	scanner         token.Scanner
	uncited, folded []byte
}

func (c *cleaner) reset(r *rules) {
	c.rules = r
	c.rewrites = slices.ContainsFunc(r.limits[maxLineWordLength:removePolicyLines+1], isOn)
	c.kept = c.kept[:0]
	c.tokens = 0
	c.isBracketFirst = false
	c.scanner.Reset(r.isEnglish, 0)
}

// add takes a trimmed line and its counts.
func (c *cleaner) add(line []byte, counts token.Counts, m *measures) {
	limits := &c.rules.limits
	if float64(counts.LongestField) > limits[maxLineWordLength] || float64(counts.Fields) < limits[minLineWords] {
		return
	}
	isBlank := len(line) == 0
	if isOn(limits[removeCitations]) && bytes.IndexByte(line, '[') >= 0 {
		c.uncited = appendUncited(c.uncited[:0], line)
		if len(c.uncited) < len(line) {
			line = c.uncited
			counts = c.scanner.Line(line)
		}
	}
	c.folded = appendLower(c.folded[:0], line)
	if bytes.Contains(c.folded, []byte("lorem ipsum")) {
		m[loremIpsum]++
	}
	if isOn(limits[removeJavaScriptLines]) && bytes.Contains(c.folded, []byte("javascript")) {
		return
	}
	if bytes.IndexByte(line, '{') >= 0 {
		m[curlyBrackets]++
		c.isBracketFirst = c.isBracketFirst || m[loremIpsum] == 0
	}
	if isOn(limits[removePolicyLines]) && mentionsPolicy(c.folded) {
		return
	}
	if !isBlank {
		m[sentences] += float64(counts.Sentences)
	}
	c.tokens += counts.Tokens
	if c.rewrites {
		c.kept = append(c.kept, line...)
		c.kept = append(c.kept, '\n')
	}
}

// result returns what is left of the text whose lines were added.
func (c *cleaner) result(text []byte) []byte {
	if !c.rewrites {
		return text
	}
	return token.Trim(c.kept)
}

func mentionsPolicy(line []byte) bool {
	has := func(phrase string) bool { return bytes.Contains(line, []byte(phrase)) }
	// A search is fastest from a rare letter, so the rare part of each phrase is tried first.
	return has("f use") && has("terms of use") ||
		has("vacy p") && has("privacy policy") ||
		has("kie") && (has("cookie policy") || has("uses cookies") || has("use of cookies") || has("use cookies"))
}

// appendUncited appends a line without Wikipedia's marks.
func appendUncited(dst, line []byte) []byte {
	for {
		before, after, found := bytes.Cut(line, []byte("["))
		dst = append(dst, before...)
		if !found {
			return dst
		}
		switch afterDigits := bytes.TrimLeftFunc(after, unicode.IsDigit); {
		case bytes.HasPrefix(afterDigits, []byte("]")):
			line = afterDigits[1:]
		case bytes.HasPrefix(after, []byte("edit]")), bytes.HasPrefix(after, []byte("citation needed]")):
			line = after[bytes.IndexByte(after, ']')+1:]
		default:
			dst = append(dst, '[')
			line = after
		}
	}
}

// appendLower appends text with its ASCII letters in lower case, eight at once.
func appendLower(dst, text []byte) []byte {
	const tops = 0x80 * eachByte
	for ; len(text) >= 8; text = text[8:] {
		eight := binary.LittleEndian.Uint64(text)
		low := eight &^ tops
		capitals := (low + (0x80-'A')*eachByte) &^ (low + (0x7f-'Z')*eachByte) &^ eight & tops
		dst = binary.LittleEndian.AppendUint64(dst, eight|capitals>>2)
	}
	for _, b := range text {
		if b >= 'A' && b <= 'Z' {
			b += 'a' - 'A'
		}
		dst = append(dst, b)
	}
	return dst
}
