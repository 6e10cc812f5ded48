package frontier

import (
	"errors"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// A change is empty if its key is deleted, and otherwise isSet and the new value.
// This form is stored, and does not depend on Pebble's.
const isSet = 1

func (s *Store) writeJournal() error {
	for changes := s.batch.Reader(); ; {
		kind, key, value, ok, err := changes.Next()
		if !ok {
			return err
		}
		s.value = s.value[:0]
		if kind == pebble.InternalKeyKindSet {
			s.value = append(append(s.value, isSet), value...)
		}
		if err := s.Journal(key, s.value); err != nil {
			return err
		}
	}
}

// Dump gives write the changes that make an empty Store into this one.
func (s *Store) Dump(write func(key, change []byte) error) error {
	it, err := s.batch.NewIter(nil)
	if err != nil {
		return err
	}
	for more := it.First(); more && err == nil; more = it.Next() {
		s.value = append(append(s.value[:0], isSet), it.Value()...)
		err = write(it.Key(), s.value)
	}
	return errors.Join(err, it.Close())
}

// IsOutcome reports whether a key is needed to tell the fate of a URL. No two partitions
// of a crawl have the same such key.
func IsOutcome(key []byte) bool {
	return len(key) > 0 && (Table(key[0]) == urls || Table(key[0]) == hosts)
}

// Restore makes a new Store in dir of the changes that replay gives to apply, in order.
func Restore(dir string, replay func(apply func(key, change []byte) error) error) error {
	const batchSize = 1 << 20
	s := &Store{dir: dir, files: vfs.Default}
	if err := s.connect(false); err != nil {
		return err
	}
	batch := s.db.NewBatch()
	commit := func() error {
		defer batch.Reset()
		return s.guard.run(func() error { return batch.Commit(pebble.NoSync) })
	}
	err := replay(func(key, change []byte) (err error) {
		switch {
		case len(change) == 0:
			err = batch.Delete(key, nil)
		case change[0] == isSet:
			err = batch.Set(key, change[1:], nil)
		default:
			err = errBadEntry
		}
		if err != nil || batch.Len() < batchSize {
			return err
		}
		return commit()
	})
	if err == nil {
		err = commit()
	}
	return errors.Join(err, s.Close())
}
