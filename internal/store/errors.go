package store

import (
	"errors"
	"io/fs"
	"os"

	"github.com/warcmill/warcmill/internal/store/polite"
)

// ErrChanged means that an object changed while it was being read. What was
// read so far belongs to the old contents.
var ErrChanged = errors.New("the file changed while it was being read")

// ErrBlocked means that a server has stopped serving this client at all, so
// that other files from it should not be tried.
var ErrBlocked = polite.ErrBlocked

// failure names the operation and the object that err belongs to. It drops the
// paths that the operating system named, which may be temporary ones.
func failure(op, name string, err error) error {
	switch e := err.(type) { //nolint:errorlint // only the outermost layer is replaced
	case nil:
		return nil
	case *fs.PathError:
		err = e.Err
	case *os.LinkError:
		err = e.Err
	}
	return &fs.PathError{Op: op, Path: Redact(name), Err: err}
}
