package sharded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/store"
)

func (d Dir) planName(generation int) string { return d.state("plan", fmt.Sprintf("%06d", generation)) }

// lastPlan returns nil if there is none.
func (d Dir) lastPlan(ctx context.Context) (*Plan, error) {
	if format, err := d.format(ctx); format > crawldir.ShardedFormat {
		return nil, account.Usagef("%s has format version %d, and this warcmill reads up to %d; %w", d.label(), format, crawldir.ShardedFormat, crawldir.ErrNewer)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	names, err := d.list(ctx, "plan")
	if err != nil || len(names) == 0 {
		return nil, err
	}
	generation, _ := strconv.Atoi(path.Base(slices.Max(names))) // No plan has the number 0.
	return d.planOf(ctx, generation)
}

func (d Dir) planOf(ctx context.Context, generation int) (*Plan, error) {
	plan, err := store.LoadJSON[Plan](ctx, d.Store, d.planName(generation))
	if plan == nil && err == nil {
		err = fmt.Errorf("%s is missing", store.Redact(d.planName(generation)))
	}
	return plan, err
}

// Load returns the present plan.
func (d Dir) Load(ctx context.Context) (*Plan, error) {
	plan, err := d.lastPlan(ctx)
	if plan == nil && err == nil {
		err = account.Usagef("%s holds no crawl for many machines; 'warcmill plan crawl' makes one", d.label())
	}
	return plan, err
}

// latest is kept apart from the plans, so that the loss of the last of them shows.
type latest struct {
	Generation int `json:"generation"`
}

func (d Dir) storePlan(ctx context.Context, plan *Plan) error {
	stored, err := store.CreateJSON(ctx, d.Store, d.planName(plan.Generation), plan)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(stored, plan) {
		return fmt.Errorf("another process has planned %s at the same moment; repeat the command", d.label())
	}
	text, err := store.EncodeJSON(&latest{plan.Generation}, false)
	if err != nil {
		return err
	}
	return store.Replace(ctx, d.Store, d.state("latest"), text)
}

// checkIsLatest fails if there has been a later plan than the last that is left. Some of ended may be nil.
func (d Dir) checkIsLatest(ctx context.Context, plan *Plan, ended []*progress) error {
	last, err := store.LoadJSON[latest](ctx, d.Store, d.state("latest"))
	if err != nil {
		return err
	}
	isLost := slices.ContainsFunc(ended, func(p *progress) bool {
		return p != nil && (p.Generation > plan.Generation || p.SeedLists > len(plan.Seeds))
	})
	if !isLost && last != nil && last.Generation > plan.Generation {
		_, err := d.Store.Stat(ctx, d.planName(last.Generation)) // It may have been made just now.
		isLost = errors.Is(err, fs.ErrNotExist)
	}
	if isLost {
		return fmt.Errorf("%s is missing; put it back, or repeat the plan that made it", store.Redact(d.planName(plan.Generation+1)))
	}
	return nil
}

// warnOfChanges is there because a flag that is left out goes back to its default. old may be nil.
func warnOfChanges(observer account.Observer, plan, old *Plan) {
	if old == nil {
		return
	}
	changes := plan.Settings.Scope.Changes(old.Settings.Scope)
	now, was := reflect.ValueOf(plan.Settings), reflect.ValueOf(old.Settings)
	for field, value := range was.Fields() {
		if field.Name == "Scope" || fmt.Sprint(value) == fmt.Sprint(now.FieldByIndex(field.Index)) {
			continue
		}
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		flag := "--" + strings.NewReplacer("_", "-", "headers", "header").Replace(key)
		switch {
		case value.IsZero() && field.Type != reflect.TypeFor[time.Duration]():
			changes = append(changes, "no "+flag)
		case value.Kind() == reflect.Bool:
			changes = append(changes, flag)
		default:
			changes = append(changes, fmt.Sprint(flag, " ", value))
		}
	}
	if len(changes) > 0 {
		observer.Warn(fmt.Errorf("the settings change with the next round (the last plan had %s)", strings.Join(changes, ", ")))
	}
}
