package inflate

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/iotest"
)

// salvage returns the offsets of the members that verify, and how often it met
// damage on the way.
func salvage(t *testing.T, z *Reader) (whole []int, damage int) {
	t.Helper()
	var out []byte
	for {
		err := z.NextMember()
		if errors.Is(err, io.EOF) {
			return whole, damage
		} else if err == nil {
			out, err = readMember(z, out[:0], 4000)
		}
		if err == nil {
			whole = append(whole, int(z.MemberOffset()))
			continue
		}
		damage++
		failedAt := z.MemberOffset()
		if err := z.Resync(); errors.Is(err, io.EOF) {
			return whole, damage
		} else if err != nil || z.Offset() <= failedAt {
			t.Fatalf("Resync from %d: %v at %d", failedAt, err, z.Offset())
		}
	}
}

func TestResyncLosesOnlyTheDamagedMember(t *testing.T) {
	good := compress(t, prose(seeded(1), 300), 6)
	var z Reader
	check := func(bad []byte) {
		t.Helper()
		third := len(good) + len(bad)
		for _, readSize := range []int{1, plenty} {
			z.Reset(&pieces{slices.Concat(good, bad, good, good), readSize}, 0)
			whole, damage := salvage(t, &z)
			if want := []int{0, third, third + len(good)}; !slices.Equal(whole, want) || damage == 0 {
				t.Fatalf("around %x: members at %v and %d errors, want %v", bad, whole, damage, want)
			}
		}
	}
	for _, level := range []int{gzip.NoCompression, 6} {
		victim := compress(t, prose(seeded(2), 500), level)
		for i := 1; i < len(victim); i++ {
			check(victim[:i])
			damaged := slices.Clone(victim)
			damaged[i] ^= 0x55
			if _, err := reference(damaged); err != nil {
				check(damaged)
			}
		}
	}
	for _, junk := range []string{"\x00\x00", "\x1f", "\x1f\x8b\x1f", magic + "\xff", magic + magic, "junk"} {
		check([]byte(junk))
	}
}

func TestResyncAfterReset(t *testing.T) {
	member := compress(t, prose(seeded(1), 300), 6)
	file := bytes.Repeat(member, 2)
	var z Reader
	for start := range len(file) {
		z.Reset(&pieces{file[start:], 1 + start%5}, int64(start))
		want, wantErr := (start+len(member)-1)/len(member)*len(member), error(nil)
		if want == len(file) {
			wantErr = io.EOF
		}
		if err := z.Resync(); !errors.Is(err, wantErr) || z.Offset() != int64(want) {
			t.Fatalf("from %d: %v at %d, want %v at %d", start, err, z.Offset(), wantErr, want)
		}
	}
}

func TestResyncSkipsWhatAVerifiedMemberHolds(t *testing.T) {
	inner := compress(t, []byte("inner"), 6)
	outer := compress(t, inner, gzip.NoCompression)
	var z Reader
	z.Reset(bytes.NewReader(slices.Concat(outer, inner)), 0)
	err := z.NextMember()
	_, readErr := readMember(&z, nil, 100)
	if err := errors.Join(err, readErr, z.Resync()); err != nil || z.Offset() != int64(len(outer)) {
		t.Errorf("%v at %d, want %d", err, z.Offset(), len(outer))
	}
}

func TestResyncAfterALongMemberOrLongJunk(t *testing.T) {
	filler := bytes.Repeat([]byte("filler"), 2*maxKept)
	long := compress(t, filler, gzip.NoCompression)
	good := compress(t, []byte("good"), 6)
	for _, bad := range [][]byte{long[:len(long)-1000], filler} {
		var z Reader
		z.Reset(bytes.NewReader(slices.Concat(bad, bytes.Repeat(good, 100))), 0)
		if whole, _ := salvage(t, &z); len(whole) != 100 || whole[0] != len(bad) {
			t.Errorf("members at %v, want 100 from %d", whole, len(bad))
		}
		if cap(z.in) > 5*maxKept {
			t.Errorf("held %d bytes", cap(z.in))
		}
	}
}

// Every header here starts a member that runs on to the end of the input.
func TestNestedHeadersTakeLinearWork(t *testing.T) {
	e := newEncoder()
	e.stored([]byte(plainHeader))
	file := append([]byte(plainHeader), bytes.Repeat(e.packed[len(plainHeader):], 20_000)...)
	var z Reader
	z.Reset(bytes.NewReader(file), 0)
	limit := (maxReplay + 1) * int64(len(file)+maxKept)
	var work int64
	for buf := make([]byte, len(file)); z.Resync() == nil && z.NextMember() == nil; {
		if _, err := z.Inflate(buf, 0); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatal(err)
		}
		if work += z.Offset() - z.MemberOffset(); work > limit {
			t.Fatalf("decoded %d bytes of an input of %d", work, len(file))
		}
	}
	if work < 2*int64(len(file)) {
		t.Errorf("decoded only %d bytes, so nothing was searched again", work)
	}
}

func TestResyncReportsSourceFailure(t *testing.T) {
	var z Reader
	z.Reset(io.MultiReader(bytes.NewReader([]byte("junk")), iotest.ErrReader(io.ErrUnexpectedEOF)), 0)
	if _, ok := errors.AsType[*SourceError](z.Resync()); !ok {
		t.Error("a failure to read was taken for the end")
	}
}

func FuzzResync(f *testing.F) {
	good := memberWithEveryField(f)
	f.Add(good[:len(good)-9], uint8(0))
	f.Add([]byte(plainHeader+"\x00\xff\xff\x00\x00"), uint8(200))
	f.Fuzz(func(t *testing.T, junk []byte, readSize uint8) {
		var z Reader
		z.Reset(&pieces{slices.Concat(junk, good, good), 1 + int(readSize)}, 0)
		whole, _ := salvage(t, &z)
		ok := slices.Equal(whole, []int{len(junk), len(junk) + len(good)})
		if bytes.Contains(junk, []byte(magic)) {
			ok = len(whole) > 0 // it may hold members, or make one out of what follows
		}
		if !ok {
			t.Errorf("members at %v, after %d bytes of junk", whole, len(junk))
		}
	})
}
