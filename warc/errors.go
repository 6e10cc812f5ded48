package warc

import (
	"errors"
	"fmt"
	"io"

	"github.com/warcmill/warcmill/internal/account"
)

var (
	// ErrNotArchive means that the input is empty or of some other kind. The
	// error that wraps it says what the input looks like.
	ErrNotArchive = errNotArchive

	// ErrNotHTTP means that a record's block is not the HTTP message asked for.
	ErrNotHTTP = errors.New("record holds no such HTTP message")

	// ErrStale means that a block was read after its Reader had moved past it.
	ErrStale = errors.New("the reader has moved past this data; call Keep first")

	// ErrTooLarge is wrapped by every error that reports a limit.
	ErrTooLarge = errors.New("exceeds the limit")
)

// DamageError reports input that is not a whole record. The Reader that
// returned it resumes at the next whole record.
type DamageError struct {
	// Offset is where the damaged record or gzip member starts in the file.
	Offset int64
	// Err is the cause. It wraps io.ErrUnexpectedEOF if the input is cut short.
	Err error
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("damage at offset %d: %v", e.Offset, e.Err)
}

// Unwrap returns the cause.
func (e *DamageError) Unwrap() error { return e.Err }

var (
	errCut         = fmt.Errorf("record is cut short: %w", io.ErrUnexpectedEOF)
	errInterrupted = errors.New("record is cut short by the start of another")
	errWrongLength = errors.New("record does not end where its length says")
	errAltered     = errors.New("record matches neither its length nor its digest")
	errNoLength    = errors.New("record header has no valid length")
	errLongHeader  = fmt.Errorf("record header %w of %d MiB", ErrTooLarge, maxHeader>>20)
)

var errNotArchive = account.Isolated(errors.New("not a WARC or ARC file"))
