package store

import (
	"errors"
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// Without privileges, an unnamed file can be linked only through /proc.
var checkProc = sync.OnceValue(func() error {
	_, err := os.Stat("/proc/self/fd")
	return err
})

// createUnnamed creates a file that vanishes with the process unless it is linked.
func createUnnamed(dir string) (*os.File, error) {
	if err := checkProc(); err != nil {
		return nil, err
	}
	return os.OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, 0o666)
}

func linkUnnamed(f *os.File, to string) error {
	from := "/proc/self/fd/" + strconv.Itoa(int(f.Fd()))
	return unix.Linkat(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.AT_SYMLINK_FOLLOW)
}

func renameIfAbsent(from, to string) error {
	err := unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
	if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return checkThenRename(from, to)
	}
	return err
}
