package index

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/store"
)

// writeZipNum writes a cluster to dir. Its cluster.idx appears last, and that of
// an earlier cluster goes only when all files have been read.
func (b *builder) writeZipNum(ctx context.Context) error {
	s := b.pass.Store
	dir := b.ZipNum
	name := store.Join(dir, "cluster.idx")
	if !store.IsLocal(dir) && !store.IsS3(dir) {
		return account.Usagef("{zipnum} takes a directory or an s3:// URL")
	}
	switch _, err := s.Stat(ctx, name); {
	case err == nil && !b.Overwrite:
		return account.Usagef("%s exists; {overwrite} replaces it", name)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	}
	cluster, err := s.Create(ctx, name)
	if err != nil {
		return err
	}
	defer cluster.Close()
	shards := &shardFiles{ctx: ctx, store: s, dir: dir, cluster: name, written: map[string]bool{}}
	defer shards.discard()
	w := cdxindex.NewZipNumWriter(cluster, shards.create, &cdxindex.ZipNumWriterOptions{BlockLines: b.BlockLines})
	if err := b.sortedLines(ctx, w.WriteLine); err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	if err := cluster.Replace(); err != nil || !b.Overwrite {
		return err
	}
	return shards.removeOthers()
}

type shardFiles struct {
	ctx          context.Context
	store        store.Store
	dir, cluster string
	written      map[string]bool
	open         store.Writer
}

func (f *shardFiles) create(name string) (w io.WriteCloser, err error) {
	if len(f.written) == 0 {
		// It would point into shards that are about to change.
		if err := f.store.Remove(f.ctx, f.cluster); err != nil {
			return nil, err
		}
	}
	f.written[name] = true
	f.open, err = f.store.Create(f.ctx, store.Join(f.dir, name))
	return shard{f.open}, err
}

func (f *shardFiles) discard() {
	if f.open != nil {
		_ = f.open.Close()
	}
}

// removeOthers removes the shards that a larger cluster left.
func (f *shardFiles) removeOthers() error {
	isShard := regexp.MustCompile(`^cdx-\d{5,}\.gz$`)
	var stale []string
	for info, err := range f.store.List(f.ctx, f.dir) {
		if err != nil {
			return fmt.Errorf("looking for old shards: %w", err)
		}
		if name := store.Rel(f.dir, info.Name); isShard.MatchString(name) && !f.written[name] {
			stale = append(stale, info.Name)
		}
	}
	return f.store.Remove(f.ctx, stale...)
}

// shard appears when it is closed.
type shard struct{ store.Writer }

func (s shard) Close() error {
	defer s.Writer.Close()
	return s.Replace()
}
