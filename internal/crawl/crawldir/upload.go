package crawldir

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table/output"
)

// Uploader copies the finished files of a Dir to another place.
type Uploader struct {
	dir    *Dir
	store  store.Store
	target string
	copied map[string]bool
	cancel context.CancelFunc
	stop   chan struct{}
	done   chan struct{}
}

// Upload copies each WARC file to target once it is finished, and those of
// earlier runs that are not there. A failure is told to warn, and is tried again
// with the next file. The Uploader must be closed.
func (d *Dir) Upload(ctx context.Context, to store.Store, target string, warn func(error)) *Uploader {
	ctx, cancel := context.WithCancel(ctx)
	u := &Uploader{dir: d, store: to, target: target, copied: map[string]bool{}, cancel: cancel, stop: make(chan struct{}), done: make(chan struct{})}
	go func() {
		defer close(u.done)
		for {
			if err := u.catchUp(ctx); err != nil && ctx.Err() == nil {
				warn(err)
			}
			select {
			case <-d.rotated:
			case <-u.stop:
				return
			case <-ctx.Done():
				return
			}
		}
	}()
	return u
}

// Finish copies the WARC files that are left, and then others that point to them.
func (u *Uploader) Finish(ctx context.Context, others ...string) error {
	close(u.stop)
	<-u.done
	err := u.catchUp(ctx)
	for _, name := range others {
		if err == nil {
			err = u.copy(ctx, name)
		}
	}
	return err
}

// Close abandons any copy that is under way.
func (u *Uploader) Close() {
	u.cancel()
	<-u.done
}

func (u *Uploader) catchUp(ctx context.Context) error {
	u.dir.Lock()
	files := maps.Clone(u.dir.Meta.Files)
	delete(files, u.dir.open)
	u.dir.Unlock()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if u.copied[name] {
			continue
		}
		info, err := u.store.Stat(ctx, store.Join(u.target, name))
		if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size != files[name] {
			err = u.copy(ctx, name)
		}
		if err != nil {
			return fmt.Errorf("upload: %w", err)
		}
		u.copied[name] = true
	}
	return nil
}

func (u *Uploader) copy(ctx context.Context, name string) error {
	file, err := os.Open(filepath.Join(u.dir.Path, name))
	if err != nil {
		return err
	}
	defer file.Close()
	target := output.Target{Name: store.Join(u.target, name), Overwrite: true}
	return target.Create(ctx, u.store, func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
}
