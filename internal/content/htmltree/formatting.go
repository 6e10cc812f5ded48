package htmltree

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// This file has the list of active formatting elements, such as <b>, which go on
// in the next block if they are left open.

// formatting is an element on that list. One that is none is a marker, behind which no search looks.
type formatting struct {
	node id
	// attributes is their hash, or 0 until that is needed.
	attributes uint64
}

func (b *builder) addMarker() { b.formatting = append(b.formatting, formatting{}) }

func (b *builder) clearToMarker() {
	for len(b.formatting) > 0 {
		last := b.formatting[len(b.formatting)-1]
		b.formatting = b.formatting[:len(b.formatting)-1]
		if last.node == none {
			return
		}
	}
}

// findFormatting returns the index of the last one with a tag, or -1.
func (b *builder) findFormatting(tag h.Tag) int {
	for i := len(b.formatting) - 1; i >= 0 && b.formatting[i].node != none; i-- {
		if b.nodes[b.formatting[i].node].tag == tag {
			return i
		}
		b.steps++
	}
	return -1
}

func (b *builder) formattingIndex(n id) int {
	b.steps += len(b.formatting)
	return slices.IndexFunc(b.formatting, func(f formatting) bool { return f.node == n })
}

func (b *builder) dropFormatting(i int) { b.formatting = slices.Delete(b.formatting, i, i+1) }

func (b *builder) reopenFormatting() {
	first := len(b.formatting)
	for first > 0 && b.formatting[first-1].node != none && !b.nodes[b.formatting[first-1].node].isOpen {
		first--
	}
	for i := first; i < len(b.formatting); i++ {
		again := b.clone(b.formatting[i].node)
		b.place(again)
		b.push(again)
		b.formatting[i].node = again
	}
}

func (b *builder) startFormatting() {
	switch tag := b.token.tag; tag {
	case h.A:
		if i := b.findFormatting(tag); i >= 0 {
			b.endLink(b.formatting[i].node)
		}
	case h.Nobr:
		if b.reopenFormatting(); b.find(tag, plainScope) >= 0 {
			b.endFormatting()
		}
	}
	added := formatting{node: b.insertInline()}
	b.limitEquals(&added)
	b.formatting = append(b.formatting, added)
}

// endLink is for a link that starts within another.
func (b *builder) endLink(link id) {
	b.endFormatting()
	if b.nodes[link].isOpen {
		b.closeAlone(slices.Index(b.open, link))
	}
	if i := b.formattingIndex(link); i >= 0 {
		b.dropFormatting(i)
	}
}

// limitEquals leaves on the list only two that are the same as added.
func (b *builder) limitEquals(added *formatting) {
	equals := 0
	for i := len(b.formatting) - 1; i >= 0 && b.formatting[i].node != none; i-- {
		b.steps++
		if f := &b.formatting[i]; b.nodes[f.node].tag != b.token.tag || b.hashOf(f) != b.hashOf(added) {
			continue
		}
		if equals++; equals > 2 {
			b.dropFormatting(i)
		}
	}
}

// hashOf does not depend on the order or the spelling of the attributes.
func (b *builder) hashOf(f *formatting) uint64 {
	if f.attributes != 0 {
		return f.attributes
	}
	f.attributes = 1
	var seen []uint64
	var room [128]byte
	for name, value := range h.Attributes(b.source(&b.nodes[f.node])) {
		pair := h.AppendLower(room[:0], name)
		b.steps += len(seen)
		if key := xxhash.Sum64(pair); b.steps <= maxSteps && !slices.Contains(seen, key) {
			seen = append(seen, key)
			f.attributes += xxhash.Sum64(value.Append(append(pair, 0)))
		}
	}
	return f.attributes
}

// endFormatting is the standard's adoption agency algorithm.
func (b *builder) endFormatting() {
	const maxRounds = 8
	tag := b.token.tag
	if last := len(b.formatting) - 1; b.top().tag == tag {
		isLast := last >= 0 && b.formatting[last].node == b.current()
		if isLast {
			b.formatting = b.formatting[:last]
		}
		if isLast || b.formattingIndex(b.current()) < 0 {
			b.pop()
			return
		}
	}
	for range maxRounds {
		i := b.findFormatting(tag)
		if i < 0 {
			b.endInline()
			return
		}
		ended := b.formatting[i].node
		if !b.nodes[ended].isOpen {
			b.dropFormatting(i)
			return
		}
		if b.find(tag, plainScope) < 0 {
			return
		}
		b.steps += len(b.open)
		outer := slices.Index(b.open, ended)
		block := slices.IndexFunc(b.open[outer:], func(n id) bool { return special[b.nodes[n].tag] })
		if block < 0 {
			b.closeFrom(outer)
			b.dropFormatting(i)
			return
		}
		b.adopt(outer, outer+block)
	}
}

// adopt moves a block out of the formatting element that ends within it. Both are indexes of open elements.
func (b *builder) adopt(outer, inner int) {
	const maxCopies = 3
	ended, block := b.open[outer], b.open[inner]
	// Its copy is listed after this one.
	predecessor := ended
	moved := block
	for i := inner - 1; i > outer; i-- {
		listed := b.formattingIndex(b.open[i])
		switch {
		case listed < 0:
			b.closeAlone(i)
		case inner-i > maxCopies:
			b.hasFailed = true // The library departs from the standard here.
		default:
			between := b.clone(b.open[i])
			b.closeAlone(i)
			b.openAt(i, between)
			b.formatting[listed].node = between
			if moved == block {
				predecessor = between
			}
			b.detach(moved)
			b.appendChild(between, moved)
			moved = between
		}
	}
	if b.detach(moved); holdsOnlyCells[b.tagAt(outer-1)] {
		b.placeBeforeTable(moved)
	} else {
		b.appendChild(b.open[outer-1], moved)
	}

	within := b.clone(ended)
	for child := b.nodes[block].first; child != none; child = b.nodes[block].first {
		b.steps++
		b.detach(child)
		b.appendChild(within, child)
	}
	b.appendChild(block, within)
	b.formatting = slices.Insert(b.formatting, b.formattingIndex(predecessor)+1, formatting{node: within})
	b.dropFormatting(b.formattingIndex(ended))
	b.closeAlone(outer)
	b.openAt(slices.Index(b.open, block)+1, within)
}

func (b *builder) openAt(i int, n id) {
	b.open = slices.Insert(b.open, i, n)
	b.setOpen(n, true)
}

// unclosedCount is the number of formatting elements that lack an end tag so far. A page that keeps
// very many of them is not given its standard tree by package page, so it gets none here.
type unclosedCount struct {
	total int
	byTag [256]int32
}

var isCounted = h.NewSet(h.B, h.Big, h.Code, h.Em, h.Font, h.I, h.Nobr, h.S, h.Small, h.Strike, h.Strong, h.Tt, h.U)

func (c *unclosedCount) start(tag h.Tag) {
	if isCounted[tag] {
		c.byTag[tag]++
		c.total++
	}
}

func (c *unclosedCount) end(tag h.Tag) {
	if c.byTag[tag] > 0 {
		c.byTag[tag]--
		c.total--
	}
}
