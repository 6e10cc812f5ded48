package rundir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/warcmill/warcmill/internal/store"
)

// A generation's result takes the place of the one before. Late processes of both may
// still be at work, so the manifest and _SUCCESS are first written as drafts, and linked
// to their names after a check. Whoever withdraws the result removes the drafts first,
// and with that any link fails whose check is no longer true.
const draftsDir = "draft"

// ErrUnsettled says that another process has changed the result while this one was
// publishing it. Publishing again puts that right.
var ErrUnsettled = errors.New("another process is publishing the result too; repeat the command")

func (d *Dir) unsettled() error { return fmt.Errorf("%s: %w", d.Output(), ErrUnsettled) }

// withdrawResult tells readers that there is no result, before any of it changes.
func (d *Dir) withdrawResult(ctx context.Context) error {
	drafts, err := d.list(ctx, d.own(draftsDir))
	if err != nil {
		return err
	}
	// A rival may finish between any two of these, and _SUCCESS must not outlast its manifest.
	success := []string{d.name(successName)}
	for _, names := range [][]string{drafts, success, {d.name(manifestName)}, success} {
		if err := d.Store.Remove(ctx, names...); err != nil {
			return err
		}
	}
	return nil
}

// replaceResult calls change, if it is not nil, while the result is withdrawn. Another
// process may finish between any two steps, so what it has declared is withdrawn again.
func (d *Dir) replaceResult(ctx context.Context, change func() error) error {
	if err := d.checkCurrent(ctx); err != nil {
		return err
	}
	done, err := d.Manifest(ctx)
	if err != nil {
		return err
	}
	if done != nil {
		return d.unsettled() // The caller finds the manifest, and is done.
	}
	if err := d.withdrawResult(ctx); err != nil || change == nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	return d.withdrawResult(ctx)
}

// republishParts is PublishParts for a run that keeps its map output. Parts that are
// the same stay, and all that takes time is done while the earlier result still stands.
func (d *Dir) republishParts(ctx context.Context, commits []*Commit) ([]Part, error) {
	if err := d.checkNoOtherParts(ctx, d.Plan.mostParts()); err != nil {
		return nil, err
	}
	parts := make([]Part, len(commits))
	for task, c := range commits {
		parts[task] = d.Plan.partOf(c)
	}
	changed, outdated, err := d.compareParts(ctx, commits, parts)
	if err != nil {
		return nil, err
	}
	err = d.CheckData(ctx, changed, func(ctx context.Context, c *Commit) error {
		return d.verify(ctx, d.dataName(c), parts[c.Task], c.Version)
	})
	if err != nil {
		return nil, err
	}
	var remove func() error
	if len(outdated) > 0 {
		remove = func() error { return d.Store.Remove(ctx, outdated...) }
	}
	if err := d.replaceResult(ctx, remove); err != nil {
		return nil, err
	}
	err = d.CheckData(ctx, changed, func(ctx context.Context, c *Commit) error { return d.linkPart(ctx, c, parts[c.Task]) })
	return parts, cmp.Or(d.withdrawIfSpoiled(ctx), err)
}

// compareParts returns the commits whose parts are not in place, and the names of the
// parts that must go.
func (d *Dir) compareParts(ctx context.Context, commits []*Commit, parts []Part) (changed []*Commit, outdated []string, err error) {
	earlier, _ := loadVersioned[Manifest](ctx, d, manifestName) // It only saves reading.
	changed = slices.Clone(commits)
	outdated = make([]string, d.Plan.mostParts())
	err = inParallel(ctx, len(outdated), func(ctx context.Context, task int) error {
		name := d.name(d.Plan.PartName(task))
		if task >= len(parts) {
			present, err := d.exists(ctx, name)
			if present {
				outdated[task] = name
			}
			return err
		}
		err := d.verify(ctx, name, parts[task], earlier.versionOf(task, parts[task]))
		switch {
		case err == nil:
			changed[task] = nil
		case errors.Is(err, errChanged):
			outdated[task] = name
		case !errors.Is(err, fs.ErrNotExist):
			return err
		}
		return nil
	})
	changed = slices.DeleteFunc(changed, func(c *Commit) bool { return c == nil })
	return changed, slices.DeleteFunc(outdated, func(name string) bool { return name == "" }), err
}

