package disk

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// SyncFile makes f durable. It is no error if the file system cannot sync.
func SyncFile(f *os.File) error {
	if err := f.Sync(); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}

// SyncDirectory makes the names in dir durable, where the system can.
func SyncDirectory(dir string) error {
	d, err := os.Open(dir)
	if errors.Is(err, fs.ErrPermission) {
		return nil // a directory may be writable and not readable
	} else if err != nil {
		return err
	}
	defer d.Close()
	if runtime.GOOS == "windows" {
		return nil // it has no such call
	}
	return SyncFile(d)
}
