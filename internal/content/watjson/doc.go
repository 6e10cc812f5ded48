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

// parse checks block and points d at it.
func (d *Doc) parse(block []byte, capturesOnly bool) error {
	*d = Doc{Text: block, HeadLinks: d.HeadLinks[:0], Links: d.Links[:0], capturesOnly: capturesOnly}
	if len(block) > math.MaxInt32 {
		return errTooLong
	}
	s := &scanner{b: block}
	d.readObject(s, inRoot)
	s.peek()
	if s.i < len(block) {
		s.unexpected(s.i)
	}
	if s.err == nil && !d.WARCHeader.startsWith('{') && !d.ARCHeader.startsWith('{') {
		return ErrNoEnvelope
	}
	return s.err
}

// A section is one of the nested objects whose members a Doc locates.
type section uint8

const (
	inRoot section = iota
	inEnvelope
	inPayload
	inHTTP
	inHTML
	inHead
)

// readObject locates the known members of the next object, and passes over the rest.
func (d *Doc) readObject(s *scanner, at section) {
	for more := s.open('{'); more; more = s.next('}') {
		switch name := s.name(); {
		case at == inRoot && string(name) == "Container":
			d.Container = s.value()
		case at == inRoot && string(name) == "Envelope":
			d.readObject(s, inEnvelope)
		case at == inEnvelope && string(name) == "WARC-Header-Metadata":
			d.WARCHeader = s.value()
		case at == inEnvelope && string(name) == "ARC-Header-Metadata":
			d.ARCHeader = s.value()
		case at == inEnvelope && string(name) == "Payload-Metadata":
			d.readObject(s, inPayload)
		case at == inPayload && string(name) == "HTTP-Response-Metadata":
			d.readObject(s, inHTTP)
		case at == inPayload && string(name) == "HTTP-Request-Metadata":
			d.noCapture(s)
			d.readObject(s, inHTTP)
		case at == inPayload && string(name) == "WARC-Info-Metadata":
			d.noCapture(s)
			d.Info = s.value()
		case at == inPayload && string(name) == "WARC-Metadata-Metadata":
			d.noCapture(s)
			d.Metadata = s.value()
		case at == inHTTP && (string(name) == "Response-Message" || string(name) == "Request-Message"):
			d.Message = s.value()
		case at == inHTTP && string(name) == "Headers":
			d.HTTPHeader = s.value()
		case at == inHTTP && string(name) == "Entity-Length":
			d.EntityLength = s.value()
		case at == inHTTP && string(name) == "Entity-Digest":
			d.EntityDigest = s.value()
		case (at == inHTTP || at == inPayload) && string(name) == "HTML-Metadata": // a resource has no HTTP
			d.HasHTML = true
			d.readObject(s, inHTML)
		case at == inHTML && string(name) == "Head":
			d.readObject(s, inHead)
		case at == inHTML && string(name) == "Links":
			d.Links = s.links(d.Links)
		case at == inHead && string(name) == "Title":
			d.Title = s.value()
		case at == inHead && string(name) == "Base":
			d.Base = s.value()
		case at == inHead && string(name) == "Charset":
			d.Charset = s.value()
		case at == inHead && string(name) == "Metas":
			d.Metas = s.value()
		case at == inHead && (string(name) == "Link" || string(name) == "Scripts"):
			d.HeadLinks = s.links(d.HeadLinks)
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
