// Trafilatura prints main text as go-trafilatura finds it, with its fallbacks.
package main

import (
	"io"
	"net/url"

	"github.com/markusmobius/go-trafilatura"

	"github.com/warcmill/warcmill/bench/peers/textrows"
)

func main() {
	textrows.Main(func(html io.Reader, address *url.URL) string {
		result, err := trafilatura.Extract(html, trafilatura.Options{OriginalURL: address, EnableFallback: true})
		if err != nil {
			return ""
		}
		return result.ContentText
	})
}
