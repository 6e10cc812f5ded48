package sharded

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/input/inventory"
	"github.com/warcmill/warcmill/internal/ordered"
	"github.com/warcmill/warcmill/internal/ordered/shuffle"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table/output"
)

// Outcomes writes what has become of the URLs of a fill, whose state is in view.
type Outcomes func(w io.Writer, view *crawldir.Dir, list []crawl.Seed) error

// Finish writes one index of all partitions, and a fill's outcomes. Every planned round must be
// complete, or have nothing to do. It can be repeated, and more rounds can follow.
func (d Dir) Finish(ctx context.Context, outcomes Outcomes) (crawl.Status, error) {
	s, err := d.readStanding(ctx)
	if err != nil {
		return crawl.Status{}, err
	}
	if _, err := d.completeRound(ctx, s.plan, s.opened); err != nil {
		return crawl.Status{}, err
	}
	if err := d.checkNothingIsPlanned(ctx, s); err != nil {
		return crawl.Status{}, err
	}
	all, err := d.checkpointsOf(ctx, s)
	if err != nil {
		return crawl.Status{}, err
	}
	var list inventory.List
	for _, c := range all {
		list.Files = append(list.Files, c.Files...)
	}
	slices.SortFunc(list.Files, func(a, b inventory.File) int { return strings.Compare(a.Name, b.Name) })
	if err := d.checkFiles(ctx, list.Files); err != nil {
		return crawl.Status{}, err
	}
	list.IndexSize, err = d.writeIndex(ctx, all)
	if err == nil && s.plan.Lookup != nil {
		err = d.writeOutcomes(ctx, s, outcomes)
	}
	if err == nil {
		err = d.conclude(ctx, s, list)
	}
	s.isFinished = true
	return s.status(), err
}

// checkNothingIsPlanned is for a crawl whose last round is complete.
func (d Dir) checkNothingIsPlanned(ctx context.Context, s *standing) error {
	isNew, err := d.isNewTo(ctx, s.plan, s.opened)
	switch {
	case err != nil, decide(s.plan, s.partitions).isIdle():
		return err
	case s.opened == s.plan.Rounds && isNew:
		return errTooLate(s.opened)
	case s.opened == s.plan.Rounds:
		return nil
	case isNew:
		return account.Usagef("round %d of %d has not begun; do that round first", s.opened+1, s.plan.Rounds)
	}
	return account.Usagef("round %d of %d has not begun; do that round first, or repeat the plan with {rounds} %d to finish now", s.opened+1, s.plan.Rounds, s.opened)
}

func (d Dir) checkpointsOf(ctx context.Context, s *standing) (all []checkpoint, err error) {
	for round := 1; round <= s.opened; round++ {
		ended, err := d.completeRound(ctx, s.plan, round)
		if err != nil {
			return nil, err
		}
		for _, p := range ended {
			all = append(all, p.Checkpoints...)
		}
	}
	return all, nil
}

// checkFiles compares only their sizes.
func (d Dir) checkFiles(ctx context.Context, files []inventory.File) error {
	return ordered.Each(ctx, parallelRequests, len(files), func(ctx context.Context, _, i int) error {
		name := store.Join(d.Path, files[i].Name)
		info, err := d.Store.Stat(ctx, name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("the crawl lacks %s; put it back", store.Redact(name))
		case err == nil && info.Size != files[i].Size:
			return fmt.Errorf("%s has %d bytes, but %d were written to it; put back a good copy", store.Redact(name), info.Size, files[i].Size)
		}
		return err
	})
}

func (d Dir) replace(ctx context.Context, name string, fill func(io.Writer) error) error {
	target := output.Target{Name: store.Join(d.Path, name), Overwrite: true}
	return target.Create(ctx, d.Store, func(file io.Writer) error {
		w := bufio.NewWriterSize(file, 256<<10)
		if err := fill(w); err != nil {
			return err
		}
		return w.Flush()
	})
}

// writeIndex merges the sorted lines of the checkpoints.
func (d Dir) writeIndex(ctx context.Context, all []checkpoint) (size int64, err error) {
	var parts []object
	for _, c := range all {
		parts = append(parts, c.Index)
	}
	err = d.merge(ctx, parts, 4*sortMemory, func(lines *shuffle.Stream) error {
		return d.replace(ctx, crawldir.IndexFile, func(w io.Writer) error {
			for lines.NextKey() {
				if _, err := w.Write(lines.Key()); err != nil {
					return err
				}
				size += int64(len(lines.Key()))
			}
			return lines.Err()
		})
	})
	return size, err
}

func (d Dir) writeOutcomes(ctx context.Context, s *standing, outcomes Outcomes) error {
	list, err := d.List(ctx, s.plan)
	if err != nil {
		return err
	}
	return d.view(ctx, s.plan, s.partitions, func(view *crawldir.Dir) error {
		return d.replace(ctx, crawldir.OutcomeFile, func(w io.Writer) error { return outcomes(w, view, list) })
	})
}

// conclude says that the index is whole, and removes the links that have been delivered.
func (d Dir) conclude(ctx context.Context, s *standing, list inventory.List) error {
	if err := d.writeInventory(ctx, list); err != nil {
		return err
	}
	// A round that has begun meanwhile may have marked the inventory before it was replaced.
	late, err := store.LoadJSON[opening](ctx, d.Store, d.openingName(s.opened+1))
	if late != nil && !late.isIdle() {
		return errors.Join(d.markIndexBehind(ctx, nil), fmt.Errorf("round %d has begun, so the index is behind; finish again after it", s.opened+1))
	}
	for round := 1; round < s.opened && err == nil; round++ {
		var links []string
		links, err = d.list(ctx, path.Join(roundDir(round), "links"))
		if err == nil {
			err = d.remove(ctx, links)
		}
	}
	return err
}
