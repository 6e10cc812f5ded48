// Package unpack presents a plain, gzip, zstd or bzip2 file as a window of
// decoded bytes that knows where the file's members (or frames) begin and end.
package unpack

import (
	"compress/bzip2"
	"errors"
	"io"
	"strings"

	"github.com/warcmill/warcmill/internal/decode/inflate"
)

// Format is a kind of compression.
type Format uint8

// The formats that Sniff tells apart.
const (
	Plain Format = iota
	Gzip
	Zstd
	Bzip2
)

// Sniff names the format that starts with the given bytes, of which it needs
// four unless the input is shorter.
func Sniff(first []byte) Format {
	begins := func(magic string) bool {
		n := min(len(first), len(magic))
		return n > 0 && strings.HasPrefix(magic, string(first[:n]))
	}
	switch {
	case begins("\x1f\x8b"):
		return Gzip
	case begins(ZstdMagic), begins(dictionaryMagic), isSkippable(first):
		return Zstd
	case begins("BZh") && (len(first) < 4 || '1' <= first[3] && first[3] <= '9'):
		return Bzip2
	}
	return Plain
}

// ErrMemberEnd means that the current member has ended and is verified.
var ErrMemberEnd = errors.New("end of member")

// codec follows the contract of inflate.Reader, except that Inflate may
// return before buf is full.
type codec interface {
	NextMember() error
	Inflate(buf []byte, n int) (int, error)
	Offset() int64
	MemberOffset() int64
	Resync() error
}

// Stream decodes a file member by member. A plain or bzip2 file is one member.
// Call Reset, then NextMember.
//
// Its errors are ErrMemberEnd, a *SourceError,
// or else damage, which stays until Resync. A cut is io.ErrUnexpectedEOF.
type Stream struct {
	window
	src    storedReader
	format Format
	codec  codec
	origin int64
	start  int64  // the decoded position of the current member
	marks  []mark // of the members with unread bytes, and always the current one
	err    error

	gzip  *inflate.Reader
	zstd  *zstdCodec
	whole wholeCodec
}

// mark ties the start of a member's output to its place in the file.
type mark struct{ position, offset int64 }

// Reset starts on r, whose next byte is at offset in its file, and reads the
// first bytes to find the format. The Stream keeps its buffers.
func (s *Stream) Reset(r io.Reader, offset int64) {
	s.window = window{buf: s.buf}
	s.src = storedReader{r: r}
	s.origin, s.start, s.err = offset, 0, ErrMemberEnd
	s.marks = append(s.marks[:0], mark{0, offset})
	s.format = Sniff(s.src.peek())
	switch s.format {
	case Gzip:
		if s.gzip == nil {
			s.gzip = new(inflate.Reader)
		}
		s.gzip.Reset(&s.src, offset)
		s.codec = s.gzip
	case Zstd:
		if s.zstd == nil {
			s.zstd = new(zstdCodec)
		}
		s.zstd.reset(&s.src, offset)
		s.codec = s.zstd
	case Bzip2:
		s.whole = wholeCodec{r: bzip2.NewReader(&s.src), src: &s.src, origin: offset}
		s.codec = &s.whole
	case Plain:
		s.whole = wholeCodec{r: &s.src, src: &s.src, origin: offset}
		s.codec = &s.whole
	}
}

// Format returns the format found by Reset.
func (s *Stream) Format() Format { return s.format }

// Err returns what follows the bytes decoded so far: nil if more of the member.
func (s *Stream) Err() error { return s.err }

// Fill decodes until n bytes are unread, or says why the member has no more.
func (s *Stream) Fill(n int) error {
	for s.end-s.pos < n {
		if s.err != nil {
			return s.err
		}
		history := 0
		if s.format == Gzip {
			history = int(min(s.base+int64(s.end)-s.start, inflate.Window))
		}
		buf := s.room(n, history)
		var err error
		s.end, err = s.codec.Inflate(buf, s.end)
		if errors.Is(err, io.EOF) {
			s.err = ErrMemberEnd
		} else if err != nil {
			s.err = s.src.classify(err)
		}
	}
	return nil
}

