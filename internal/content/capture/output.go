package capture

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/warcmill/warcmill/internal/content/watjson"
	"github.com/warcmill/warcmill/warc"
)

// Output writes the records of a WAT or WET file with exactly the version and
// the fields that Common Crawl gives them, since some consumers count header
// lines. A warc.Writer would complete a Draft with more, so each record is laid
// out here and copied.
type Output struct {
	Dst      *warc.Writer
	Filename string
	Started  bool // the warcinfo record is written

	sawCapture bool
	record     []byte
	reader     warc.Reader
}

// Start writes the file's own warcinfo record, with fields after the usual two.
func (o *Output) Start(fields ...string) error {
	now := time.Now()
	block := appendFields(nil, "Software-Info", "warcmill", "Extracted-Date", now.UTC().Format("Mon, 02 Jan 2006 15:04:05 GMT"))
	o.Started = true
	return o.Write(append(appendFields(block, fields...), "\r\n"...),
		"WARC-Type", string(warc.TypeWarcinfo),
		"WARC-Date", Date(now),
		"WARC-Filename", o.Filename,
		"WARC-Record-ID", NewID(),
		"Content-Type", "application/warc-fields")
}

// Write writes a record. Fields are names and values in turn; one with an empty
// value is left out.
func (o *Output) Write(block []byte, fields ...string) error {
	b := appendFields(append(o.record[:0], "WARC/1.0\r\n"...), fields...)
	b = fmt.Appendf(b, "Content-Length: %d\r\n\r\n", len(block))
	o.record = append(append(b, block...), "\r\n\r\n"...)
	o.reader.Reset(bytes.NewReader(o.record), nil)
	rec, err := o.reader.Next()
	if err == nil {
		_, err = o.Dst.Copy(rec)
	}
	return err
}

var lineBreaks = strings.NewReplacer("\r", "%0D", "\n", "%0A")

func appendFields(dst []byte, fields ...string) []byte {
	for ; len(fields) > 0; fields = fields[2:] {
		if fields[1] != "" {
			dst = append(dst, fields[0]+": "+lineBreaks.Replace(fields[1])+"\r\n"...)
		}
	}
	return dst
}

// NewID returns a value for WARC-Record-ID.
func NewID() string { return "<" + uuid.New().URN() + ">" }

// Date returns a value for WARC-Date, in whole seconds.
func Date(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// Admit refuses input that is itself WAT or WET, which would give an empty or a
// meaningless file. Once captures have come, any record is one among them.
func (o *Output) Admit(rec *warc.Record) error {
	switch t := rec.Type(); {
	case o.sawCapture || IsCapture(t) || t == warc.TypeRequest:
		o.sawCapture = true
	case IsWET(rec) || watjson.Holds(rec) && rec.Size() <= maxMetadata && new(watjson.Doc).Read(rec, false) == nil:
		return errors.New("the input is a WAT or WET file; these are derived from WARC or ARC files only")
	}
	return nil
}

// AsDamage marks a payload that is over a limit as damage, so that the caller
// reports it and goes on.
func AsDamage(rec *warc.Record, err error) error {
	if _, is := errors.AsType[*warc.DamageError](err); !is && errors.Is(err, warc.ErrTooLarge) {
		return &warc.DamageError{Offset: rec.Offset(), Err: err}
	}
	return err
}
