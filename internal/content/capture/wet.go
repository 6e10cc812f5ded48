package capture

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/decode/fieldvalue"
	"github.com/warcmill/warcmill/internal/decode/lend"
	"github.com/warcmill/warcmill/warc"
)

// WETLanguages is the header field that holds a WET record's language label.
const WETLanguages = "WARC-Identified-Content-Language"

// IsWET reports whether a record is the text of some capture.
func IsWET(rec *warc.Record) bool {
	if rec.Type() != warc.TypeConversion {
		return false
	}
	label := fieldvalue.MediaType(rec.Header().Get("Content-Type"))
	return label == "text/plain" || label == ""
}

// LendWETText returns the text of a WET record as valid UTF-8.
func LendWETText(rec *warc.Record) ([]byte, error) {
	text, err := lend.Block(rec)
	if err == nil && !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("\ufffd"))
	}
	return text, err
}

// WETLabel returns the languages in a WET record's header.
func WETLabel(rec *warc.Record) []string {
	label := rec.Header().Get(WETLanguages)
	if label == "" {
		return nil
	}
	return strings.FieldsFunc(label, func(r rune) bool { return r == ',' || r == ' ' })
}
