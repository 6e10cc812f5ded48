package input

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/ordered"
	"github.com/warcmill/warcmill/internal/store"
)

// PackDirectory returns the files below dir as a tar archive, which depends only on their
// names and contents. Hidden files and directories, such as .git, are left out.
func (e *Env) PackDirectory(ctx context.Context, dir string, limit int64) ([]byte, error) {
	names, err := e.visibleFiles(ctx, dir, limit)
	if err != nil {
		return nil, err
	}
	contents := make([][]byte, len(names))
	err = ordered.Each(ctx, parallelReads, len(names), func(ctx context.Context, _, i int) (err error) {
		contents[i], err = store.ReadAll(ctx, e.Store, names[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for i, name := range names {
		if err := w.WriteHeader(&tar.Header{Name: store.Rel(dir, name), Size: int64(len(contents[i])), Mode: 0o644}); err != nil {
			return nil, err
		}
		if _, err := w.Write(contents[i]); err != nil {
			return nil, err
		}
	}
	err = w.Close()
	return packed.Bytes(), err
}

func (e *Env) visibleFiles(ctx context.Context, dir string, limit int64) (names []string, err error) {
	var size int64
	for info, err := range e.Store.List(ctx, dir) {
		if err != nil {
			return nil, err
		}
		if strings.Contains("/"+store.Rel(dir, info.Name), "/.") {
			continue
		}
		names = append(names, info.Name)
		size += info.Size
		if size > limit {
			return nil, fmt.Errorf("the files in %s are larger than the limit of %d MiB", store.Redact(dir), limit>>20)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s holds no file", store.Redact(dir))
	}
	slices.Sort(names)
	return names, nil
}
