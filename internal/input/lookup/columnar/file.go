package columnar

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/warcmill/warcmill/internal/content/keyrange"
	"github.com/warcmill/warcmill/internal/store"
)

// bounds enclose the keys of a row group.
type bounds struct{ First, Last string }

type rowGroup struct {
	bounds
	name   string
	number int
	// footer is shared by the row groups of a file.
	footer func() (footer, error)
}

type footer struct {
	info store.Info
	meta *metadata.FileMetaData
}

// groupsOf returns the row groups of a file that may hold wanted keys.
func (s *search) groupsOf(ctx context.Context, name string) (groups []rowGroup, err error) {
	stat := sync.OnceValues(func() (store.Info, error) { return s.Store.Stat(ctx, name) })
	read := sync.OnceValues(func() (f footer, err error) {
		if f.info, err = stat(); err == nil {
			f.meta, err = readFooter(&ranges{ctx: ctx, store: s.Store, info: f.info})
		}
		return f, err
	})
	cacheKey, cacheable := "row groups\n"+store.Redact(name), s.Cache != nil && !store.IsLocal(name)
	if !s.Immutable {
		info, err := stat()
		if err != nil {
			return nil, err
		}
		cacheKey, cacheable = fmt.Sprintln(cacheKey, info.Version, info.Size), cacheable && info.Version != ""
	}
	var all []bounds
	if !cacheable || gob.NewDecoder(bytes.NewReader(s.Cache.Get(cacheKey))).Decode(&all) != nil {
		f, err := read()
		if err == nil {
			all, err = keyBounds(f.meta)
		}
		if err != nil {
			return nil, err
		}
		var encoded bytes.Buffer
		if cacheable && gob.NewEncoder(&encoded).Encode(all) == nil {
			s.Cache.Put(cacheKey, encoded.Bytes())
		}
	}
	for number, b := range all {
		if s.wanted.Meets(b.First, b.Last) {
			groups = append(groups, rowGroup{b, name, number, read})
		}
	}
	return groups, nil
}

// tailSize takes in most footers at the first request.
const tailSize = 64 << 10

func readFooter(r *ranges) (_ *metadata.FileMetaData, err error) {
	defer asError(&err)
	if r.info.Size < 0 {
		return nil, errors.New("its size is not known")
	}
	tail := make([]byte, min(r.info.Size, tailSize))
	if _, err := r.ReadAt(tail, r.info.Size-int64(len(tail))); err != nil {
		return nil, err
	}
	reader, err := file.NewParquetReader(r.seekable())
	if err != nil {
		return nil, fmt.Errorf("it is not a whole Parquet file: %w", err)
	}
	return reader.MetaData(), nil
}

func keyBounds(meta *metadata.FileMetaData) (all []bounds, err error) {
	defer asError(&err)
	for _, name := range []string{keyColumn, "url", timeColumn} {
		if meta.Schema.ColumnIndexByName(name) < 0 {
			return nil, fmt.Errorf("it has no column %s, so it is not a URL index in Common Crawl's layout", name)
		}
	}
	for i := range meta.NumRowGroups() {
		chunk, err := meta.RowGroup(i).ColumnChunk(meta.Schema.ColumnIndexByName(keyColumn))
		if err != nil {
			return nil, err
		}
		stats, err := chunk.Statistics()
		if err != nil {
			return nil, err
		}
		b := bounds{Last: keyrange.AfterAll}
		if keys, ok := stats.(*metadata.ByteArrayStatistics); ok && keys.HasMinMax() {
			b = bounds{string(keys.Min()), string(keys.Max())}
		}
		all = append(all, b)
	}
	return all, nil
}

// asError ends the panics with which Arrow meets some damage.
func asError(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("it is damaged: %v", cause)
	}
}

// ranges reads one version of a file, and keeps what it has read.
type ranges struct {
	ctx   context.Context
	store store.Store
	info  store.Info
	kept  map[int64][]byte
	// last says that what is read from now on will not be needed again.
	last bool
}

func (r *ranges) seekable() *io.SectionReader { return io.NewSectionReader(r, 0, r.info.Size) }

func (r *ranges) ReadAt(p []byte, offset int64) (int, error) {
	for start, data := range r.kept {
		if start <= offset && offset+int64(len(p)) <= start+int64(len(data)) {
			return copy(p, data[offset-start:]), nil
		}
	}
	if err := r.read(p, offset); err != nil {
		return 0, err
	}
	if r.kept == nil {
		r.kept = map[int64][]byte{}
	}
	if !r.last {
		r.kept[offset] = bytes.Clone(p)
	}
	return len(p), nil
}

func (r *ranges) read(p []byte, offset int64) error {
	src, err := r.store.Open(r.ctx, r.info.Name, offset, int64(len(p)))
	if err != nil {
		return err
	}
	defer src.Close()
	if now := src.Info(); now.Size != r.info.Size || now.Version != r.info.Version {
		return store.ErrChanged
	}
	_, err = io.ReadFull(src, p)
	return err
}
