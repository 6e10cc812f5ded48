package export

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/export/database"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/ordered"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table/output"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

// tapStream returns an Env in which a set's only file, if it can be read only once,
// passes through a digest.
func tapStream(env *input.Env, set *rowset.Set) (*input.Env, *database.Digest) {
	if len(set.Files) != 1 || set.Files[0].Size >= 0 {
		return env, nil
	}
	digest := database.NewDigest(set.Files[0])
	tapped := *env
	tapped.Store = tappedStore{env.Store, digest}
	if env.Stdin != nil {
		tapped.Stdin = io.TeeReader(env.Stdin, digest)
	}
	return &tapped, digest
}

type tappedStore struct {
	store.Store
	tap io.Writer
}

func (s tappedStore) Open(ctx context.Context, name string, offset, length int64) (store.Reader, error) {
	r, err := s.Store.Open(ctx, name, offset, length)
	if err != nil {
		return nil, err
	}
	return tappedReader{r, io.TeeReader(r, s.tap)}, nil
}

type tappedReader struct {
	store.Reader
	tee io.Reader
}

func (r tappedReader) Read(p []byte) (int, error) { return r.tee.Read(p) }

// identify finds the ID of each file, and tells the target of those that are new to it.
func (l *loader) identify(ctx context.Context, known []database.Input, stream *database.Digest) (err error) {
	ledger := database.NewLedger(known)
	if stream != nil {
		l.inputs = []database.File{database.Stream(l.files[0], stream)}
	} else {
		l.inputs, err = l.readFiles(ctx, ledger)
	}
	if err != nil {
		return err
	}
	var fields string
	if len(l.plan.Columns) < len(l.rows.pass.Columns) {
		fields = database.Hash(fmt.Sprintf("%q", slices.Sorted(slices.Values(output.Names(l.plan.Columns)))))
	}
	news, err := ledger.Identify(l.inputs, fields, l.Observer)
	if err != nil || len(news) == 0 {
		return err
	}
	return l.target.Remember(ctx, news)
}

func (l *loader) readFiles(ctx context.Context, ledger *database.Ledger) ([]database.File, error) {
	const parallelReads = 4
	files := make([]database.File, len(l.files))
	var done atomic.Int64
	defer l.Track(func() account.Progress {
		return account.Progress{Activity: "identifying", Done: done.Load(), Total: int64(len(files))}
	})()
	err := ordered.Each(ctx, parallelReads, len(files), func(ctx context.Context, _, i int) (err error) {
		defer done.Add(1)
		files[i], err = l.readFile(ctx, ledger, l.files[i])
		return l.files[i].Fault(err)
	})
	return files, err
}

func (l *loader) readFile(ctx context.Context, ledger *database.Ledger, file rowset.File) (database.File, error) {
	// A part is checked against its manifest when its rows are read.
	unchecked := file
	unchecked.Run = nil
	source, err := l.RowFinder().Source(ctx, unchecked)
	if err != nil {
		return database.File{}, err
	}
	r, err := source.Open(ctx, 0, -1)
	if err != nil {
		return database.File{}, err
	}
	defer r.Close()
	return ledger.Read(file, store.Interruptible(ctx, r))
}
