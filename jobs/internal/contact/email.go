package contact

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"

	"github.com/warcmill/warcmill/internal/content/weburl"
)

// The longest parts of an address, in bytes, by RFC 5321.
const (
	maxLocal  = 64
	maxDomain = 253
)

// findEmails adds the addresses in text.
func (f *Finder) findEmails(text []byte, evidence Evidence) {
	for at := range indexes(text, "@") {
		start, end := localStart(text, at), domainEnd(text, at+1)
		if start == at || end == at+1 {
			continue
		}
		local, domain := string(text[start:at]), WithoutNextSentence(string(text[at+1:end]))
		if evidence == Text && !standsAlone(text[:start], text[at+1+len(domain):]) {
			continue
		}
		f.addEmail(local, domain, evidence, f.placeOf(start, evidence))
	}
}

func (f *Finder) addEmail(local, domain string, evidence Evidence, at int) {
	if isRotated(domain, f.host) {
		f.leaveOut(obfuscated)
		return
	}
	if isDisguised(local, domain) {
		if mailDomain(domain) != "" {
			f.leaveOut(obfuscated)
		}
		return
	}
	local, domain = strings.ToLower(local), mailDomain(domain)
	switch {
	case domain == "" || !isMailbox(local):
	case evidence == Text && isLookalike(local, domain):
	case f.isPlaceholderEmail(local, domain, evidence):
		f.leaveOut(placeholder)
	default:
		f.addContact(Contact{Email, local + "@" + domain, evidence, f.isThirdPartyEmail(domain, at)})
	}
}

// localStart returns where the name before the @ at text[at] begins.
func localStart(text []byte, at int) int {
	start := at
	for start > 0 && at-start <= maxLocal {
		r, size := utf8.DecodeLastRune(text[:start])
		if !isLatinOrDigit(r) && !strings.ContainsRune("._+-'*", r) && (r != '…' || start != at) {
			break
		}
		start -= size
	}
	// Dots that lead up to an address are not part of it.
	if i := bytes.LastIndex(bytes.TrimRight(text[start:at], "."), []byte("...")); i >= 0 {
		start += i
	}
	return at - len(bytes.TrimLeft(text[start:at], ".+-'*"))
}

// domainEnd returns where the domain that begins at text[start] ends. It is in
// one script, since Chinese and Japanese put no space after it.
func domainEnd(text []byte, start int) int {
	first, _ := utf8.DecodeRune(text[start:])
	cyrillic := unicode.Is(unicode.Cyrillic, first)
	end := start
	for end < len(text) && end-start <= maxDomain {
		r, size := utf8.DecodeRune(text[end:])
		if !isLatinOrDigit(r) && r != '.' && r != '-' && (!cyrillic || !unicode.Is(unicode.Cyrillic, r)) {
			break
		}
		end += size
	}
	domain, _, _ := bytes.Cut(text[start:end], []byte(".."))
	return start + len(bytes.TrimRight(domain, ".-"))
}

func isLatinOrDigit(r rune) bool {
	if r < utf8.RuneSelf {
		return isLetter(byte(r)) || isDigit(byte(r))
	}
	return unicode.Is(unicode.Latin, r)
}

// WithoutNextSentence cuts "a.com.Call" after "com".
func WithoutNextSentence(domain string) string {
	dot := strings.LastIndexByte(domain, '.')
	if dot < 0 {
		return domain
	}
	rest, last := domain[:dot], domain[dot+1:]
	isCapitalised := last != strings.ToLower(last) && (len(last) == 1 || last[1:] == strings.ToLower(last[1:]))
	if tld := rest[strings.LastIndexByte(rest, '.')+1:]; isCapitalised && tld == strings.ToLower(tld) && mailDomain(rest) != "" {
		return rest
	}
	return domain
}

// mailDomain returns a domain in lower case and Punycode, or "" if it could
// not be registered.
func mailDomain(domain string) string {
	if len(domain) > maxDomain || !strings.Contains(domain, ".") {
		return ""
	}
	host := weburl.Host("//" + domain)
	for label := range strings.SplitSeq(host, ".") {
		if label == "" || label[0] == '-' || label[len(label)-1] == '-' {
			return ""
		}
	}
	tld := weburl.TLD(host)
	if _, listed := publicsuffix.PublicSuffix("a." + tld); !listed && tld != "test" && tld != "example" {
		// A few countries, such as za, list only their second level.
		if _, listed := publicsuffix.PublicSuffix(host); !listed {
			return ""
		}
	}
	return host
}

func domainOf(email string) string { return email[strings.IndexByte(email, '@')+1:] }

func isMailbox(local string) bool {
	return len(local) <= maxLocal && !strings.HasSuffix(local, ".") && !strings.Contains(local, "..")
}

// standsAlone reports whether an address between before and after is neither
// a piece of a longer one nor part of a URL, a command or a fediverse handle.
func standsAlone(before, after []byte) bool {
	before = before[max(len(before)-2*maxLocal, 0):]
	word := before[bytes.LastIndexFunc(before, func(r rune) bool { return r <= ' ' })+1:]
	if bytes.Contains(word, []byte("://")) || len(word) > 0 && strings.IndexByte(`@\%$`, word[len(word)-1]) >= 0 {
		return false
	}
	// john.<b>doe@a.test</b>
	if n := len(before); n > 1 && before[n-1] == inlineMark && strings.IndexByte("@_+", before[n-2]) >= 0 {
		return false
	}
	for _, command := range [...]string{"ssh ", "scp ", "sftp ", "ssh-copy-id "} {
		if bytes.HasSuffix(before, []byte(command)) {
			return false
		}
	}
	if len(after) < 2 {
		return true
	}
	isPath := (after[0] == ':' || after[0] == '/') && (isLetter(after[1]) || isDigit(after[1]) || after[1] == '~' || after[1] == '/')
	return after[0] != '@' && after[0] != '_' && (!isPath || after[0] == '/' && startsEmail(after[1:]))
}

func startsEmail(text []byte) bool {
	at := bytes.IndexByte(text[:min(len(text), maxLocal)], '@')
	return at > 0 && localStart(text, at) == 0
}

// fileTypes are the top-level domains that more often end a file's name.
var fileTypes = set("zip mov py sh md rs so map java target")

// isLookalike reports whether text that has the form of an address is the name
// of a file or of a message.
func isLookalike(local, domain string) bool {
	label, tld, _ := strings.Cut(domain, ".")
	if len(label) == 2 && isDigit(label[0]) && label[1] == 'x' && fileTypes[tld] {
		return true
	}
	digits := 0
	for _, c := range []byte(local) {
		if isDigit(c) {
			digits++
		}
	}
	return local == "git" || len(local) >= 24 && digits >= 8
}
