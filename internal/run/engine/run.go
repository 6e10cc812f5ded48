package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/sitelist"
	"github.com/warcmill/warcmill/internal/input/stringset"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// Run is one execution of a job. It comes from [New], and is then executed here or
// planned for other processes. Those get theirs from [Restore].
type Run struct {
	// Inputs is what the job reads.
	Inputs input.Set

	env          *input.Env
	job          *Instance
	config       Config
	pipeline     *Pipeline
	format       table.Format
	tableOptions table.Options
	// columns are those of the pipeline's that are written.
	columns []table.Column
	source  Source
	sink    Sink
	// rowTaker, if set, stands in for standard output.
	rowTaker table.Writer
	// lists has the job's lists of domains by their options' names, unless it is restored.
	lists map[string]*stringset.Set
	// sites is the job's table of websites, if it has one and is not restored.
	sites    *sitelist.List
	sideRows []sideRows
	// dir holds the plan, the commits and the shuffles.
	dir *rundir.Dir

	// restored says that another process has made the plan.
	restored bool
	skipper  *input.Skipper
	// mapped is the first stage, if a Group has done that.
	mapped *stageRun
	// leader is a run of the same Group whose batches this one takes over, if it can.
	leader *Run
	// gone holds the names of planned inputs that this command did not find.
	gone map[string]bool
	// named holds the unreadable files that the user has been told of.
	named    sync.Map
	progress progress
	overlap  overlapCheck
	result   Result
	// discarded says that Overwrite has had its effect.
	discarded bool
	draining  atomic.Bool
}

// Result accounts for a run. After a failure it covers the committed tasks.
type Result struct {
	rundir.Account
	// Resumed is the number of Tasks that an earlier command had committed.
	Tasks, Resumed int
	// AlreadyComplete says that an earlier command had done everything.
	AlreadyComplete bool
	Parts           []rundir.Part
}

// New checks a job and its configuration, and finds its input. It does not touch
// the output.
func New(ctx context.Context, env *input.Env, job *Instance, request input.Request, config Config) (r *Run, err error) {
	r = &Run{env: env, job: job, config: config}
	if err := request.ProtectBlocklists(config.Output.Name); err != nil {
		return nil, err
	}
	if err := r.loadSideFiles(ctx); err != nil {
		return nil, input.ListError(err)
	}
	if request.AskForSites(r.sites) {
		// With fewer captures, rows would silently lack their contacts.
		r.config.Limit = cmp.Or(r.config.Limit, request.Query.Limit)
		request.Query.Limit = 0
	}
	if name := config.Output.Name; name != "" {
		r.dir = rundir.At(env.Store, name)
		request.Outputs = slices.Concat(request.Outputs, []string{name, r.dir.Path})
	}
	if err := r.config.check(); err != nil {
		return nil, account.Usage(err)
	}
	request.Found = cmp.Or(request.Found, &input.Found{})
	columns, err := request.FindRows(ctx, env)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, store.ErrNoMatch) {
		// A missing input does not hide wrong usage, which decides the exit code.
		if other := r.buildFor(ctx, request, nil); account.IsUsage(other) && !errors.Is(other, err) {
			return nil, account.Usagef("%w; also, %w", err, other)
		}
	}
	if err != nil {
		return nil, err
	}
	if err := r.buildFor(ctx, request, columns); err != nil {
		return nil, err
	}
	if err := r.checkInputKind(); err != nil {
		return nil, err
	}
	r.cutShares(ctx)
	r.keepStoredOrder(ctx)
	r.keepGoneInputs(ctx)
	r.skipper = env.NewSkipper(r.Inputs.Files)
	r.source = newSource(r)
	r.sink = newSink(r)
	return r, nil
}

// buildFor builds the job and resolves its input, which is archives if columns is nil.
func (r *Run) buildFor(ctx context.Context, request input.Request, columns []table.Column) (err error) {
	r.setRowInput(columns)
	if err := r.build(); err != nil {
		return account.Usage(err)
	}
	r.Inputs, err = request.ResolveFor(ctx, r.env, input.JobNeeds{
		Name: r.job.Name, Records: r.pipeline.Records, Need: r.pipeline.Need, Columns: columns,
		Kind: cmp.Or(r.pipeline.CrawlKind, r.job.CrawlKind), FindsLanguages: r.pipeline.findsLanguages(),
	})
	return err
}

