// Package input turns the arguments of a command into archive files, and opens
// those.
package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/warcmill/warcmill/internal/commoncrawl"
	"github.com/warcmill/warcmill/internal/fetch"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/warc"
)

// Stdin is the name of standard input.
const Stdin = "-"

// File is one input.
type File struct {
	Name string
	// Size is -1 and Version empty where only opening the file tells.
	Size    int64
	Version string
	// Stream says that the contents can be read only once, as a pipe's.
	Stream bool
	// Err is why a file that was named could not be found.
	Err error
	// Records, if there are any, are all that is read, and Size is theirs.
	Records []fetch.Location
}

// Set is the inputs of a command, in order.
type Set struct {
	Files []File
	// PassedOver counts the files in directories that are no archives.
	PassedOver int
	// Unsampled is the number of files there would be without --sample.
	Unsampled int
	// Selection is nil unless single records are read. It may be empty.
	Selection *fetch.Selection
}

// Opener finds and opens inputs.
type Opener struct {
	Store  store.Store
	Stdin  io.Reader
	TmpDir string
	// Outputs are left out of directories and globs, so that a command finds
	// the same inputs when it is repeated.
	Outputs []string
	// Crawl is where the files of listings and selections are; its Store is
	// not used.
	Crawl commoncrawl.Source
}

var archiveName = regexp.MustCompile(`(?i)\.((warc|arc|wat|wet)(\.(gz|zst|bz2|xz|lz4|br))*|wacz)$`)

// Resolve expands files, directories, globs and listings. A single file that is
// missing is no error here: it is in the Set, with its Err.
func (o *Opener) Resolve(ctx context.Context, args []string) (set Set, err error) {
	for i, arg := range args {
		if arg == Stdin && slices.Contains(args[:i], Stdin) {
			return Set{}, errors.New("standard input is named twice")
		}
		if err := o.add(ctx, &set, arg); err != nil {
			return Set{}, err
		}
	}
	return set, nil
}

func (o *Opener) add(ctx context.Context, set *Set, name string) error {
	onlyDirectories := strings.HasSuffix(filepath.ToSlash(name), "/")
	switch {
	case name == "":
		return errors.New("an input's name is empty")
	case name == Stdin:
		set.Files = append(set.Files, File{Name: name, Size: -1, Stream: true})
		return nil
	case commoncrawl.IsListing(name) && (!isGlob(name) || store.IsHTTP(name)):
		names, err := o.Source().ReadListing(ctx, name)
		set.Files = append(set.Files, o.listed(ctx, names)...)
		return err
	case store.IsHTTP(name):
		set.Files = append(set.Files, File{Name: name, Size: -1})
		return nil
	case store.IsLocal(name):
		name = clean(name)
	}
	info, err := o.Store.Stat(ctx, name)
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case err == nil && !info.IsDir:
		set.Files = append(set.Files, fileOf(name, info))
		return nil
	case missing && isGlob(name):
		return o.addGlob(ctx, set, name, onlyDirectories)
	case err == nil, missing && store.IsS3(name) && !archiveName.MatchString(name):
		return o.addDirectory(ctx, set, name)
	case missing:
		set.Files = append(set.Files, File{Name: name, Size: -1, Err: err})
		return nil
	}
	return err
}

func fileOf(name string, info store.Info) File {
	if info.Size < 0 {
		return File{Name: name, Size: -1, Stream: true}
	}
	return File{Name: name, Size: info.Size, Version: info.Version}
}

func (o *Opener) addDirectory(ctx context.Context, set *Set, dir string) error {
	var found []store.Info
	for info, err := range o.Store.List(ctx, dir) {
		if o.isOutput(dir, info.Name) || store.IsTemporary(info.Name) {
			continue
		}
		if err != nil {
			return err
		}
		found = append(found, info)
	}
	keep := make([]bool, len(found))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, info := range found {
		// One that is named like an archive and is none fails when it is read.
		if keep[i] = archiveName.MatchString(info.Name) && !isAppleDouble(info.Name); !keep[i] && info.Size > 0 {
			group.Go(func() (err error) {
				keep[i], err = o.isArchive(ctx, info.Name)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if !slices.Contains(keep, true) {
		return fmt.Errorf("%s holds no WARC, WAT, WET or ARC file (%d other files)", store.Redact(dir), len(found))
	}
	for i, info := range found {
		if keep[i] {
			set.Files = append(set.Files, fileOf(info.Name, info))
		} else {
			set.PassedOver++
		}
	}
	return nil
}

// isAppleDouble knows the companion that macOS copies along with every file.
func isAppleDouble(name string) bool {
	matched, _ := filepath.Match("._*", filepath.Base(name))
	return matched
}

func (o *Opener) isArchive(ctx context.Context, name string) (bool, error) {
	r, err := o.Store.Open(ctx, name, 0, -1)
	if err != nil {
		return false, err
	}
	defer r.Close()
	_, err = warc.NewReader(r, nil).Next()
	if errors.Is(err, warc.ErrNotArchive) || errors.Is(err, io.EOF) {
		return false, nil
	}
	if _, damaged := errors.AsType[*warc.DamageError](err); damaged {
		return true, nil
	}
	return true, err
}

// isOutput reports whether name is, or is in, an output that lies below root.
// An output that holds root itself is for the command to refuse.
func (o *Opener) isOutput(root, name string) bool {
	absolute := func(name string) string {
		if abs, err := filepath.Abs(name); err == nil && store.IsLocal(name) {
			return abs
		}
		return name
	}
	within := func(name, dir string) bool {
		name, dir = absolute(name), absolute(dir)
		return name == dir || store.Rel(dir, name) != name
	}
	return name != "" && slices.ContainsFunc(o.Outputs, func(output string) bool {
		return within(name, output) && !within(root, output)
	})
}
