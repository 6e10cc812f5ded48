package quality

import (
	"bytes"
	"encoding/binary"

	"github.com/warcmill/warcmill/jobs/internal/quality/token"
)

// measureLines splits the text into tokens once, for Gopher's rules and for C4's.
func (c *Checker) measureLines(r *rules, text []byte) (total token.Counts) {
	c.scanner.Reset(r.isEnglish, maxTokens)
	c.cleaner.reset(r)
	var lines, bullets, trailing int
	for rest := text; len(rest) > 0; lines++ {
		var line []byte
		line, rest = cutLine(rest)
		line = token.Trim(line)
		if bytes.HasPrefix(line, []byte("-")) || bytes.HasPrefix(line, []byte("•")) {
			bullets++
		}
		if bytes.HasSuffix(line, []byte("...")) || bytes.HasSuffix(line, []byte("…")) {
			trailing++
		}
		counts := c.scanner.Line(line)
		total.Add(counts)
		c.cleaner.add(line, counts, &c.measures)
	}
	m := &c.measures
	m[words] = float64(total.Words)
	m[wordLength] = ratio(total.WordChars, total.Words)
	m[hashes] = ratio(bytes.Count(text, []byte("#")), total.Tokens)
	m[ellipses] = ratio(bytes.Count(text, []byte("..."))+bytes.Count(text, []byte("…")), total.Tokens)
	m[bulletLines] = ratio(bullets, lines)
	m[ellipsisLines] = ratio(trailing, lines)
	m[letterTokens] = ratio(total.LetterTokens, total.Tokens)
	return total
}

// cutLine ends a line wherever Python's splitlines does.
func cutLine(text []byte) (line, rest []byte) {
	for i := 0; i < len(text); i++ {
		for i+8 < len(text) && isPrintableASCII(binary.LittleEndian.Uint64(text[i:])) {
			i += 8
		}
		switch text[i] {
		case '\r':
			return text[:i], bytes.TrimPrefix(text[i+1:], newline)
		case '\n', '\v', '\f', 0x1c, 0x1d, 0x1e:
			return text[:i], text[i+1:]
		case 0xc2:
			if bytes.HasPrefix(text[i:], []byte("\u0085")) {
				return text[:i], text[i+2:]
			}
		case 0xe2:
			if bytes.HasPrefix(text[i:], []byte("\u2028")) || bytes.HasPrefix(text[i:], []byte("\u2029")) {
				return text[:i], text[i+3:]
			}
		}
	}
	return text, nil
}

// eachByte times a byte has it in all eight places of a word.
const eachByte = 0x0101010101010101

func isPrintableASCII(eight uint64) bool { return (eight|(eight-' '*eachByte))&(0x80*eachByte) == 0 }

// measureKept takes FineWeb's own measures, on the text that C4's rules leave.
func (c *Checker) measureKept(r *rules, text []byte) {
	c.seen.reset(text)
	var lines, punctuated, short, repeatedChars, chars int
	breaks := bytes.Count(text, newline)
	for line := range bytes.SplitSeq(text, newline) {
		line = bytes.TrimSuffix(line, []byte("\r"))
		length := token.Length(line)
		chars += length
		if len(token.Trim(line)) == 0 {
			continue
		}
		lines++
		if c.scanner.EndsSentence(line) {
			punctuated++
		}
		if float64(length) <= r.limits[shortLineLength] {
			short++
		}
		if c.seen.isRepeat(line) {
			repeatedChars += length
		}
	}
	m := &c.measures
	m[punctuatedLines] = ratio(punctuated, lines)
	m[shortLines] = ratio(short, lines)
	m[repeatedLineChars] = ratio(repeatedChars, chars)
	m[newlines] = ratio(breaks, c.cleaner.tokens)
}
