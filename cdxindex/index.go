package cdxindex

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/warcmill/warcmill/internal/content/keyrange"
)

// Index is a ZipNum cluster, a sorted file or a server. It does no work until it
// is searched, keeps what speeds up later searches, and is safe for concurrent use.
type Index struct{ source source }

type source interface {
	search(ctx context.Context, req request, out *results)
}

type request struct {
	patterns []Pattern
	keys     keyrange.Set
}

// Search yields the captures that match any of the patterns, each once, in order
// of key and time. It goes on after a *HoleError or a *LineError, so only a
// search without errors is complete. The only other error is that of ctx.
//
// One search for many patterns reads each part of the index once.
func (x *Index) Search(ctx context.Context, patterns ...Pattern) iter.Seq2[Capture, error] {
	return func(yield func(Capture, error) bool) {
		out := &results{ctx: ctx, yield: yield}
		if keys := keyrange.Of(patterns); len(keys) > 0 {
			x.source.search(ctx, request{patterns, keys}, out)
		}
	}
}

// HoleError reports a part of an index that could not be read, even with retries.
type HoleError struct {
	// Part names the file, block or page.
	Part string
	// From and To enclose the captures that may be missing, both included. Each
	// is a key, perhaps with a space and a timestamp, or empty for no bound.
	From, To string
	Err      error
}

func (e *HoleError) Error() string {
	extent := ""
	if e.From != "" {
		extent += fmt.Sprintf(" from %.100q", e.From)
	}
	if e.To != "" {
		extent += fmt.Sprintf(" to %.100q", e.To)
	}
	return fmt.Sprintf("captures%s may be missing: %s: %v", extent, e.Part, e.Err)
}

// Unwrap returns the cause.
func (e *HoleError) Unwrap() error { return e.Err }

// maxFailures in a row end a search, where each further one would take minutes.
const maxFailures = 3

var errGaveUp = errors.New("not tried, after three failures in a row")

// results takes what a source finds. Its methods report whether to go on.
type results struct {
	ctx   context.Context
	yield func(Capture, error) bool
}

func (r *results) line(l layout, line string) bool { return r.yield(l.parse(line)) }

func (r *results) hole(part, from, to string, err error) bool {
	if cancelled := r.ctx.Err(); cancelled != nil {
		r.yield(Capture{}, cancelled)
		return false
	}
	if errors.Is(err, errDisorder) {
		from, to = "", "" // a key may be anywhere
	} else if to == keyrange.AfterAll {
		to = ""
	}
	return r.yield(Capture{}, &HoleError{part, from, to, err})
}

// position returns the key and timestamp of a line.
func position(line string) string {
	key, rest, _ := strings.Cut(line, " ")
	if end := strings.IndexAny(rest, " \t"); end >= 0 {
		return line[:len(key)+1+end]
	}
	return line
}
