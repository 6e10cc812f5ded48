package stringset

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func mustEqualSorted(t interface{ Fatalf(string, ...any) }, entries []string) *Set {
	s, err := Of(entries)
	want := slices.Compact(slices.Sorted(slices.Values(entries)))
	if err != nil || !slices.Equal(s.Strings(), want) {
		t.Fatalf("got %.50q, %v; want %.50q", s.Strings(), err, want)
	}
	for _, entry := range entries {
		_, hasLonger := slices.BinarySearch(want, entry+"a")
		if !s.Has(entry) || s.Has(entry+"a") != hasLonger {
			t.Fatalf("wrong about %.50q", entry)
		}
	}
	return s
}

func TestASetIsItsSortedEntries(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		entries := rapid.SliceOfN(rapid.StringMatching(`(a{62})?[ab\té]{0,9}`), 0, 300).Draw(t, "entries")
		mustEqualSorted(t, entries)
	})
}

func TestALargeSetIsExactAndCanBeStored(t *testing.T) {
	testenv.Slow(t)
	entries := []string{strings.Repeat("x", 3*chunkSize)}
	for i := range 100_000 {
		entries = append(entries, fmt.Sprintf("site-%d.example", i*7919%90_001))
	}
	s := mustEqualSorted(t, entries)
	passed := 0
	for i := range 100_000 {
		other := fmt.Sprintf("other-%d.example", i)
		if s.Has(other) {
			t.Fatalf("it has %s", other)
		}
		if s.sieve().MayHave(other) {
			passed++
		}
	}
	if passed == 0 || passed > 1000 {
		t.Errorf("%d of 100,000 others pass the sieve", passed)
	}

	var stored bytes.Buffer
	if _, err := s.WriteTo(&stored); err != nil {
		t.Fatal(err)
	}
	if sum, ok := StandIn(s.Short()); !ok || sum != fmt.Sprintf("%x", sha256.Sum256(stored.Bytes())) {
		t.Errorf("%q does not name what is stored", s.Short())
	}
	lines, err := ReadLines(&stored)
	if err != nil {
		t.Fatal(err)
	}
	if again, err := New(lines, lines); err != nil || !slices.Equal(again.Short(), Shorten(entries)) {
		t.Errorf("read again, it is %v, %v", again, err)
	}
}

func FuzzReadLines(f *testing.F) {
	f.Add("b\na\n\nab\x00\nb\r\nlast")
	f.Fuzz(func(t *testing.T, text string) {
		lines, err := ReadLines(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		s, err := New(lines)
		if err != nil || !slices.IsSorted(s.Strings()) {
			t.Fatalf("%q, %v", s.Strings(), err)
		}
	})
}
