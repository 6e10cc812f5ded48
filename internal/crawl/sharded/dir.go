// Package sharded spreads one crawl over many machines, which share nothing but its directory.
//
// Registered domains are divided among partitions. In each round, a partition's owner restores its
// state, takes the links that others sent it in the round before, runs the ordinary crawler, and
// commits its WARC files, outgoing links and state together. docs/internals/protocols.md gives the layout.
package sharded

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/ordered/shuffle"
	"github.com/warcmill/warcmill/internal/store"
)

// parallelRequests is how many small objects are read or written at once.
const parallelRequests = 32

// Dir is the directory of such a crawl, on a shared disk or in S3.
type Dir struct {
	Store        store.Store
	Path, TmpDir string
}

// Exists is false also if the directory cannot be read, which whoever reads it next will say.
func (d Dir) Exists(ctx context.Context) bool {
	format, _ := d.format(ctx)
	return format >= crawldir.ShardedFormat && !crawldir.HasOwnState(d.Path)
}

func (d Dir) format(ctx context.Context) (int, error) {
	text, err := store.ReadAll(ctx, d.Store, d.state("format"))
	if err != nil {
		return 0, err
	}
	format, _ := strconv.Atoi(strings.TrimSpace(string(text))) // A damaged one is 0.
	return format, nil
}

func (d Dir) label() string { return store.Redact(d.Path) }

func (d Dir) state(elems ...string) string {
	return store.Join(d.Path, path.Join(crawldir.StateDir, path.Join(elems...)))
}

func roundDir(round int) string { return fmt.Sprintf("round/%04d", round) }

func partitionName(partition int) string { return fmt.Sprintf("p%04d", partition) }

// partitionOf must never change, since the state of each domain lies where it says.
func partitionOf(domain string, partitions int) int {
	return int(xxhash.Sum64String(domain) % uint64(partitions))
}

// object is a file of pairs, as package shuffle writes them. Its name is below the state's directory.
type object struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
	// offset is where a part of a file begins.
	offset int64
}

// put takes a name that nobody else gives other contents.
func (d Dir) put(ctx context.Context, name string, fill func(io.Writer) error) (object, error) {
	w, err := d.Store.Create(ctx, d.state(name))
	if err != nil {
		return object{}, err
	}
	defer w.Close()
	counted := countingWriter{Writer: w}
	if err := fill(&counted); err != nil {
		return object{}, err
	}
	return object{Name: name, Size: counted.size}, w.Replace()
}

type countingWriter struct {
	io.Writer
	size int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.size += int64(n)
	return n, err
}

// merge gives use the pairs of sorted objects as one stream.
func (d Dir) merge(ctx context.Context, objects []object, memory int64, use func(*shuffle.Stream) error) error {
	var segments []shuffle.Segment
	for _, o := range objects {
		segments = append(segments, shuffle.Segment{Size: o.Size, Open: func(ctx context.Context) (io.ReadCloser, error) {
			return d.Store.Open(ctx, d.state(o.Name), o.offset, o.Size)
		}})
	}
	stream, err := shuffle.Gather(ctx, segments, shuffle.Config{Memory: memory, TmpDir: d.TmpDir})
	if err == nil {
		defer stream.Close()
		err = use(stream)
	}
	if !errors.Is(err, shuffle.ErrCorrupt) {
		return err
	}
	// The stream does not know which object is damaged.
	for _, o := range objects {
		if err := d.eachPair(ctx, o, func(_, _ []byte) error { return nil }); err != nil {
			return err
		}
	}
	return err
}

// eachPair reads an object in order. Each pair is valid during its call.
func (d Dir) eachPair(ctx context.Context, o object, use func(key, value []byte) error) error {
	if o.Size == 0 {
		return nil
	}
	file, err := d.Store.Open(ctx, d.state(o.Name), o.offset, o.Size)
	if err != nil {
		return err
	}
	defer file.Close()
	for pairs := shuffle.NewReader(file, o.Size); ; {
		key, value, err := pairs.Next()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a fault.
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", store.Redact(d.state(o.Name)), err)
		}
		if err := use(key, value); err != nil {
			return err
		}
	}
}

func (d Dir) list(ctx context.Context, dir string) (names []string, err error) {
	for info, err := range d.Store.List(ctx, d.state(dir)) {
		if err != nil {
			return nil, err
		}
		if !store.IsTemporary(info.Name) {
			names = append(names, path.Join(dir, store.Rel(d.state(dir), info.Name)))
		}
	}
	return names, nil
}

func (d Dir) remove(ctx context.Context, names []string) error {
	full := make([]string, len(names))
	for i, name := range names {
		full[i] = d.state(name)
	}
	if len(full) == 0 {
		return nil
	}
	return d.Store.Remove(ctx, full...)
}
