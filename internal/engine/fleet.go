package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/misuse"
	"github.com/warcmill/warcmill/internal/rundir"
	"github.com/warcmill/warcmill/internal/store"
)

// Plan stores the plan for other processes to carry out, or checks that the
// stored one is the same. It returns the run directory.
func (r *Run) Plan(ctx context.Context, inputs input.Set) (*rundir.Dir, error) {
	if r.dir == nil || r.dir.File != "" {
		return nil, misuse.New("workers meet in a run directory; name one with -o")
	}
	plan, err := r.planFor(inputs)
	if err != nil {
		return nil, err
	}
	if obstacle := plan.Terms.Obstacle; obstacle != "" {
		return nil, misuse.New(obstacle)
	}
	return r.dir, classify(ctx, r.share(ctx, plan))
}

func (r *Run) share(ctx context.Context, plan *rundir.Plan) error {
	manifest, err := r.dir.Claim(ctx, plan, r.config.Overwrite)
	if err != nil {
		return err
	}
	if manifest != nil {
		r.result.AlreadyComplete = true
		return r.checkComplete(ctx, manifest)
	}
	// No worker sees all inputs, so this is the place to notice one that changed.
	first := &stageRun{run: r}
	if err := first.load(ctx); err != nil {
		return err
	}
	return r.dir.SetTerms(ctx, plan.Terms)
}

// Outcome returns the result of a planned run, if it is complete.
func (r *Run) Outcome(ctx context.Context) (result Result, complete bool, err error) {
	manifest, err := r.dir.Manifest(ctx)
	if manifest == nil || err != nil {
		return Result{}, false, err
	}
	err = r.conclude(ctx, manifest)
	return r.result, true, err
}

func (r *Run) recordTerms(terms *rundir.Terms) (err error) {
	terms.Strict, terms.Rate = r.config.Strict, r.config.Rate
	// JSON would store other text than was given.
	if !utf8.ValidString(fmt.Sprint(r.job.Options, r.config.Filter)) {
		terms.Obstacle = "a plan cannot hold an option that is not UTF-8"
	}
	for _, f := range r.files {
		switch {
		case f.Stream:
			terms.Obstacle = fmt.Sprintf("workers cannot read standard input or a pipe (%s); save it to a file", f.Label())
		case f.Label() != f.Name:
			terms.Obstacle = fmt.Sprintf("a plan holds no password or signature, so workers cannot read %s; use s3:// with credentials", f.Label())
		case !utf8.ValidString(f.Name):
			terms.Obstacle = fmt.Sprintf("a plan cannot hold the name %q, which is not UTF-8", f.Name)
		case terms.Directory == "" && isRelative(f.Name):
			if terms.Directory, err = os.Getwd(); err != nil {
				return err
			}
		}
	}
	return nil
}

func isRelative(name string) bool { return store.IsLocal(name) && !filepath.IsAbs(name) }

// rootedStore reads relative paths from the directory in which they were
// planned, so that rows and messages keep the user's spelling.
type rootedStore struct {
	store.Store
	directory string
}

func (s rootedStore) locate(name string) string {
	if isRelative(name) && s.directory != "" {
		return s.directory + string(filepath.Separator) + name // Join would resolve ".." without regard to links
	}
	return name
}

func (s rootedStore) Open(ctx context.Context, name string, offset, length int64) (store.Reader, error) {
	return s.Store.Open(ctx, s.locate(name), offset, length)
}

func (s rootedStore) Stat(ctx context.Context, name string) (store.Info, error) {
	return s.Store.Stat(ctx, s.locate(name))
}

// Restore rebuilds the run that is planned in dir, which must be joined. Of
// config it takes the resources, the callbacks, Strict, and the Opener for the
// inputs. Its errors are wrong usage.
func Restore(ctx context.Context, dir *rundir.Dir, jobs []*Job, config Config) (*Run, error) {
	r := &Run{config: config, dir: dir}
	if err := r.restore(ctx, dir.Plan, jobs); err != nil {
		return nil, misuse.Errorf("cannot work on %s: %w", dir.Output(), err)
	}
	return r, nil
}

