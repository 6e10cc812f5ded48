package fulltext

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ncruces/go-sqlite3/vfs"
)

// scratch is the file system of one Writer. Its files have no names where the system
// allows that, so a process that is killed leaves none behind.
type scratch struct {
	dir string
	// files go by the names that SQLite has for them.
	files map[string]*scratchFile
	// failure is the cause of the first fault, such as a full disk, which SQLite does not pass on.
	failure error
}

func newScratch(dir string) *scratch {
	s := &scratch{dir: dir, files: map[string]*scratchFile{}}
	vfs.Register(s.name(), s)
	return s
}

func (s *scratch) name() string { return fmt.Sprintf("scratch%p", s) }

func (s *scratch) note(err error) error {
	if s.failure == nil && !errors.Is(err, io.EOF) {
		s.failure = err
	}
	return err
}

func (s *scratch) explain(err error) error {
	if s.failure != nil {
		return s.failure
	}
	return err
}

func (s *scratch) close() (err error) {
	vfs.Unregister(s.name())
	for _, f := range s.files {
		err = errors.Join(err, f.File.Close())
		if f.hasName {
			err = errors.Join(err, os.Remove(f.Name()))
		}
	}
	clear(s.files)
	return err
}

func (s *scratch) create(name string) (*scratchFile, error) {
	file, err := os.CreateTemp(s.dir, "warcmill-index-")
	if err != nil {
		return nil, s.note(err)
	}
	if name == "" || s.files[name] != nil {
		name = fmt.Sprint(len(s.files))
	}
	err = os.Remove(file.Name())
	s.files[name] = &scratchFile{File: file, scratch: s, hasName: err != nil}
	return s.files[name], nil
}

func (s *scratch) Open(name string, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	file, err := s.create(name)
	if err != nil {
		return nil, flags, err
	}
	return file, flags, nil
}

func (*scratch) Delete(string, bool) error                   { return nil }
func (*scratch) Access(string, vfs.AccessFlag) (bool, error) { return false, nil }
func (*scratch) FullPathname(name string) (string, error)    { return name, nil }

// A scratchFile stays open until its scratch is closed. Nobody shares it, so it needs no locks.
type scratchFile struct {
	*os.File
	scratch *scratch
	hasName bool
}

func (f *scratchFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(p, offset)
	return n, f.scratch.note(err)
}

func (f *scratchFile) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(p, offset)
	return n, f.scratch.note(err)
}

func (f *scratchFile) Size() (int64, error) { return f.Seek(0, io.SeekEnd) }

func (*scratchFile) Close() error                                    { return nil }
func (*scratchFile) Sync(vfs.SyncFlag) error                         { return nil }
func (*scratchFile) Lock(vfs.LockLevel) error                        { return nil }
func (*scratchFile) Unlock(vfs.LockLevel) error                      { return nil }
func (*scratchFile) CheckReservedLock() (bool, error)                { return false, nil }
func (*scratchFile) SectorSize() int                                 { return 0 }
func (*scratchFile) DeviceCharacteristics() vfs.DeviceCharacteristic { return 0 }