// storedPlan returns the plan that the command would go on with, or nil. Claiming the
// directory names whatever is wrong with it.
func (r *Run) storedPlan(ctx context.Context) *rundir.Plan {
	if r.dir == nil || r.config.Output.Overwrite {
		return nil
	}
	stored := rundir.At(r.env.Store, r.config.Output.Name)
	if stored.Load(ctx) != nil {
		return nil
	}
	return stored.Plan
}

// build makes the pipeline, once the options are final.
func (r *Run) build() (err error) {
	if err := r.config.check(); err != nil {
		return err
	}
	r.config.Memory = cmp.Or(r.config.Memory, DefaultMemory(r.env.Workers))
	r.pipeline, err = r.job.Build()
	if err != nil {
		return fmt.Errorf("%s: %w", r.job.Name, err)
	}
	if err := r.chooseFormat(); err != nil {
		return err
	}
	if _, err := table.NewWriter(io.Discard, table.JSONL, r.pipeline.Layout.Columns, table.Options{}); err != nil {
		return fmt.Errorf("%s: %w", r.job.Name, err)
	}
	r.columns, err = r.config.Output.Choose(r.pipeline.Layout.Columns)
	if err != nil {
		return err
	}
	if r.config.Top > 0 {
		r.pipeline, err = withTop(r.pipeline, r.config.Top)
		if err != nil {
			return account.Errorf("{top}: %s %w", r.job.Name, err)
		}
	}
	return nil
}

// Shuffles reports whether the job has more than one stage.
func (r *Run) Shuffles() bool { return len(r.pipeline.Stages) > 1 }

// Resumable reports whether repeating the command would keep what is committed.
func (r *Run) Resumable() bool { return r.sink.Durable() && !r.readsPipe() }

func (r *Run) readsPipe() bool {
	return slices.ContainsFunc(r.Inputs.Files, func(f input.File) bool { return f.Stream })
}

// need is what the job and its filter read of a page.
func (r *Run) need() page.Need { return r.pipeline.Need | r.Inputs.Filter.Need() }

// Discarded reports whether Overwrite has started the run afresh, as it would again.
func (r *Run) Discarded() bool { return r.discarded }

// Drain lets the tasks in hand finish, and starts no other. It may be called
// from any goroutine.
func (r *Run) Drain() { r.draining.Store(true) }

// Execute does whatever is not done yet. It may be called once.
func (r *Run) Execute(ctx context.Context) (Result, error) {
	outcomes, err := Group{r}.Execute(ctx)
	if err != nil {
		return r.result, err
	}
	return outcomes[0].Result, outcomes[0].Err
}

// proceed follows a claim, whose manifest it takes.
func (r *Run) proceed(ctx context.Context, manifest *rundir.Manifest) (_ Result, err error) {
	defer r.env.Track(r.progress.measure)()
	if manifest == nil {
		err = r.complete(ctx)
		for err != nil && r.Resumable() && r.dir.Reclaim(ctx) {
			r.env.Advise(fmt.Errorf("another process has written %s; doing the run again, to see that it is the same", r.dir.Output()))
			err = r.complete(ctx)
		}
	} else {
		err = r.conclude(ctx, manifest)
	}
	err = r.settle(ctx, err)
	r.sink.Close(err)
	return r.result, r.withKeptWork(classify(ctx, err))
}

// claim stores the plan, or checks that the stored one is the same. The manifest is
// nil unless the run is complete. Check, if there is one, may refuse the new plan.
func (r *Run) claim(ctx context.Context, check func(*rundir.Plan) error) (*rundir.Manifest, *rundir.Plan, error) {
	plan, err := r.newPlan()
	if err == nil && check != nil {
		err = check(plan)
	}
	if err != nil {
		return nil, nil, err
	}
	checked, err := r.appendInputs(ctx, plan)
	if err != nil {
		return nil, nil, err
	}
	manifest, err := r.dir.Claim(ctx, plan, r.config.Output.Overwrite)
	if err != nil {
		return nil, nil, err
	}
	r.discarded = r.config.Output.Overwrite && r.sink.Durable()
	if manifest == nil {
		return nil, plan, r.dir.MendSide(ctx, plan, r.env.Warn)
	}
	if manifest.JobVersion != r.job.Version {
		r.env.Warn(account.Errorf("%s is from version %d of %s, which has been corrected since; {overwrite} runs it again", r.dir.Output(), manifest.JobVersion, r.job.Name))
	}
	r.result.AlreadyComplete = true
	if checked {
		return manifest, plan, nil
	}
	if err := r.checkUnchanged(ctx, manifest.Inputs, r.Inputs.Files); err != nil {
		return nil, nil, err
	}
	return manifest, plan, r.dir.VerifyParts(ctx, manifest)
}