// NextMember follows ErrMemberEnd. It opens the next member, whose bytes come
// after those still unread. If there is none it returns io.EOF, and the last
// member stays current.
func (s *Stream) NextMember() error {
	err := s.codec.NextMember()
	if errors.Is(err, io.EOF) {
		return err
	}
	if err != nil {
		err = s.src.classify(err)
	}
	s.err = err
	s.start = s.base + int64(s.end)
	if s.pos == s.end {
		s.marks = s.marks[:0]
	} else if last := len(s.marks) - 1; s.marks[last].position == s.start {
		s.marks = s.marks[:last] // that member was empty
	}
	s.marks = append(s.marks, mark{s.start, s.codec.MemberOffset()})
	return s.err
}

// Resync follows damage. It drops the unread bytes and finds the next member,
// if any, for NextMember to open.
func (s *Stream) Resync() { s.resume(s.codec.Resync()) }

// ResyncAfter is Resync for a gzip member that should hold size bytes, among which
// are other gzip members. It passes over those.
func (s *Stream) ResyncAfter(size int64) { s.resume(s.gzip.ResyncAfter(size)) }

// resume takes the outcome of the search for a member.
func (s *Stream) resume(err error) {
	s.pos = s.end
	if err == nil || errors.Is(err, io.EOF) {
		s.err = ErrMemberEnd
	} else {
		s.err = s.src.classify(err)
	}
}

// MemberStart returns where the current member begins, as an index into Bytes.
// It is negative once some of the member is consumed.
func (s *Stream) MemberStart() int64 { return s.start - s.position() }

// Locate returns the file offset from which the first unread byte is reached,
// and how many decoded bytes lie between. The offset is the byte's own in a
// plain file, and that of its member in any other.
func (s *Stream) Locate() (offset, within int64) {
	here := s.position()
	if s.format == Plain {
		return s.origin + here, 0
	}
	for len(s.marks) > 1 && s.marks[1].position <= here {
		s.marks = s.marks[1:]
	}
	return s.marks[0].offset, here - s.marks[0].position
}

// Offset is the first result of Locate.
func (s *Stream) Offset() int64 {
	offset, _ := s.Locate()
	return offset
}

// MemberOffset returns where the current member starts in the file.
func (s *Stream) MemberOffset() int64 { return s.marks[len(s.marks)-1].offset }

// Consumed returns the file offset up to which input is used. After
// ErrMemberEnd in a compressed file, that is the member's end.
func (s *Stream) Consumed() int64 {
	if s.format == Plain {
		return s.Offset()
	}
	return s.codec.Offset()
}

// Read reads decoded bytes across members.
func (s *Stream) Read(p []byte) (int, error) {
	err := s.Fill(1)
	for errors.Is(err, ErrMemberEnd) {
		err = s.NextMember()
		if err == nil {
			err = s.Fill(1)
		}
	}
	n := copy(p, s.Bytes())
	s.Discard(n)
	return n, err
}

// wholeCodec presents a reader as a single member.
type wholeCodec struct {
	r      io.Reader
	src    *storedReader
	origin int64
	opened bool
}

func (c *wholeCodec) NextMember() error {
	if c.opened {
		return c.src.classify(io.EOF)
	}
	c.opened = true
	return nil
}

func (c *wholeCodec) Inflate(buf []byte, n int) (int, error) {
	read, err := c.r.Read(buf[n:])
	if errors.Is(err, io.EOF) {
		err = c.src.classify(err)
	}
	return n + read, err
}

func (c *wholeCodec) Offset() int64       { return c.origin + c.src.served }
func (c *wholeCodec) MemberOffset() int64 { return c.origin }
func (c *wholeCodec) Resync() error       { return io.EOF }
