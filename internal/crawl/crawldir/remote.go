package crawldir

import (
	"maps"

	"github.com/warcmill/warcmill/internal/crawl/frontier"
)

// ShardedFormat is the first version of a crawl on many machines. Programs that know no such
// crawl refuse it as newer than their own.
const ShardedFormat = 3

// Remote is for a directory that lasts only as long as its process. It is given all
// that must be kept, and has the WARC files that have left.
type Remote struct {
	// Prefix starts the names of the files. Owner follows it in those that this process writes.
	Prefix, Owner string
	// Journal and Index are called with the lock held. They take the changes to the state,
	// and the lines of the index, which is then not kept in the state.
	Journal func(key, change []byte) error
	Index   func(line string)
	// Read returns a record as it is stored, or nil after a failure.
	Read func(frontier.Place) []byte
}

// Restore makes a new directory at path, whose state is the changes that replay gives to apply.
func Restore(path string, replay func(apply func(key, change []byte) error) error) error {
	if err := create(path); err != nil {
		return err
	}
	return frontier.Restore(statePath(path), replay)
}

// RemoteRecord returns nil unless the directory has a Remote, whose files may leave at any moment.
func (d *Dir) RemoteRecord(place frontier.Place) []byte {
	if d.remote == nil {
		return nil
	}
	return d.remote.Read(place)
}

// Cut takes a checkpoint that finishes the open file. Before anything else can happen, it
// calls keep with the lock held and with the lengths of all files.
func (d *Dir) Cut(keep func(files map[string]int64) error) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	d.Lock()
	defer d.Unlock()
	if d.failure == nil {
		d.failure = d.commit(true)
	}
	if d.failure != nil {
		return d.failure
	}
	return keep(maps.Clone(d.Meta.Files))
}
