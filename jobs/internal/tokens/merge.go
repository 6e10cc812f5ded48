package tokens

import "slices"

// firstWindow is how many bytes of a long word are merged at a time. The longest token has 128.
const firstWindow = 1024

// A merger does byte-pair encoding.
type merger struct {
	vocabulary *vocabulary
	// parts is a linked list, with each part at the offset of its first byte.
	parts []part
	// bids is a tournament tree: node i holds the lesser of nodes 2i and 2i+1. The
	// leaves hold the token that each part makes with the next, above its offset.
	bids []uint64
}

type part struct {
	previous, next int32
	token          token
}

func (m *merger) count(word []byte) int {
	for window := firstWindow; ; window *= 2 {
		count, ok := m.countInWindows(word, window)
		if ok {
			return count
		}
	}
}

// countInWindows bounds the memory for a long word. Tokens are the encoding of a
// text exactly if every two neighbours are the encoding of their own bytes. So
// windows that overlap can be joined at a token that both have. It fails if they differ.
func (m *merger) countInWindows(word []byte, window int) (count int, ok bool) {
	shared := noToken
	for {
		inWindow := m.encode(word[:min(len(word), window)])
		if shared != noToken && m.parts[0].token != shared {
			return 0, false
		}
		if len(word) <= window {
			return count + inWindow, true
		}
		at := 0
		for int(m.parts[at].next) <= window*3/4 {
			at = int(m.parts[at].next)
			count++
		}
		if at == 0 {
			return 0, false
		}
		shared = m.parts[at].token
		word = word[at:]
	}
}

// encode leaves the tokens of word in m.parts, and returns their number.
func (m *merger) encode(word []byte) int {
	m.start(word)
	parts, size := m.parts, int32(len(word))
	for count := len(word); ; count-- {
		merged, at := token(m.bids[1]>>32), int32(m.bids[1])
		if merged == noToken {
			return count
		}
		p := &parts[at]
		absorbed := p.next
		p.token, p.next = merged, parts[absorbed].next
		withNext := noToken
		if p.next < size {
			parts[p.next].previous = at
			withNext = m.vocabulary.merge(merged, parts[p.next].token)
		}
		if at > 0 {
			m.setBid(p.previous, m.vocabulary.merge(parts[p.previous].token, merged))
		}
		m.setBid(absorbed, noToken)
		m.setBid(at, withNext)
	}
}

// start makes a part of each byte.
func (m *merger) start(word []byte) {
	size := len(word)
	m.parts = slices.Grow(m.parts[:0], size)[:size]
	m.bids = slices.Grow(m.bids[:0], 2*size)[:2*size]
	parts, bids := m.parts, m.bids
	for i, b := range word {
		parts[i] = part{int32(i - 1), int32(i + 1), token(b)}
		merged := noToken
		if i+1 < size {
			merged = m.vocabulary.mergeBytes(b, word[i+1])
		}
		bids[size+i] = bid(int32(i), merged)
	}
	for node := size - 1; node > 0; node-- {
		bids[node] = min(bids[2*node], bids[2*node+1])
	}
}

func bid(at int32, merged token) uint64 { return uint64(merged)<<32 | uint64(at) }

func (m *merger) setBid(at int32, merged token) {
	bids, least := m.bids, bid(at, merged)
	for node := len(m.parts) + int(at); node > 1; node /= 2 {
		bids[node] = least
		least = min(least, bids[node^1])
	}
	bids[1] = least
}
