// Package derive computes values from a page with this module's parsers, which
// package jobs does not import itself.
package derive

import (
	"bytes"
	"strings"

	"github.com/warcmill/warcmill/internal/decode/fieldvalue"
	"github.com/warcmill/warcmill/page"
)

// Digest returns the recorded digest if it has the usual form, and else computes
// that form, so that archives of different crawlers can be compared.
func Digest(p *page.Page) (string, error) {
	recorded := p.Digest()
	isUsual := strings.HasPrefix(recorded, fieldvalue.SHA1Label) && len(recorded) == fieldvalue.SHA1Length
	if isUsual || p.Kind() == page.WAT {
		return recorded, nil
	}
	payload, err := payloadOf(p)
	if err != nil {
		return "", err
	}
	digest, _, err := fieldvalue.SHA1(bytes.NewReader(payload))
	return digest, err
}

func payloadOf(p *page.Page) ([]byte, error) {
	if p.Kind() == page.WET {
		return p.AppendText(nil)
	}
	return p.Body()
}
