package capture

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/decode/lend"
	"github.com/warcmill/warcmill/warc"
)

// LabelField is the field of Common Crawl's metadata records that holds the
// languages detected in the response before it.
const LabelField = "languages-cld2"

// maxMetadata is far above the few hundred bytes of a record with a label.
const maxMetadata = 1 << 20

// Annotates reports whether a metadata record with this header belongs to the
// capture with the given id and URL.
func Annotates(h *warc.Header, id, url string) bool {
	ids := append(h.Values("WARC-Concurrent-To"), h.Values("WARC-Refers-To")...)
	if len(ids) > 0 {
		return slices.ContainsFunc(ids, func(s string) bool { return BareID(s) == BareID(id) })
	}
	return BareID(h.Get("WARC-Target-URI")) == url
}

// BareID strips the brackets in which headers give ids, and sometimes URLs.
func BareID(s string) string { return strings.Trim(s, "<> ") }

// ReadFields returns the fields in a warcinfo or metadata record. A block that
// is too large to be a list of fields gives none.
func ReadFields(rec *warc.Record) *warc.Header {
	if rec.Size() > maxMetadata {
		return nil
	}
	// A block this small is verified and in memory already, so this cannot fail.
	block, _ := lend.Block(rec)
	return warc.ParseFields(block)
}

// ReadLabel returns the languages in a metadata record.
func ReadLabel(rec *warc.Record) []string { return ParseLabel(ReadFields(rec).Get(LabelField)) }

// ParseLabel returns the distinct ISO 639-3 codes in a value of LabelField.
func ParseLabel(value string) (codes []string) {
	var label struct {
		Languages []struct {
			Code string `json:"code-iso-639-3"`
		}
	}
	if value == "" || json.Unmarshal([]byte(value), &label) != nil {
		return nil
	}
	for _, l := range label.Languages {
		codes = append(codes, l.Code)
	}
	return CleanLabel(codes)
}

// CleanLabel returns the first three distinct ISO 639-3 codes among listed.
func CleanLabel(listed []string) (codes []string) {
	for _, code := range listed {
		code = strings.ToLower(strings.TrimSpace(code))
		if isCode(code) && !slices.Contains(codes, code) && len(codes) < 3 {
			codes = append(codes, code)
		}
	}
	return codes
}

func isCode(s string) bool { return len(s) == 3 && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz") == "" }
