package duplicate

import (
	"cmp"
	"iter"
	"slices"

	"github.com/warcmill/warcmill/mapreduce"
)

// nearRounds is enough for chains of four in which each capture is near the one
// before: the first is kept, the second dropped, the third kept and the fourth
// dropped. What is still undecided then is kept.
const nearRounds = 4

// A kind says what a message means. Stored runs hold these values, so their order
// must not change.
type kind uint8

const (
	// From a capture to itself, with its pageInfo.
	undecided kind = iota
	decided
	exactCopy // it has the digest of an earlier one, and follows the decision on that one

	// From a capture to itself: it has not heard from the representative in From.
	waiting

	// To a representative, from a candidate.
	nearQuery
	copyQuery

	// To a candidate, from a representative. An offer has the pageInfo that is kept.
	offer
	refusal

	// To a capture that is dropped, with the pageInfo that is kept: from itself,
	// or from the first of its digest.
	replaced
)

// A message goes to a capture in the next round.
type message struct {
	Kind     kind
	From     mapreduce.ItemID
	Distance int
	Pages    []pageInfo
}

// A node is a capture with its messages of one round, which come in any order.
type node struct {
	self message
	// bestOffer is from the nearest representative that is kept. The replacement
	// is set once this capture is dropped.
	bestOffer, replacement message
	awaited, refused       []mapreduce.ItemID
	candidates             []candidate
}

type candidate struct {
	id       mapreduce.ItemID
	kind     kind
	distance uint8
}

func compareIDs(a, b mapreduce.ItemID) int {
	return cmp.Or(cmp.Compare(a.Input, b.Input), cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Ordinal, b.Ordinal))
}

func receive(messages iter.Seq[message]) *node {
	n := new(node)
	asked := map[candidate]bool{} // a pair may have met in several buckets
	for m := range messages {
		switch m.Kind {
		case undecided, decided, exactCopy:
			n.self = m
		case waiting:
			n.awaited = append(n.awaited, m.From)
		case nearQuery, copyQuery:
			if c := (candidate{m.From, m.Kind, uint8(m.Distance)}); !asked[c] {
				asked[c] = true
				n.candidates = append(n.candidates, c)
			}
		case offer:
			if n.bestOffer.Kind != offer || cmp.Or(m.Distance-n.bestOffer.Distance, compareIDs(m.From, n.bestOffer.From)) < 0 {
				n.bestOffer = m
			}
		case replaced:
			n.replacement = m
		case refusal:
			n.refused = append(n.refused, m.From)
		}
	}
	slices.SortFunc(n.awaited, compareIDs)
	n.awaited = slices.DeleteFunc(slices.Compact(n.awaited), func(id mapreduce.ItemID) bool { return slices.Contains(n.refused, id) })
	return n
}

// step decides if it can, answers the candidates that it can, and sends the rest
// of what it knows to itself.
func (n *node) step(own mapreduce.ItemID, isLast bool, send func(mapreduce.ItemID, message)) {
	if n.self.Kind == undecided && n.bestOffer.Kind == offer {
		n.self.Kind = decided
		n.replacement = message{Kind: replaced, Distance: n.bestOffer.Distance, Pages: n.bestOffer.Pages}
	} else if n.self.Kind == undecided && (len(n.awaited) == 0 || isLast) {
		n.self.Kind = decided
	}
	isDropped := n.replacement.Kind == replaced
	send(own, n.self)
	switch {
	case n.self.Kind == undecided:
		for _, id := range n.awaited {
			send(own, message{Kind: waiting, From: id})
		}
	case isDropped:
		send(own, n.replacement)
	}
	for _, c := range n.candidates {
		switch {
		case n.self.Kind == undecided:
			send(own, message{Kind: c.kind, From: c.id, Distance: int(c.distance)})
		case c.kind == copyQuery && isDropped:
			send(c.id, n.replacement)
		case c.kind == copyQuery:
			send(c.id, message{Kind: replaced, Pages: n.self.Pages})
		case isDropped || n.self.Kind == exactCopy:
			send(c.id, message{Kind: refusal, From: own})
		default:
			send(c.id, message{Kind: offer, From: own, Distance: int(c.distance), Pages: n.self.Pages})
		}
	}
}
