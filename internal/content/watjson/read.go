package watjson

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/warcmill/warcmill/internal/decode/lend"
	"github.com/warcmill/warcmill/warc"
)

// ErrForeign is the error for a crawler's own JSON metadata.
var ErrForeign = errors.New("JSON metadata is not WAT")

// Holds reports whether a record's header is that of a WAT record. Crawlers
// write JSON metadata records too, so only the block can tell for certain.
func Holds(rec *warc.Record) bool {
	const json = "application/json"
	if rec.Type() != warc.TypeMetadata {
		return false
	}
	label := rec.Header().Get("Content-Type")
	return len(label) >= len(json) && strings.EqualFold(label[:len(json)], json)
}

// Read parses the block of rec, which d borrows. A block that does not parse is
// damage if it starts like WAT or the file is known to be WAT, and is otherwise
// ErrForeign.
func (d *Doc) Read(rec *warc.Record, knownWAT bool) error { return d.read(rec, knownWAT, false) }

// ReadCapture is Read, but gives up with ErrNoCapture as soon as the JSON proves
// to describe a request, metadata or warcinfo record, as two in three do.
func (d *Doc) ReadCapture(rec *warc.Record, knownWAT bool) error { return d.read(rec, knownWAT, true) }

func (d *Doc) read(rec *warc.Record, knownWAT, capturesOnly bool) error {
	block, err := lend.Block(rec)
	if err == nil {
		err = d.parse(block, capturesOnly)
		if err == nil || errors.Is(err, ErrNoCapture) {
			return err
		}
		if !knownWAT && !startsLikeWAT(block) {
			return ErrForeign
		}
	} else if !errors.Is(err, warc.ErrTooLarge) {
		return err
	}
	return &warc.DamageError{Offset: rec.Offset(), Err: fmt.Errorf("WAT record: %w", err)}
}

func startsLikeWAT(block []byte) bool {
	start := block[:min(len(block), 32)]
	return bytes.Contains(start, []byte(`"Envelope"`)) || bytes.Contains(start, []byte(`"Container"`))
}
