// Package rundir is the stored state of a run, and the protocol that lets any
// process stop at any moment. It rests on one primitive: create if absent.
// docs/internals/protocols.md gives the layout and the steps.
package rundir

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

const (
	stateDir      = "_run"
	planName      = rowset.PlanName
	manifestName  = rowset.ManifestName
	successName   = "_SUCCESS"
	discardedName = "discarded"
)

// Dir is a run directory.
type Dir struct {
	Store store.Store
	Path  string
	// File is the run's single result file, if it has one. The directory then
	// lasts only until that is written.
	File string
	// Plan is set by Claim and Load.
	Plan *Plan
}

// At returns the directory for an output name: a single file if it ends like a
// format, else a run directory.
func At(s store.Store, output string) *Dir {
	if _, single := table.FormatOfName(output); !single {
		return &Dir{Store: s, Path: output}
	}
	split := strings.LastIndexAny(output, `/\`) + 1
	return &Dir{Store: s, Path: output[:split] + "." + output[split:] + ".run", File: output}
}

// Output returns the name that the user gave, fit for messages.
func (d *Dir) Output() string {
	if d.File != "" {
		return store.Redact(d.File)
	}
	return store.Redact(d.Path)
}

func (d *Dir) name(rel string) string { return store.Join(d.Path, rel) }

// own names something that belongs to this run and to no other in its place.
func (d *Dir) own(elems ...string) string {
	return d.name(path.Join(stateDir, d.Plan.ID, path.Join(elems...)))
}

func (d *Dir) exists(ctx context.Context, name string) (bool, error) {
	_, err := d.Store.Stat(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// mark creates an empty object, unless it is there.
func (d *Dir) mark(ctx context.Context, name string) error {
	if err := store.Put(ctx, d.Store, name, nil); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func (d *Dir) list(ctx context.Context, dir string) (names []string, err error) {
	for info, err := range d.Store.List(ctx, dir) {
		if err != nil {
			return nil, err
		}
		names = append(names, info.Name)
	}
	return names, nil
}
