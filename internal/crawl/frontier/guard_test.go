package frontier

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// addTwice makes two runs of one commit each, and returns how many of these succeeded.
// The second run flushes the first one's log.
func addTwice(dir string, files vfs.FS) (commits int64, err error) {
	for run := range 2 {
		s, err := open(&Store{dir: dir, files: files, seen: newSeenFilter()}, false)
		if err != nil {
			return commits, err
		}
		s.Add(Entry{URL: fmt.Sprint("http://a.test/", run)})
		if s.Commit() == nil {
			commits++
		}
		if err := s.Close(); err != nil {
			return commits, err
		}
	}
	return commits, nil
}

// From its nth write on, the disk fails. No n may end in a panic, an exit or a hang.
func TestEveryFailedWriteIsAnError(t *testing.T) {
	testenv.Slow(t)
	for n := int64(1); ; n++ {
		var writes atomic.Int64
		files := vfs.NewMem()
		failing := errorfs.Wrap(files, errorfs.InjectorFunc(func(op errorfs.Op) error {
			if op.Kind.ReadOrWrite() == errorfs.OpIsWrite && writes.Add(1) >= n {
				return syscall.EIO
			}
			return nil
		}))
		commits, err := addTwice("db", failing)
		if writes.Load() < n {
			if err != nil || n < 20 {
				t.Fatalf("%d writes without a failure gave %v", n, err)
			}
			return
		}
		if err == nil && commits != 2 || err != nil && (!errors.Is(err, syscall.EIO) || !strings.Contains(err.Error(), "repeat the command")) {
			t.Fatalf("write %d: %d commits and %v", n, commits, err)
		}
		s, err := open(&Store{dir: "db", files: files}, false)
		if err != nil || s.Totals().Sum() < commits {
			t.Fatalf("after write %d, %d commits are not all there: %v", n, commits, err)
		}
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
