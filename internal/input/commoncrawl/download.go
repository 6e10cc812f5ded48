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
	"sync/atomic"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/ordered"
	"github.com/warcmill/warcmill/internal/store"
)

// DownloadOptions tune Download.
type DownloadOptions struct {
	// Files is how many are fetched at once; zero means 8.
	Files    int
	Observer account.Observer
}

// Downloaded counts what Download did.
type Downloaded struct {
	// Fetched and Kept count files. Kept ones were there already.
	Fetched, Kept int
	// Bytes is what was transferred this time.
	Bytes int64
}

// Download copies files to their keys below dir, a directory or an s3:// URL.
// It copies the whole listings too, so that the same FileSpec gives the same
// files with dir as the data URL. Files from elsewhere go in a FileList of their own.
//
// A file appears only when it is whole, and is then never fetched again; a local
// one that was interrupted goes on at the byte. A failure does not stop the
// other files, unless [account.Failures] says so.
func (c *Client) Download(ctx context.Context, files *FileList, dir string, opts DownloadOptions) (Downloaded, error) {
	d := &downloader{Client: c, dir: dir}
	switch {
	case dir == "" || !store.IsLocal(dir) && !store.IsS3(dir):
		return Downloaded{}, account.Usagef("cannot download to %q; use a directory or an s3:// URL", store.Redact(dir))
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
	for _, key := range slices.Sorted(maps.Keys(files.listings)) {
		if err := d.putListing(ctx, key, files.listings[key]); err != nil {
			return Downloaded{}, err
		}
	}
	err := d.fetchAll(ctx, files.Files, opts)
	return Downloaded{int(d.fetched.Load()), int(d.kept.Load()), d.bytes.Load()}, err
}

type downloader struct {
	*Client
	dir string
	// root confines writes to a local dir, even past symbolic links. It is nil for S3.
	root *os.Root

	fetched, kept, done, bytes atomic.Int64
}

func (d *downloader) fetchAll(ctx context.Context, files []string, opts DownloadOptions) error {
	defer opts.Observer.Track(func() account.Progress {
		return account.Progress{Activity: "downloading", Done: d.bytes.Load(), Bytes: true, Detail: fmt.Sprintf("%d/%d files", d.done.Load(), len(files))}
	})()
	// firstWith has the first of the files that would get each key.
	firstWith := make(map[string]int, len(files))
	for i, file := range slices.Backward(files) {
		if key, err := d.keyOf(file); err == nil {
			firstWith[key] = i
		}
	}
	failures := account.Failures{Observer: opts.Observer, Total: len(files), Noun: "file"}
	err := ordered.Each(ctx, cmp.Or(opts.Files, 8), len(files), func(ctx context.Context, _, i int) error {
		defer d.done.Add(1)
		key, err := d.keyOf(files[i])
		if err != nil {
			return failures.Note(account.Isolated(err))
		}
		first := firstWith[key]
		if files[first] != files[i] {
			return failures.Note(account.Isolated(fmt.Errorf("%q and %q would be the same file in the mirror", store.Redact(files[first]), store.Redact(files[i]))))
		}
		wasThere := true
		if first == i {
			wasThere, err = d.fetchOne(ctx, files[i], key)
		}
		switch {
		case err != nil && ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			return failures.Note(err)
		case wasThere:
			d.kept.Add(1)
			return nil // No request was made, so this does not end a run of failures.
		}
		d.fetched.Add(1)
		return failures.Note(nil)
	})
	if err != nil {
		return err
	}
	return failures.Err()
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
	d.bytes.Add(max(info.Size, 0))
	return false, err
}
