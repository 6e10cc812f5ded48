package rundir

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/store"
)

// Manifest describes a complete run.
type Manifest struct {
	FormatVersion int    `json:"format_version"`
	ID            string `json:"id"`
	Recipe
	Columns []Column `json:"columns"`
	Account
	Parts []Part `json:"parts"`
}

// Column describes a column of the parts.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Part is a result file.
type Part struct {
	Name   string `json:"name"`
	Rows   int64  `json:"rows"`
	Size   int64  `json:"size"`
	CRC32C string `json:"crc32c"`
}

// Manifest returns nil if the run is not complete.
func (d *Dir) Manifest(ctx context.Context) (*Manifest, error) {
	m, err := loadVersioned[Manifest](ctx, d, manifestName)
	if m == nil {
		return nil, err
	}
	if d.Plan != nil && m.ID != d.Plan.ID {
		return nil, account.Errorf("%s is not of this run; start afresh with {overwrite}", store.Redact(d.name(manifestName)))
	}
	return m, nil
}

// WriteManifest declares the run complete. The parts must be published.
func (d *Dir) WriteManifest(ctx context.Context, m *Manifest) (*Manifest, error) {
	if err := d.checkCurrent(ctx); err != nil {
		return nil, err
	}
	m.FormatVersion, m.ID = FormatVersion, d.Plan.ID
	return create(ctx, d.Store, d.name(manifestName), m, true)
}

// checkCurrent keeps a worker of an overwritten run from publishing.
func (d *Dir) checkCurrent(ctx context.Context) error {
	stored := Dir{Store: d.Store, Path: d.Path}
	if err := stored.Load(ctx); err != nil {
		return err
	}
	discarded, err := d.exists(ctx, d.own(discardedName))
	if err == nil && (discarded || stored.Plan == nil || stored.Plan.ID != d.Plan.ID) {
		return fmt.Errorf("%s was overwritten or removed while this run was working", d.Output())
	}
	return err
}

// PublishParts gives the data of the last stage its final names.
func (d *Dir) PublishParts(ctx context.Context, commits []*Commit) ([]Part, error) {
	if err := d.checkCurrent(ctx); err != nil {
		return nil, err
	}
	parts := make([]Part, len(commits))
	return parts, inParallel(ctx, len(commits), func(ctx context.Context, task int) error {
		c := commits[task]
		parts[task] = Part{Name: d.Plan.PartName(task), Rows: c.Counters.Rows, Size: c.Size, CRC32C: c.CRC32C}
		name := d.name(parts[task].Name)
		err := d.Store.Link(ctx, d.dataName(c), name)
		if errors.Is(err, fs.ErrExist) {
			return d.checkSame(ctx, name, parts[task])
		}
		return err
	})
}

// PublishFile writes the single result file.
func (d *Dir) PublishFile(ctx context.Context, rows int64, write func(io.Writer) error) ([]Part, error) {
	file, err := d.createObject(ctx, d.File)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	err = write(file)
	if err == nil {
		err = d.checkCurrent(ctx)
	}
	if err != nil {
		return nil, err
	}
	part := Part{Name: path.Base(filepath.ToSlash(d.File)), Rows: rows, Size: file.Size, CRC32C: file.CRC32C()}
	if d.Plan.Replace {
		return []Part{part}, file.Replace()
	}
	err = file.Commit()
	if errors.Is(err, fs.ErrExist) {
		err = d.checkSame(ctx, d.File, part)
	}
	return []Part{part}, err
}

// checkSame accepts an existing result if an earlier try published it.
func (d *Dir) checkSame(ctx context.Context, name string, want Part) error {
	sum, err := ChecksumOf(ctx, d.Store, name)
	if err == nil && (sum.Size != want.Size || sum.CRC32C() != want.CRC32C) {
		return fmt.Errorf("%s exists and is not this run's result; move it away and repeat the command", store.Redact(name))
	}
	return err
}

// CheckParts reports a result of a complete run that is gone or has another size.
func (d *Dir) CheckParts(ctx context.Context, m *Manifest) error {
	return inParallel(ctx, len(m.Parts), func(ctx context.Context, i int) error {
		name := d.File
		if name == "" {
			name = d.name(m.Parts[i].Name)
		}
		info, err := d.Store.Stat(ctx, name)
		if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size != m.Parts[i].Size {
			return account.Errorf("%s was removed or changed after the run; start afresh with {overwrite}", store.Redact(name))
		}
		return err
	})
}
