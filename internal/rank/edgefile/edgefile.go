// Package edgefile reads the rows of a hostgraph result, in every format that
// warcmill writes.
package edgefile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/rundir"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/unpack"
)

// A Visitor is given each edge. The names are valid only during the call.
// An edge without a count has -1.
type Visitor func(from, to []byte, count int64) error

var columns = [...]string{"from", "to", "count"}

// Result is a run directory or a single file.
type Result struct {
	Files []input.File
	// Manifest is nil for a single file.
	Manifest *rundir.Manifest

	opener *input.Opener
}

// Find returns the result at name. A run that is not complete is an error.
func Find(ctx context.Context, opener *input.Opener, name string) (*Result, error) {
	r := &Result{opener: opener, Files: []input.File{{Name: name}}}
	if name == input.Stdin {
		return r, nil
	}
	info, statErr := opener.Store.Stat(ctx, name)
	if statErr == nil && !info.IsDir {
		return r, nil
	}
	dir := &rundir.Dir{Store: opener.Store, Path: name}
	m, err := dir.Manifest(ctx)
	if err == nil && m == nil {
		err = dir.Load(ctx)
	}
	switch {
	case err != nil:
		return nil, err
	case m == nil && dir.Plan != nil:
		return nil, fmt.Errorf("the run in %s is not complete; repeat its command first", dir.Output())
	case m == nil && statErr != nil:
		return nil, statErr
	case m == nil:
		return nil, fmt.Errorf("%s holds no run; make one with 'warcmill run hostgraph', or name a file", dir.Output())
	}
	for _, column := range columns {
		if !slices.ContainsFunc(m.Columns, func(c rundir.Column) bool { return c.Name == column }) {
			return nil, fmt.Errorf("%s is a result of %s, not of hostgraph: it has no column %q", dir.Output(), m.Job, column)
		}
	}
	r.Manifest, r.Files = m, nil
	for _, part := range m.Parts {
		r.Files = append(r.Files, input.File{Name: store.Join(name, part.Name)})
	}
	return r, nil
}

// Read visits every edge. Each part of a run must match its checksum.
func (r *Result) Read(ctx context.Context, visit Visitor) error {
	for i, f := range r.Files {
		file, err := r.opener.Open(ctx, f)
		if err != nil {
			return err
		}
		var sum rundir.Checksum
		err = read(io.TeeReader(file, &sum), r.opener.TmpDir, visit)
		file.Close()
		if m := r.Manifest; err == nil && m != nil && (sum.Size != m.Parts[i].Size || sum.CRC32C() != m.Parts[i].CRC32C) {
			err = errors.New("it was changed after the run: it does not match the manifest")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.Label(), err)
		}
	}
	return nil
}

// read tells the format by the first bytes, and reads src to its end.
func read(src io.Reader, tmpDir string, visit Visitor) error {
	in, err := unpack.Text(src)
	if err != nil {
		return err
	}
	start, err := in.Peek(8)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a fault
		return err
	}
	starts := func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) }
	switch {
	case starts("PAR1"):
		return readCopy(in, tmpDir, visit, readParquet)
	case starts("ARROW1"):
		return readCopy(in, tmpDir, visit, readArrow)
	}
	return readText(in, visit)
}
