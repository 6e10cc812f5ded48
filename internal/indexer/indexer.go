// Package indexer builds the sorted index of any number of archives.
package indexer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/archive"
	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/linesort"
	"github.com/warcmill/warcmill/internal/misuse"
	"github.com/warcmill/warcmill/internal/store"
)

// Indexer reads the files of a Pass, in which it counts the captures as chosen.
type Indexer struct {
	*archive.Pass
	// Spell appends a capture's line.
	Spell func(*cdxindex.Capture, []byte) []byte
	// Memory is half for lines, which are sorted on disk beyond that, and half
	// for the garbage collector.
	Memory int64
	// BaseNames leaves directories out of file names.
	BaseNames bool
}

// Lines reads all files, and then yields their lines in order, each valid until
// the next. If a file cannot be read it yields only an error, since an index that
// lacks one would answer "no captures" for it.
func (x *Indexer) Lines(ctx context.Context) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		sorter := linesort.New(x.Memory/2, x.Opener.TmpDir)
		defer sorter.Close()
		if err := x.readAll(ctx, sorter); err != nil {
			yield(nil, err)
			return
		}
		sorter.Drain(ctx)(yield)
	}
}

func (x *Indexer) readAll(ctx context.Context, sorter *linesort.Sorter) error {
	if err := x.checkNames(); err != nil {
		return err
	}
	streams := x.Workers
	if slices.ContainsFunc(x.Files, func(f input.File) bool { return !store.IsLocal(f.Name) }) {
		streams = cmp.Or(x.Connections, 4*x.Workers)
	}
	files := make(chan input.File, len(x.Files))
	for _, f := range x.Files {
		files <- f
	}
	close(files)
	group, ctx := errgroup.WithContext(ctx)
	for range min(streams, len(x.Files)) {
		group.Go(func() error {
			r := newReader(x, sorter)
			for f := range files {
				if err := x.outcome(ctx, f, r.read(ctx, f)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if failed := x.Counts.Failed.Load(); failed > 0 {
		return fmt.Errorf("no index was written, because %d of %s failed", failed, console.Count(int64(len(x.Files)), "file"))
	}
	return nil
}

// outcome returns an error that is to stop the other files. Else they go on, so
// that one run names all that need attention.
func (x *Indexer) outcome(ctx context.Context, f input.File, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil:
		x.Counts.Files.Add(1)
		return nil
	case errors.Is(err, cdxindex.ErrNotSeekable):
		err = fmt.Errorf("%w; `warcmill convert %s -o NEW.warc.gz` compresses each record on its own", cdxindex.ErrNotSeekable, f.Label())
	}
	if !strings.Contains(err.Error(), f.Label()+": ") {
		err = fmt.Errorf("%s: %w", f.Label(), err)
	}
	if len(x.Files) == 1 || x.Strict || errors.Is(err, store.ErrBlocked) || errors.Is(err, syscall.ENOSPC) {
		return err
	}
	x.Counts.Failed.Add(1)
	x.OnFailure(err)
	return nil
}

// filename returns what lines call a file: as it was named, or its key if it
// lies under the data URL.
func (x *Indexer) filename(f input.File) string {
	name := f.Label()
	if data := x.Opener.Source().Data(); strings.HasPrefix(f.Name, strings.TrimSuffix(data, "/")+"/") {
		name = store.Rel(data, f.Name)
	}
	if name = filepath.ToSlash(name); x.BaseNames {
		return path.Base(name)
	}
	return name
}

func (x *Indexer) checkNames() error {
	owners := make(map[string]input.File, len(x.Files))
	for _, f := range x.Files {
		name := x.filename(f)
		if other, taken := owners[name]; taken && x.BaseNames {
			return misuse.Errorf("--basename would give %s and %s the same name", other.Label(), f.Label())
		}
		owners[name] = f
	}
	return nil
}
