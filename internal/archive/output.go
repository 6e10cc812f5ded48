package archive

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/misuse"
	"github.com/warcmill/warcmill/internal/store"
)

// Output is where a result goes.
type Output struct {
	// Name is a path or an s3:// URL. If it is empty, Stdout takes the result.
	Name      string
	Stdout    io.Writer
	Overwrite bool
}

// WriteTo lets fill write a single output, which appears only if fill succeeds.
// It refuses one that is an input, or that exists and is not to be overwritten.
func (p *Pass) WriteTo(ctx context.Context, out Output, fill func(io.Writer) error) error {
	inputs := p.identify()
	if out.Name == "" {
		if inputs.has("/dev/stdout") {
			return misuse.New("standard output is also an input")
		}
		return fill(out.Stdout)
	}
	if err := inputs.checkOutput(out.Name); err != nil {
		return err
	}
	switch exists, err := p.exists(ctx, out.Name); {
	case err != nil:
		return err
	case exists && !out.Overwrite:
		return misuse.Errorf("%s exists; --overwrite replaces it", store.Redact(out.Name))
	}
	return p.create(ctx, out.Name, out.Overwrite, fill)
}

// exists is false for a device or a pipe, which is written to and not replaced.
func (p *Pass) exists(ctx context.Context, name string) (bool, error) {
	switch info, err := p.Opener.Store.Stat(ctx, name); {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err == nil && info.IsDir:
		return false, misuse.Errorf("%s is a directory", name)
	default:
		return err == nil && info.Size >= 0, err
	}
}

func (p *Pass) create(ctx context.Context, name string, overwrite bool, fill func(io.Writer) error) error {
	w, err := p.Opener.Store.Create(ctx, name)
	if err != nil {
		return err
	}
	defer w.Close()
	if err := fill(w); err != nil {
		return err
	}
	if overwrite {
		return w.Replace()
	}
	return w.Commit()
}

// identities knows the inputs under any of their names.
type identities struct {
	// local goes by size and time, so that few files need comparing.
	local  map[[2]int64][]fs.FileInfo
	remote map[string]bool
}

func (p *Pass) identify() identities {
	ids := identities{map[[2]int64][]fs.FileInfo{}, map[string]bool{}}
	for _, f := range p.Files {
		var info fs.FileInfo
		switch stdin, isFile := p.Opener.Stdin.(*os.File); {
		case f.Name == input.Stdin && isFile:
			info, _ = stdin.Stat()
		case f.Name == input.Stdin:
		case store.IsLocal(f.Name):
			info, _ = os.Stat(f.Name) // one that cannot be found fails when it is read
		default:
			ids.remote[remoteKey(f.Name)] = true
		}
		if info != nil && info.Mode().IsRegular() {
			ids.local[localKey(info)] = append(ids.local[localKey(info)], info)
		}
	}
	return ids
}

func localKey(info fs.FileInfo) [2]int64 { return [2]int64{info.Size(), info.ModTime().UnixNano()} }

// remoteKey leaves out the scheme, since s3a:// is s3:// too.
func remoteKey(name string) string {
	_, key, _ := strings.Cut(name, "://")
	return key
}

func (ids identities) has(name string) bool {
	if !store.IsLocal(name) {
		return ids.remote[remoteKey(name)]
	}
	if info, err := os.Stat(name); err == nil {
		for _, other := range ids.local[localKey(info)] {
			if os.SameFile(info, other) {
				return true
			}
		}
	}
	return false
}

func (ids identities) checkOutput(name string) error {
	switch {
	case !store.IsLocal(name) && !store.IsS3(name):
		return misuse.New("-o takes a path or an s3:// URL")
	case ids.has(name):
		return misuse.Errorf("%s is also an input, and an input is never overwritten", store.Redact(name))
	}
	return nil
}
