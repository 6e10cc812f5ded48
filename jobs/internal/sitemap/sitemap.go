// Package sitemap finds the sitemaps that a robots.txt names.
package sitemap

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/warcmill/warcmill/internal/htmlscan"
	"github.com/warcmill/warcmill/internal/weburl"
)

// InRobots returns the http and https URLs of the Sitemap lines, resolved
// against the file's own URL, and how many such lines hold something else.
func InRobots(url string, body []byte) (sitemaps []string, invalid int64) {
	if decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), body); err == nil {
		body = decoded
	}
	base := weburl.NewBase(url, nil)
	// Tags end lines too, since some sites serve the file dressed as HTML.
	for line := range bytes.FieldsFuncSeq(body, func(r rune) bool { return r == '\n' || r == '\r' || r == '<' || r == '>' }) {
		line, _, _ = bytes.Cut(line, []byte("#"))
		name, value, found := bytes.Cut(line, []byte(":"))
		if name = bytes.TrimSpace(name); !found || !htmlscan.EqualFold(name, "sitemap") && !htmlscan.EqualFold(name, "site-map") {
			continue
		}
		value = bytes.TrimSpace(value)
		if target := base.Resolve(string(value)); len(value) > 0 && (strings.HasPrefix(target, "http://") || strings.HasPrefix(target, "https://")) {
			sitemaps = append(sitemaps, target)
		} else {
			invalid++
		}
	}
	return sitemaps, invalid
}
