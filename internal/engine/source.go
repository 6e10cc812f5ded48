package engine

import (
	"io"

	"github.com/warcmill/warcmill/internal/rundir"
	"github.com/warcmill/warcmill/internal/store"
)

// source watches the bytes of one input go by. It remembers a failure to read
// them, which a job might otherwise pass off as damage.
type source struct {
	file  store.Reader
	label string
	task  *Task
	sum   rundir.Checksum
	// sought says that sum does not cover the file in order.
	sought bool
	// uncounted is for a second view of a file.
	uncounted bool
	err       error
}

// beforeWaiting lets out the rows so far, unless the run has ended.
func (t *Task) beforeWaiting() error {
	if err := t.ctx.Err(); err != nil || t.sink.lane == nil {
		return err
	}
	return t.sink.lane.flush()
}

func (s *source) Read(p []byte) (n int, err error) {
	t := s.task
	if s.err == nil {
		s.err = t.beforeWaiting()
	}
	if s.err != nil {
		return 0, s.err
	}
	t.worker.wait(func() { n, err = s.file.Read(p) })
	if !s.uncounted {
		_, _ = s.sum.Write(p[:n])
		t.worker.stage.run.Progress.bytesRead.Add(int64(n))
	}
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped one is a fault
		s.err = err
	}
	return n, err
}

func (s *source) Seek(offset int64, whence int) (int64, error) {
	s.sought = true
	return s.file.Seek(offset, whence)
}

// stamp describes the file once it has been read.
func (s *source) stamp(in *rundir.Input) {
	info := s.file.Info()
	if in.Size, in.Version = info.Size, info.Version; info.Size < 0 {
		in.Size = s.sum.Size
	}
	if !s.sought && s.sum.Size == in.Size {
		in.CRC32C = s.sum.CRC32C()
	}
}