// versionOf returns the ETag of a part, if m has the same one in S3.
func (m *Manifest) versionOf(task int, part Part) string {
	if m == nil || task >= min(len(m.Parts), len(m.PartVersions)) || m.Parts[task] != part {
		return ""
	}
	return m.PartVersions[task]
}

func (d *Dir) linkPart(ctx context.Context, c *Commit, part Part) error {
	name := d.name(part.Name)
	err := d.Store.Link(ctx, d.dataName(c), name)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	err = d.verify(ctx, name, part, "")
	if IsLostData(err) {
		return d.unsettled()
	}
	return err
}

// withdrawIfSpoiled is for a process that was overtaken while it linked its parts, one
// of which may now stand beside those of a later generation.
func (d *Dir) withdrawIfSpoiled(ctx context.Context) error {
	if err := d.CheckLatest(ctx); !errors.Is(err, ErrSuperseded) {
		return err
	}
	later, err := loadVersioned[Manifest](ctx, d, manifestName)
	if later == nil {
		return err
	}
	if err := d.checkSizes(ctx, later); !errors.Is(err, ErrResultChanged) && !errors.Is(err, errOtherResult) {
		return err
	}
	return d.withdrawResult(ctx)
}

// declare gives data its name, unless the result is not that of m. If the name is
// taken, the error wraps fs.ErrExist.
func (d *Dir) declare(ctx context.Context, name string, data []byte, m *Manifest) error {
	draft := d.own(draftsDir, newID())
	switch err := store.Put(ctx, d.Store, draft, data); {
	case errors.Is(err, fs.ErrExist): // The name is this process's alone, so that follows a lost reply.
	case errors.Is(err, fs.ErrNotExist):
		return d.unsettled() // A rival has tidied up.
	case err != nil:
		return err
	}
	if err := d.checkCurrent(ctx); err != nil {
		return err
	}
	if err := d.checkInPlace(ctx, m); err != nil {
		return err
	}
	err := d.Store.Link(ctx, draft, name)
	if errors.Is(err, fs.ErrNotExist) {
		return d.unsettled()
	}
	return err
}

// checkInPlace withdraws a result that another process has taken a part of, or added one to.
func (d *Dir) checkInPlace(ctx context.Context, m *Manifest) error {
	err := d.checkSizes(ctx, m)
	if !errors.Is(err, ErrResultChanged) && !errors.Is(err, errOtherResult) {
		return err
	}
	if err := d.CheckLatest(ctx); err != nil {
		return err
	}
	if err := d.withdrawResult(ctx); err != nil {
		return err
	}
	return d.unsettled()
}

func (d *Dir) declareManifest(ctx context.Context, m *Manifest) (*Manifest, error) {
	data, err := store.EncodeJSON(m, true)
	if err != nil {
		return nil, err
	}
	err = d.declare(ctx, d.name(manifestName), append(data, '\n'), m)
	if !errors.Is(err, fs.ErrExist) {
		return m, err
	}
	stored, err := d.Manifest(ctx)
	if stored == nil && err == nil {
		return nil, d.unsettled()
	}
	return stored, err
}

// concludeGeneration is Conclude for a run that keeps its map output.
func (d *Dir) concludeGeneration(ctx context.Context, m *Manifest) error {
	succeeded, err := d.exists(ctx, d.name(successName))
	if err == nil && succeeded {
		err = d.checkInPlace(ctx, m)
	} else if err == nil {
		err = d.declareSuccess(ctx, m)
	}
	if err != nil {
		return err
	}
	return d.tidy(ctx)
}

func (d *Dir) declareSuccess(ctx context.Context, m *Manifest) error {
	if err := d.declare(ctx, d.name(successName), nil, m); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	// A rival that has withdrawn the manifest may not live to write it again.
	stored, err := d.Manifest(ctx)
	if stored == nil && err == nil {
		return d.unsettled()
	}
	return err
}
