package sharded

import (
	"cmp"
	"context"
	"slices"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/store"
)

// opening is what the first worker of a round decides for all. With it, a partition that has
// nothing to do need not ask each of the others.
type opening struct {
	Generation int `json:"generation"`
	// Due says which partitions have anything to do.
	Due []bool `json:"due"`
	// PageLimits are their shares of the budget over all rounds, as in crawl.Partition.
	PageLimits []int64 `json:"page_limits"`
}

func (o *opening) isIdle() bool { return !slices.Contains(o.Due, true) }

func (d Dir) openingName(round int) string { return d.state(roundDir(round), "opening") }

// open returns the opening of a round, and makes it if the round before is complete.
func (d Dir) open(ctx context.Context, plan *Plan, round int) (*opening, error) {
	stored, err := store.LoadJSON[opening](ctx, d.Store, d.openingName(round))
	if stored != nil || err != nil {
		return stored, err
	}
	if round > plan.Rounds {
		return nil, account.Usagef("{round} is %d, but the last round of this crawl is %d; plan it again with more", round, plan.Rounds)
	}
	ended, err := d.completeRound(ctx, plan, round-1)
	if err != nil {
		return nil, err
	}
	if err := d.checkIsLatest(ctx, plan, ended); err != nil {
		return nil, err
	}
	decided := decide(plan, ended)
	if decided.isIdle() {
		return store.CreateJSON(ctx, d.Store, d.openingName(round), decided)
	}
	if err := d.markIndexBehind(ctx, ended); err != nil {
		return nil, err
	}
	stored, err = store.CreateJSON(ctx, d.Store, d.openingName(round), decided)
	if err != nil {
		return nil, err
	}
	// A finish may have come between the mark and the opening.
	return stored, d.markIndexBehind(ctx, ended)
}

// isNewTo reports whether a plan has seeds or settings that a round, which has begun, knows nothing of.
func (d Dir) isNewTo(ctx context.Context, plan *Plan, round int) (bool, error) {
	o, err := store.LoadJSON[opening](ctx, d.Store, d.openingName(round))
	return o == nil || o.Generation < plan.Changed, err
}

func errTooLate(opened int) error {
	return account.Usagef("new seeds and settings take effect in a round that has not begun; plan with {rounds} above %d", opened)
}

// completeRound is ends for a round that every partition must have ended.
func (d Dir) completeRound(ctx context.Context, plan *Plan, round int) ([]*progress, error) {
	ended, err := d.ends(ctx, plan, round)
	if err != nil {
		return nil, err
	}
	var left []int
	for partition, p := range ended {
		if p == nil {
			left = append(left, partition)
		}
	}
	if len(left) > 0 {
		return nil, account.Usagef("round %d is incomplete: %d of %d partitions have not ended it (%s); do that round first (with N shards, partition P is in shard P mod N)",
			round, len(left), plan.Partitions, account.Ranges(left))
	}
	return ended, nil
}

// decide opens the round after one that all partitions have ended.
func decide(plan *Plan, ended []*progress) *opening {
	o := &opening{Generation: plan.Generation, Due: make([]bool, len(ended)), PageLimits: make([]int64, len(ended))}
	links := outboxesOf(ended)
	var wanting []int
	for partition, p := range ended {
		hasMail := func(box outbox) bool { return box.hasMailFor(partition) }
		isOutdated := p.Generation < plan.Changed && len(p.State) > 0
		o.Due[partition] = isOutdated || slices.ContainsFunc(links, hasMail) || slices.ContainsFunc(plan.Seeds[p.SeedLists:], hasMail)
		if o.Due[partition] || p.HasWork {
			wanting = append(wanting, partition)
		}
	}
	if plan.Settings.MaxPages == 0 {
		for _, partition := range wanting {
			o.Due[partition] = true
		}
		return o
	}
	// What one partition leaves of its share is divided anew in the next round.
	left := plan.Settings.MaxPages
	for _, p := range ended {
		left -= p.Totals.Pages
	}
	for i, partition := range wanting {
		others := int64(len(wanting) - i)
		share := (max(left, 0) + others - 1) / others
		left -= share
		o.Due[partition] = o.Due[partition] || share > 0
		o.PageLimits[partition] = cmp.Or(ended[partition].Totals.Pages+share, -1)
	}
	return o
}
