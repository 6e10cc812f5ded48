package warc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/warcmill/warcmill/internal/store/disk"
)

const openSuffix = ".open"

// openFile is a file that a FileWriter has not finished.
type openFile struct {
	path     string // without openSuffix
	warcinfo string
	users    int // guarded by FileWriter.mu
	size     atomic.Int64

	mu     sync.Mutex
	file   *os.File
	failed error // of a write; nothing more is appended
	unsafe error // the file may not hold what was written, so it keeps its suffix
}

// create starts the next file with its warcinfo record.
func (w *FileWriter) create(e *encoder) (*openFile, error) {
	f, err := w.claimName()
	if err != nil {
		return nil, err
	}
	defer e.clear()
	info, err := e.draft(NewWarcinfo(filepath.Base(f.path), w.opts.Info), "")
	if err == nil {
		_, err = f.append(e)
	}
	if err != nil {
		_ = f.file.Close()
		_ = os.Remove(f.file.Name())
		return nil, err
	}
	f.warcinfo = info.Header.Get(fieldID)
	return f, nil
}

// claimName creates a file whose name is free with and without the suffix.
// While the name with the suffix exists, no other FileWriter takes the one without.
func (w *FileWriter) claimName() (*openFile, error) {
	for tried := map[string]bool{}; ; {
		path := filepath.Join(w.dir, w.opts.Name(w.serial))
		w.serial++
		if tried[path] {
			return nil, &fs.PathError{Op: "create", Path: path, Err: fs.ErrExist}
		}
		tried[path] = true
		file, err := os.OpenFile(path+openSuffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		_, err = os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return &openFile{path: path, file: file}, nil
		}
		if err := errors.Join(err, file.Close(), os.Remove(file.Name())); err != nil {
			return nil, err
		}
	}
}

// append writes what e holds, whole or not at all.
func (f *openFile) append(e *encoder) (offset int64, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.failed != nil {
		return 0, f.failed
	}
	offset = f.size.Load()
	f.failed = e.writeTo(f.file)
	if f.failed != nil {
		f.unsafe = f.file.Truncate(offset)
		return 0, f.failed
	}
	f.size.Add(e.out.Size())
	return offset, nil
}

// sync remembers a failure, because a second sync would not repeat it.
func (f *openFile) sync() error {
	if f.unsafe == nil {
		f.unsafe = disk.SyncFile(f.file)
	}
	if f.unsafe != nil {
		return f.unsafe
	}
	return disk.SyncDirectory(filepath.Dir(f.path))
}

func (f *openFile) finish() error {
	if f.unsafe == nil {
		f.unsafe = disk.SyncFile(f.file)
	}
	err := f.file.Close()
	if f.unsafe != nil {
		err = f.unsafe
	}
	if err != nil {
		return fmt.Errorf("%s is left unfinished: %w", f.file.Name(), err)
	}
	if _, err := os.Lstat(f.path); err == nil {
		return &os.LinkError{Op: "rename", Old: f.file.Name(), New: f.path, Err: fs.ErrExist}
	}
	if err := os.Rename(f.file.Name(), f.path); err != nil {
		return err
	}
	return disk.SyncDirectory(filepath.Dir(f.path))
}
