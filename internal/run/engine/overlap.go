package engine

import (
	"fmt"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/page"
)

// capturesToCompare is how many of an input's first captures stand for it. A
// WET leaves out those without text, so one would not do.
const capturesToCompare = 8

// overlapCheck notices a WARC beside its own WAT or WET.
type overlapCheck struct {
	mu   sync.Mutex
	seen map[uint64]*rundir.Input
}

func (o *overlapCheck) add(in rundir.Input) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.seen == nil {
		o.seen = map[uint64]*rundir.Input{}
	}
	for _, id := range in.Captures {
		if other := o.seen[id]; other != nil && other.Kind != in.Kind {
			return account.Halt(fmt.Errorf("%s (%s) and %s (%s) hold the same pages, which would count twice; give only one kind",
				account.Describe(other.Name), other.Kind, account.Describe(in.Name), in.Kind))
		}
		o.seen[id] = &in
	}
	return nil
}

type captureID struct {
	kind string
	hash uint64
}

// notePage keeps the file's first captures.
func (r *itemReader) notePage(p *page.Page) error {
	if len(r.input.Captures) == capturesToCompare && p.Kind().String() == r.input.Kind || p.ID() == "" {
		return nil
	}
	return r.noteCapture(captureID{p.Kind().String(), xxhash.Sum64String(p.ID() + " " + p.URL())})
}

func (r *itemReader) noteCapture(c captureID) error {
	switch {
	case r.guessing:
		r.guessed = append(r.guessed, c)
		return nil
	case r.input.Kind != "" && c.kind != r.input.Kind: // Files of two kinds were concatenated.
		if !slices.Contains(r.input.Captures, c.hash) {
			return nil
		}
		return r.run.overlap.add(rundir.Input{Name: r.input.Name, Kind: c.kind, Captures: []uint64{c.hash}})
	case len(r.input.Captures) == capturesToCompare:
		return nil
	}
	r.input.Kind = c.kind
	r.input.Captures = append(r.input.Captures, c.hash)
	return r.run.overlap.add(r.input)
}
