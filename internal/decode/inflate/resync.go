package inflate

import (
	"bytes"
	"io"
)

// maxReplay bounds the input that is decoded again after a Resync, as a
// multiple of the input read. Without it, headers nested inside one another
// would take quadratic time.
const maxReplay = 16

// Resync moves to the next plausible gzip header, for NextMember to read, and
// returns io.EOF if there is none.
//
// A damaged member may have taken the members after it for its own data, so
// the search starts just after its first byte, or 2 MiB back if it is longer
// than that. A member whose checksum passed is not searched. Straight after
// Reset, the search starts at the first byte.
func (z *Reader) Resync() error {
	z.alignToByte()
	if z.err != nil || (z.state != atMember && z.state != pastTrailer) {
		z.rewind()
	}
	z.state = atMember
	z.err = z.findHeader()
	return z.err
}

// rewind goes back towards the member's second byte, as far as is allowed.
func (z *Reader) rewind() {
	here := z.Offset()
	z.furthest = max(z.furthest, here)
	allowance := maxReplay*(z.furthest-z.origin+maxKept) - z.replayed
	back := max(min(here-z.member-1, maxKept-8, allowance), 0) // 8 bytes may have been waiting as bits
	z.replayed += back
	z.pos -= int(back)
}

func (z *Reader) findHeader() error {
	for {
		i := bytes.Index(z.in[z.pos:], []byte(magic))
		if i < 0 {
			z.pos = max(z.pos, len(z.in)-len(magic)+1)
		} else {
			z.pos += i
		}
		z.member = z.Offset()
		if flags := z.pos + len(magic); i >= 0 && flags < len(z.in) {
			if z.in[flags]&flagsReserved == 0 {
				return nil
			}
			z.pos++
		} else if err := z.fill(); err != nil {
			z.pos = len(z.in)
			z.member = z.Offset()
			if exhausted(err) {
				return io.EOF
			}
			return err
		}
	}
}
