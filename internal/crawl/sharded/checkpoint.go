package sharded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/input/inventory"
	"github.com/warcmill/warcmill/internal/ordered/shuffle"
)

// maxChanges bounds the objects that a restore reads, beside those of the last round.
const maxChanges = 250

// pending is what has happened since the last checkpoint. It must be closed.
type pending struct {
	changes *pairFile
	// isWhole says that changes are all of the state.
	isWhole bool
	links   *mailer
	index   shuffle.Sorter
	lines   int64
	files   []inventory.File
}

func (o *owner) newPending() *pending {
	p := &pending{changes: newPairFile(o.TmpDir), links: newMailer(o.plan.Partitions, o.TmpDir)}
	p.index.Reset(shuffle.Config{Partitions: 1, Memory: sortMemory, TmpDir: o.TmpDir})
	return p
}

func (p *pending) addLine(line string) error {
	p.lines++
	return p.index.Add([]byte(line), nil)
}

func (p *pending) close() {
	p.changes.close()
	p.links.close()
	p.index.Close()
}

// checkpoint commits all that has happened, while the crawl goes on. With the Status of a crawl
// that has stopped, it ends the round.
func (o *owner) checkpoint(ctx context.Context, dir *crawldir.Dir, final *crawl.Status) error {
	next := o.committed
	next.Generation, next.SeedLists = o.plan.Generation, len(o.plan.Seeds)
	next.Elapsed += time.Since(o.counted)
	o.counted = time.Now()
	if final != nil {
		next.Ended = true
		next.HasWork = final.HasWork || final.URLs[frontier.LookupFailed] > 0
	}
	taken := o.newPending()
	defer func() { taken.close() }()
	err := dir.Cut(func(files map[string]int64) error {
		taken, o.pending = o.pending, taken
		status := crawl.LockedStatusOf(dir, crawl.StatusRequest{Hosts: listedHosts})
		next.Totals = totalsOf(&status)
		o.takeFiles(taken, files)
		if err := taken.changes.Flush(); err != nil || !next.Ended || !needsCopy(next.State, taken.changes.Size()) {
			return err
		}
		return o.copyState(taken, dir)
	})
	if err != nil {
		return err
	}
	superseded, err := o.upload(ctx, taken, &next)
	// A failure to read or send, before the cut, may have left the state wrong.
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return err
	}
	if err := o.commit(next); err != nil {
		return err
	}
	if err := o.publish(ctx, o.partition, next.Checkpoints[len(next.Checkpoints)-1]); err != nil {
		return err
	}
	return errors.Join(o.removeLocal(taken.files), o.remove(ctx, superseded))
}

func (o *owner) commit(next progress) error {
	next.LongestPause = time.Duration(o.longestPause.Load())
	if err := o.lease.Commit(next); err != nil {
		return err
	}
	o.committed = next
	return nil
}

func (o *owner) takeFiles(taken *pending, all map[string]int64) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if _, isStored := o.stored[name]; !isStored {
			taken.files = append(taken.files, inventory.File{Name: name, Size: all[name]})
		}
	}
	o.stored = all
}

// needsCopy is true once the changes outweigh the last copy, so copies cost no more than changes do.
func needsCopy(state []object, latest int64) bool {
	if len(state) == 0 || len(state) > maxChanges {
		return true
	}
	for _, changes := range state[1:] {
		latest += changes.Size
	}
	return latest > state[0].Size
}

func (o *owner) copyState(taken *pending, dir *crawldir.Dir) error {
	taken.changes.close()
	taken.changes, taken.isWhole = newPairFile(o.TmpDir), true
	if err := dir.State.Dump(taken.changes.Add); err != nil {
		return err
	}
	return taken.changes.Flush()
}

// upload stores what is pending under names of this owner's, and notes them in next. It returns
// the objects that are of no use once that is committed.
func (o *owner) upload(ctx context.Context, taken *pending, next *progress) (superseded []string, err error) {
	o.serial++
	name, own := fmt.Sprintf("%s-%d", o.name(), o.serial), partitionName(o.partition)
	c := checkpoint{Files: taken.files}
	if err := o.stage(ctx, taken.files); err != nil {
		return nil, err
	}
	c.Links, err = taken.links.post(ctx, o.Dir, path.Join(roundDir(o.Round), "links", name))
	if err == nil && taken.lines > 0 {
		c.Index, err = o.put(ctx, path.Join(own, "index", name), func(w io.Writer) error {
			_, err := taken.index.Finish(ctx, w)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	changes, err := taken.changes.store(ctx, o.Dir, path.Join(own, "state", name))
	if taken.isWhole {
		for _, old := range next.State {
			superseded = append(superseded, old.Name)
		}
		next.State = nil
	}
	// The lease may be writing the slices that it has.
	next.State = append(slices.Clip(next.State), changes)
	next.Checkpoints = append(slices.Clip(next.Checkpoints), c)
	return superseded, err
}
