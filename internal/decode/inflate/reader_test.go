package inflate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func memberWithEveryField(t testing.TB) []byte {
	t.Helper()
	header := []byte(plainHeader + "\x03\x00xyz" + "name\x00" + "comment\x00")
	header[3] = flagExtra | flagName | flagComment | flagHeaderCRC
	header = binary.LittleEndian.AppendUint16(header, uint16(crc32.ChecksumIEEE(header)))
	return append(header, compress(t, []byte("hello"), 6)[len(plainHeader):]...)
}

func TestFraming(t *testing.T) {
	hello, full := string(compress(t, []byte("hello"), 6)), string(memberWithEveryField(t))
	named := func(size int) string {
		return magic + "\x08" + hello[4:10] + strings.Repeat("n", size) + "\x00" + hello[10:]
	}
	flip := func(s string, i int) string { return s[:i] + string([]byte{s[i] ^ 1}) + s[i+1:] }
	for name, c := range map[string]struct {
		file, want string
		err        error
	}{
		"empty":            {"", "", nil},
		"every field":      {hello + full, "hellohello", nil},
		"bad header CRC":   {flip(full, 13), "", ErrHeader},
		"longest name":     {named(maxHeaderString - 1), "hello", nil},
		"endless name":     {named(maxHeaderString), "", ErrHeader},
		"padding":          {hello + "\x00\x00\x00", "hello", nil},
		"only zeros":       {"\x00\x00\x00", "", ErrHeader},
		"a hole":           {hello + "\x00\x00\x00" + hello, "hello", ErrHeader},
		"one byte of junk": {hello + "\n", "hello", ErrHeader},
		"bad CRC":          {flip(hello, len(hello)-8), "hello", ErrChecksum},
		"bad length":       {flip(hello, len(hello)-1), "hello", ErrChecksum},
	} {
		for _, readSize := range []int{1, plenty} {
			if got, err := decode(&pieces{[]byte(c.file), readSize}, 100); string(got) != c.want || !errors.Is(err, c.err) {
				t.Errorf("%s: got %q and %v, want %q and %v", name, got, err, c.want, c.err)
			}
		}
	}
}

