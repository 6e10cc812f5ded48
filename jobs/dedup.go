package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/warcmill/warcmill/jobs/internal/derive"
	"github.com/warcmill/warcmill/jobs/internal/duplicate"
	"github.com/warcmill/warcmill/jobs/internal/simhash"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// DedupOptions are the options of [Dedup].
type DedupOptions struct {
	Exact    bool `doc:"find only captures with the same digest"`
	AllText  bool `doc:"compare all text, and not only the main text; needed for WET"`
	Distance int  `doc:"texts are near if their SimHashes differ in at most so many bits of 256"`
}

const (
	defaultDistance = 40
	// Beyond maxDistance, texts share so little that most never meet in a bucket.
	maxDistance = 80
)

type dedupRow struct {
	ID          string    `doc:"the id of the captured record"`
	URL         string    `doc:"the page"`
	Date        time.Time `doc:"the time of capture"`
	Digest      string    `doc:"of the payload, or in WET of the text"`
	Keep        bool      `doc:"false if the capture duplicates one that is kept"`
	Match       string    `doc:"exact or near; empty if it is kept"`
	Distance    int       `doc:"the bits in which a near duplicate differs, else 0"`
	DuplicateOf string    `doc:"the URL of the capture that is kept in its place"`
	KeptID      string    `doc:"the id of that capture, or its own if it is kept"`
	mapreduce.Location
}

// Dedup finds exact and near duplicates. A Distance of 0 among the defaults
// stands for 40.
func Dedup(defaults DedupOptions) *mapreduce.Job {
	spec := mapreduce.Spec{
		Name: "dedup",
		Doc: `Find exact and near duplicates, and say which capture to keep.

Each capture gets a row. It is dropped for an earlier one in the input that is
kept and has the same digest, or nearly the same main text by SimHash. Input is
WARC; WET serves with --all-text, and WAT with --exact.`,
		Example: `warcmill run dedup crawl/ -o dedup/ --format parquet
warcmill run dedup new/ old/ --exact -o copies.csv`,
		Version:      2,
		KeepFinished: true,
	}
	defaults.Distance = cmp.Or(defaults.Distance, defaultDistance)
	return mapreduce.WithOptions(spec, defaults, buildDedup)
}

type bucket = mapreduce.Pair[duplicate.Bucket, iter.Seq[duplicate.Entry]]

func buildDedup(spec mapreduce.Spec, o DedupOptions) (*mapreduce.Job, error) {
	need := page.HTML
	switch {
	case o.Distance < 0 || o.Distance > maxDistance:
		return nil, fmt.Errorf("--distance must be from 0 to %d", maxDistance)
	case o.Exact && o.AllText:
		return nil, errors.New("--exact compares no text, so --all-text does not go with it")
	case o.Exact:
		need = page.Headers
	case o.AllText:
		need = page.Text
	}
	workers := scratch[dedupWorker]()
	buckets := mapreduce.Grouped(mapreduce.Pages(need), func(t *mapreduce.Task, p *page.Page, emit func(duplicate.Bucket, duplicate.Entry)) error {
		return workers(t).file(t, p, o, emit)
	})
	if o.Exact {
		return mapreduce.Extract(spec, buckets, func(t *mapreduce.Task, b bucket, emit func(dedupRow)) error {
			duplicate.ConcludeExact(b.Value, func(v duplicate.Verdict) { emit(rowOfVerdict(t, v)) })
			return nil
		}), nil
	}
	return mapreduce.Extract(spec, duplicate.Decide(buckets, o.Distance), func(t *mapreduce.Task, d duplicate.Decision, emit func(dedupRow)) error {
		emit(rowOfVerdict(t, duplicate.Conclude(d)))
		return nil
	}), nil
}

type dedupWorker struct {
	text     []byte
	sketcher simhash.Sketcher
}

func (w *dedupWorker) file(t *mapreduce.Task, p *page.Page, o DedupOptions, emit func(duplicate.Bucket, duplicate.Entry)) (err error) {
	var sketch *simhash.Sketch
	if !o.Exact && (p.IsHTML() || p.IsText()) {
		if w.text, err = textOf(!o.AllText)(p, w.text[:0]); err != nil {
			return err
		}
		if s, ok := w.sketcher.Sketch(w.text); ok {
			sketch = &s
		} else {
			t.Count("too-short-to-compare", 1)
		}
	}
	digest, err := derive.Digest(p)
	if err != nil {
		return err
	} else if digest == "" {
		t.Skip("no-digest")
		return nil
	}
	duplicate.File(t.ItemID(), duplicate.Capture{ID: p.ID(), URL: p.URL(), Date: p.Date(), Digest: digest, Location: t.Location()}, sketch, emit)
	return nil
}

func rowOfVerdict(t *mapreduce.Task, v duplicate.Verdict) dedupRow {
	row := dedupRow{ID: v.ID, URL: v.URL, Date: v.Date, Digest: v.Digest, Keep: v.Kept == nil, KeptID: v.ID, Location: v.Location}
	if row.Keep {
		return row
	}
	row.Match, row.Distance, row.DuplicateOf, row.KeptID = "near", v.Distance, v.Kept.URL, v.Kept.ID
	if v.Kept.Digest == v.Digest {
		row.Match = "exact"
	}
	t.Count(row.Match+"-duplicates", 1)
	return row
}
