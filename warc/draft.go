package warc

import (
	"bytes"
	"io"
	"time"

	"github.com/google/uuid"

	"github.com/warcmill/warcmill/internal/decode/fieldvalue"
)

const (
	fieldConcurrent = "WARC-Concurrent-To"
	fieldRefersTo   = "WARC-Refers-To"
	fieldRefersDate = "WARC-Refers-To-Date"
	fieldWarcinfoID = "WARC-Warcinfo-ID"

	mediaFields = "application/warc-fields"
)

// Draft is a record that is yet to be written. The writer adds whichever of
// WARC-Record-ID, WARC-Date, WARC-Warcinfo-ID, Content-Length and the digests
// its header lacks, and leaves the Draft itself unchanged.
//
// The functions that make a Draft give it an id at once, so that others can
// refer to it. They take the zero time to mean now, and name a related record
// by its header, which may come from a Record, a Draft or a Written.
type Draft struct {
	Header *Header
	// Block is read to its end, and not closed. Nil is an empty block.
	Block io.Reader

	err error
}

// NewDraft returns a record of any type. An empty url or contentType is left out.
func NewDraft(kind Type, url string, date time.Time, contentType string, block io.Reader) *Draft {
	if date.IsZero() {
		date = time.Now()
	}
	h := &Header{added: make([]field, 0, 8)}
	h.Add(fieldType, string(kind))
	h.Add(fieldID, formatID(uuid.New()))
	h.Add(fieldDate, formatDate(date))
	h.addUnlessEmpty(fieldURL, url)
	h.addUnlessEmpty(fieldContentType, contentType)
	return &Draft{Header: h, Block: block}
}

func formatDate(date time.Time) string { return date.UTC().Format("2006-01-02T15:04:05.999999Z") }

func (h *Header) addUnlessEmpty(name, value string) {
	if value != "" {
		h.Add(name, value)
	}
}

func newFieldsDraft(kind Type, url string, date time.Time, fields *Header) *Draft {
	block, err := fields.AppendText(nil)
	d := NewDraft(kind, url, date, mediaFields, bytes.NewReader(block))
	d.err = err
	return d
}

// NewWarcinfo returns the record that describes a file, with fields such as
// "software" and "operator". The filename may be empty.
func NewWarcinfo(filename string, fields *Header) *Draft {
	d := newFieldsDraft(TypeWarcinfo, "", time.Time{}, fields)
	d.Header.addUnlessEmpty(fieldFilename, filename)
	return d
}

// NewResponse returns a record of an HTTP response, given as it was on the
// wire: status line, header and body. date is when the fetch began.
func NewResponse(url string, date time.Time, response io.Reader) *Draft {
	return NewDraft(TypeResponse, url, date, mediaResponse, response)
}

// NewExchange returns the records of an HTTP request and its response, which
// share a date and are linked by WARC-Concurrent-To.
func NewExchange(url string, date time.Time, request, response io.Reader) (req, resp *Draft) {
	if date.IsZero() {
		date = time.Now()
	}
	req, resp = NewDraft(TypeRequest, url, date, mediaRequest, request), NewResponse(url, date, response)
	resp.Header.Add(fieldConcurrent, req.Header.Get(fieldID))
	return req, resp
}

// NewResource returns a record of content that comes without protocol headers.
func NewResource(url string, date time.Time, contentType string, content io.Reader) *Draft {
	return NewDraft(TypeResource, url, date, contentType, content)
}

// NewMetadata returns a record of fields that belong to the capture of another
// record, whose URL and date it shares.
func NewMetadata(about *Header, fields *Header) *Draft {
	date, _ := parseDate(about.Get(fieldDate))
	d := newFieldsDraft(TypeMetadata, fieldvalue.Unbracket(about.Get(fieldURL)), date, fields)
	d.Header.addUnlessEmpty(fieldConcurrent, about.Get(fieldID))
	return d
}

// NewConversion returns a record of content derived from another record, such
// as the text of a page. It has the URL and date of the original.
func NewConversion(original *Header, contentType string, content io.Reader) *Draft {
	date, _ := parseDate(original.Get(fieldDate))
	d := NewDraft(TypeConversion, fieldvalue.Unbracket(original.Get(fieldURL)), date, contentType, content)
	d.Header.addUnlessEmpty(fieldRefersTo, original.Get(fieldID))
	return d
}

// NewRevisit returns a record of a response whose payload is identical to that
// of an earlier one, which must have a payload digest. head is the status line
// and header of the new response, or nil.
func NewRevisit(url string, date time.Time, original *Header, head io.Reader) *Draft {
	d := NewDraft(TypeRevisit, url, date, "", head)
	if head != nil {
		d.Header.Add(fieldContentType, mediaResponse)
		d.Header.Add(fieldTruncated, "length")
	}
	d.Header.Add(fieldProfile, profileBase+"1.1/revisit/"+profileIdentical)
	d.Header.addUnlessEmpty(fieldRefersTo, original.Get(fieldID))
	d.Header.addUnlessEmpty("WARC-Refers-To-Target-URI", fieldvalue.Unbracket(original.Get(fieldURL)))
	d.Header.addUnlessEmpty(fieldRefersDate, original.Get(fieldDate))
	d.Header.addUnlessEmpty(fieldPayloadDigest, original.Get(fieldPayloadDigest))
	return d
}
