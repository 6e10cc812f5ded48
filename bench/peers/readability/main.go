// Readability prints main text as go-readability finds it.
package main

import (
	"io"
	"net/url"
	"strings"

	"codeberg.org/readeck/go-readability/v2"

	"github.com/warcmill/warcmill/bench/peers/textrows"
)

func main() {
	textrows.Main(func(html io.Reader, address *url.URL) string {
		var text strings.Builder
		if article, err := readability.FromReader(html, address); err != nil || article.RenderText(&text) != nil {
			return ""
		}
		return text.String()
	})
}
