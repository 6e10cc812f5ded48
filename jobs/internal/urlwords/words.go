package urlwords

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"

	"github.com/warcmill/warcmill/internal/content/weburl"
)

// readable returns a URL as a browser shows it.
func readable(address string) string {
	if strings.Contains(address, "xn--") {
		host := weburl.Host(address)
		shown, err := idna.ToUnicode(host)
		if err == nil {
			address = strings.Replace(address, host, shown, 1)
		}
	}
	return unescape(address)
}

// unescape decodes each valid escape, where package url refuses the whole text for a bad one.
func unescape(text string) string {
	const escapeSize = len("%20")
	if !strings.Contains(text, "%") {
		return text
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '%' {
			decoded, err := url.PathUnescape(text[i:min(i+escapeSize, len(text))])
			if err == nil {
				plain.WriteString(decoded)
				i += escapeSize - 1
				continue
			}
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// wordsOf returns the runs of letters and digits, in lower case. A run also ends
// where a script without spaces starts or stops.
func wordsOf(text string) []string {
	text = strings.ToLower(norm.NFKC.String(text))
	words := make([]string, 0, 16)
	start, previous := 0, separator
	for i, r := range text {
		kind := kindOf(r)
		if kind == previous {
			continue
		}
		if previous != separator {
			words = append(words, text[start:i])
		}
		start, previous = i, kind
	}
	if previous != separator {
		words = append(words, text[start:])
	}
	return words
}

type runeKind uint8

const (
	separator runeKind = iota
	spaced
	unspaced
)

func kindOf(r rune) runeKind {
	switch {
	case isUnspaced(r):
		return unspaced
	case unicode.IsLetter(r), unicode.IsDigit(r):
		return spaced
	case r >= utf8.RuneSelf && unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r):
		return spaced
	}
	return separator
}

func isUnspaced(r rune) bool {
	if r < utf8.RuneSelf {
		return false
	}
	return r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}
