package quality

import (
	"bytes"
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
	isBracketFirst bool
	scanner        token.Scanner
	uncited        []byte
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
	found := findPhrases(line)
	if found&fillerPhrase != 0 {
		m[loremIpsum]++
	}
	if isOn(limits[removeJavaScriptLines]) && found&javaScriptPhrase != 0 {
		return
	}
	if bytes.IndexByte(line, '{') >= 0 {
		m[curlyBrackets]++
		c.isBracketFirst = c.isBracketFirst || m[loremIpsum] == 0
	}
	if isOn(limits[removePolicyLines]) && found&policyPhrase != 0 {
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
