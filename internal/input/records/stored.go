package records

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/warcmill/warcmill/internal/decode/unpack"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/warc"
)

const offsetHint = "offsets count compressed bytes from the start of the file"

// Stored is the bytes at a location, as they are in the file.
type Stored struct {
	// Location has the record's true Length once it has passed its checks.
	Location
	// Index is the place of the location among those asked for.
	Index int
	// Info describes the file, if it could be read.
	Info store.Info
	// MaxBodySize may be set for warc.ReaderOptions.
	MaxBodySize int64
	// IsJoined says that Resolved has given a record that is not the stored one.
	IsJoined bool

	original *Stored

	span *span
	data *io.SectionReader
	err  error
	// dictionary is the zstd frame without which data cannot be decoded.
	dictionary []byte
}

// Record returns the record once it has passed its checks, by way of r. One that
// fails them is fetched once more, in case it was garbled on its way.
func (s *Stored) Record(ctx context.Context, r *warc.Reader) (*warc.Record, error) {
	if s.err != nil {
		return nil, s.err
	}
	for mayRetry := !store.IsLocal(s.File); ; {
		if err := s.loadDictionary(ctx); err != nil {
			return nil, err
		}
		rec, fault := s.check(r)
		length := s.end() - s.Offset
		switch {
		case fault == nil:
			return rec, nil
		case s.Length == 0 && s.mayGoOn() && isCut(fault):
			length = s.data.Size() * 8
		case mayRetry:
			mayRetry, length = false, max(length, s.data.Size())
		default:
			return nil, &BadRecordError{s.Location, s.explain(fault)}
		}
		var err error
		if s.data, s.Info, err = s.span.load(ctx, s.Offset, length); err != nil {
			return nil, err
		}
	}
}

// rewind makes r read the record from its start.
func (s *Stored) rewind(r *warc.Reader) {
	var src io.Reader = s.Bytes()
	if len(s.dictionary) > 0 {
		src = io.MultiReader(bytes.NewReader(s.dictionary), src)
	}
	r.Reset(src, &warc.ReaderOptions{Offset: s.Offset - int64(len(s.dictionary)), TempDir: s.span.fetcher.TmpDir, MaxBodySize: s.MaxBodySize})
}

// Bytes reads the record as it is stored, once Record has succeeded.
func (s *Stored) Bytes() *io.SectionReader { return io.NewSectionReader(s.data, 0, s.data.Size()) }

// Packing returns how the record is compressed.
func (s *Stored) Packing() unpack.Format { return unpack.Sniff(s.head(4)) }

func (s *Stored) head(n int) []byte {
	head := make([]byte, n)
	n, _ = s.data.ReadAt(head, 0) // a failure shows when the record is read
	return head[:n]
}

// mayGoOn reports whether the file has more bytes than were read.
func (s *Stored) mayGoOn() bool {
	if s.Info.Size < 0 {
		return s.data.Size() >= firstGuess && s.data.Size()%firstGuess == 0
	}
	return s.Offset+s.data.Size() < s.Info.Size
}

func isCut(fault error) bool { return errors.Is(fault, io.ErrUnexpectedEOF) }

func (s *Stored) explain(fault error) error {
	if damage, ok := errors.AsType[*warc.DamageError](fault); ok {
		fault = damage.Err
	}
	switch {
	case s.data.Size() == 0 && s.Info.Size >= 0:
		return fmt.Errorf("it is past the end of the file, which has %d bytes; %s", s.Info.Size, offsetHint)
	case isCut(fault) && s.Length > 0 && s.data.Size() == s.Length && s.mayGoOn():
		return fmt.Errorf("the record does not end within its length of %d; lengths and %s", s.Length, offsetHint)
	}
	return fault
}

// loadDictionary gets the first frame of a zstd file, if the record needs it.
func (s *Stored) loadDictionary(ctx context.Context) error {
	var frame zstd.Header
	if s.Packing() != unpack.Zstd || frame.Decode(s.head(zstd.HeaderMaxSize+4)) != nil || frame.DictionaryID == 0 {
		return nil
	}
	file := s.span.archiveFile
	file.mu.Lock()
	defer file.mu.Unlock()
	if file.dictionary == nil {
		start, err := s.readStart(ctx, 8)
		if err != nil || unpack.DictionarySize(start) == 0 {
			return err // without it, the reader says what is missing
		}
		if file.dictionary, err = s.readStart(ctx, unpack.DictionarySize(start)); err != nil {
			return err
		}
	}
	if int64(len(file.dictionary)) <= s.Offset {
		s.dictionary = file.dictionary
	}
	return nil
}

func (s *Stored) readStart(ctx context.Context, length int64) ([]byte, error) {
	data, _, err := s.span.load(ctx, 0, length)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(data)
}
