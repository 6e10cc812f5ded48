package engine

import (
	"io"

	"github.com/warcmill/warcmill/internal/store"
)

// summingReader is a helper's view of a file. It takes the checksum of the bytes from..until
// as they pass, which spares the task from reading them again.
type summingReader struct {
	store.Reader
	offset      int64
	from, until int64
	sum         store.Checksum
}

func (r *summingReader) next() int64 { return r.from + r.sum.Size }

func (r *summingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if start, end := r.next()-r.offset, min(int64(n), r.until-r.offset); 0 <= start && start < end {
		_, _ = r.sum.Write(p[start:end])
	}
	r.offset += int64(n)
	return n, err
}

func (r *summingReader) Seek(offset int64, whence int) (_ int64, err error) {
	r.offset, err = r.Reader.Seek(offset, whence)
	return r.offset, err
}

// passOver counts and sums the file up to end. known is the checksum of the bytes from
// start on, as far as a helper has read them.
func (s *inputStream) passOver(start, end int64, known store.Checksum) error {
	if s.size == start && known.Size > 0 {
		if _, err := s.file.Seek(start+known.Size, io.SeekStart); err != nil {
			return err
		}
		s.size += known.Size
		s.attempt.noteBytesRead(known.Size)
		if s.sum != nil {
			s.sum.Append(known)
		}
	}
	_, err := io.Copy(io.Discard, io.LimitReader(s, end-s.size))
	return err
}
