package wat

import (
	"errors"
	"fmt"
	"iter"

	"github.com/warcmill/warcmill/internal/content/capture"
	"github.com/warcmill/warcmill/internal/content/watjson"
	"github.com/warcmill/warcmill/warc"
)

// ErrNotWAT means that the input is an archive of another kind.
var ErrNotWAT = errors.New("not a WAT file")

// Reader reads the records of a WAT file.
type Reader struct {
	src   *warc.Reader
	doc   watjson.Doc
	isWAT bool // some record has shown it
	err   error
}

// NewReader returns a Reader of the WAT file in r.
func NewReader(r *warc.Reader) *Reader { return &Reader{src: r} }

// Next returns the description of the next record, of whatever type.
//
// Errors are those of [warc.Reader.Next]: io.EOF at the end, and after a
// [*warc.DamageError] it can be called again. JSON that does not parse is damage
// too. A record that is neither warcinfo nor WAT ends the input with [ErrNotWAT].
func (r *Reader) Next() (*Record, error) {
	for r.err == nil {
		rec, err := r.src.Next()
		if err != nil {
			return nil, err
		}
		if rec.Type() == warc.TypeWarcinfo {
			continue
		}
		err = watjson.ErrForeign
		if watjson.Holds(rec) {
			err = r.doc.Read(rec, r.isWAT)
		}
		switch {
		case err == nil:
			r.isWAT = true
			return decode(&r.doc, rec), nil
		case !errors.Is(err, watjson.ErrForeign):
			return nil, err
		}
		r.err = fmt.Errorf("%w: the %s record at offset %d has no WAT envelope", ErrNotWAT, rec.Type(), rec.Offset())
	}
	return nil, r.err
}

// All iterates over what Next returns. It goes on after a [*warc.DamageError],
// and stops after any other error. It does not yield io.EOF.
func (r *Reader) All() iter.Seq2[*Record, error] { return capture.All(r.Next) }
