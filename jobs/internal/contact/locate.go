package contact

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/content/weburl"
)

// This file serves callers that edit plain text, and so need places, not values.

// Span is text[Start:End].
type Span struct{ Start, End int }

// LocatePhones returns where the phone numbers of a plain text are, in order.
// Faxes, made-up numbers and those of third parties are among them. The number
// except, in E.164, is not, and says nothing about the country. The language is
// an ISO 639-3 code, or "".
func (f *Finder) LocatePhones(text []byte, url, language, except string) (spans []Span) {
	f.reset(weburl.Host(url))
	f.takesFaxes = true
	f.text = append(f.text, text...)
	for at := range indexes(text, "\n") {
		f.text[at] = blockMark
	}
	f.findMentions(f.text, Text)
	if len(f.mentions) == 0 {
		return nil
	}
	all := slices.Clone(f.mentions)
	f.mentions = slices.DeleteFunc(f.mentions, func(m mention) bool {
		return m.plus && strings.HasPrefix(m.digits, except[1:])
	})
	p := newPhoneParser(false)
	f.guessRegions(p, url, []string{language})
	for _, m := range all {
		at := f.skipDigits(m.at, m.skipped)
		for len(m.digits) >= minDigits {
			number, rest := p.first(m)
			if number == nil {
				break
			}
			span := f.spanOf(at, len(m.digits)-len(rest.digits))
			if e164(number) != except {
				spans = append(spans, span)
			}
			m, at = rest, span.End
		}
	}
	return spans
}

// skipDigits returns where the next n digits from f.text[at] end.
func (f *Finder) skipDigits(at, n int) int {
	for n > 0 && at < len(f.text) {
		_, size := digitAt(f.text[at:])
		if size > 0 {
			n--
		}
		at += max(size, 1)
	}
	return at
}

// spanOf returns the place of the next n digits from f.text[at], with their
// plus sign and with a bracket that closes among them.
func (f *Finder) spanOf(at, n int) Span {
	end := f.skipDigits(at, n)
	first := f.skipDigits(at, 1)
	_, size := utf8.DecodeLastRune(f.text[:first])
	first -= size
	before, _, _ := cutLead(f.text[:first])
	start := len(before)
	digits := f.text[first:end]
	bracket := bytes.IndexAny(digits, "(（)）")
	if bracket < 0 || bracket != bytes.IndexAny(digits, ")）") {
		start = first - len(bytes.TrimLeft(f.text[start:first], "(（ "))
	}
	return Span{start, end}
}

// IsMailDomain reports whether a domain, in Unicode or Punycode, could be registered.
func IsMailDomain(domain string) bool { return mailDomain(domain) != "" }
