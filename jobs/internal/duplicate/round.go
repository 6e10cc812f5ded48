package duplicate

import (
	"cmp"
	"iter"
	"slices"
)

// nearRounds settles chains of four in which each capture is near the one
// before: the first is kept, the second dropped, the third kept and the fourth
// dropped. What is still undecided then is kept.
const nearRounds = 4

type kind uint8

const (
	// From a capture to itself, with its Capture.
	undecided kind = iota
	decided
	copied // it has the digest of an earlier one, and shares its fate

	// From a capture to itself: it has not heard from the leader in From.
	waiting

	// To a leader, from a follower.
	nearAsks
	copyAsks

	// To a follower, from a leader. An offer has the Capture that is kept.
	offers
	declines

	// To a capture that is dropped, with the Capture that is kept: from itself,
	// or from the first of its digest.
	replaced
)

// A message goes to a capture in the next round.
type message struct {
	Kind     kind
	From     name
	Distance int
	Captures []Capture
}

// A node is a capture with its mail of one round, which comes in any order.
type node struct {
	self message
	// offer is the best from a near leader, and fate the one that holds.
	offer, fate       message
	awaited, declined []name
	followers         []follower
}

type follower struct {
	name     name
	kind     kind
	distance uint8
}

func read(mail iter.Seq[message]) *node {
	n := new(node)
	asked := map[follower]bool{} // a pair may have met in several buckets
	for m := range mail {
		switch m.Kind {
		case undecided, decided, copied:
			n.self = m
		case waiting:
			n.awaited = append(n.awaited, m.From)
		case nearAsks, copyAsks:
			if f := (follower{m.From, m.Kind, uint8(m.Distance)}); !asked[f] {
				asked[f], n.followers = true, append(n.followers, f)
			}
		case offers:
			if n.offer.Kind != offers || cmp.Or(m.Distance-n.offer.Distance, m.From.compare(n.offer.From)) < 0 {
				n.offer = m
			}
		case replaced:
			n.fate = m
		case declines:
			n.declined = append(n.declined, m.From)
		}
	}
	slices.SortFunc(n.awaited, name.compare)
	n.awaited = slices.DeleteFunc(slices.Compact(n.awaited), func(leader name) bool { return slices.Contains(n.declined, leader) })
	return n
}

// act decides if it can, answers the followers that it can, and sends the rest
// of what it knows to itself.
func (n *node) act(own name, isLast bool, send func(name, message)) {
	if n.self.Kind == undecided && n.offer.Kind == offers {
		n.self.Kind, n.fate = decided, message{Kind: replaced, Distance: n.offer.Distance, Captures: n.offer.Captures}
	} else if n.self.Kind == undecided && (len(n.awaited) == 0 || isLast) {
		n.self.Kind = decided
	}
	isDropped := n.fate.Kind == replaced
	send(own, n.self)
	switch {
	case n.self.Kind == undecided:
		for _, leader := range n.awaited {
			send(own, message{Kind: waiting, From: leader})
		}
	case isDropped:
		send(own, n.fate)
	}
	for _, f := range n.followers {
		switch {
		case n.self.Kind == undecided:
			send(own, message{Kind: f.kind, From: f.name, Distance: int(f.distance)})
		case f.kind == copyAsks && isDropped:
			send(f.name, n.fate)
		case f.kind == copyAsks:
			send(f.name, message{Kind: replaced, Captures: n.self.Captures})
		case isDropped || n.self.Kind == copied:
			send(f.name, message{Kind: declines, From: own})
		default:
			send(f.name, message{Kind: offers, From: own, Distance: int(f.distance), Captures: n.self.Captures})
		}
	}
}
