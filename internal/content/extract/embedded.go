package extract

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/warcmill/warcmill/internal/content/htmlscan"
)

// This file finds URLs in the two other languages that a page embeds.

const asciiSpace = " \t\n\f\r"

var clickPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		assign = `(?:(?:window|top|document|self|parent)\.)?location(?:\.href)?\s*=\s*'([^']{3,256})'\s*;?\s*$`
		open   = `(?:window|parent)\.open\(\s*['"]([^'"]{3,256})['"]`
	)
	return regexp.MustCompile(`(?i)^\s*(?:javascript:\s*)?(?:` + assign + `|` + open + `)`)
})

// clickTarget returns the URL that an onclick handler plainly goes to, or nil.
func clickTarget(script []byte) []byte {
	m := clickPattern().FindSubmatch(script)
	switch {
	case m == nil:
		return nil
	case m[1] != nil:
		return m[1]
	default:
		return m[2]
	}
}

// addStyleSheet adds the target of each url(...), and then of each @import
// that gives a bare string.
func (l *linkList) addStyleSheet(css []byte) {
	for rest := css; ; {
		i := bytes.IndexByte(rest, '(')
		if i < 0 {
			break
		}
		isURL := i >= 3 && htmlscan.EqualFold(rest[i-3:i], "url")
		rest = rest[i+1:]
		if isURL {
			rest = l.addStyleURL(rest, true)
		}
	}
	for rest := css; ; {
		i := bytes.IndexByte(rest, '@')
		if i < 0 {
			break
		}
		rest = rest[i+1:]
		if len(rest) > len("import") && htmlscan.EqualFold(rest[:len("import")], "import") {
			rest = l.addStyleURL(rest[len("import"):], false)
		}
	}
}

// addStyleURL adds the URL at the start of css and returns what follows it.
func (l *linkList) addStyleURL(css []byte, mayBeBare bool) (rest []byte) {
	css = bytes.TrimLeft(css, asciiSpace)
	closer := byte(')')
	if len(css) > 0 && (css[0] == '"' || css[0] == '\'') {
		closer, css = css[0], css[1:]
	} else if !mayBeBare {
		return css
	}
	end := bytes.IndexByte(css, closer)
	if end < 0 {
		return nil
	}
	if url := bytes.Trim(css[:end], asciiSpace); len(url) > 0 {
		l.add("style", "").Href = url[:len(url):len(url)]
	}
	return css[end+1:]
}
