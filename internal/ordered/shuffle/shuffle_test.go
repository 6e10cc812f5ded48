package shuffle

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func concatenate(dst, a, b []byte) []byte { return append(append(dst, a...), b...) }

func segmentOf(data []byte, size int64) Segment {
	return Segment{Size: size, Open: func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(data)), nil
	}}
}

func randomKey(r *rand.Rand) string {
	prefix := []string{"", "\x00", "shared prefix of some length ", strings.Repeat("x", 300)}[r.IntN(4)]
	return prefix + fmt.Sprint(r.IntN(1<<r.IntN(14))) + strings.Repeat("\x00", r.IntN(3))
}

// Concatenation shows both a lost value and a change of order.
func TestShuffleAgreesWithAMap(t *testing.T) {
	testenv.Slow(t)
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 0))
		config := Config{Partitions: 1 + r.IntN(5), Memory: []int64{400 << 10, 64 << 20}[seed/2%2], TmpDir: t.TempDir()}
		if seed%2 == 0 {
			config.Merge = concatenate
		}
		want := map[string][]byte{}
		segments := make([][]Segment, config.Partitions)
		var sorter Sorter
		for task := range 1 + r.IntN(9) {
			sorter.Reset(config)
			for i := range r.IntN(20000) {
				key, value := randomKey(r), fmt.Appendf(nil, "%d.%d,", task, i)
				if r.IntN(9000) == 0 {
					value = bytes.Repeat(value, 60000)
				}
				want[key] = append(want[key], value...)
				if err := sorter.Add([]byte(key), value); err != nil {
					t.Fatal(err)
				}
			}
			var file bytes.Buffer
			offsets, err := sorter.Finish(t.Context(), &file)
			if err != nil {
				t.Fatal(err)
			}
			for p := range segments {
				segments[p] = append(segments[p], segmentOf(file.Bytes()[offsets[p]:], offsets[p+1]-offsets[p]))
			}
		}
		got := map[string][]byte{}
		for _, partition := range segments {
			readPartition(t, partition, config, got)
		}
		if !maps.EqualFunc(got, want, bytes.Equal) {
			t.Fatalf("seed %d: got %d keys, want %d, or their values differ", seed, len(got), len(want))
		}
	}
}

func readPartition(t *testing.T, segments []Segment, config Config, into map[string][]byte) {
	t.Helper()
	stream, err := Gather(t.Context(), segments, config)
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	var keys []string
	for stream.NextKey() {
		key := string(stream.Key())
		if _, seen := into[key]; seen {
			t.Fatalf("key %q comes twice", key)
		}
		keys = append(keys, key)
		for n := 0; stream.NextValue(); n++ {
			if n > 0 && config.Merge != nil {
				t.Fatalf("key %q has several values after merging", key)
			}
			into[key] = append(into[key], stream.Value()...)
		}
	}
	if stream.Err() != nil || !slices.IsSorted(keys) {
		t.Fatalf("error %v, sorted %v", stream.Err(), slices.IsSorted(keys))
	}
}

func TestEveryCutAndFlippedByteIsNoticed(t *testing.T) {
	var file bytes.Buffer
	w := NewWriter(&file)
	for i := range 3 {
		if err := errors.Join(w.Add(fmt.Append(nil, i), []byte("value")), w.Flush()); err != nil {
			t.Fatal(err)
		}
	}
	config := Config{Memory: 1 << 20, TmpDir: t.TempDir()}
	for i := range file.Len() {
		flipped := bytes.Clone(file.Bytes())
		flipped[i] ^= 4
		for _, data := range [][]byte{flipped, file.Bytes()[:i]} {
			stream, err := Gather(t.Context(), []Segment{segmentOf(data, w.Size())}, config)
			if err == nil {
				for stream.NextKey() {
					stream.NextValue()
				}
				err = stream.Err()
				stream.Close()
			}
			if !errors.Is(err, ErrCorrupt) {
				t.Fatalf("byte %d of %d: got %v", i, len(data), err)
			}
		}
	}
}

// XXH64 of "a" is d24ec4f1a98c6e5b, and 0xa98c6e5b / 2^32 is 0.6622.
func TestPartitionsAreFixed(t *testing.T) {
	if got := partitionOf(xxhash.Sum64String("a"), 1000); got != 662 {
		t.Errorf("got partition %d", got)
	}
}

func BenchmarkDistinctKeys(b *testing.B) {
	var sorter Sorter
	sorter.Reset(Config{Partitions: 4, Memory: 64 << 20, TmpDir: b.TempDir(), Merge: concatenate})
	var key []byte
	for i := range b.N {
		key = fmt.Appendf(key[:0], "link text %d", uint32(i)*2654435761)
		if err := sorter.Add(key, []byte{1}); err != nil {
			b.Fatal(err)
		}
	}
	if _, err := sorter.Finish(b.Context(), io.Discard); err != nil {
		b.Fatal(err)
	}
}
