package sharded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/net/publicsuffix"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/inventory"
	"github.com/warcmill/warcmill/internal/store"
)

// The defaults and limits of a plan.
const (
	DefaultRounds     = 10
	DefaultRoundTime  = time.Hour
	DefaultLease      = time.Minute
	DefaultCheckpoint = 5 * time.Minute
	MaxPartitions     = 1000
	MaxRounds         = 1000
	minLease          = time.Second
)

// Plan is one generation of what the workers are to do. Planning again adds the next, and
// each round keeps to the one that it began with.
type Plan struct {
	Generation int `json:"generation"`
	// Changed is the last generation that gave the partitions anything new to do.
	Changed int `json:"changed"`
	// Retried is the last generation that was to try the failed URLs again.
	Retried int `json:"retried,omitempty"`
	// Prefix starts the name of each WARC file.
	Prefix string `json:"prefix"`
	crawldir.FixedOptions
	Partitions int `json:"partitions"`
	Rounds     int `json:"rounds"`
	// SuffixList is the version of the list that says what a registered domain is.
	SuffixList string `json:"suffix_list"`

	Lease      time.Duration  `json:"lease"`
	Checkpoint time.Duration  `json:"checkpoint"`
	Settings   crawl.Settings `json:"settings"`
	Weights    object         `json:"weights,omitzero"`
	// Seeds has one outbox for each list that was ever given.
	Seeds []outbox `json:"seeds"`

	// A fill has an archive, and the list whose outcomes it writes.
	Lookup *Lookup `json:"lookup,omitempty"`
	List   object  `json:"list,omitzero"`
}

// Lookup says where a fill finds captures, in a way that every machine can follow.
type Lookup struct {
	// Crawl has IDs, so that "latest" does not move.
	Crawl    string   `json:"crawl,omitempty"`
	Indexes  []string `json:"indexes,omitempty"`
	Via      string   `json:"via,omitempty"`
	MaxAge   string   `json:"max_age,omitempty"`
	DataURL  string   `json:"data_url,omitempty"`
	IndexURL string   `json:"index_url,omitempty"`
	// Rate is that of all workers together.
	Rate float64 `json:"rate,omitempty"`
}

// Places returns those from which the captures are read.
func (l *Lookup) Places() []string {
	if l == nil {
		return nil
	}
	places := slices.Clone(l.Indexes)
	if l.DataURL != "" {
		places = append(places, l.DataURL+"/")
	}
	return places
}

// ID tells crawls apart, and is fit for the name of a job.
func (p *Plan) ID() string { return fmt.Sprintf("%016x", xxhash.Sum64String(p.Prefix)) }

// SeedCount counts a URL as often as it was given.
func (p *Plan) SeedCount() (n int64) {
	for _, box := range p.Seeds {
		n += box.Messages
	}
	return n
}

// Request is what plan is given.
type Request struct {
	// Config is not prepared, and its Dir is ignored.
	Config crawl.Config
	// Seeds are URLs and lists of them.
	Seeds []string
	// Zero keeps what an earlier plan has, or else is the default.
	Partitions, Rounds int
	Lease, Checkpoint  time.Duration
	// Fill, for a fill, prepares the Config in place of its own method.
	Fill func(*crawl.Config) (*Lookup, error)
	// Check may refuse the plan before it is stored.
	Check func(*Plan) error
}

// Plan stores a request, unless it is the present plan. It also returns the first round that is not complete.
func (d Dir) Plan(ctx context.Context, env *input.Env, r Request) (plan *Plan, firstRound int, err error) {
	plan, err = r.prepare(ctx, env, d)
	if err != nil {
		return nil, 0, err
	}
	old, err := d.planToExtend(ctx)
	if err == nil {
		err = d.inherit(plan, old)
	}
	if err == nil {
		err = r.Check(plan)
	}
	if err != nil {
		return nil, 0, err
	}
	given, err := readGiven(ctx, env, &r, plan)
	if err != nil {
		return nil, 0, err
	}
	defer given.close()
	given.describeIn(plan)
	opened, err := d.openedRounds(ctx, old)
	if err != nil {
		return nil, 0, err
	}
	ended, err := d.ends(ctx, plan, opened)
	if err != nil {
		return nil, 0, err
	}
	firstRound = opened + 1
	if slices.Contains(ended, nil) {
		firstRound = opened
	}
	// A command that is repeated during its last round is only to go on with that.
	isRepeated := old != nil && old.Retried == old.Changed && firstRound == opened && plan.Rounds == opened
	if r.Config.RetryFailed && !isRepeated {
		plan.Retried = plan.Generation + 1
	}
	if reflect.DeepEqual(plan, old) {
		return plan, firstRound, nil
	}
	if err := d.supersede(ctx, plan, old, given, opened); err != nil {
		return nil, 0, err
	}
	warnOfChanges(env, plan, old)
	return plan, firstRound, nil
}

// prepare returns a plan that lacks what an earlier one or the seeds decide.
func (r *Request) prepare(ctx context.Context, env *input.Env, d Dir) (plan *Plan, err error) {
	cfg := &r.Config
	if err := r.validate(d); err != nil {
		return nil, account.Usage(err)
	}
	cfg.Dir = "." // Each worker has its own.
	cfg.TimeLimit = cmp.Or(cfg.TimeLimit, DefaultRoundTime)
	plan = &Plan{Partitions: r.Partitions, Rounds: r.Rounds, Lease: r.Lease, Checkpoint: r.Checkpoint}
	if r.Fill != nil {
		plan.Lookup, err = r.Fill(cfg)
	} else {
		err = cfg.Prepare(ctx, env)
	}
	if err != nil {
		return nil, err
	}
	if cfg.TimeLimit <= 2*cfg.Delay {
		return nil, account.Usagef("{time-limit} must be more than twice the {delay}, since a round begins by waiting that long")
	}
	if slices.ContainsFunc(cfg.Headers, func(header string) bool { return strings.HasPrefix(header, "@") }) {
		return nil, account.Usagef("workers cannot read the file of {header}; give each header itself")
	}
	plan.FixedOptions = cfg.FixedOptions
	plan.Settings = cfg.Settings
	plan.Settings.RetryFailed = false // It is for one round, so Retried stands for it.
	return plan, crawl.CheckSeeds(ctx, env, r.Seeds)
}

