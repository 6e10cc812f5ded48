package commoncrawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/warcmill/warcmill/internal/misuse"
	"github.com/warcmill/warcmill/internal/store"
)

// DownloadOptions tune Download. The callbacks are called one at a time.
type DownloadOptions struct {
	// Files is how many are fetched at once; zero means 8.
	Files int
	// Progress is told of every so many bytes that arrive.
	Progress func(bytes int64)
	// Done is told what came of each file. err is nil if the file is now there.
	Done func(file string, wasThere bool, err error)
}

// Downloaded counts what Download did.
type Downloaded struct {
	// Fetched, Kept and Failed count files. Kept ones were there already.
	Fetched, Kept, Failed int
	// Bytes is what was transferred this time.
	Bytes int64
}

// Download copies files to their keys below dir, a directory or an s3:// URL.
// It copies the whole listings too, so that the same Selection gives the same
// files with dir as the data URL. Files from elsewhere go in a Result of their own.
//
// A file appears only when it is whole, and is then never fetched again; a local
// one that was interrupted goes on at the byte. A failure does not stop the
// other files, unless the server blocks the client or the disk is full.
func (s *Source) Download(ctx context.Context, files *Result, dir string, opts DownloadOptions) (Downloaded, error) {
	d := &downloader{Source: s, dir: dir, opts: opts}
	switch {
	case dir == "" || !store.IsLocal(dir) && !store.IsS3(dir):
		return Downloaded{}, misuse.Errorf("cannot download to %q; use a directory or an s3:// URL", store.Redact(dir))
	case store.IsLocal(dir):
		err := os.MkdirAll(dir, 0o777)
		if err == nil {
			d.root, err = os.OpenRoot(dir)
		}
		if err != nil {
			return Downloaded{}, err
		}
		defer d.root.Close()
	}
	for _, key := range slices.Sorted(maps.Keys(files.extras)) {
		if err := d.putListing(ctx, key, files.extras[key]); err != nil {
			return Downloaded{}, err
		}
	}
	err := d.fetchAll(ctx, files.Files)
	if err == nil && d.firstErr != nil {
		err = fmt.Errorf("%d of %d files failed, the first with: %w", d.counts.Failed, len(files.Files), d.firstErr)
	}
	return d.counts, err
}

type downloader struct {
	*Source
	dir  string
	opts DownloadOptions
	// root confines writes to a local dir, even past symbolic links. It is nil for S3.
	root *os.Root

	mu       sync.Mutex
	counts   Downloaded
	firstErr error
}

func (d *downloader) fetchAll(ctx context.Context, files []string) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(max(d.opts.Files, 0), 8))
	taken := make(map[string]string, len(files))
	for _, file := range files {
		if groupCtx.Err() != nil {
			break
		}
		key, err := d.keyOf(file)
		if first, ok := taken[key]; ok && first != file {
			err = fmt.Errorf("%q and %q would be the same file in the mirror", store.Redact(first), store.Redact(file))
		}
		if err != nil || taken[key] != "" {
			d.report(file, true, err)
			continue
		}
		taken[key] = file
		group.Go(func() error {
			wasThere, err := d.fetchOne(groupCtx, file, key)
			if err != nil && groupCtx.Err() != nil {
				return nil
			}
			d.report(file, wasThere, err)
			if errors.Is(err, store.ErrBlocked) || errors.Is(err, syscall.ENOSPC) {
				return err
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (d *downloader) fetchOne(ctx context.Context, file, key string) (wasThere bool, err error) {
	if d.root == nil {
		return d.copyToS3(ctx, file, store.Join(d.dir, key))
	}
	for tries := 1; ; tries++ {
		wasThere, err = d.copyToDisk(ctx, file, key)
		if !errors.Is(err, store.ErrChanged) || tries == 3 {
			return wasThere, err
		}
	}
}

func (d *downloader) copyToS3(ctx context.Context, file, to string) (wasThere bool, err error) {
	if _, err := d.Store.Stat(ctx, to); !errors.Is(err, fs.ErrNotExist) {
		return err == nil, err
	}
	if err := d.Store.Link(ctx, file, to); err != nil && !errors.Is(err, fs.ErrExist) {
		return false, err
	}
	info, err := d.Store.Stat(ctx, to)
	d.progress(max(info.Size, 0))
	return false, err
}

func (d *downloader) progress(bytes int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.counts.Bytes += bytes; d.opts.Progress != nil {
		d.opts.Progress(bytes)
	}
}

func (d *downloader) report(file string, wasThere bool, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case err != nil:
		d.counts.Failed++
		d.firstErr = cmp.Or(d.firstErr, err)
	case wasThere:
		d.counts.Kept++
	default:
		d.counts.Fetched++
	}
	if d.opts.Done != nil {
		d.opts.Done(store.Redact(file), wasThere && err == nil, err)
	}
}
