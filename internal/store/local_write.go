package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/store/disk"
)

const temporaryPrefix, temporarySuffix = ".warcmill-", ".tmp"

// IsTemporary reports whether name is that of an unfinished object, as a killed
// process can leave behind. List yields these too, so that they can be removed.
func IsTemporary(name string) bool {
	base := filepath.Base(name)
	return strings.HasPrefix(base, temporaryPrefix) && strings.HasSuffix(base, temporarySuffix)
}

func temporaryName(dir string) string {
	return Join(dir, temporaryPrefix+rand.Text()+temporarySuffix)
}

func (l local) Create(ctx context.Context, name string) (Writer, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	w := &localWriter{ctx: ctx, backend: l, name: name, path: name}
	fi, err := os.Stat(name)
	switch {
	case err != nil:
	case fi.IsDir():
		return nil, errIsDir
	case !fi.Mode().IsRegular():
		// A pipe or a device is written to, never replaced.
		w.direct = true
		if w.file, err = openFile(ctx, name, os.O_WRONLY); err != nil {
			return nil, err
		}
		return w, nil
	default:
		if target, err := filepath.EvalSymlinks(name); err == nil {
			w.path = target
		}
	}
	if err := inDirectory(filepath.Dir(w.path), w.open); err != nil {
		return nil, err
	}
	return w, nil
}

type localWriter struct {
	ctx     context.Context
	backend local
	// path is name with symbolic links followed.
	name, path string
	file       *os.File
	// temporary is the file's present name; empty while it has none.
	temporary string
	direct    bool
	err       error
}

func (w *localWriter) open() (err error) {
	if !w.backend.noUnnamedFiles {
		w.file, err = createUnnamed(filepath.Dir(w.path))
		if err == nil {
			return nil
		}
	}
	temporary := temporaryName(filepath.Dir(w.path))
	w.file, err = os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		w.temporary = temporary
	}
	return err
}

func (w *localWriter) Write(p []byte) (n int, err error) {
	if w.err == nil {
		w.err = w.ctx.Err()
	}
	if w.err == nil {
		n, w.err = w.file.Write(p)
	}
	return n, failure("write", w.name, w.err)
}

func (w *localWriter) Commit() error  { return w.finish(w.placeIfAbsent) }
func (w *localWriter) Replace() error { return w.finish(w.placeOver) }

func (w *localWriter) finish(place func() error) error {
	defer w.Close()
	if w.err == nil {
		w.err = w.ctx.Err()
	}
	if w.err != nil || w.direct {
		return failure("write", w.name, w.err)
	}
	if err := w.flush(); err != nil {
		return failure("write", w.name, err)
	}
	return failure("write", w.name, publish(w.path, place))
}

func (w *localWriter) flush() error {
	if err := disk.SyncFile(w.file); err != nil || w.temporary == "" {
		return err
	}
	return w.file.Close() // Windows cannot rename an open file
}

func (w *localWriter) placeIfAbsent() error {
	if w.temporary == "" {
		err := w.linkUnnamed(w.path)
		if !linksUnsupported(err) {
			return err
		}
		if err := w.copyToNamed(); err != nil {
			return err
		}
	}
	err := w.backend.hardLink(w.temporary, w.path)
	if linksUnsupported(err) {
		return renameIfAbsent(w.temporary, w.path)
	}
	return err
}

func (w *localWriter) placeOver() error {
	if w.temporary == "" {
		// Only a rename replaces atomically, and it needs a name to start from.
		temporary := temporaryName(filepath.Dir(w.path))
		err := w.linkUnnamed(temporary)
		if err == nil {
			w.temporary = temporary
		} else if linksUnsupported(err) {
			err = w.copyToNamed()
		}
		if err != nil {
			return err
		}
	}
	return os.Rename(w.temporary, w.path)
}

func (w *localWriter) linkUnnamed(to string) error {
	if w.backend.noHardLinks {
		return errors.ErrUnsupported
	}
	return linkUnnamed(w.file, to)
}

// copyToNamed rescues the contents of an unnamed file that cannot be linked.
func (w *localWriter) copyToNamed() error {
	unnamed := w.file
	defer unnamed.Close()
	w.backend.noUnnamedFiles = true
	if err := w.open(); err != nil {
		return err
	}
	if _, err := unnamed.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if _, err := io.Copy(w.file, unnamed); err != nil {
		return err
	}
	return w.flush()
}

// linksUnsupported accepts most errors, because file systems refuse links with
// all sorts of errors. A real fault fails the fallback as well.
func linksUnsupported(err error) bool {
	return err != nil && !errors.Is(err, fs.ErrExist) && !errors.Is(err, fs.ErrNotExist) && !account.IsDiskFull(err)
}

func (w *localWriter) Close() error {
	w.err = fs.ErrClosed
	_ = w.file.Close() // the contents are synced or unwanted
	if w.temporary != "" {
		_ = os.Remove(w.temporary)
		w.temporary = ""
	}
	return nil
}

// checkThenRename is the last resort, where nothing refuses an existing name
// atomically: two writers at the same instant can both succeed.
func checkThenRename(from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return fs.ErrExist
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(from, to)
}

// publish runs place, which gives a file the name path, and makes that name
// durable. If another writer took the name first, its file is made durable too,
// since the caller will rely on it.
func publish(path string, place func() error) error {
	dir := filepath.Dir(path)
	err := inDirectory(dir, place)
	if err == nil || errors.Is(err, fs.ErrExist) {
		if err := disk.SyncDirectory(dir); err != nil {
			return err
		}
	}
	return err
}

// inDirectory runs do, and again after making dir if that is missing. Another
// process may remove dir at any moment while it looks empty.
func inDirectory(dir string, do func() error) error {
	err := do()
	const tries = 100
	for range tries {
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
		err = makeDirectory(dir)
		if err == nil {
			err = do()
		}
	}
	return err
}

// makeDirectory is os.MkdirAll, made durable.
func makeDirectory(dir string) error {
	parent := filepath.Dir(dir)
	err := os.Mkdir(dir, 0o777)
	if errors.Is(err, fs.ErrNotExist) && parent != dir {
		if err := makeDirectory(parent); err != nil {
			return err
		}
		err = os.Mkdir(dir, 0o777)
	}
	if errors.Is(err, fs.ErrExist) {
		if err := checkDirectory(dir); err != nil {
			return err
		}
	} else if err != nil {
		return err
	}
	return disk.SyncDirectory(parent)
}

// checkDirectory returns fs.ErrNotExist for a directory that has just been removed.
func checkDirectory(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil || info.IsDir() {
		return err
	}
	if target, err := os.Stat(dir); err != nil || !target.IsDir() {
		return fmt.Errorf("%s is not a directory", dir)
	}
	return nil
}
