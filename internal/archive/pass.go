// Package archive does the work of the commands that look into, verify, cut
// and convert archives.
package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync/atomic"

	"github.com/warcmill/warcmill/internal/filter"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/warc"
)

// maxInMemory is the largest block that a warc.Reader verifies before it hands
// the record out, and lets be read twice.
const maxInMemory = 8 << 20

// Pass is one reading of some files.
type Pass struct {
	Opener *input.Opener
	Files  []input.File
	// Workers is the number of cores to use, and Connections the number of
	// remote files to read at once, or 0 for four per worker.
	Workers, Connections int
	// Filter chooses captures, and Types the records of those. Nil keeps all.
	Filter *filter.Filter
	Types  []warc.Type
	// Strict makes damage a failure.
	Strict bool
	// OnDamage, OnFailure and OnNotice are called from any goroutine. OnFailure
	// is told of the files that fail while the others go on.
	OnDamage  func(file string, offset int64, cause string)
	OnFailure func(error)
	OnNotice  func(string)

	Counts Counts
}

// Counts can be read while a Pass is under way.
type Counts struct {
	// Files counts those that were read, and Skipped those whose output exists.
	Files, Skipped, Failed atomic.Int64
	// Bytes counts stored bytes read.
	Bytes atomic.Int64
	// Records counts whole records, and Chosen those that were wanted.
	Records, Chosen              atomic.Int64
	Damaged, Digests, Deviations atomic.Int64
	// Habits counts the files that Check finds to have each of [Habits].
	Habits [len(Habits)]atomic.Int64
}

// errEnough ends the reading of a file early, and well.
var errEnough = errors.New("nothing more is wanted from this file")

// reading is a Pass over one file.
type reading struct {
	*Pass
	file input.File
	// magic is the file's first bytes, once a record has been read.
	magic []byte
	// onDamage takes the place of Pass.OnDamage, if it is set.
	onDamage func(*warc.DamageError) error
	// settled is the latest damage, which a record gives again when it is finished.
	settled *warc.DamageError
	// allWarcinfo exempts warcinfo records from the filter.
	allWarcinfo bool
}

// eachChosen gives use the records that pass the filter, in order.
func (r *reading) eachChosen(ctx context.Context, use func(*warc.Record) error) error {
	emit := func(rec *warc.Record) error {
		if r.Types != nil && !slices.Contains(r.Types, rec.Type()) {
			return nil
		}
		return use(rec)
	}
	if r.Filter == nil {
		return r.each(ctx, emit)
	}
	c := chooser{filter: r.Filter, allWarcinfo: r.allWarcinfo, emit: func(rec *warc.Record) error { return r.settle(emit(rec)) }}
	if err := r.each(ctx, c.add); err != nil {
		return err
	}
	if err := c.finish(); !errors.Is(err, errEnough) {
		return err
	}
	return nil
}

// each gives use every record, and goes on after damage, be it found by the
// reader or by use.
func (r *reading) each(ctx context.Context, use func(*warc.Record) error) error {
	src, err := r.Opener.Open(ctx, r.file)
	if err != nil {
		return err
	}
	defer src.Close()
	for rec, err := range warc.NewReader(&countedFile{src, r}, &warc.ReaderOptions{TempDir: r.Opener.TmpDir}).All() {
		if err == nil {
			if err = use(rec); err == nil {
				_, err = rec.Finish()
			}
			if err == nil || errors.Is(err, errEnough) {
				r.Counts.Records.Add(1)
			}
		}
		if errors.Is(err, errEnough) {
			break
		} else if err = r.settle(err); err != nil {
			return err
		}
	}
	return nil
}

// settle reports damage, and returns any error that ends the file.
func (r *reading) settle(err error) error {
	damage, ok := errors.AsType[*warc.DamageError](err)
	if !ok {
		return err
	}
	if damage == r.settled {
		return nil
	}
	if r.settled = damage; r.onDamage != nil {
		return r.onDamage(damage)
	}
	r.Counts.Damaged.Add(1)
	if r.Strict {
		return strictError(damage.Offset, damage.Err.Error())
	}
	r.OnDamage(r.file.Label(), damage.Offset, fmt.Sprintf("%.500s", damage.Err))
	return nil
}

func strictError(offset int64, cause string) error {
	return fmt.Errorf("damage at offset %d: %.500s (--strict)", offset, cause)
}

// countedFile counts what is read. It can seek, as a WACZ file needs.
type countedFile struct {
	store.Reader
	reading *reading
}

func (s *countedFile) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	r := s.reading
	r.magic = append(r.magic, p[:min(n, magicSize-len(r.magic))]...)
	r.Counts.Bytes.Add(int64(n))
	return n, err
}

const (
	magicSize = 4
	zipMagic  = "PK\x03\x04"
)

// named puts the file's name in err, unless it is there or beside the point.
func named(f input.File, err error) error {
	_, ofOutput := errors.AsType[outputError](err)
	pathErr, hasPath := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil, ofOutput:
		return err
	case hasPath && pathErr.Path == f.Label():
		return pathErr
	case f.Name == input.Stdin:
		return fmt.Errorf("standard input: %w", err)
	}
	return fmt.Errorf("%s: %w", f.Label(), err)
}
