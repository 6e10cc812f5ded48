package jobs

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/warcmill/warcmill/jobs/internal/duplicate"
	"github.com/warcmill/warcmill/jobs/internal/minhash"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// DedupOptions are the options of [Dedup].
type DedupOptions struct {
	Exact    bool `doc:"find only captures with the same digest"`
	AllText  bool `doc:"compare all text, and not only the main text; needed for WET"`
	Distance int  `doc:"texts are near if their SimHashes differ in at most so many bits of 256"`

	Documents bool `doc:"also read PDF, Office and EPUB files; needs WARC"`

	Similarity float64 `doc:"in place of --distance, the share of shingles, from 0.5 to 1, at which three in four pairs are found"`
}

const (
	defaultDistance = 40
	// Beyond maxDistance, texts share so little that most never meet in a bucket.
	maxDistance = 80
)

// Dedup finds exact and near duplicates. A Distance of 0 among the defaults
// stands for 40.
func Dedup(defaults DedupOptions) *mapreduce.Job {
	spec := mapreduce.Spec{
		Name: "dedup",
		Doc: `Find exact and near duplicates, and say which capture to keep.

Each capture gets a row. It is dropped for an earlier one in the input that is
kept and has the same digest, or nearly the same main text by SimHash. A short
text must be the same word for word. Input is WARC; WET serves with --all-text,
and WAT with --exact. Rows serve too, best those of text --main --digest.`,
		Example: `warcmill run dedup crawl/ -o dedup/ --format parquet
warcmill run dedup old/ new/ --exact -o copies.csv`,
		Version:      3,
		KeepFinished: true,
	}
	defaults.Distance = cmp.Or(defaults.Distance, defaultDistance)
	return mapreduce.WithOptions(spec, defaults, buildDedup)
}

func buildDedup(spec mapreduce.Spec, o DedupOptions) (*mapreduce.Job, error) {
	if err := o.applySimilarity(); err != nil {
		return nil, err
	}
	need, appendText := page.HTML, textOf(!o.AllText)
	switch {
	case o.Distance < 0 || o.Distance > maxDistance:
		return nil, fmt.Errorf("--distance must be from 0 to %d", maxDistance)
	case o.Exact && o.AllText:
		return nil, errors.New("--exact compares no text, so --all-text does not go with it")
	case o.Exact && o.Documents:
		return nil, errors.New("--exact compares no text, so --documents does not go with it")
	case o.Exact && !readsRows(spec):
		need, appendText = page.Headers, nil
	case o.Exact && len(present(spec, "digest")) > 0:
		need, appendText = 0, nil
	case o.Exact:
		need, appendText = page.Text, nil
	case o.AllText, readsRows(spec):
		need = page.Text
	}
	collectors := perWorker(duplicate.Collector{AppendText: appendText})
	source := newTextSource(o.Documents)
	pages := source.pages(&spec, need, mapreduce.Pages(need))
	buckets := mapreduce.Grouped(pages, func(t *mapreduce.Task, p *page.Page, emit func(duplicate.Bucket, duplicate.Entry)) error {
		if !o.Exact {
			if err := source.offer(t, p); err != nil {
				return err
			}
		}
		return collectors(t).Collect(t, p, emit)
	})
	if o.Exact {
		return duplicate.ExactJob(spec, buckets), nil
	}
	return duplicate.NearJob(spec, buckets, o.Distance), nil
}

func (o *DedupOptions) applySimilarity() error {
	switch {
	case o.Similarity == 0:
		return nil
	case o.Exact:
		return errors.New("--exact compares no text, so --similarity does not go with it")
	case o.Distance != defaultDistance:
		return errors.New("give either --similarity or --distance, not both")
	}
	if err := minhash.CheckSimilarity(o.Similarity); err != nil {
		return err
	}
	o.Distance = duplicate.DistanceFor(o.Similarity)
	return nil
}
