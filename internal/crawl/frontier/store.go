// Package frontier keeps a crawl's URLs on disk: the fate of each one, and a
// queue for each host. Changes are seen at once, and last only once committed.
package frontier

import (
	"errors"
	"iter"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// Table is a set of keys, by their first byte.
type Table byte

// The keys of queueTables are host, 0, level and serial, and their values URLs.
const (
	urls    Table = 'u' // URL: Entry
	dues    Table = 'd' // time and URL
	unread  Table = 'n' // URL
	hosts   Table = 'h' // name: Host
	serials Table = 't' // the last serial given out

	// Meta holds what is known of the crawl as a whole.
	Meta Table = 'm'
	// Robots holds each origin's robots.txt.
	Robots Table = 'r'
	// Index has a key for each CDXJ line, and so sorts them.
	Index Table = 'x'
	// Copied says which URL's Entry has the copy of an archived record.
	Copied Table = 'c'
	// Files holds notes on each WARC file.
	Files Table = 'f'
	// PassedOver holds the origins whose sitemaps lay too deep or out of scope, with that reason.
	PassedOver Table = 'o'
	// Cookies holds the jar of each registered domain.
	Cookies Table = 'j'
	// Plans holds the pages that a fill has chosen for each site.
	Plans Table = 'w'
	// Series holds what the pages of URLs that differ only in numbers have said.
	Series Table = 's'

	// The last three are only for a partition of a crawl.

	// Awaited holds the origins whose robots.txt is being fetched by another partition.
	Awaited Table = 'a'
	// Asked holds the requests for such files that other partitions have made, by origin.
	Asked Table = 'e'
	// Wanted holds the URLs that a fill is to look up, or has asked another partition to.
	Wanted Table = 'l'
)

// Store serves one goroutine at a time. After a failure its answers are empty,
// and Err and Commit return that failure.
type Store struct {
	dir      string
	files    vfs.FS
	guard    *guard
	readOnly bool
	db       *pebble.DB
	batch    *pebble.Batch
	err      error

	hosts  map[string]*Host
	dirty  []*Host
	totals Counts
	// statuses is nil in a view that is too large to count them quickly.
	statuses map[int]int64
	serial   int64
	// free counts the queued URLs outside Pages.
	free int64
	// No key of the table unread sorts before unreadFloor, so a search passes few deleted ones.
	mayHaveUnread bool
	unreadFloor   string
	seen          *seenFilter // nil unless the Store is for writing

	key, value []byte

	// Journal, if set, is given the changes of each Commit, in the form that Restore takes.
	Journal func(key, change []byte) error
}

func (s *Store) serialField(c *coder) { number(c, &s.serial) }

func (s *Store) fail(err error) bool {
	if err != nil && s.err == nil {
		// Of a damaged table, only the guard knows the name.
		if cause := s.guard.err(); cause != nil && !errors.Is(err, cause) {
			err = cause
		}
		s.err = explain(s.dir, err)
	}
	return s.err != nil
}

// Err returns the first failure.
func (s *Store) Err() error {
	s.fail(s.guard.err())
	return s.err
}

// Pending returns the size of what is not committed, which is all in memory.
func (s *Store) Pending() int { return s.batch.Len() }

// Commit makes every change durable, or none.
func (s *Store) Commit() error {
	for _, h := range s.dirty {
		s.Set(hosts, h.Name, s.encode(h.fields))
		h.dirty = false
	}
	s.dirty = s.dirty[:0]
	if s.Err() != nil || s.batch.Empty() {
		return s.err
	}
	s.Set(serials, "", s.encode(s.serialField))
	if s.Journal != nil && s.fail(s.writeJournal()) {
		return s.err
	}
	batch := s.batch
	if s.fail(s.guard.run(func() error { return batch.Commit(pebble.Sync) })) {
		s.batch = new(pebble.Batch) // Pebble may still hold the other.
		return s.err
	}
	s.fail(batch.Close())
	s.batch = s.db.NewIndexedBatch()
	return s.err
}

func (s *Store) keyOf(table Table, key string) []byte {
	s.key = append(append(s.key[:0], byte(table)), key...)
	return s.key
}

// Set stores a copy of value.
func (s *Store) Set(table Table, key string, value []byte) {
	s.fail(s.batch.Set(s.keyOf(table, key), value, nil))
}

// Delete removes a key, if it is there.
func (s *Store) Delete(table Table, key string) { s.fail(s.batch.Delete(s.keyOf(table, key), nil)) }

// Get returns a value, which is valid until the next call of any method.
func (s *Store) Get(table Table, key string) ([]byte, bool) {
	value, closer, err := s.batch.Get(s.keyOf(table, key))
	if errors.Is(err, pebble.ErrNotFound) || s.fail(err) {
		return nil, false
	}
	s.value = append(s.value[:0], value...)
	return s.value, !s.fail(closer.Close())
}

// Scan yields a table's keys and values in order, as they were when it began.
// Each is valid until the next. Commit must wait for its end.
func (s *Store) Scan(table Table) iter.Seq2[[]byte, []byte] {
	return s.between([]byte{byte(table)}, []byte{byte(table) + 1})
}

// ScanAfter is Scan for the keys that sort after key.
func (s *Store) ScanAfter(table Table, key string) iter.Seq2[[]byte, []byte] {
	return s.between(append(slices.Clone(s.keyOf(table, key)), 0), []byte{byte(table) + 1})
}

func (s *Store) between(from, to []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		it, err := s.batch.NewIter(&pebble.IterOptions{LowerBound: from, UpperBound: to})
		if err != nil {
			s.fail(err)
			return
		}
		for more := it.First(); more && s.err == nil && yield(it.Key()[1:], it.Value()); {
			more = it.Next()
		}
		s.fail(it.Close())
	}
}

func (s *Store) encode(fields func(*coder)) []byte {
	c := coder{data: s.value[:0]}
	fields(&c)
	s.value = c.data
	return c.data
}

func (s *Store) decode(data []byte, fields func(*coder)) bool {
	c := coder{data: data, reading: true}
	fields(&c)
	if c.damaged {
		s.fail(errBadEntry)
	}
	return !c.damaged
}
