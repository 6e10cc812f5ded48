package robots

import (
	"bytes"

	"github.com/warcmill/warcmill/internal/content/htmlscan"
)

// Sitemaps returns the values of the Sitemap lines as written, so they may be
// relative or empty. Unlike Parse, it reads a body of any size.
func Sitemaps(body []byte) (values []string) {
	for line := range bytes.FieldsFuncSeq(withoutBOM(body), endsSitemapLine) {
		line, _, _ = bytes.Cut(line, []byte("#"))
		key, value, found := bytes.Cut(line, []byte(":"))
		key = bytes.TrimSpace(key)
		if found && (htmlscan.EqualFold(key, "sitemap") || htmlscan.EqualFold(key, "site-map")) {
			values = append(values, string(bytes.TrimSpace(value)))
		}
	}
	return values
}

// endsSitemapLine takes tags for line ends, since some sites serve the file dressed as HTML.
func endsSitemapLine(r rune) bool { return r == '\n' || r == '\r' || r == '<' || r == '>' }
