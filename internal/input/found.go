package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/store/disk"
	"github.com/warcmill/warcmill/page"
)

// Found holds what the requests of several jobs have in common, so that a listing, an
// index or a list of records is read once. A nil one holds nothing. It is for one goroutine.
type Found struct {
	sets       map[string]Set
	selections map[string]*records.Selection
	pipes      map[string]*disk.Spool
}

func remembered[T any](known *map[string]T, key string, find func() (T, error)) (T, error) {
	if value, ok := (*known)[key]; ok {
		return value, nil
	}
	value, err := find()
	if err != nil {
		return value, err
	}
	if *known == nil {
		*known = map[string]T{}
	}
	(*known)[key] = value
	return value, nil
}

func (f *Found) files(kind string, find func() (Set, error)) (Set, error) {
	if f == nil {
		return find()
	}
	set, err := remembered(&f.sets, kind, find)
	set.Files = slices.Clone(set.Files)
	return set, err
}

// selection gives find an Env in which the request's lists can be read, even if they
// are pipes that were read for another job.
func (f *Found) selection(ctx context.Context, env *Env, r *Request, job JobNeeds, find func(*Env) (*records.Selection, error)) (*records.Selection, error) {
	if f == nil {
		return find(env)
	}
	takesLanguages := r.hasList() && job.Need&page.Language != 0
	return remembered(&f.selections, fmt.Sprintf("%q %t %t %p", r.Filter, job.Records, takesLanguages, r.sites), func() (*records.Selection, error) {
		for _, name := range slices.Concat(r.Locations, r.URLLists) {
			if _, err := remembered(&f.pipes, name, func() (*disk.Spool, error) { return env.copyIfPipe(ctx, name) }); err != nil {
				return nil, err
			}
		}
		withCopies := *env
		withCopies.pipes = f.pipes
		return find(&withCopies)
	})
}

// copyIfPipe returns nil for a list that can be read again.
func (e *Env) copyIfPipe(ctx context.Context, name string) (*disk.Spool, error) {
	const inMemory = 8 << 20
	if name != Stdin && (!store.IsLocal(name) || !e.listed(ctx, []string{name})[0].Stream) {
		return nil, nil
	}
	src, err := e.Open(ctx, File{Name: name, Stream: true})
	if err != nil {
		return nil, err
	}
	defer src.Close()
	spool := disk.NewSpool(e.TmpDir, inMemory)
	if _, err := io.Copy(spool, src); err != nil {
		return nil, errors.Join(err, spool.Close())
	}
	return spool, nil
}

// Close removes the copies of pipes.
func (f *Found) Close() {
	for _, spool := range f.pipes {
		if spool != nil {
			_ = spool.Close() // Its contents are no longer wanted.
		}
	}
}
