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

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input/commoncrawl"
	"github.com/warcmill/warcmill/internal/input/inventory"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/ordered"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table/rowset"
	"github.com/warcmill/warcmill/warc"
)

// Stdin is the name of standard input.
const Stdin = account.Stdin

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
	Records []records.Location
	// Rows is nil for an archive. Of a file of rows, only its Share is read.
	Rows  *rowset.File
	Share Share

	// isArchive says that its start has shown that.
	isArchive bool
	// pipe is set once the start of a Stream has been looked at.
	pipe *pipe
}

// resolver expands files, directories, globs and listings.
type resolver struct {
	*Env
	outputs []string
	// takesRows says that the input of a job is sought.
	takesRows bool
}

const parallelReads = 8

var archiveName = regexp.MustCompile(`(?i)\.((warc|arc|wat|wet)(\.(gz|zst|bz2|xz|lz4|br))*|wacz)$`)

func (r *resolver) addAll(ctx context.Context, set *Set, names []string) error {
	for i, name := range names {
		if name == Stdin && slices.Contains(names[:i], Stdin) {
			return errors.New("standard input is named twice")
		}
		if err := r.add(ctx, set, name); err != nil {
			return err
		}
	}
	return nil
}

// listed makes no request for a remote file, since there may be 90,000.
func (e *Env) listed(ctx context.Context, names []string) []File {
	files := make([]File, len(names))
	for i, name := range names {
		files[i] = File{Name: name, Size: -1}
		if !store.IsLocal(name) {
			continue
		}
		if info, err := e.Store.Stat(ctx, name); err == nil {
			files[i] = fileOf(name, info)
		} else {
			files[i].Err = err
		}
	}
	return files
}

func (r *resolver) add(ctx context.Context, set *Set, name string) error {
	onlyDirectories := strings.HasSuffix(filepath.ToSlash(name), "/")
	switch {
	case name == "":
		return errors.New("an input's name is empty")
	case name == Stdin:
		set.Files = append(set.Files, File{Name: name, Size: -1, Stream: true})
		return nil
	case commoncrawl.IsListing(name) && (!isGlob(name) || store.IsHTTP(name)):
		names, err := r.Crawls.ReadListing(ctx, name)
		set.Files = append(set.Files, r.listed(ctx, names)...)
		return err
	case store.IsHTTP(name) && r.namesRows(name):
		return r.addRows(ctx, set, name)
	case store.IsHTTP(name):
		set.Files = append(set.Files, File{Name: name, Size: -1})
		return nil
	case store.IsLocal(name):
		name = clean(name)
	}
	info, err := r.Store.Stat(ctx, name)
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case err == nil && !info.IsDir:
		set.Files = append(set.Files, fileOf(name, info))
		return nil
	case missing && isGlob(name) && r.namesRows(name):
		return r.addRows(ctx, set, name)
	case missing && isGlob(name):
		return r.addGlob(ctx, set, name, onlyDirectories)
	case err == nil, missing && store.IsS3(name) && !archiveName.MatchString(name) && !r.namesRows(name):
		return r.addDirectory(ctx, set, name)
	case missing && store.IsS3(name) && r.namesRows(name) && r.addRows(ctx, set, name) == nil:
		return nil // Spark names its directories like files.
	case missing:
		set.Files = append(set.Files, File{Name: name, Size: -1, Err: err})
		return nil
	}
	return r.addUnreadable(ctx, set, name, err)
}

func (r *resolver) addUnreadable(ctx context.Context, set *Set, name string, err error) error {
	if err := r.mayPassOver(ctx, name, err); err != nil {
		return err
	}
	set.Files = append(set.Files, File{Name: name, Size: -1, Err: err})
	return nil
}

// mayPassOver returns nil if the command goes on without a name that could not even be
// examined. That may stand for any number of files, so otherwise no work begins.
func (r *resolver) mayPassOver(ctx context.Context, name string, err error) error {
	// Any other failure of a server is not about this one name.
	blamesName := name != "" && (store.IsLocal(name) || errors.Is(err, fs.ErrPermission))
	switch {
	case !blamesName || account.IsHalt(err) || ctx.Err() != nil:
		return err
	case !r.SkipUnreadable:
		return account.Errorf("%w; {skip-unreadable} reads any other inputs without it", err)
	}
	return nil
}

func fileOf(name string, info store.Info) File {
	if info.Size < 0 {
		return File{Name: name, Size: -1, Stream: true}
	}
	return File{Name: name, Size: info.Size, Version: info.Version}
}

func (r *resolver) addDirectory(ctx context.Context, set *Set, dir string) error {
	var found []store.Info
	var failures []error
	for info, err := range r.Store.List(ctx, dir) {
		if r.isOutput(dir, info.Name) || store.IsTemporary(info.Name) {
			continue
		}
		found = append(found, info)
		failures = append(failures, err)
	}
	keep := make([]bool, len(found))
	err := ordered.Each(ctx, parallelReads, len(found), func(ctx context.Context, _, i int) error {
		// One that is named like an archive and is none fails when it is read.
		if inventory.IsState(store.Rel(dir, found[i].Name)) && failures[i] == nil {
			return nil // A partition keeps its files there until they are committed.
		}
		keep[i] = archiveName.MatchString(found[i].Name) && !isAppleDouble(found[i].Name)
		if !keep[i] && failures[i] == nil && found[i].Size > 0 && !r.isRemoteRows(found[i].Name) {
			keep[i], failures[i] = r.isArchive(ctx, found[i].Name)
		}
		if failures[i] == nil {
			return nil
		}
		return r.mayPassOver(ctx, found[i].Name, failures[i])
	})
	if err != nil {
		return err
	}
	if !slices.Contains(keep, true) {
		if holdsRows, err := r.addRowsIn(ctx, set, dir, found); holdsRows {
			return err
		}
	}
	before := len(set.Files)
	isCrawlsOwn := ownedByCrawls(found)
	for i, info := range found {
		switch {
		case failures[i] != nil:
			set.Files = append(set.Files, File{Name: info.Name, Size: -1, Err: failures[i]})
		case keep[i]:
			file := fileOf(info.Name, info)
			file.isArchive = true
			set.Files = append(set.Files, file)
		case !isCrawlsOwn(info.Name):
			set.PassedOver++
		}
	}
	if len(set.Files) == before {
		return fmt.Errorf("%s holds no WARC, WAT, WET or ARC file (%d other files)", store.Redact(dir), len(found))
	}
	lost, err := r.lostByCrawls(ctx, found)
	set.Files = append(set.Files, lost...)
	return err
}

// isAppleDouble knows the companion that macOS copies along with every file.
func isAppleDouble(name string) bool {
	matched, _ := filepath.Match("._*", filepath.Base(name))
	return matched
}

func (e *Env) isArchive(ctx context.Context, name string) (bool, error) {
	file, err := e.Store.Open(ctx, name, 0, -1)
	if err != nil {
		return false, err
	}
	defer file.Close()
	return startsLikeArchive(file)
}

func startsLikeArchive(src io.Reader) (bool, error) {
	_, err := warc.NewReader(src, nil).Next()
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
func (r *resolver) isOutput(root, name string) bool {
	return name != "" && slices.ContainsFunc(r.outputs, func(output string) bool {
		return store.IsWithin(output, name) && !store.IsWithin(output, root)
	})
}