func TestOffsets(t *testing.T) {
	const origin = 5 << 30
	var members [][]byte
	for seed := range 30 {
		member, _ := randomMember(seeded(seed), seed*seed*40)
		members = append(members, member)
	}
	var z Reader
	for _, readSize := range []int{1, 7, 1000, plenty} {
		z.Reset(&pieces{slices.Concat(members...), readSize}, origin)
		start := int64(origin)
		for i, member := range members {
			err := z.NextMember()
			if err == nil {
				_, err = readMember(&z, nil, 5000)
			}
			end := start + int64(len(member))
			if err != nil || z.MemberOffset() != start || z.Offset() != end {
				t.Fatalf("member %d: %v at [%d, %d), want [%d, %d)", i, err, z.MemberOffset(), z.Offset(), start, end)
			}
			start = end
		}
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// On a pipe, the next member may be a long time coming.
func TestMemberEndsWithoutReadingOn(t *testing.T) {
	member, plain := randomMember(seeded(1), 3000)
	var z Reader
	z.Reset(io.MultiReader(&pieces{member, 1}, readerFunc(func([]byte) (int, error) {
		t.Error("read past the member")
		return 0, io.EOF
	})), 0)
	if err := z.NextMember(); err != nil {
		t.Fatal(err)
	}
	if n, err := z.Inflate(make([]byte, len(plain)), 0); n != len(plain) || !errors.Is(err, io.EOF) {
		t.Fatalf("a buffer of exactly %d bytes got %d and %v", len(plain), n, err)
	}
}

func TestSourceFailureIsNotDamage(t *testing.T) {
	member, _ := randomMember(seeded(1), 500)
	file := slices.Concat(member, memberWithEveryField(t), []byte{0, 0})
	for _, failure := range []error{errors.New("disk on fire"), io.ErrUnexpectedEOF} {
		for cut := range len(file) + 1 {
			_, err := decode(io.MultiReader(bytes.NewReader(file[:cut]), iotest.ErrReader(failure)), 1000)
			if _, ok := errors.AsType[*SourceError](err); !ok || !errors.Is(err, failure) {
				t.Fatalf("failing at %d: got %v", cut, err)
			}
		}
	}
}

func TestWrappedEOFIsNotACleanEnd(t *testing.T) {
	dropped := fmt.Errorf("connection lost: %w", io.EOF)
	_, err := decode(io.MultiReader(bytes.NewReader(memberWithEveryField(t)), iotest.ErrReader(dropped)), 10)
	if err == nil || errors.Is(err, io.EOF) || err.Error() != dropped.Error() {
		t.Errorf("got %v", err)
	}
}

func TestMisbehavingSources(t *testing.T) {
	for count, want := range map[int]error{0: io.ErrNoProgress, -1: errBadCount, 1 << 30: errBadCount} {
		if _, err := decode(readerFunc(func([]byte) (int, error) { return count, nil }), 10); !errors.Is(err, want) {
			t.Errorf("a source that returns %d: got %v, want %v", count, err, want)
		}
	}
	if got, err := decode(iotest.DataErrReader(bytes.NewReader(memberWithEveryField(t))), 10); string(got) != "hello" || err != nil {
		t.Errorf("data and EOF together: got %q and %v", got, err)
	}
}

func TestCallsOutOfOrder(t *testing.T) {
	member := memberWithEveryField(t)
	member[len(member)-1]++
	var z Reader
	z.Reset(bytes.NewReader(member), 0)
	inflate := func() error { _, err := z.Inflate(make([]byte, 10), 0); return err }
	got := []error{inflate(), z.NextMember(), z.NextMember(), inflate(), inflate(), z.NextMember()}
	if want := []error{errNoMember, nil, errUnfinished, ErrChecksum, ErrChecksum, ErrChecksum}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEarlierMembersAreOutOfReach(t *testing.T) {
	e := newEncoder()
	e.fixed()
	e.match(3, 1)
	e.endBlock()
	var z Reader
	z.Reset(bytes.NewReader(e.finish()), 0)
	if err := z.NextMember(); err != nil {
		t.Fatal(err)
	}
	if n, err := z.Inflate(make([]byte, 1000), 500); n != 500 || !errors.Is(err, ErrCorrupt) {
		t.Errorf("got %d and %v", n, err)
	}
}

// discard reads every member through buf, and returns the size of the output.
func discard(t testing.TB, z *Reader, buf []byte) (total int64) {
	for {
		err := z.NextMember()
		if errors.Is(err, io.EOF) {
			return total
		}
		for kept, n := 0, 0; err == nil; {
			n, err = z.Inflate(buf, kept)
			total += int64(n - kept)
			if err == nil {
				kept = copy(buf, buf[n-Window:])
			}
		}
		if !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
	}
}

// The trailer's length wraps at 4 GiB.
func TestHugeMemberInBoundedMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("inflates more than 4 GiB")
	}
	e := newEncoder()
	e.stored(noise(seeded(1), 1000))
	e.fixed()
	for range 4000 {
		e.match(258, 1000)
	}
	e.endBlock()
	e.stored(nil) // ends on a byte, so that the blocks can be repeated

	parts, crc, size := []io.Reader{strings.NewReader(plainHeader)}, uint32(0), int64(0)
	for ; size <= 1<<32; size += int64(len(e.plain)) {
		parts = append(parts, bytes.NewReader(e.packed[len(plainHeader):]))
		crc = crc32.Update(crc, crc32.IEEETable, e.plain)
	}
	end := binary.LittleEndian.AppendUint64([]byte{3, 0}, uint64(size)<<32|uint64(crc))

	var z Reader
	z.Reset(io.MultiReader(append(parts, bytes.NewReader(end))...), 0)
	if got := discard(t, &z, make([]byte, plenty)); got != size {
		t.Errorf("got %d bytes, want %d", got, size)
	}
	if limit := 5 * maxKept; cap(z.in) > limit || z.Offset() < 3*int64(limit) {
		t.Errorf("held %d bytes of an input of %d", cap(z.in), z.Offset())
	}
}

func TestReuseDoesNotAllocate(t *testing.T) {
	member, _ := randomMember(seeded(1), 50_000)
	file := bytes.Repeat(member, 20)
	var z Reader
	src, buf := new(bytes.Reader), make([]byte, plenty)
	if allocs := testing.AllocsPerRun(3, func() {
		src.Reset(file)
		z.Reset(src, 0)
		discard(t, &z, buf)
	}); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}
