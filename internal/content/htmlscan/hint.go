package htmlscan

// Hints finds the few places where one of some rare words may be, so that a
// caller need not look into every tag for them.
type Hints struct {
	// nibbles[k][n] has bit i set if byte k of word i has the low half n, which
	// is the same in either case.
	nibbles [hintLength][16]uint8
}

const hintLength = 4

// NewHints takes up to eight words of four ASCII bytes.
func NewHints(words ...string) *Hints {
	h := new(Hints)
	for i, word := range words {
		for k := range hintLength {
			h.nibbles[k][word[k]&15] |= 1 << (i % 8)
		}
	}
	return h
}

// Next returns a position from i on, before which none of the words begins in
// either case. Without vector instructions that is i: searching would cost more
// than it saves.
func (h *Hints) Next(src []byte, i int) int { return i + skipUnhinted(h, src[i:]) }
