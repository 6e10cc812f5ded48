package page

import (
	"errors"
	"iter"

	"github.com/warcmill/warcmill/internal/content/capture"
	"github.com/warcmill/warcmill/internal/content/charset"
	"github.com/warcmill/warcmill/internal/content/extract"
	"github.com/warcmill/warcmill/internal/content/pagemeta"
	"github.com/warcmill/warcmill/internal/content/watjson"
	"github.com/warcmill/warcmill/warc"
)

// ReaderOptions adjusts a Reader.
type ReaderOptions struct {
	// Need names the parts that will be read. Input that lacks one is refused.
	// Parts that are not named can still be read, but without [Language] the
	// crawler's label is not looked for.
	Need Need
}

// Reader reads the captures of a WARC, WAT or WET file. The records decide
// which it is, anew after each warcinfo record, so files can be concatenated.
// A Reader is not safe for concurrent use.
type Reader struct {
	need Need
	readState

	// Memory that is reused from page to page.
	decoder       charset.Decoder
	extractor     lazy[extract.Extractor]
	about         lazy[pagemeta.Extractor]
	doc, docAhead watjson.Doc
	links         linkStrings
	mainText      []byte
	// scansLinks says that all links of the last page were wanted, and not only its anchors.
	scansLinks bool
	// scansImageLinks says the same of its links with images.
	scansImageLinks bool
	anchors         []extract.Link
}

// lazy holds something large, which a page from FromRecord may never need.
type lazy[T any] struct{ value *T }

func (l *lazy[T]) get() *T {
	if l.value == nil {
		l.value = new(T)
	}
	return l.value
}

// readState is the part of a Reader that Reset clears.
type readState struct {
	src      *warc.Reader
	kind     Kind // 0 until a record shows it
	records  int64
	current  *Page
	unserved error
	marks    capture.Marks

	// The record or error that was met in place of a language label, for Next.
	ahead    *warc.Record
	aheadErr error
}

// NewReader returns a Reader of the pages in r. opts may be nil.
func NewReader(r *warc.Reader, opts *ReaderOptions) *Reader {
	reader := &Reader{readState: readState{src: r}}
	if opts != nil {
		reader.need = opts.Need
	}
	return reader
}

// Reset makes the Reader read src as if it were new, but keeps its options and
// buffers.
func (r *Reader) Reset(src *warc.Reader) {
	r.release()
	r.readState = readState{src: src}
}

// Records returns how many records of any type have been passed since the
// Reader was made or reset.
func (r *Reader) Records() int64 { return r.records }

// Next returns the next capture: a response of any status, a resource or a
// revisit, or the WAT or WET record of one. The previous page goes stale.
//
// Errors are those of [warc.Reader.Next]: io.EOF at the end, and after a
// [*warc.DamageError] it can be called again. A WAT record that does not parse
// is damage too. An [*UnservedError] is final.
func (r *Reader) Next() (*Page, error) {
	r.release()
	for r.unserved == nil {
		rec, err := r.nextRecord()
		if err != nil {
			return nil, err
		}
		r.records++
		if r.need&Truncation != 0 {
			r.marks.Note(rec)
		}
		p, err := r.open(rec)
		switch {
		case err != nil:
			return nil, err
		case r.kind != 0 && !r.kind.Serves(r.needOfKind()):
			r.unserved = &UnservedError{Kind: r.kind, Need: r.needOfKind()}
		case p != nil:
			p.reader, r.current = r, p
			if r.looksPast(rec) && p.kind != WET {
				p.label = r.findLabel(p)
				p.labelWasAhead = true
			}
			return p, nil
		}
	}
	return nil, r.unserved
}

// needOfKind leaves out what this file holds though others of its kind do not.
func (r *Reader) needOfKind() Need {
	if r.marks.Lacking {
		return r.need
	}
	return r.need &^ Truncation
}

// All iterates over what Next returns. It goes on after a [*warc.DamageError],
// and stops after any other error. It does not yield io.EOF.
func (r *Reader) All() iter.Seq2[*Page, error] { return capture.All(r.Next) }

func (r *Reader) release() {
	if p := r.current; p != nil {
		p.reader, p.text, p.document, r.current = nil, nil, nil, nil
		p.content.Release()
		r.extractor.get().EndPage()
		if p.linkScan.isDone || p.anchorScan.isDone || p.imageLinkScan.isDone {
			r.scansLinks, r.scansImageLinks = p.linkScan.isAsked, p.imageLinkScan.isAsked
		}
		p.anchorScan, p.linkScan, p.imageLinkScan = scan{}, scan{}, scan{}
	}
}

func (r *Reader) nextRecord() (*warc.Record, error) {
	rec, err := r.ahead, r.aheadErr
	if rec == nil && err == nil {
		return r.src.Next()
	}
	r.ahead, r.aheadErr = nil, nil
	return rec, err
}

// open returns the page in a record, or nil. In a WARC file, records that look
// like WAT or WET describe captures that it holds anyway, and are passed over.
func (r *Reader) open(rec *warc.Record) (*Page, error) {
	switch t := rec.Type(); {
	case capture.IsCapture(t):
		r.kind = WARC
		return r.openWARC(rec)
	case t == warc.TypeWarcinfo:
		r.kind = 0
	case t == warc.TypeRequest:
		r.kind = WARC
	case r.kind == WARC:
	case capture.IsWET(rec):
		r.kind = WET
		return &Page{kind: WET, rec: rec, url: rec.URL(), label: capture.WETLabel(rec)}, nil
	case watjson.Holds(rec):
		return r.openWAT(rec)
	}
	return nil, nil
}

func (r *Reader) openWARC(rec *warc.Record) (*Page, error) {
	rec, err := r.keepForLabel(rec)
	if err != nil {
		return nil, err
	}
	p := &Page{kind: WARC, rec: rec, url: rec.URL()}
	return p, p.content.Open(rec)
}

func (r *Reader) openWAT(rec *warc.Record) (*Page, error) {
	rec, err := r.keepForLabel(rec)
	if err != nil {
		return nil, err
	}
	err = r.doc.ReadCapture(rec, r.kind == WAT)
	if errors.Is(err, watjson.ErrForeign) {
		return nil, nil
	}
	r.kind = WAT
	if errors.Is(err, watjson.ErrNoCapture) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	head := newWATHead(&r.doc, rec)
	if head == nil {
		return nil, nil
	}
	return &Page{kind: WAT, rec: rec, url: head.URL, wat: head}, nil
}