func (r *Request) validate(d Dir) error {
	cfg := &r.Config
	for option, isSet := range map[account.Option]bool{
		"refresh": cfg.Refresh != 0, "follow": cfg.Follow, "previous": cfg.Previous != "", "per-address": cfg.PerAddress, "upload": cfg.Upload != "",
		"missing-files": cfg.MissingFiles != "", "metrics": cfg.Metrics != "", "log": cfg.Log != "",
	} {
		if isSet {
			return account.Errorf("%s is only for a crawl on one machine", option)
		}
	}
	switch {
	case d.Path == "" || store.IsHTTP(d.Path):
		return account.Errorf("name a directory that all machines share with {output}: an s3:// URL, or one on a shared disk")
	case r.Partitions < 0 || r.Partitions > MaxPartitions:
		return account.Errorf("{partitions} must be from 1 to %d", MaxPartitions)
	case r.Rounds < 0 || r.Rounds > MaxRounds:
		return account.Errorf("{rounds} must be from 1 to %d", MaxRounds)
	case r.Lease != 0 && r.Lease < minLease:
		return account.Errorf("{lease} must be at least %s", minLease)
	case r.Checkpoint < 0:
		return account.Errorf("{checkpoint} must be positive")
	}
	return nil
}

// planToExtend returns nil if the directory is free.
func (d Dir) planToExtend(ctx context.Context) (*Plan, error) {
	format, err := d.format(ctx)
	switch {
	case err == nil && format < crawldir.ShardedFormat, crawldir.HasOwnState(d.Path):
		return nil, account.Usagef("%s holds a crawl on one machine; %w", d.label(), crawldir.ErrMismatch)
	case err == nil:
		return d.lastPlan(ctx)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	for _, name := range []string{crawldir.IndexFile, crawldir.OutcomeFile, "_run/plan.json", "_manifest.json"} {
		if _, err := d.Store.Stat(ctx, store.Join(d.Path, name)); err == nil {
			return nil, account.Usagef("%s holds %s, which is not from a crawl that can go on; %w", d.label(), name, crawldir.ErrMismatch)
		}
	}
	return nil, nil
}

// inherit completes a plan from the one before, which may be nil.
func (d Dir) inherit(plan, old *Plan) error {
	if old == nil {
		old = &Plan{
			Prefix: crawldir.NewPrefix(plan.Command), FixedOptions: plan.FixedOptions, SuffixList: publicsuffix.List.String(), Lookup: plan.Lookup,
			Partitions: plan.Partitions, Rounds: DefaultRounds, Lease: DefaultLease, Checkpoint: DefaultCheckpoint,
		}
	}
	plan.Partitions = cmp.Or(plan.Partitions, old.Partitions)
	switch {
	case plan.Partitions == 0:
		return account.Usagef("{partitions} is required: the most machines that will crawl at once, which cannot be changed later")
	case plan.Partitions != old.Partitions:
		return account.Usagef("%s has %d partitions, and their number is fixed; repeat that, or %w", d.label(), old.Partitions, crawldir.ErrMismatch)
	case plan.FixedOptions != old.FixedOptions:
		return account.Usagef("%s was begun with %s; repeat that, or %w", d.label(), strings.TrimSpace("plan "+old.Command+" "+old.Archive), crawldir.ErrMismatch)
	}
	plan.Generation, plan.Changed, plan.Retried = old.Generation, old.Changed, old.Retried
	plan.Prefix, plan.SuffixList = old.Prefix, old.SuffixList
	plan.Rounds = cmp.Or(plan.Rounds, old.Rounds)
	plan.Lease = cmp.Or(plan.Lease, old.Lease)
	plan.Checkpoint = cmp.Or(plan.Checkpoint, old.Checkpoint)
	plan.Seeds = slices.Clone(old.Seeds)
	if plan.Lookup != nil {
		plan.Lookup.Crawl = old.Lookup.Crawl
	}
	return nil
}

// supersede stores the next generation, of which rounds up to opened know nothing.
func (d Dir) supersede(ctx context.Context, plan, old *Plan, given *given, opened int) error {
	plan.Generation++
	if old == nil || plan.Retried == plan.Generation || len(plan.Seeds) > len(old.Seeds) || !reflect.DeepEqual(plan.Settings, old.Settings) {
		plan.Changed = plan.Generation
	}
	isNew, err := d.isNewTo(ctx, plan, opened)
	switch {
	case err != nil:
		return err
	case plan.Rounds < opened:
		return account.Usagef("round %d of %s has begun, so {rounds} cannot be less", opened, d.label())
	case plan.Rounds == opened && isNew:
		return errTooLate(opened)
	}
	if old == nil {
		if err := d.create(ctx); err != nil {
			return err
		}
	}
	if err := given.store(ctx, d, plan); err != nil {
		return err
	}
	return d.storePlan(ctx, plan)
}

func (d Dir) create(ctx context.Context) error {
	if err := store.Probe(ctx, d.Store, d.Path); err != nil {
		return err
	}
	err := store.Put(ctx, d.Store, d.state("format"), fmt.Appendln(nil, crawldir.ShardedFormat))
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return d.writeInventory(ctx, inventory.List{IndexBehind: true})
}
