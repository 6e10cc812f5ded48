package rundir

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

// RefusedError means that an output holds something else than this run.
// Nothing was changed.
type RefusedError struct{ error }

func (e *RefusedError) Unwrap() error { return e.error }

// IsRefused reports whether err is a *RefusedError.
func IsRefused(err error) bool {
	_, ok := errors.AsType[*RefusedError](err)
	return ok
}

func refusef(format string, args ...any) error { return &RefusedError{account.Errorf(format, args...)} }

// Refuse says that the stored run is not the one asked for.
func (d *Dir) Refuse(difference error) error {
	return refusef("%s belongs to a different run: %w; choose another {output}, or start afresh with {overwrite}", d.Output(), difference)
}

var (
	idPattern   = regexp.MustCompile(`^[0-9a-f]{16}$`)
	partPattern = regexp.MustCompile(`^part-(\d{5})\.([\w.]+)$`)
	// statePattern matches what runs keep under _run/ID and _run/side.
	statePattern = regexp.MustCompile(`^_run/(side/[0-9a-f]{64}|[0-9a-f]{16}/(discarded|(g\d+-)?terms|(data|commit|failure|sealed|trial|plan|draft)/[^/]+))$`)
)

func newID() string {
	var id [8]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

var errNoPlan = refusef("the run cannot go on without it: start afresh with {overwrite}")

// Load reads the plan, and leaves d.Plan nil if there is none.
func (d *Dir) Load(ctx context.Context) error {
	plan, err := d.loadPlan(ctx)
	_, isDamage := errors.AsType[*DamageError](err)
	if plan == nil && (err == nil || isDamage) && d.File == "" {
		var resultErr error
		plan, resultErr = d.planOfResult(ctx)
		err = cmp.Or(err, resultErr)
	}
	if plan != nil && plan.Generation > 0 && !plan.KeepsMapOutput() {
		// A rival may have made both the plan and the manifest between the two looks.
		if own, _ := d.loadPlan(ctx); own != nil {
			plan = own
		}
	}
	if plan == nil {
		return withRemedy(err, errNoPlan)
	}
	d.Plan = plan
	return nil
}

func (d *Dir) loadPlan(ctx context.Context) (*Plan, error) {
	plan, err := d.loadPlanAt(ctx, planName)
	if plan == nil || !plan.KeepsMapOutput() {
		return plan, err
	}
	return d.loadLatest(ctx, plan)
}

func (d *Dir) loadPlanAt(ctx context.Context, rel string) (*Plan, error) {
	plan, err := loadVersioned[Plan](ctx, d, rel)
	if plan != nil && (plan.FormatVersion < 1 || !idPattern.MatchString(plan.ID) || len(plan.Tasks) == 0 || slices.Min(plan.Tasks) < 1 || plan.FilesPerTask < 1 || !plan.batchesFit()) {
		return nil, damaged(d.name(rel), errors.New("it is no plan of warcmill's"))
	}
	return plan, err
}

// planOfResult stands in for the plan of a complete run whose _run directory
// was tidied away or not copied along.
func (d *Dir) planOfResult(ctx context.Context) (*Plan, error) {
	m, err := loadVersioned[Manifest](ctx, d, manifestName)
	if m == nil || !idPattern.MatchString(m.ID) || len(m.Parts) == 0 {
		return nil, withRemedy(err, account.Errorf("if it is warcmill's, remove the directory, and else choose another {output}"))
	}
	return &Plan{FormatVersion: m.FormatVersion, ID: m.ID, Generation: m.Generation, Recipe: m.Recipe, Tasks: []int{len(m.Parts)}, FilesPerTask: max(len(m.Inputs), 1)}, nil
}

// planOfLeftovers stands in for a damaged plan, so that its run can be discarded.
func (d *Dir) planOfLeftovers(ctx context.Context) (*Plan, error) {
	plan := &Plan{ID: newID(), Tasks: []int{0}}
	names, err := d.list(ctx, d.Path)
	for _, name := range names {
		part := partPattern.FindStringSubmatch(store.Rel(d.Path, name))
		if part == nil {
			continue
		}
		task, _ := strconv.Atoi(part[1]) // The pattern has only digits.
		formats := append(table.Formats(), rowset.IndexFormat)
		at := slices.IndexFunc(formats, func(f table.Format) bool { return f.Extension() == part[2] })
		if at >= 0 {
			plan.Format = formats[at]
			plan.Tasks[0] = max(plan.Tasks[0], task+1)
		}
	}
	return plan, err
}

// Claim makes the directory that of want: it resumes the same run, or starts
// one where there is none. If the run is complete, it returns the manifest.
func (d *Dir) Claim(ctx context.Context, want *Plan, overwrite bool) (*Manifest, error) {
	if info, err := d.Store.Stat(ctx, d.Path); err == nil && !info.IsDir {
		return nil, refusef("%s is a file; {output} takes a directory, or a file whose name ends like a format (.jsonl, .csv, .parquet)", d.Output())
	}
	err := d.Load(ctx)
	if overwrite && errors.Is(err, errNoPlan) {
		d.Plan, err = d.planOfLeftovers(ctx)
	}
	if err != nil {
		return nil, err
	}
	if err := d.discardIfDue(ctx, overwrite); err != nil {
		return nil, err
	}
	if d.Plan != nil || d.File != "" {
		done, err := d.Manifest(ctx)
		if err != nil {
			return nil, err
		}
		if done != nil && done.Generation > 0 && d.Plan == nil {
			_ = d.Load(ctx) // A rival has come and gone, unless the plan is lost.
		}
		if done != nil {
			recipe := done.Recipe
			if want.KeepFinished && recipe.JobVersion < want.JobVersion {
				recipe.JobVersion = want.JobVersion
				recipe.Shape = want.Shape
			}
			return done, d.compare(&recipe, want)
		}
	}
	if d.Plan == nil {
		if err := d.checkVacant(ctx, overwrite); err != nil {
			return nil, err
		}
	}
	if err := store.Probe(ctx, d.Store, d.Path); err != nil {
		return nil, err
	}
	if d.Plan == nil {
		if err := d.storeSide(ctx, want); err != nil {
			return nil, err
		}
		want.NeedFormat(FirstFormat)
		want.ID, want.Created = newID(), time.Now().UTC()
		want.Replace = overwrite && d.File != ""
		plan, err := create(ctx, d.Store, d.name(planName), want, true)
		if err != nil {
			return nil, err
		}
		d.Plan = plan
	}
	return nil, d.compare(&d.Plan.Recipe, want)
}

// Reclaim is for a process whose single file another has written meanwhile, and with
// that removed all state. Only doing the run again shows whether the file is this
// run's result, so Reclaim plans that. It reports false in any other situation.
func (d *Dir) Reclaim(ctx context.Context) bool {
	if d.File == "" || d.Plan == nil {
		return false
	}
	if written, _ := d.exists(ctx, d.File); !written {
		return false
	}
	if concluding, err := d.exists(ctx, d.name(manifestName)); concluding || err != nil {
		return false
	}
	again := *d.Plan
	again.ID = newID()
	again.Replace = false
	plan, err := create(ctx, d.Store, d.name(planName), &again, true)
	if err != nil || plan.ID == d.Plan.ID || plan.Replace || d.compare(&plan.Recipe, &again) != nil {
		return false
	}
	d.Plan = plan
	return true
}

func (d *Dir) compare(stored *Recipe, want *Plan) error {
	difference := stored.Difference(&want.Recipe)
	switch {
	case want.Generation > 0 && d.Plan != nil && d.Plan.Generation == 0:
		return refusef("%s was begun without {append}, and so does not keep its map output; choose another {output}, or add {overwrite} once", d.Output())
	case difference == nil:
		return nil
	case d.Plan == nil || !d.Plan.KeepsMapOutput() || stored.JobDifference(&want.Recipe) != nil:
		return d.Refuse(difference)
	case want.KeepsMapOutput():
		return d.superseded() // The caller has just appended these inputs.
	}
	return refusef("%s has other inputs: %w; add {append} to take further ones", d.Output(), difference)
}

// checkVacant accepts only what a killed run can have left.
func (d *Dir) checkVacant(ctx context.Context, overwrite bool) error {
	if d.File != "" {
		if info, err := d.Store.Stat(ctx, d.File); err == nil && info.IsDir {
			return refusef("%s is a directory; end the name with / to use it as a run directory", d.Output())
		} else if err == nil && !overwrite {
			return d.checkFileIsAppendable(ctx)
		}
	}
	for info, err := range d.Store.List(ctx, d.Path) {
		if err != nil {
			return err
		}
		if rel := store.Rel(d.Path, info.Name); !store.IsTemporary(rel) && !statePattern.MatchString(rel) {
			return d.checkOurs(ctx, rel)
		}
	}
	return nil
}

// checkFileIsAppendable accepts a single file that a rival has just written, if its run goes on.
func (d *Dir) checkFileIsAppendable(ctx context.Context) error {
	if d.Load(ctx) == nil && d.Plan != nil && d.Plan.KeepsMapOutput() {
		return nil
	}
	return refusef("%s exists; choose another {output}, or replace it with {overwrite}", d.Output())
}

// checkOurs accepts a directory with other files in it if another process has just
// started a run there, or if a run there was discarded.
func (d *Dir) checkOurs(ctx context.Context, other string) error {
	if err := d.Load(ctx); err != nil || d.Plan != nil {
		return err
	}
	state, err := d.list(ctx, d.name(stateDir))
	if err != nil || slices.ContainsFunc(state, func(name string) bool { return filepath.Base(name) == discardedName }) {
		return err
	}
	return refusef("%s is not empty and is not a run directory (it holds %s); choose another {output}", store.Redact(d.Path), other)
}
