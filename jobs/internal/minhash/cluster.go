package minhash

import (
	"iter"

	"github.com/warcmill/warcmill/mapreduce"
)

// A Member is a document that has some band. One of an earlier corpus has no ID.
type Member struct {
	ID        mapreduce.ItemID
	IsEarlier bool
}

// A Bucket is a band, and its members in input order.
type Bucket = mapreduce.Pair[uint64, iter.Seq[Member]]

// A Verdict goes to each document that has a band in common with another.
type Verdict struct {
	// Size counts the cluster's documents in this run.
	Size int
	// IsFirst marks the one that comes first in the input.
	IsFirst bool
	// IsEarlier says that an earlier corpus has a document of the cluster.
	IsEarlier bool
}

// A place orders documents as the input does.
type place struct {
	Input           int
	Offset, Ordinal int64
}

// A link ties a document to the first of one of its buckets, which may be itself.
type link struct {
	// Input is that of the document's ItemID.
	Input     uint64
	First     place
	IsEarlier bool
}

// Judged returns the documents of a Hold with their Verdict, if they have one. Only
// documents that match another take part in the shuffles after the first.
func Judged[H any](hold *mapreduce.Hold[H], buckets mapreduce.Source[Bucket]) mapreduce.Source[mapreduce.Held[H, Verdict]] {
	return mapreduce.Rejoined(hold, mapreduce.Sorted(buckets, linkMembers), judge)
}

func linkMembers(t *mapreduce.Task, b Bucket, emit func(place, link)) error {
	var first mapreduce.ItemID
	placeOf := func(id mapreduce.ItemID) place { return place{t.InputNumber(id), id.Offset, id.Ordinal} }
	count, isEarlier := 0, false
	for m := range b.Value {
		switch {
		case m.IsEarlier:
			isEarlier = true
			continue
		case count == 0:
			first = m.ID
		default:
			emit(placeOf(m.ID), link{Input: m.ID.Input, First: placeOf(first)})
		}
		count++
	}
	if count > 1 || count == 1 && isEarlier {
		emit(placeOf(first), link{first.Input, placeOf(first), isEarlier})
	}
	return nil
}

func judge(_ *mapreduce.Task, links iter.Seq2[place, link], reply func(mapreduce.ItemID, Verdict)) error {
	var f forest
	inputs := map[int]uint64{}
	for document, l := range links {
		if err := f.add(document, l); err != nil {
			return err
		}
		inputs[document.Input] = l.Input
	}
	for i := range f.count {
		n, root := f.at(i), f.root(i)
		id := mapreduce.ItemID{Input: inputs[int(n.input)], Offset: n.offset, Ordinal: int64(n.ordinal)}
		reply(id, Verdict{Size: f.at(root).size(), IsFirst: i == root, IsEarlier: f.at(root).isEarlier})
	}
	return nil
}
