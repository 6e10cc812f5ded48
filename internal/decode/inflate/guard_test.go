//go:build unix

package inflate

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// guarded returns memory that has an unreadable page on each side.
func guarded(t *testing.T, size int) []byte {
	t.Helper()
	page := os.Getpagesize()
	size = (size + page - 1) / page * page
	all, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(all) })
	inner := all[page : page+size : page+size]
	if err := unix.Mprotect(inner, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return inner
}

// inflateInPlace decodes in where it lies, as if it were the Reader's buffer.
func inflateInPlace(z *Reader, in, out []byte) (int, error) {
	z.Reset(nil, 0)
	z.in, z.srcErr = in, io.ErrUnexpectedEOF
	if err := z.NextMember(); err != nil {
		return 0, err
	}
	return z.Inflate(out, 0)
}

func TestFastLoopsStayInsideTheirBuffers(t *testing.T) {
	testenv.Slow(t)
	const size = 3000
	inPages, outPages := guarded(t, 4*size), guarded(t, 2*size)
	eachLoop(t, func(t *testing.T) {
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		var z Reader
		// check puts both buffers against the page after them, then the one before.
		check := func(member, plain []byte, room int) {
			for _, bufs := range [][2][]byte{
				{inPages[len(inPages)-len(member):], outPages[len(outPages)-room:]},
				{inPages[:len(member)], outPages[:room]},
			} {
				in, out := bufs[0], bufs[1]
				copy(in, member)
				n, err := inflateInPlace(&z, in, out)
				if plain != nil && (!bytes.HasPrefix(plain, out[:n]) || errors.Is(err, ErrCorrupt) || err == nil && n != room) {
					t.Fatalf("%d bytes in, room for %d: got %d and %v", len(in), room, n, err)
				}
			}
		}
		for seed := range 8 {
			rng := seeded(seed)
			member, plain := randomMember(rng, size)
			if seed == 0 {
				plain = prose(rng, size)
				member = compress(t, plain, 6)
			}
			for room := range len(plain) + outMargin + 2 {
				check(member, plain, room)
			}
			for cut := range len(member) {
				check(member[:cut], plain, 2*size)
				damaged := slices.Clone(member)
				damaged[cut] ^= byte(1 + rng.IntN(255))
				check(damaged, nil, rng.IntN(2*size))
			}
		}
	})
}
