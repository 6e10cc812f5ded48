// Package frontier keeps a crawl's URLs on disk: the fate of each one, and a
// queue for each host. Changes are seen at once, and last only once committed.
package frontier

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// Table is a set of keys, by their first byte.
type Table byte

const (
	urls    Table = 'u' // URL: Entry
	queues  Table = 'q' // host, 0, depth, serial: URL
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
)

// Store serves one goroutine at a time. After a failure its answers are empty,
// and Err and Commit return that failure.
type Store struct {
	dir   string
	db    *pebble.DB
	batch *pebble.Batch
	err   error

	hosts  map[string]*Host
	dirty  []*Host
	totals Counts
	serial int64
	seen   *seenFilter // nil unless the Store is for writing

	key, value []byte
}

// Open opens the Store in dir for writing, and creates it if need be.
func Open(dir string) (*Store, error) {
	s, err := open(dir, &pebble.Options{})
	if err != nil {
		return nil, err
	}
	s.seen = newSeenFilter()
	for url := range s.Scan(urls) {
		s.seen.add(string(url))
	}
	if s.err != nil {
		return nil, s.Close()
	}
	return s, nil
}

// View opens a Store that is not being written. It changes nothing on disk.
func View(dir string) (*Store, error) {
	return open(dir, &pebble.Options{ReadOnly: true, FS: unlocked{vfs.Default}})
}

// unlocked takes no lock, so that a reader cannot keep a crawl from starting.
type unlocked struct{ vfs.FS }

func (unlocked) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

// quiet drops Pebble's notes. Its failures also come back as errors.
type quiet struct{ pebble.Logger }

func (quiet) Infof(string, ...any)  {}
func (quiet) Errorf(string, ...any) {}

func open(dir string, opts *pebble.Options) (*Store, error) {
	opts.Logger, opts.FormatMajorVersion = quiet{pebble.DefaultLogger}, pebble.FormatTableFormatV6
	opts.CacheSize, opts.MemTableSize, opts.LBaseMaxBytes = 144<<20, 48<<20, 256<<20
	// New URLs fall all over the key space, so each compaction rewrites the level
	// below. Reads are few and have Bloom filters, so it can wait for many large
	// flushes: about four million URLs. Memtables count against the cache.
	opts.L0CompactionThreshold, opts.L0StopWritesThreshold, opts.L0CompactionFileThreshold = 48, 200, 2000
	opts.Experimental.ReadSamplingMultiplier = -1
	opts.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	s := &Store{dir: dir, hosts: map[string]*Host{}}
	db, err := pebble.Open(dir, opts)
	if s.fail(err) {
		return nil, s.err
	}
	s.db, s.batch = db, db.NewIndexedBatch()
	for name, value := range s.Scan(hosts) {
		h := &Host{Name: string(name)}
		s.decode(value, h.fields)
		s.hosts[h.Name] = h
		for state, n := range h.Counts {
			s.totals[state] += n
		}
	}
	if value, ok := s.Get(serials, ""); ok {
		s.decode(value, s.serialField)
	}
	if s.err != nil {
		return nil, s.Close()
	}
	return s, nil
}

func (s *Store) serialField(c *coder) { number(c, &s.serial) }

func (s *Store) fail(err error) bool {
	if err != nil && s.err == nil {
		s.err = fmt.Errorf("crawl state in %s: %w", s.dir, err)
	}
	return s.err != nil
}

// Err returns the first failure.
func (s *Store) Err() error { return s.err }

// Pending returns the size of what is not committed, which is all in memory.
func (s *Store) Pending() int { return s.batch.Len() }

// Commit makes every change durable, or none.
func (s *Store) Commit() error {
	for _, h := range s.dirty {
		s.Set(hosts, h.Name, s.encode(h.fields))
		h.dirty = false
	}
	s.dirty = s.dirty[:0]
	if s.err != nil || s.batch.Empty() {
		return s.err
	}
	s.Set(serials, "", s.encode(s.serialField))
	s.fail(s.batch.Commit(pebble.Sync))
	s.fail(s.batch.Close())
	s.batch = s.db.NewIndexedBatch()
	return s.err
}

// Close drops what is not committed, and returns Err.
func (s *Store) Close() error {
	s.fail(s.batch.Close())
	s.fail(s.db.Close())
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
		s.fail(errDamaged)
	}
	return !c.damaged
}
