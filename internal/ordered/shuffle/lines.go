package shuffle

import (
	"context"
	"io"
	"iter"
	"sync"

	"github.com/warcmill/warcmill/internal/store/disk"
)

// Lines sorts lines bytewise, on disk once they are many. It must be closed.
type Lines struct {
	config Config
	mu     sync.Mutex
	pairs  Sorter
}

// NewLines returns a Lines that keeps about memory bytes of lines out of tmpDir.
func NewLines(memory int64, tmpDir string) *Lines {
	s := &Lines{config: Config{Partitions: 1, Memory: max(memory, 64<<10), TmpDir: tmpDir}}
	s.pairs.Reset(s.config)
	return s
}

// Add copies a line. It is safe for concurrent use.
func (s *Lines) Add(line []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pairs.Add(line, nil)
}

// Drain yields the lines in order, each valid until the next. Lines that are
// added meanwhile are kept for the next Drain.
func (s *Lines) Drain(ctx context.Context) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		sorted := disk.NewSpool(s.config.TmpDir, 4<<20)
		defer sorted.Close()
		_, err := s.pairs.Finish(ctx, sorted)
		s.pairs.Reset(s.config)
		r := NewReader(sorted.Reader(), sorted.Size())
		for err == nil {
			var line []byte
			if line, _, err = r.Next(); err != nil {
				break
			}
			if !yield(line, nil) {
				return
			}
			err = ctx.Err()
		}
		if err != io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			yield(nil, err)
		}
	}
}

// Close releases the temporary file.
func (s *Lines) Close() { s.pairs.Close() }
