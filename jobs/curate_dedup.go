package jobs

import (
	"cmp"
	"errors"
	"slices"

	"github.com/warcmill/warcmill/jobs/internal/minhash"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

type emitMember = func(band uint64, member minhash.Member)

// dedupJob holds each row back, and sends only the bands of its signature through the shuffles.
func (c *curator) dedupJob(spec mapreduce.Spec, pages mapreduce.Source[*page.Page]) (*mapreduce.Job, error) {
	banding := minhash.BandingFor(c.options.Similarity)
	hold := mapreduce.NewHold[curated]()
	buckets := mapreduce.Grouped(pages, func(t *mapreduce.Task, p *page.Page, emit emitMember) error {
		d, result, err := c.curate(t, p)
		if result == nil {
			return err
		}
		hold.Put(t, *result)
		if len(result.Pending) > 0 {
			for band := range banding.Bands(d.signature) {
				emit(band, minhash.Member{ID: t.ItemID()})
			}
		}
		return nil
	})
	buckets, err := withEarlierCorpus(buckets, c.options.Against, banding)
	if err != nil {
		return nil, err
	}
	return mapreduce.Extract(spec, minhash.Judged(hold, buckets), c.settle), nil
}

// settle applies the verdict on a document, if there is one.
func (c *curator) settle(t *mapreduce.Task, judged mapreduce.Held[curated, minhash.Verdict], emit func(curateRow)) error {
	row, reason := judged.Value.Row, ""
	for _, verdict := range judged.Replies {
		row.ClusterSize = verdict.Size
		if verdict.IsEarlier {
			reason = "in-earlier-corpus"
		} else if !verdict.IsFirst {
			reason = "duplicate"
		}
	}
	if reason == "" {
		c.pass(t, slices.Index(c.names, stepDedup), row.Language, judged.Value.Pending)
		countReplaced(t, judged.Value.Replaced)
		emit(row)
		return nil
	}
	t.Pass(mapreduce.Passage{Step: stepDedup, Language: row.Language, Reason: reason, Name: cmp.Or(row.URL, row.ID), Excerpt: string(startOf(row.Text))})
	if c.options.KeepRejected {
		c.reject(&row, reason)
		emit(row)
	}
	return nil
}

// withEarlierCorpus adds a shuffle in which the bands of that corpus join the buckets.
// Where it has no signatures, they are made from its text.
func withEarlierCorpus(buckets mapreduce.Source[minhash.Bucket], corpus mapreduce.SideRows, banding minhash.Banding) (mapreduce.Source[minhash.Bucket], error) {
	passOn := func(_ *mapreduce.Task, b minhash.Bucket, emit emitMember) error {
		for member := range b.Value {
			emit(b.Key, member)
		}
		return nil
	}
	emitBands := func(signature *minhash.Signature, emit emitMember) {
		for band := range banding.Bands(signature) {
			emit(band, minhash.Member{IsEarlier: true})
		}
	}
	// Other tools have columns named minhash and reason too.
	isCurated, hasText := slices.Contains(corpus.Columns, "cluster_size"), slices.Contains(corpus.Columns, "text")
	switch {
	case len(corpus.Names) == 0:
		return buckets, nil
	case slices.Contains(corpus.Columns, signatureColumn) && (isCurated || !hasText):
		type row struct{ Minhash, Reason string }
		return mapreduce.GroupedWithRows(buckets, passOn, corpus, func(t *mapreduce.Task, r row, emit emitMember) error {
			if r.Minhash == "" {
				if r.Reason == "" {
					t.Count("earlier-rows-without-signature", 1)
				}
				return nil
			}
			signature, err := minhash.Parse(r.Minhash)
			t.Count("earlier-documents", 1)
			emitBands(&signature, emit)
			return err
		}), nil
	case hasText:
		type row struct {
			Text        []byte
			Reason      string
			ClusterSize string
		}
		signers := perWorker(minhash.Signer{})
		return mapreduce.GroupedWithRows(buckets, passOn, corpus, func(t *mapreduce.Task, r row, emit emitMember) error {
			if r.Reason != "" && r.ClusterSize != "" {
				return nil
			}
			if signature, ok := signers(t).Sign(r.Text); ok {
				t.Count("earlier-documents", 1)
				emitBands(&signature, emit)
			}
			return nil
		}), nil
	}
	return buckets, errors.New("--against needs a result of curate, or rows that all have a column text")
}
