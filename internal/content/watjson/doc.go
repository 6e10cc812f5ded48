// Package watjson reads the JSON of a WAT record. One pass checks the whole
// text and notes where its parts lie; nothing is copied or decoded until it is
// asked for. General JSON libraries are slower than inflating the record.
package watjson

import (
	"errors"
	"fmt"
	"math"
)

// ErrNoEnvelope is the error for well-formed JSON that describes no record.
var ErrNoEnvelope = errors.New("JSON has no WAT envelope")

// ErrNoCapture is how ReadCapture declines a record.
var ErrNoCapture = errors.New("WAT record describes no capture")

var (
	errTooDeep = fmt.Errorf("JSON is nested more than %d levels deep", maxDepth)
	errTooLong = errors.New("JSON is longer than 2 GiB")
)

// Doc locates the parts of one record's JSON. It can be reused.
type Doc struct {
	Text []byte // all of the JSON

	Container  Value
	WARCHeader Value // one of WARCHeader and ARCHeader is set
	ARCHeader  Value

	Message      Value // the request or status line
	HTTPHeader   Value
	EntityLength Value
	EntityDigest Value

	Info     Value // the fields of a warcinfo record, as an object
	Metadata Value // those of a metadata record, as a list of names and values

	HasHTML   bool
	Title     Value
	Base      Value
	Charset   Value // only in files that warcmill derived
	Metas     Value
	HeadLinks []Link // link and script elements
	Links     []Link

	capturesOnly bool
}

// Parse checks block and points d at it.
func (d *Doc) Parse(block []byte) error { return d.parse(block, false) }

func (d *Doc) parse(block []byte, capturesOnly bool) error {
	*d = Doc{Text: block, HeadLinks: d.HeadLinks[:0], Links: d.Links[:0], capturesOnly: capturesOnly}
	if len(block) > math.MaxInt32 {
		return errTooLong
	}
	s := &scanner{b: block}
	for more := s.open('{'); more; more = s.next('}') {
		switch string(s.name()) {
		case "Container":
			d.Container = s.value()
		case "Envelope":
			d.envelope(s)
		default:
			s.value()
		}
	}
	if s.peek(); s.i < len(block) {
		s.unexpected(s.i)
	}
	if s.err == nil && !d.WARCHeader.startsWith('{') && !d.ARCHeader.startsWith('{') {
		return ErrNoEnvelope
	}
	return s.err
}

func (d *Doc) envelope(s *scanner) {
	for more := s.open('{'); more; more = s.next('}') {
		switch string(s.name()) {
		case "WARC-Header-Metadata":
			d.WARCHeader = s.value()
		case "ARC-Header-Metadata":
			d.ARCHeader = s.value()
		case "Payload-Metadata":
			d.payload(s)
		default:
			s.value()
		}
	}
}

func (d *Doc) payload(s *scanner) {
	for more := s.open('{'); more; more = s.next('}') {
		switch string(s.name()) {
		case "HTTP-Response-Metadata":
			d.http(s)
		case "HTTP-Request-Metadata":
			d.noCapture(s)
			d.http(s)
		case "HTML-Metadata": // of a resource record
			d.html(s)
		case "WARC-Info-Metadata":
			d.noCapture(s)
			d.Info = s.value()
		case "WARC-Metadata-Metadata":
			d.noCapture(s)
			d.Metadata = s.value()
		default:
			s.value()
		}
	}
}

func (d *Doc) noCapture(s *scanner) {
	if d.capturesOnly {
		s.stop(ErrNoCapture)
	}
}

func (d *Doc) http(s *scanner) {
	for more := s.open('{'); more; more = s.next('}') {
		switch string(s.name()) {
		case "Response-Message", "Request-Message":
			d.Message = s.value()
		case "Headers":
			d.HTTPHeader = s.value()
		case "Entity-Length":
			d.EntityLength = s.value()
		case "Entity-Digest":
			d.EntityDigest = s.value()
		case "HTML-Metadata":
			d.html(s)
		default:
			s.value()
		}
	}
}

func (d *Doc) html(s *scanner) {
	d.HasHTML = true
	for more := s.open('{'); more; more = s.next('}') {
		switch string(s.name()) {
		case "Head":
			d.head(s)
		case "Links":
			d.Links = s.links(d.Links)
		default:
			s.value()
		}
	}
}

func (d *Doc) head(s *scanner) {
	for more := s.open('{'); more; more = s.next('}') {
		switch string(s.name()) {
		case "Title":
			d.Title = s.value()
		case "Base":
			d.Base = s.value()
		case "Charset":
			d.Charset = s.value()
		case "Metas":
			d.Metas = s.value()
		case "Link", "Scripts":
			d.HeadLinks = s.links(d.HeadLinks)
		default:
			s.value()
		}
	}
}
