package match

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/content/htmlscan"
)

// literal is a text to look for on behalf of a pattern.
type literal struct {
	text    []byte
	fold    bool
	pattern int
	// folded is text after appendFolded, with ASCII in lower case.
	folded string
}

// maxAlone is how many literals are faster to find one by one than together.
const maxAlone = 3

// literalSet finds every occurrence of its literals.
type literalSet struct {
	alone  []literal
	tables []*gramTable
	// foldsUnicode says that case is ignored beyond ASCII, which takes a folded
	// copy of the text to scan.
	foldsUnicode bool
}

func newLiteralSet(literals []literal) (s literalSet) {
	for _, l := range literals {
		s.foldsUnicode = s.foldsUnicode || l.fold && bytes.ContainsFunc(l.text, func(r rune) bool {
			return r >= utf8.RuneSelf && unicode.SimpleFold(r) != r
		})
	}
	var byLength [minGram + 1][]literal
	for _, l := range literals {
		folded := bytes.Clone(l.text)
		if s.foldsUnicode {
			folded = appendFolded(folded[:0], l.text)
		}
		for i, c := range folded {
			folded[i] = lower(c)
		}
		l.folded = string(folded)
		n := min(len(l.text), minGram)
		byLength[n] = append(byLength[n], l)
	}
	for _, group := range byLength {
		if len(group) > maxAlone {
			s.tables = append(s.tables, newGramTable(group))
		} else {
			s.alone = append(s.alone, group...)
		}
	}
	return s
}

// find appends the occurrences in no order. Scanned is text, folded if need be.
func (s *literalSet) find(hits []Match, text, scanned []byte) []Match {
	for i := range s.alone {
		hits = s.alone[i].find(hits, text, scanned)
	}
	for _, table := range s.tables {
		hits = table.find(hits, text, scanned)
	}
	return hits
}

// find skips from one occurrence of the literal's rarest byte to the next,
// which the processor's vector instructions do much faster than bytes.Index.
func (l *literal) find(hits []Match, text, scanned []byte) []Match {
	haystack, needle := text, l.text
	if l.fold {
		haystack, needle = scanned, []byte(l.folded)
	}
	rare := 0
	for i, c := range needle {
		if frequency[c] < frequency[needle[rare]] {
			rare = i
		}
	}
	cases := []byte{needle[rare]}
	if c := needle[rare]; l.fold && 'a' <= c && c <= 'z' {
		cases = append(cases, c-'a'+'A')
	}
	for _, c := range cases {
		for at := rare; at < len(haystack); at++ {
			i := bytes.IndexByte(haystack[at:], c)
			if i < 0 {
				break
			}
			at += i
			if start := at - rare; lower(scanned[start]) == l.folded[0] {
				hits = l.check(hits, text, scanned, start)
			}
		}
	}
	return hits
}

// check appends a hit if the literal is at start.
func (l *literal) check(hits []Match, text, scanned []byte, start int) []Match {
	end := start + len(l.text)
	switch {
	case start < 0 || end > len(text):
	case l.fold && htmlscan.EqualFold(scanned[start:end], l.folded), !l.fold && bytes.Equal(text[start:end], l.text):
		hits = append(hits, Match{l.pattern, start, end})
	}
	return hits
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		c += 'a' - 'A'
	}
	return c
}

// appendFolded gives each letter beyond ASCII one case. Offsets must hold, so
// the few forms that differ in length, such as the Kelvin sign, stay apart.
func appendFolded(dst, text []byte) []byte {
	base := len(dst)
	dst = append(dst, text...)
	for i := 0; i < len(text); i++ {
		if text[i] < 0xC0 {
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			if other < least && utf8.RuneLen(other) == size {
				least = other
			}
		}
		if least != r {
			utf8.EncodeRune(dst[base+i:], least)
		}
	}
	return dst
}

// frequency is roughly the share of each byte in HTML. Only speed depends on it.
var frequency = func() (shares [256]float64) {
	const commonFirst = " etaisnorlc\"d-p/m=><hu\nfg.0bw:12v_\ty,x;k3456)(89'7{}"
	for c := range shares {
		shares[c] = 0.0008
		if c >= 0xC0 { // the first byte of most characters of a script
			shares[c] = 0.002
		}
	}
	for rank, c := range []byte(commonFirst) {
		shares[c] = 0.3 / float64(rank+4) * (1 - float64(rank)/60)
	}
	return shares
}()

func likelihood(text []byte) float64 {
	p := 1.0
	for _, c := range text[:min(len(text), 32)] {
		p *= frequency[lower(c)]
	}
	return p
}
