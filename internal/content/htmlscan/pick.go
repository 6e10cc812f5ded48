package htmlscan

import "math/bits"

const maxPicks = 32

// Names is a list of attribute names to Pick.
type Names struct {
	list [maxPicks]string
	// The names, a bit for each, by their length and their first byte.
	byLength [32]uint32
	byFirst  [256]uint32
}

// NewNames takes up to 32 names, in lower case.
func NewNames(names ...string) *Names {
	n := new(Names)
	for i, name := range names {
		n.list[i] = name
		n.byLength[len(name)%32] |= 1 << i
		n.byFirst[name[0]] |= 1 << i
		if isLetter(name[0]) {
			n.byFirst[name[0]&^0x20] |= 1 << i
		}
	}
	return n
}

// Picks are the values that Pick found in one tag.
type Picks struct {
	// Found has bit i set if the tag has the attribute at index i of the names.
	Found uint32

	src    []byte
	values [maxPicks]struct{ from, to int }
}

// Value returns the attribute at index i of the names, or nil if it is absent.
func (p *Picks) Value(i int) Value {
	if p.Found>>uint(i)&1 == 0 {
		return nil
	}
	return p.src[p.values[i].from:p.values[i].to]
}

// quotedAttrs holds the positions of the quotes of attributes in the usual
// form: one space, a name in lower case, "=" and a value in double quotes.
type quotedAttrs [maxQuoted]struct{ open, close int }

const maxQuoted = 8

// Pick finds several attributes of a start tag in one pass. Of repeats, the
// first counts. The result is valid until the next call.
func (s *Scanner) Pick(names *Names) *Picks {
	p, src := &s.picks, s.src
	p.Found = 0
	if s.kind != StartTag {
		return p
	}
	i := s.start + 1 + len(tagNames[s.tag])
	if s.tag == Unknown {
		i = until(src, i, endsTagName)
	}
	for i < s.end-1 {
		for _, quotes := range s.quoted[:findQuoted(&s.quoted, src, i, s.end)] {
			if maybe := names.byLength[uint(quotes.open-i-2)%32] & names.byFirst[src[i+1]]; maybe != 0 {
				p.match(names, maybe, src[i+1:quotes.open-1], quotes.open+1, quotes.close)
			}
			i = quotes.close + 1
		}
		i = skip(src, i, space|slash)
		if i == s.end-1 {
			break
		}
		nameEnd, from, to, next := readAttr(src, i)
		if maybe := names.byLength[uint(nameEnd-i)%32] & names.byFirst[src[i]]; maybe != 0 {
			p.match(names, maybe, src[i:nameEnd], from, to)
		}
		i = next
	}
	return p
}

// match keeps a value if name is one of those in maybe and is not yet found.
func (p *Picks) match(names *Names, maybe uint32, name []byte, from, to int) {
	for maybe &^= p.Found; maybe != 0; maybe &= maybe - 1 {
		i := bits.TrailingZeros32(maybe) % maxPicks
		if string(name) == names.list[i] || EqualFold(name, names.list[i]) {
			p.Found |= 1 << i
			p.values[i].from, p.values[i].to = from, to
			return
		}
	}
}