const useThePlanner = "use the program that made the plan"

func (r *Run) restore(ctx context.Context, plan *rundir.Plan, jobs []*Job) (err error) {
	at := slices.IndexFunc(jobs, func(j *Job) bool { return j.description.Name == plan.Job })
	switch {
	case plan.Terms.Obstacle != "":
		return errors.New(plan.Terms.Obstacle)
	case at < 0:
		return fmt.Errorf("this program has no job %q; %s", plan.Job, useThePlanner)
	case jobs[at].description.Version != plan.JobVersion:
		return fmt.Errorf("the plan is for version %d of the job %s, and this program has version %d; %s",
			plan.JobVersion, plan.Job, jobs[at].description.Version, useThePlanner)
	}
	if r.job, err = jobs[at].Instantiate(); err != nil {
		return err
	}
	if err := cmp.Or(r.restoreOptions(plan), r.restoreSettings(plan)); err != nil {
		return fmt.Errorf("%w; %s", err, useThePlanner)
	}
	opener := *r.config.Opener
	opener.Store = rootedStore{opener.Store, plan.Terms.Directory}
	r.config.Opener, r.config.Output = &opener, r.dir.Path
	if err := cmp.Or(r.config.complete(), r.build()); err != nil {
		return err
	}
	if shape := r.pipeline.shape(); shape != plan.Shape {
		return fmt.Errorf("the job's data has the shape %q in the plan and %q in this program; %s", plan.Shape, shape, useThePlanner)
	}
	if plan.Selection != nil {
		selected, err := SelectedInputs(ctx, r.config.Opener, plan)
		r.files = selected.Files
		return err
	}
	r.files = make([]input.File, len(plan.Inputs))
	for i, in := range plan.Inputs {
		r.files[i] = input.File{Name: in.Name, Size: -1}
	}
	return nil
}

// restoreOptions undoes recordOptions. An option that the plan leaves out was
// zero, whatever its default is.
func (r *Run) restoreOptions(plan *rundir.Plan) (err error) {
	unknown := maps.Clone(plan.Options)
	for _, option := range r.job.Options {
		option.Clear()
		value, given := plan.Options[option.Name]
		delete(unknown, option.Name)
		if text, tuned := plan.Terms.Tuning[option.Name]; tuned {
			err = option.Set(text)
		} else if file := option.File(); given && file != nil {
			file.Name, file.Data = plan.Terms.FileNames[option.Name], plan.SideFiles[option.Name]
			if !bytes.Equal(value, describeSideFile(file.Data)) {
				err = errors.New("the plan's copy of the file is damaged")
			}
		} else if given {
			err = option.SetJSON(value)
		}
		if err != nil {
			return fmt.Errorf("--%s: %w", option.Name, err)
		}
	}
	if names := slices.Sorted(maps.Keys(unknown)); len(names) > 0 {
		return fmt.Errorf("this program's %s has no option --%s", plan.Job, names[0])
	}
	return nil
}

// restoreSettings undoes recordSettings.
func (r *Run) restoreSettings(plan *rundir.Plan) error {
	all, err := json.Marshal(plan.Settings)
	if err != nil {
		return err
	}
	var s settings
	decoder := json.NewDecoder(bytes.NewReader(all))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&s); err != nil {
		return fmt.Errorf("the plan's settings: %w", err)
	}
	c, f := &r.config, &r.config.Filter
	c.Format, c.Strict = plan.Format, c.Strict || plan.Terms.Strict
	c.Top, c.Partitions, c.Table.RawCells = s.Top, s.Partitions, s.RawCells
	f.Domains, f.Statuses, f.MediaTypes, f.Languages = s.Domains, s.Statuses, s.MediaTypes, s.Languages
	f.Since, f.Until, f.Where = s.Since, s.Until, s.Where
	return nil
}