// classify tells a refusal and an interruption from other failures.
func classify(ctx context.Context, err error) error {
	if rundir.IsRefused(err) {
		return account.Usage(err)
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// withKeptWork adds to a failure how to go on without losing work.
func (r *Run) withKeptWork(err error) error {
	files := r.result.Counters.Files
	gaveUp := r.skipper.Err()
	switch {
	case !r.sink.Durable() || files == 0:
		return err
	case gaveUp != nil && errors.Is(err, gaveUp):
		return fmt.Errorf("%w; %w tries them again, and goes on if they are still lost", err, account.SameCommand(r.discarded))
	case !account.IsPartial(err):
		return err
	}
	err = fmt.Errorf("%w; the work on %s is kept", err, account.Count(files, "file"))
	if errors.Is(err, warc.ErrNotArchive) {
		err = fmt.Errorf("%w: replace what is no archive, and %w does the rest", err, account.SameCommand(r.discarded))
	} else {
		err = fmt.Errorf("%w, and %w does the rest", err, account.SameCommand(r.discarded))
	}
	return r.withSkipHint(err)
}

func (r *Run) withSkipHint(err error) error {
	if account.IsPartial(err) && input.IsUnreadable(err) && !r.env.SkipUnreadable && len(r.Inputs.Files) > 1 {
		return account.Errorf("%w; add {skip-unreadable} to finish without what cannot be read", err)
	}
	return err
}

// complete runs the tasks that are left, and publishes the result.
func (r *Run) complete(ctx context.Context) error {
	var manifest *rundir.Manifest
	err := r.mending(ctx, func() (err error) {
		manifest, err = r.runStages(ctx)
		return err
	})
	if err != nil {
		// A process that finished first has removed the data that this one needed.
		manifest = r.storedManifest(ctx)
	}
	if manifest == nil {
		return err
	}
	return r.conclude(ctx, manifest)
}

// storedManifest is nil unless the run is known to be complete.
func (r *Run) storedManifest(ctx context.Context) *rundir.Manifest {
	manifest, _ := r.dir.Manifest(ctx)
	return manifest
}

func (r *Run) runStages(ctx context.Context) (*rundir.Manifest, error) {
	if n := r.dir.Plan.PassedOver; n > 0 {
		r.result.Counters.Skip("other-file", int64(n))
	}
	var first, last []*rundir.Commit
	for index := range r.pipeline.Stages {
		s := r.newStage(index, rundir.Shard{})
		s.before, s.mapped = last, first
		if err := s.complete(ctx); err != nil {
			return nil, err
		}
		if unreadable := r.result.Unreadable; len(unreadable) > 0 && r.result.Counters.Files == 0 {
			return nil, input.NoneRead(unreadable)
		}
		if !s.isLast() && r.sink.Durable() {
			if err := r.dir.Seal(ctx, index, s.commits); err != nil {
				return nil, err
			}
		}
		last = s.commits
		if index == 0 {
			first = s.commits
		}
	}
	return r.publish(ctx, first, last)
}

// publish takes the commits of the first stage and the last.
func (r *Run) publish(ctx context.Context, first, last []*rundir.Commit) (m *rundir.Manifest, err error) {
	m = &rundir.Manifest{Recipe: r.dir.Plan.Recipe, Account: r.result.Account}
	for _, f := range r.Inputs.Files {
		if f.IsPart() {
			m.Inherit(f.Rows.Run)
		}
	}
	m.Inputs = nil
	for _, c := range first {
		for _, in := range c.Inputs {
			in.Captures = nil
			m.Inputs = append(m.Inputs, in)
		}
	}
	for _, c := range r.columns {
		m.Columns = append(m.Columns, rundir.Column{Name: c.Name, Type: c.Type.String()})
	}
	m.Parts, err = r.sink.Publish(ctx, last)
	if err != nil {
		return nil, err
	}
	return r.dir.WriteManifest(ctx, m)
}

// conclude ends a run whose manifest is written.
func (r *Run) conclude(ctx context.Context, manifest *rundir.Manifest) error {
	r.result.Account = manifest.Account
	r.result.Parts = manifest.Parts
	r.nameUnreadable(manifest.Unreadable)
	if err := r.env.CheckStrict(manifest.Damage...); err != nil {
		return err
	}
	return r.dir.Conclude(ctx, manifest)
}
