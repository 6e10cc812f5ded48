package lookup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/warcmill/warcmill/cdxindex"
)

const (
	// maxServerPatterns is the most that the index server is asked for unbidden.
	maxServerPatterns = 100
	maxPatches        = 2
)

// rows searches an origin, and fills the holes of its first source from its fallback.
func (s *search) rows(ctx context.Context, o origin) Rows {
	return func(yield func(Row, error) bool) {
		started, holes := false, 0
		send := func(c cdxindex.Capture, err error) bool {
			if err != nil && o.crawl != "" {
				if !started && errors.Is(err, fs.ErrNotExist) {
					err = fmt.Errorf("%w (`warcmill catalog` lists the crawls)", err)
				}
				err = fmt.Errorf("%s: %w", o.crawl, err)
			}
			started = true
			return yield(Row{c, o.crawl, o.index}, err)
		}
		for c, err := range o.first.search(ctx, s.patterns...) {
			hole, _ := errors.AsType[*cdxindex.HoleError](err)
			if hole != nil {
				// The fallback reads from the start each time, so it soon takes over.
				if holes++; holes > maxPatches && hole.From != "" {
					hole = &cdxindex.HoleError{Part: hole.Part, From: hole.From, Err: hole.Err}
				}
			}
			patterns := s.forFallback(o, hole, started)
			if len(patterns) == 0 {
				if !send(c, err) {
					return
				}
				continue
			}
			s.Observer.Warn(fmt.Errorf("%s: %s: %w; trying via %s", o.crawl, hole.Part, hole.Err, o.fallback.via))
			failed := false
			for c, err := range o.fallback.search(ctx, patterns...) {
				failed = failed || IsHole(err)
				place := c.Key + " " + c.Timestamp
				if err == nil && hole.To != "" && place > hole.To {
					break
				}
				if (err != nil || place >= hole.From) && !send(c, err) {
					return
				}
			}
			if hole.To == "" {
				return
			}
			if failed {
				o.fallback = source{}
			}
		}
	}
}

// forFallback returns the patterns that fill a hole, or none if it is to be reported.
func (s *search) forFallback(o origin, hole *cdxindex.HoleError, started bool) (patterns []cdxindex.Pattern) {
	if hole == nil || o.fallback.search == nil {
		return nil
	}
	// Row groups overlap, so the holes between them do not come in the order of rows.
	if whole := hole.From == "" && hole.To == ""; whole && started || !whole && o.first.via == ViaColumnar {
		return nil
	}
	for _, p := range s.patterns {
		for start, end := range p.Ranges() {
			if end > hole.From && (hole.To == "" || start <= hole.To) {
				patterns = append(patterns, p)
				break
			}
		}
	}
	if o.fallback.via == ViaServer && (len(patterns) > maxServerPatterns || slices.ContainsFunc(patterns, isBroad)) {
		return nil
	}
	return patterns
}
