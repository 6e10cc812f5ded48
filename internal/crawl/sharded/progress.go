package sharded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sort"
	"time"

	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/input/inventory"
	"github.com/warcmill/warcmill/internal/ordered"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/store/lease"
)

// progress is all that one partition has committed. It is the value of its lease, and at
// the end of a round it is stored once more under a name that others can guess.
type progress struct {
	// Generation is that of the last plan that it has worked under, and SeedLists counts
	// the seeds' outboxes that it has read.
	Generation int `json:"generation"`
	SeedLists  int `json:"seed_lists"`
	// State is a copy of the whole state, and then the changes of each later checkpoint.
	State  []object `json:"state,omitempty"`
	Totals totals   `json:"totals"`
	// HasWork says that it has stopped for want of time or budget, or has lookups to repeat.
	HasWork bool `json:"has_work,omitempty"`

	// The rest is about one round. Without Checkpoints, it has yet to read its inbox.
	Checkpoints []checkpoint  `json:"checkpoints,omitempty"`
	Elapsed     time.Duration `json:"elapsed,omitempty"`
	Ended       bool          `json:"ended,omitempty"`
	// LongestPause is the most that a host has asked of an owner that is still crawling. The
	// next owner leaves all hosts alone for as long, since the state may lack which one it was.
	LongestPause time.Duration `json:"longest_pause,omitempty"`
}

// checkpoint is what was committed together with one change of the state.
type checkpoint struct {
	Files []inventory.File `json:"files,omitempty"`
	Index object           `json:"index,omitzero"`
	Links outbox           `json:"links,omitzero"`
}

// totals are those of a partition over all rounds.
type totals struct {
	URLs     frontier.Counts  `json:"urls"`
	Statuses map[int]int64    `json:"statuses,omitempty"`
	Skipped  map[string]int64 `json:"skipped,omitempty"`
	Files    int64            `json:"files"`
	Bytes    int64            `json:"bytes"`
	// Pages is what it has used of the budget.
	Pages     int64 `json:"pages"`
	HostCount int64 `json:"host_count"`
	// Hosts are the largest.
	Hosts []crawl.HostStatus `json:"hosts,omitempty"`
}

// listedHosts is the length of totals.Hosts.
const listedHosts = 10

func totalsOf(s *crawl.Status) totals {
	return totals{
		URLs: s.URLs, Statuses: s.Statuses, Skipped: s.Skipped, Files: s.Files, Bytes: s.Bytes,
		Pages: s.Pages, HostCount: s.HostCount, Hosts: slices.Clone(s.Hosts),
	}
}

// forNextRound takes the progress at the end of a round.
func (p progress) forNextRound() progress {
	p.Checkpoints, p.Elapsed, p.Ended = nil, 0, false
	return p
}

func outboxesOf(partitions []*progress) (boxes []outbox) {
	for _, p := range partitions {
		for _, c := range p.Checkpoints {
			boxes = append(boxes, c.Links)
		}
	}
	return boxes
}

func (d Dir) leaseOf(round, partition int) lease.Log[progress] {
	return lease.Log[progress]{Store: d.Store, Dir: d.state(roundDir(round), "lease", partitionName(partition))}
}

func (d Dir) endName(round, partition int) string {
	return d.state(roundDir(round), "ended", partitionName(partition))
}

// end returns nil if the partition has not ended the round. All have ended round 0.
func (d Dir) end(ctx context.Context, round, partition int) (*progress, error) {
	if round == 0 {
		return &progress{Ended: true}, nil
	}
	return store.LoadJSON[progress](ctx, d.Store, d.endName(round, partition))
}

// ends is end for every partition.
func (d Dir) ends(ctx context.Context, plan *Plan, round int) ([]*progress, error) {
	all := make([]*progress, plan.Partitions)
	err := ordered.Each(ctx, parallelRequests, len(all), func(ctx context.Context, _, partition int) (err error) {
		all[partition], err = d.end(ctx, round, partition)
		return err
	})
	return all, err
}

// openedRounds counts those that a worker has begun. plan may be nil.
func (d Dir) openedRounds(ctx context.Context, plan *Plan) (opened int, failure error) {
	if plan == nil {
		return 0, nil
	}
	opened = sort.Search(plan.Rounds, func(before int) bool {
		_, err := d.Store.Stat(ctx, d.openingName(before+1))
		if !errors.Is(err, fs.ErrNotExist) {
			failure = cmp.Or(failure, err)
		}
		return err != nil
	})
	if failure != nil {
		return 0, failure
	}
	ended, err := d.list(ctx, path.Join(roundDir(opened+1), "ended"))
	if err != nil || len(ended) == 0 {
		return opened, err
	}
	// Unless the round has begun just now, its opening is lost.
	if _, err := d.Store.Stat(ctx, d.openingName(opened+1)); err != nil {
		return 0, fmt.Errorf("%w; do round %d again to write it", err, opened+1)
	}
	return opened, nil
}
