// Package sitemap finds the sitemaps that a robots.txt names.
package sitemap

import (
	"strings"

	"github.com/warcmill/warcmill/internal/content/robots"
	"github.com/warcmill/warcmill/internal/content/weburl"
)

// URLs returns the http and https URLs of the Sitemap lines of a robots.txt,
// resolved against its own URL, and how many such lines hold something else.
func URLs(url string, body []byte) (sitemaps []string, invalid int64) {
	base := weburl.NewBase(url, nil)
	for _, value := range robots.Sitemaps(body) {
		target := base.Resolve(value)
		isWeb := strings.HasPrefix(target, "http://") || strings.HasPrefix(target, "https://")
		if value != "" && isWeb {
			sitemaps = append(sitemaps, target)
		} else {
			invalid++
		}
	}
	return sitemaps, invalid
}
