package records

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/warcmill/warcmill/internal/account"
)

// MaxRecords is the most that a Selection holds, since it is kept in memory.
const MaxRecords = 10_000_000

// ErrTooMany means that more than MaxRecords were selected.
var ErrTooMany = errors.New("more than 10 million records are selected; take a part of them at a time, or read whole files")

// Selection is a set of records.
type Selection struct {
	// Locations are distinct, and in order of file and offset.
	Locations []Location
	// Origin says how they were chosen, as in "--url *.example.com".
	Origin string
}

// Select collects locations, up to their first error.
func Select(origin string, locations iter.Seq2[Location, error]) (*Selection, error) {
	s := &Selection{Origin: origin}
	shared := map[string]string{}
	share := func(text string) string {
		if _, known := shared[text]; !known {
			text = strings.Clone(text)
			shared[text] = text
		}
		return shared[text]
	}
	for l, err := range locations {
		if err != nil {
			return nil, err
		}
		// A list of links names each page many times over.
		if n := len(s.Locations); n > 0 && s.Locations[n-1] == l {
			continue
		} else if n == MaxRecords {
			return nil, ErrTooMany
		}
		// Copies, or each would keep its whole index line in memory.
		l.File, l.Languages, l.URL, l.Digest = share(l.File), share(l.Languages), strings.Clone(l.URL), strings.Clone(l.Digest)
		s.Locations = append(s.Locations, l)
	}
	return s, s.sort()
}

func (s *Selection) sort() error {
	slices.SortFunc(s.Locations, func(a, b Location) int {
		if order := Compare(a, b); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.URL, b.URL), strings.Compare(a.Digest, b.Digest), strings.Compare(a.Languages, b.Languages))
	})
	distinct := s.Locations[:0]
	for _, l := range s.Locations {
		if n := len(distinct); n == 0 || distinct[n-1].File != l.File || distinct[n-1].Offset != l.Offset {
			distinct = append(distinct, l)
			continue
		}
		same := &distinct[len(distinct)-1]
		if same.URL != "" && l.URL != "" && !sameURL(same.URL, l.URL) {
			err := fmt.Errorf("%s: offset %d is listed for both %q and %q", l.Label(), l.Offset, same.URL, l.URL)
			if l.Length == 0 {
				err = fmt.Errorf("%w: %w", err, errNotSeekable)
			}
			return err
		}
		same.Length, same.URL = max(same.Length, l.Length), cmp.Or(same.URL, l.URL)
		same.Digest, same.Languages = cmp.Or(same.Digest, l.Digest), cmp.Or(same.Languages, l.Languages)
	}
	s.Locations = distinct
	return nil
}

// ByFile yields the locations of each file.
func (s *Selection) ByFile() iter.Seq[[]Location] {
	return func(yield func([]Location) bool) {
		for rest := s.Locations; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].File == rest[0].File {
				n++
			}
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// Bytes adds up the lengths that are known.
func Bytes(locations []Location) (total int64) {
	const limit = 1 << 61 // a list may give any length
	for i := range locations {
		total = min(total+min(locations[i].Length, limit), limit)
	}
	return total
}

// Requests returns how many ranges hold the records.
func (s *Selection) Requests() (n int64) {
	for range spans(nil, s.Locations) {
		n++
	}
	return n
}

// Identity stands for a Selection where two are compared.
type Identity struct {
	Origin  string `json:"origin"`
	Records int64  `json:"records"`
	SHA256  string `json:"sha256"`
}

// Identity covers the locations. Their Origin is only for messages.
func (s *Selection) Identity() Identity {
	sum := sha256.New()
	s.write(sum)
	return Identity{s.Origin, int64(len(s.Locations)), fmt.Sprintf("%x", sum.Sum(nil))}
}

// Difference says how now differs from was, or is nil. Nil stands for whole files.
func Difference(was, now *Identity) error {
	describe := func(id *Identity) string {
		if id == nil {
			return "whole files"
		}
		return account.Count(id.Records, "record") + " (" + id.Origin + ")"
	}
	switch a, b := describe(was), describe(now); {
	case was == nil && now == nil, was != nil && now != nil && was.SHA256 == now.SHA256:
		return nil
	case a == b:
		return fmt.Errorf("the selection is still %s, but their files, offsets or digests have changed", a)
	default:
		return fmt.Errorf("the selection was %s and is now %s", a, b)
	}
}

// write gives each file by its label, which holds no secret. An error of w is
// for its owner to find.
func (s *Selection) write(w io.Writer) {
	var data []byte
	text := func(s string) { data = append(binary.AppendUvarint(data, uint64(len(s))), s...) }
	for locations := range s.ByFile() {
		text(locations[0].Label())
		data = binary.AppendUvarint(data, uint64(len(locations)))
		for _, l := range locations {
			data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(l.Offset)), uint64(l.Length))
			text(l.URL)
			text(l.Digest)
			text(l.Languages)
			_, _ = w.Write(data)
			data = data[:0]
		}
	}
}

// Encode returns the locations in a compact form, with files under their labels.
func (s *Selection) Encode() ([]byte, error) {
	var data bytes.Buffer
	w, err := zstd.NewWriter(&data, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithZeroFrames(true))
	if err != nil {
		return nil, err
	}
	s.write(w)
	err = w.Close()
	return data.Bytes(), err
}

// Decode undoes Encode, and requires the result to be the Selection that id stands for.
func Decode(data []byte, id Identity) (*Selection, error) {
	z, err := zstd.NewReader(bytes.NewReader(data), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer z.Close()
	r, s := bufio.NewReader(z), &Selection{Origin: id.Origin}
	number := func() (n uint64) {
		if err == nil {
			n, err = binary.ReadUvarint(r)
		}
		return n
	}
	text := func() string {
		const maxText = 16 << 20
		text := make([]byte, min(number(), maxText))
		if err == nil {
			_, err = io.ReadFull(r, text)
		}
		return string(text)
	}
	for err == nil && int64(len(s.Locations)) < id.Records {
		for file, n := text(), number(); n > 0 && err == nil; n-- {
			s.Locations = append(s.Locations, Location{file, int64(number()), int64(number()), text(), text(), text()})
		}
	}
	if err != nil || s.Identity() != id {
		return nil, errors.New("the list of selected records is damaged")
	}
	return s, nil
}
