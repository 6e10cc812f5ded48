package wat

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/warcmill/warcmill/warc"
)

// These types are Common Crawl's JSON, in its order. Numbers are strings.

type document struct {
	Container container
	Envelope  envelope
}

type container struct {
	Filename   string `json:",omitempty"`
	Compressed bool
	Offset     int64       `json:",string"`
	Gzip       *gzipMember `json:"Gzip-Metadata,omitempty"`
}

type gzipMember struct {
	Length         int64 `json:"Deflate-Length,string"`
	FooterLength   int   `json:"Footer-Length,string"`
	InflatedLength int64 `json:"Inflated-Length,string"`
}

type envelope struct {
	Payload      payload `json:"Payload-Metadata"`
	Format       string
	HeaderLength int       `json:"WARC-Header-Length,string"`
	Header       headerMap `json:"WARC-Header-Metadata"`
}

type payload struct {
	ContentType  string        `json:"Actual-Content-Type,omitempty"`
	Info         headerMap     `json:"WARC-Info-Metadata,omitzero"`
	Metadata     *metadata     `json:"WARC-Metadata-Metadata,omitempty"`
	Request      *message      `json:"HTTP-Request-Metadata,omitempty"`
	Response     *message      `json:"HTTP-Response-Metadata,omitempty"`
	HTML         *htmlMetadata `json:"HTML-Metadata,omitempty"` // of a page without an HTTP head
	Length       int64         `json:"Actual-Content-Length,string"`
	TrailingSlop int           `json:"Trailing-Slop-Length,string"`
	Digest       string        `json:"Block-Digest"`
}

type metadata struct {
	Records []metadataField `json:"Metadata-Records,omitempty"`
}

type metadataField struct{ Name, Value string }

type message struct {
	Request      *requestLine  `json:"Request-Message,omitempty"`
	Response     *statusLine   `json:"Response-Message,omitempty"`
	HeadLength   int64         `json:"Headers-Length,string"`
	Header       headerMap     `json:"Headers"`
	HTML         *htmlMetadata `json:"HTML-Metadata,omitempty"`
	Length       int64         `json:"Entity-Length,string"`
	Digest       string        `json:"Entity-Digest"`
	TrailingSlop int           `json:"Entity-Trailing-Slop-Length,string"`
}

type requestLine struct{ Method, Path, Version string }

type statusLine struct {
	Status          int `json:",string"`
	Version, Reason string
}

type htmlMetadata struct {
	Head  head        `json:",omitzero"`
	Links []linkEntry `json:",omitempty"`
}

type head struct {
	Title   string      `json:",omitempty"`
	Base    string      `json:",omitempty"`
	Charset string      `json:",omitempty"` // an addition: queries in links depend on it
	Metas   []metaEntry `json:",omitempty"`
	Link    []linkEntry `json:",omitempty"`
	Scripts []linkEntry `json:",omitempty"`
}

type metaEntry struct {
	Name      attribute `json:"name,omitzero"`
	Rel       attribute `json:"rel,omitzero"`
	Content   attribute `json:"content,omitzero"`
	HTTPEquiv attribute `json:"http-equiv,omitzero"`
	Property  attribute `json:"property,omitzero"`
}

type linkEntry struct {
	Path     string    `json:"path"`
	URL      attribute `json:"url,omitzero"`
	Href     attribute `json:"href,omitzero"` // in place of URL for a style sheet
	Target   attribute `json:"target,omitzero"`
	Alt      attribute `json:"alt,omitzero"`
	Title    attribute `json:"title,omitzero"`
	Rel      attribute `json:"rel,omitzero"`
	Hreflang attribute `json:"hreflang,omitzero"`
	Type     attribute `json:"type,omitzero"`
	Method   attribute `json:"method,omitzero"`
	Text     attribute `json:"text,omitempty"`
}

// attribute is nil if absent, and is written even if empty.
type attribute []byte

func (a attribute) MarshalText() ([]byte, error) { return a, nil }

// headerMap is written as an object in the order of the fields. A name that
// repeats in the same spelling has an array of values.
type headerMap struct{ fields *warc.Header }

func (h headerMap) MarshalJSON() ([]byte, error) {
	var names []string
	values := map[string][]string{}
	for name, value := range h.fields.All() {
		if values[name] == nil {
			names = append(names, name)
		}
		values[name] = append(values[name], value)
	}
	out := bytes.NewBufferString("{")
	enc := newEncoder(out) // the caller removes the line breaks that it writes
	for i, name := range names {
		if i > 0 {
			out.WriteByte(',')
		}
		err := enc.Encode(name)
		out.WriteByte(':')
		if list := values[name]; len(list) == 1 {
			err = errors.Join(err, enc.Encode(list[0]))
		} else {
			err = errors.Join(err, enc.Encode(list))
		}
		if err != nil {
			return nil, err
		}
	}
	return append(out.Bytes(), '}'), nil
}

func newEncoder(out *bytes.Buffer) *json.Encoder {
	enc := json.NewEncoder(out)
	enc.SetEscapeHTML(false)
	return enc
}
