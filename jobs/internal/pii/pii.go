// Package pii replaces the email addresses, public IP addresses and phone
// numbers in a text with values that are reserved for documentation.
package pii

import (
	"bytes"
	"iter"

	"github.com/warcmill/warcmill/internal/content/langcode"
	"github.com/warcmill/warcmill/jobs/internal/contact"
)

// The stand-ins of each kind are used in turn, from the first in each text.
var (
	emailStandIns = []string{"email@example.com", "firstname.lastname@example.org"}
	ipv4StandIns  = []string{"192.0.2.1", "198.51.100.1", "203.0.113.1"}
	ipv6StandIns  = []string{"2001:db8::1"}
	phoneStandIns = []string{"+1 202-555-0100"}
)

const (
	// phoneStandIn is in E.164. North America keeps 555-0100 to 555-0199 for fiction.
	phoneStandIn = "+12025550100"
	// maxRounds keeps the time linear, whatever the text.
	maxRounds = 8
)

// Counts says how many details of each kind were replaced.
type Counts struct{ Emails, IPs, Phones int }

// Scrubber serves one goroutine at a time. Its zero value is ready.
type Scrubber struct {
	// Phones says that phone numbers are replaced too.
	Phones bool

	finder contact.Finder
	spans  []span
	// Each replacement reads the latest buffer and writes the spare one.
	latest, spare []byte
}

type span = contact.Span

// Scrub returns text itself if it has nothing to replace, and else a copy that
// is valid until the next call. The page's URL and language tell the country
// of national phone numbers, and may be empty.
func (s *Scrubber) Scrub(text []byte, pageURL, language string) (scrubbed []byte, found Counts) {
	// A replacement changes the context of its neighbours, so the result is read again.
	for range maxRounds {
		before := found
		for _, sign := range atSigns {
			s.spans = appendEmails(s.spans[:0], text, sign)
			text = s.replace(text, emailStandIns, &found.Emails)
		}
		// An IPv6 address may end in an IPv4 address, so it goes first.
		s.spans = appendIPv6(s.spans[:0], text)
		text = s.replace(text, ipv6StandIns, &found.IPs)
		s.spans = appendIPv4(s.spans[:0], text)
		text = s.replace(text, ipv4StandIns, &found.IPs)
		if s.Phones {
			s.spans = s.finder.LocatePhones(text, pageURL, langcode.Of(language), phoneStandIn)
			text = s.replace(text, phoneStandIns, &found.Phones)
		}
		if found == before {
			break
		}
	}
	return text, found
}

// replace puts a stand-in for each of s.spans, and adds them to count.
func (s *Scrubber) replace(text []byte, standIns []string, count *int) []byte {
	if len(s.spans) == 0 {
		return text
	}
	out, done := s.spare[:0], 0
	for _, place := range s.spans {
		out = append(out, text[done:place.Start]...)
		out = append(out, standIns[*count%len(standIns)]...)
		*count++
		done = place.End
	}
	out = append(out, text[done:]...)
	s.latest, s.spare = out, s.latest
	return out
}

// offsets yields each place of sign in text.
func offsets(text []byte, sign string) iter.Seq[int] {
	return func(yield func(int) bool) {
		wanted := []byte(sign)
		for from := 0; ; {
			n := bytes.Index(text[from:], wanted)
			if n < 0 || !yield(from+n) {
				return
			}
			from += n + len(wanted)
		}
	}
}

// byteAt returns 0 outside the text.
func byteAt(text []byte, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

func lastEnd(spans []span) int {
	if len(spans) == 0 {
		return 0
	}
	return spans[len(spans)-1].End
}

func isDigit(c byte) bool        { return c-'0' <= 9 }
func isLetter(c byte) bool       { return c|0x20-'a' <= 'z'-'a' }
func isHex(c byte) bool          { return isDigit(c) || c|0x20-'a' <= 'f'-'a' }
func isAlphanumeric(c byte) bool { return isDigit(c) || isLetter(c) }
