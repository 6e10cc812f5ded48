package archive

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/misuse"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/warc"
)

// Convert writes the chosen records to one archive, or to one for each file.
// Files that lie below one of roots keep that place in a directory.
func (p *Pass) Convert(ctx context.Context, t Target, roots []string) error {
	f, err := t.format()
	if err != nil {
		return err
	}
	if f.directory {
		return p.convertEach(ctx, t, f, roots)
	}
	if i := slices.IndexFunc(p.Files, func(f input.File) bool { return f.Err != nil }); i >= 0 {
		return named(p.Files[i], p.Files[i].Err)
	}
	return p.WriteTo(ctx, t.Output, func(dst io.Writer) error {
		var wroteAny atomic.Bool
		err := p.inOrder(ctx, dst, false, func(ctx context.Context, r *reading, w io.Writer) error {
			wrote, err := r.convert(ctx, w, f, t.Name)
			wroteAny.CompareAndSwap(false, wrote)
			return err
		})
		if err != nil || wroteAny.Load() {
			return err
		}
		return writeEmpty(dst, f)
	})
}

func (r *reading) convert(ctx context.Context, dst io.Writer, f format, name string) (wrote bool, err error) {
	s := newSink(r, dst, f, baseName(name))
	r.allWarcinfo = true
	if err := r.eachChosen(ctx, s.write); err != nil {
		return false, err
	}
	err = s.close()
	return s.wrote, err
}

// writeEmpty writes a lone warcinfo record, since a file of no bytes is no
// archive. It has no date or id of its own, so that it is always the same.
func writeEmpty(dst io.Writer, f format) error {
	var fields warc.Header
	fields.Add("software", "warcmill")
	fields.Add("description", "No record of the input was kept.")
	d := warc.NewWarcinfo("", &fields)
	d.Header.Set("WARC-Record-ID", "<urn:uuid:00000000-0000-0000-0000-000000000000>")
	d.Header.Set("WARC-Date", "1970-01-01T00:00:00Z")
	_, err := warc.NewWriter(dst, &warc.WriterOptions{Compression: f.compression}).Write(d)
	return err
}

func (p *Pass) convertEach(ctx context.Context, t Target, f format, roots []string) error {
	names, err := p.planNames(t, f, roots)
	if err != nil {
		return err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(p.streams())
	for _, file := range p.Files {
		if groupCtx.Err() != nil {
			break
		}
		group.Go(func() error {
			name := names[file.Name]
			exists, err := p.exists(groupCtx, name)
			if err == nil && (!exists || t.Overwrite) {
				err = p.create(groupCtx, name, t.Overwrite, func(dst io.Writer) error {
					return (&reading{Pass: p, file: file}).convertAlone(groupCtx, dst, f, name)
				})
			}
			// Another process may have been given the same file.
			if exists && !t.Overwrite || errors.Is(err, fs.ErrExist) {
				p.Counts.Skipped.Add(1)
				return nil
			}
			return p.outcome(groupCtx, file, err, len(p.Files) > 1)
		})
	}
	return cmp.Or(group.Wait(), ctx.Err(), p.failures())
}

func (r *reading) convertAlone(ctx context.Context, dst io.Writer, f format, name string) error {
	w := bufio.NewWriterSize(dst, bufferSize)
	wrote, err := r.convert(ctx, w, f, name)
	if err == nil && !wrote {
		err = writeEmpty(w, f)
	}
	if err != nil {
		return err
	}
	return w.Flush()
}

// planNames returns the output of each file by its name.
func (p *Pass) planNames(t Target, f format, roots []string) (map[string]string, error) {
	names, derived := map[string]string{}, map[string]bool{}
	for _, file := range p.Files {
		if file.Stream {
			return nil, misuse.New("a pipe has no name to give its output; name a file with -o")
		}
		name := store.Join(t.Name, f.rename(placeOf(file.Name, roots, f)))
		if names[file.Name] = name; absolute(name) != absolute(file.Name) {
			derived[absolute(name)] = true
		}
	}
	// Converting a directory into itself finds the results of the last time.
	if !t.Overwrite {
		p.Files = slices.DeleteFunc(slices.Clone(p.Files), func(file input.File) bool { return derived[absolute(file.Name)] })
	}
	inputs, sources := p.identify(), map[string]input.File{}
	for _, file := range p.Files {
		name := names[file.Name]
		if err := inputs.checkOutput(name); err != nil {
			return nil, err
		}
		if other, taken := sources[name]; taken {
			return nil, misuse.Errorf("%s and %s would both become %s", other.Label(), file.Label(), store.Redact(name))
		}
		sources[name] = file
	}
	return names, nil
}

func absolute(name string) string {
	if abs, err := filepath.Abs(name); err == nil && store.IsLocal(name) {
		return abs
	}
	return name
}

// placeOf returns a file's path within an output directory. A crawl's files keep
// their keys, since their names repeat from segment to segment.
func placeOf(name string, roots []string, f format) string {
	for _, root := range roots {
		if rel := store.Rel(root, name); !store.IsHTTP(root) && rel != name && rel != "." && filepath.IsLocal(rel) {
			return rel
		}
	}
	const crawls = "crawl-data/"
	if _, key, ok := strings.Cut("/"+pathOf(name), "/"+crawls); ok && filepath.IsLocal(key) {
		if f.kind != "" {
			key = strings.Replace(key, "/warc/", "/"+f.kind+"/", 1)
		}
		return crawls + key
	}
	return baseName(name)
}

// pathOf returns a name with slashes, and without the query of a URL.
func pathOf(name string) string {
	if u, err := url.Parse(name); err == nil && store.IsHTTP(name) {
		return u.Path
	}
	return filepath.ToSlash(name)
}

func baseName(name string) string {
	_, base := path.Split(pathOf(name))
	return base
}
