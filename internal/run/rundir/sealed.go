package rundir

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"strconv"

	"github.com/warcmill/warcmill/internal/store"
)

func (d *Dir) sealedName(stage int) string {
	return d.own("sealed", d.Plan.ofGeneration(strconv.Itoa(stage)))
}

// Seal stores all commits of a stage as one object, which saves each of its
// readers a request per task.
func (d *Dir) Seal(ctx context.Context, stage int, commits []*Commit) error {
	if err := d.CheckLatest(ctx); err != nil {
		return err
	}
	if sealed, err := d.IsSealed(ctx, stage); sealed || err != nil {
		return err
	}
	elements := make([][]byte, len(commits))
	for task, c := range commits {
		element, err := store.EncodeJSON(c, false)
		if err != nil {
			return err
		}
		elements[task] = element
	}
	err := store.Put(ctx, d.Store, d.sealedName(stage), []byte("["+string(bytes.Join(elements, []byte(",")))+"]\n"))
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// IsSealed reports whether the next stage may have begun.
func (d *Dir) IsSealed(ctx context.Context, stage int) (bool, error) {
	return d.exists(ctx, d.sealedName(stage))
}

// Unseal undoes Seal and SealOffsets.
func (d *Dir) Unseal(ctx context.Context, stage int) error {
	return d.removeAndPrune(ctx, d.offsetsName(stage), d.sealedName(stage))
}

// loadSealed returns nil for a stage that is not sealed.
func (d *Dir) loadSealed(ctx context.Context, stage int) ([]*Commit, error) {
	name := d.sealedName(stage)
	elements, err := load[[]json.RawMessage](ctx, d.Store, name)
	if elements == nil {
		return nil, err
	}
	if len(*elements) != d.Plan.Tasks[stage] {
		return nil, damaged(name, errMisfit)
	}
	commits := make([]*Commit, len(*elements))
	for task, element := range *elements {
		commits[task], err = decode[Commit](name, element)
		if err != nil {
			return nil, err
		}
		if !d.Plan.fits(commits[task], stage, task) {
			return nil, damaged(name, errMisfit)
		}
	}
	return commits, nil
}
