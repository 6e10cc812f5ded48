package sharded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/input/inventory"
	"github.com/warcmill/warcmill/internal/store"
)

// A WARC file is first stored in the state, and gets its name in the directory once it is committed.
// So no reader sees the file of an owner that was lost or replaced.

// name is part of the name of all that an owner writes.
func (o *owner) name() string {
	return fmt.Sprintf("%s-r%dc%d", partitionName(o.partition), o.Round, o.lease.Claim)
}

var ownerInName = regexp.MustCompile(`p\d+-r(\d+)c(\d+)-`)

// isOfEarlierOwner is false for the objects of a later one, which this one may meet after a freeze.
func (o *owner) isOfEarlierOwner(name string) bool {
	match := ownerInName.FindStringSubmatch(name)
	if match == nil {
		return false
	}
	round, _ := strconv.Atoi(match[1])
	claim, _ := strconv.Atoi(match[2])
	return round < o.Round || round == o.Round && claim < o.lease.Claim
}

func stagedName(partition int, file string) string {
	return path.Join(partitionName(partition), "staged", file+".staged")
}

func (o *owner) stage(ctx context.Context, files []inventory.File) error {
	for _, file := range files {
		staged, err := o.put(ctx, stagedName(o.partition, file.Name), func(w io.Writer) error {
			src, err := os.Open(filepath.Join(o.local, file.Name))
			if err != nil {
				return err
			}
			defer src.Close()
			_, err = io.Copy(w, src)
			return err
		})
		if err != nil {
			return err
		}
		if staged.Size != file.Size {
			return fmt.Errorf("%s has %d bytes, but %d were written to it", filepath.Join(o.local, file.Name), staged.Size, file.Size)
		}
	}
	return nil
}

// publish gives committed files their names. Any process may do so, also twice.
func (d Dir) publish(ctx context.Context, partition int, checkpoints ...checkpoint) error {
	staged, err := d.list(ctx, path.Dir(stagedName(partition, "file")))
	if err != nil {
		return err
	}
	for _, c := range checkpoints {
		for _, file := range c.Files {
			if name := stagedName(partition, file.Name); slices.Contains(staged, name) {
				err = cmp.Or(err, d.link(ctx, name, file.Name))
			}
		}
	}
	return err
}

func (d Dir) link(ctx context.Context, staged, name string) error {
	final := store.Join(d.Path, name)
	err := d.Store.Link(ctx, d.state(staged), final)
	if errors.Is(err, fs.ErrNotExist) { // Another process may have been quicker.
		_, err = d.Store.Stat(ctx, final)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return d.remove(ctx, []string{staged})
}

// checkLeaseIsKept refuses a partition whose lease was removed as if it were a stale lock. A new
// owner would not know what has been committed, and would use the same names.
func (o *owner) checkLeaseIsKept(ctx context.Context) error {
	prefix := fmt.Sprintf("%s-r%dc", partitionName(o.partition), o.Round)
	names, err := o.list(ctx, path.Join(partitionName(o.partition), "state"))
	if err != nil || !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, prefix) }) {
		return err
	}
	log := o.leaseOf(o.Round, o.partition)
	if last, err := log.Last(ctx); last != nil || err != nil {
		return err
	}
	return fmt.Errorf("%s is missing, which says what has been committed; put it back, or remove all files with %s in their names to do the round again", store.Redact(log.Dir), prefix)
}

// tidy completes what earlier owners have committed, and removes what they have not.
func (o *owner) tidy(ctx context.Context) error {
	if err := o.publish(ctx, o.partition, o.committed.Checkpoints...); err != nil {
		return err
	}
	var left []string
	for _, dir := range []string{"staged", "state"} {
		names, err := o.list(ctx, path.Join(partitionName(o.partition), dir))
		if err != nil {
			return err
		}
		left = append(left, names...)
	}
	return o.remove(ctx, slices.DeleteFunc(left, func(name string) bool {
		return !o.isOfEarlierOwner(name) || slices.ContainsFunc(o.committed.State, func(kept object) bool { return kept.Name == name })
	}))
}

func (o *owner) removeLocal(files []inventory.File) (err error) {
	for _, file := range files {
		err = errors.Join(err, os.Remove(filepath.Join(o.local, file.Name)))
	}
	return err
}

// readRecord returns nil if the user has taken the file away, or after it has failed the owner.
func (o *owner) readRecord(ctx context.Context, place frontier.Place) []byte {
	record := make([]byte, place.Length)
	if local, err := crawldir.OpenFile(filepath.Join(o.local, place.File)); err == nil {
		defer local.Close()
		if _, err := local.ReadAt(record, place.Offset); err != nil {
			o.fail(err)
			return nil
		}
		return record
	}
	file, err := o.Store.Open(ctx, store.Join(o.Path, place.File), place.Offset, place.Length)
	if err == nil {
		defer file.Close()
		_, err = io.ReadFull(file, record)
	}
	if err == nil {
		return record
	}
	if !errors.Is(err, fs.ErrNotExist) {
		o.fail(err)
	}
	return nil
}

func (d Dir) writeInventory(ctx context.Context, list inventory.List) error {
	return store.Replace(ctx, d.Store, store.Join(d.Path, inventory.Path), inventory.Encode(list))
}

// readInventory takes one that is missing or damaged for that of a crawl without an index.
func (d Dir) readInventory(ctx context.Context) (inventory.List, error) {
	text, err := store.ReadAll(ctx, d.Store, store.Join(d.Path, inventory.Path))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return inventory.List{}, err
	}
	list, damage := inventory.Decode(text)
	list.IndexBehind = list.IndexBehind || damage != nil
	return list, nil
}

// markIndexBehind makes a search of the index fail until the next finish. It also lists
// the files of a round that is complete, so that readers miss them if they are lost.
func (d Dir) markIndexBehind(ctx context.Context, ended []*progress) error {
	list, err := d.readInventory(ctx)
	files := withFilesOf(ended, list.Files)
	if err != nil || list.IndexBehind && len(files) == len(list.Files) {
		return err
	}
	list.Files, list.IndexBehind = files, true
	return d.writeInventory(ctx, list)
}

// withFilesOf returns each file once, in the order of their names.
func withFilesOf(partitions []*progress, listed []inventory.File) []inventory.File {
	files := slices.Clone(listed)
	for _, p := range partitions {
		for _, c := range p.Checkpoints {
			files = append(files, c.Files...)
		}
	}
	slices.SortFunc(files, func(a, b inventory.File) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(files)
}
