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
	size  int64 // read so far
	// sum lets a repeated command know a file that was only touched. It is nil
	// if nothing is kept to resume from, or if the file is not read in order.
	sum *rundir.Checksum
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
		if s.size += int64(n); s.sum != nil {
			_, _ = s.sum.Write(p[:n])
		}
		t.worker.stage.run.Progress.bytesRead.Add(int64(n))
	}
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped one is a fault
		s.err = err
	}
	return n, err
}

func (s *source) Seek(offset int64, whence int) (int64, error) {
	s.sum = nil
	return s.file.Seek(offset, whence)
}

// stamp describes the file once it has been read.
func (s *source) stamp(in *rundir.Input) {
	info := s.file.Info()
	if in.Size, in.Version = info.Size, info.Version; info.Size < 0 {
		in.Size = s.size
	}
	if s.sum != nil && s.size == in.Size {
		in.CRC32C = s.sum.CRC32C()
	}
}
