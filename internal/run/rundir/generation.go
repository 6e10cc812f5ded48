package rundir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"time"

	"github.com/warcmill/warcmill/internal/store"
)

// A run that keeps its map output grows in generations. The plan of the first is the
// run's plan.json. Each append creates the plan with the next number, and the highest
// one counts. A plan is removed only when a higher one exists.
const plansDir = "plan"

// ErrSuperseded ends the work on a generation that is no longer the latest.
var ErrSuperseded = errors.New("another command has appended to it meanwhile, so the plan of this one is outdated; repeat it")

func (d *Dir) superseded() error { return fmt.Errorf("%s: %w", d.Output(), ErrSuperseded) }

func laterPlanName(id string, generation int) string {
	return fmt.Sprintf("%s/%s/%s/%d", stateDir, id, plansDir, generation)
}

func (d *Dir) latestGeneration(ctx context.Context, id string) (int, error) {
	dir := d.name(stateDir + "/" + id + "/" + plansDir)
	names, err := d.list(ctx, dir)
	latest := 1
	for _, name := range names {
		if generation, err := strconv.Atoi(store.Rel(dir, name)); err == nil {
			latest = max(latest, generation)
		}
	}
	return latest, err
}

// loadLatest takes the plan of the first generation.
func (d *Dir) loadLatest(ctx context.Context, first *Plan) (*Plan, error) {
	// Whoever needs the manifest reports what is wrong with it.
	published, _ := loadVersioned[Manifest](ctx, d, manifestName)
	for tried := 0; ; {
		generation, err := d.latestGeneration(ctx, first.ID)
		switch {
		case err != nil:
			return nil, err
		case published != nil && published.ID == first.ID && published.Generation > generation:
			return nil, damaged(d.name(laterPlanName(first.ID, published.Generation)), fs.ErrNotExist)
		case generation == 1:
			return first, nil
		}
		name := laterPlanName(first.ID, generation)
		plan, err := d.loadPlanAt(ctx, name)
		switch {
		case plan != nil && (plan.ID != first.ID || plan.Generation != generation):
			return nil, damaged(d.name(name), errMisfit)
		case plan != nil || err != nil:
			return plan, err
		case generation == tried:
			return nil, damaged(d.name(name), fs.ErrNotExist)
		}
		tried = generation // A later one has taken its place.
	}
}

// CheckLatest returns ErrSuperseded if another command has appended to the run.
func (d *Dir) CheckLatest(ctx context.Context) error {
	if d.Plan == nil || !d.Plan.KeepsMapOutput() {
		return nil
	}
	latest, err := d.latestGeneration(ctx, d.Plan.ID)
	if err == nil && latest > d.Plan.Generation {
		return d.superseded()
	}
	return err
}

// HasMovedOn reports whether a rival has appended, or has changed the result, since
// d.Plan and published were read.
func (d *Dir) HasMovedOn(ctx context.Context, published *Manifest) bool {
	if errors.Is(d.CheckLatest(ctx), ErrSuperseded) {
		return true
	}
	now, err := d.LastPublished(ctx)
	if now == nil || published == nil {
		return err == nil && now != published
	}
	return now.Generation != published.Generation
}

// LoadToAppend is Load, but leaves d.Plan nil for a run that is being removed.
func (d *Dir) LoadToAppend(ctx context.Context) error {
	d.Plan = nil
	if info, err := d.Store.Stat(ctx, d.Path); err == nil && !info.IsDir {
		return nil // Claim says so.
	}
	if err := d.Load(ctx); err != nil || d.Plan == nil {
		return err
	}
	discarded, err := d.exists(ctx, d.own(discardedName))
	if discarded {
		d.Plan = nil
	}
	return err
}

// Append offers next as the generation after d.Plan, and reports whether it has won.
// The result of the earlier generation stays until this one is published.
func (d *Dir) Append(ctx context.Context, next *Plan) (won bool, err error) {
	if err := store.Probe(ctx, d.Store, d.Path); err != nil {
		return false, err
	}
	if err := d.storeSide(ctx, next); err != nil {
		return false, err
	}
	plan := *next
	plan.NeedFormat(d.Plan.FormatVersion)
	plan.ID = d.Plan.ID
	plan.Created = time.Now().UTC()
	plan.Generation = d.Plan.Generation + 1
	plan.EarlierParts = d.Plan.mostParts()
	plan.ReaderVersion = d.Plan.ReaderVersion
	plan.ExtractorVersion = d.Plan.ExtractorVersion
	stored, err := create(ctx, d.Store, d.name(laterPlanName(plan.ID, plan.Generation)), &plan, true)
	if err != nil {
		return false, err
	}
	// The name is also free once that generation has come and gone.
	latest, err := d.latestGeneration(ctx, plan.ID)
	return latest == plan.Generation && stored.Created.Equal(plan.Created), err
}
