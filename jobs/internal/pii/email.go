package pii

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/warcmill/warcmill/jobs/internal/contact"
)

// atSigns are the plain one, the full-width one and that of URLs.
var atSigns = []string{"@", "＠", "%40"}

const (
	// maxLocal is twice the limit of RFC 5321, which leaves room for escapes.
	maxLocal  = 128
	maxDomain = 253
	// maxUnspaced is how many characters of a name or a top-level domain are
	// taken where no space sets them off from the sentence.
	maxUnspaced = 6
	// localSigns may stand inside the name before the @.
	localSigns = "._+-'*%"
)

// fileTypes end names such as icon@dark.png. None is a top-level domain.
var fileTypes = []string{
	"png", "jpg", "jpeg", "gif", "webp", "avif", "svg", "ico", "pdf", "js", "mjs", "ts", "css", "json", "html", "tgz", "gz", "service",
}

// appendEmails appends the addresses whose @ is written as sign.
func appendEmails(spans []span, text []byte, sign string) []span {
	for at := range offsets(text, sign) {
		start := localStart(text, at)
		if start == at {
			continue
		}
		domainStart := at + len(sign)
		end := domainStart + len(mailDomainIn(text[domainStart:domainEnd(text, domainStart)]))
		isRepository := string(text[start:at]) == "git" && byteAt(text, end) == ':'
		if end == domainStart || isRepository {
			continue
		}
		if start < lastEnd(spans) {
			// Nothing says where one address ends and the next begins.
			spans[len(spans)-1].End = end
			continue
		}
		spans = append(spans, span{Start: start, End: end})
	}
	return slices.DeleteFunc(spans, func(s span) bool { return isStandIn(text[s.Start:s.End]) })
}

// isStandIn allows for a word that a stand-in was put directly after.
func isStandIn(address []byte) bool {
	endsIn := func(standIn string) bool { return bytes.HasSuffix(address, []byte(standIn)) }
	return bytes.Count(address, []byte("@")) == 1 && slices.ContainsFunc(emailStandIns, endsIn)
}

// localStart returns where the name before text[at] begins.
func localStart(text []byte, at int) int {
	i := at
	if byteAt(text, i-1) == '\\' {
		i--
	}
	last, _ := utf8.DecodeLastRune(text[:i])
	start, unspaced := at, 0
	for at-i < maxLocal {
		r, size := utf8.DecodeLastRune(text[:i])
		switch {
		case r == '\\' && strings.IndexByte(localSigns, text[i]) >= 0:
		case r == '.' && bytes.HasSuffix(text[:i], []byte("...")) && start < at:
			return start
		case strings.ContainsRune(localSigns, r):
		case !isWordPart(r):
			return start
		case !isUnspaced(r):
			start = i - size
		case isUnspaced(last) && unspaced < maxUnspaced:
			start = i - size
			unspaced++
		default:
			return start
		}
		i -= size
	}
	return start
}

// domainEnd returns where the domain that begins at text[start] ends.
func domainEnd(text []byte, start int) int {
	text = text[:min(len(text), start+maxDomain)]
	end := start
	for from := start; ; {
		to := labelEnd(text, from)
		if to == from {
			break
		}
		first, _ := utf8.DecodeRune(text[from:])
		if from > start && isUnspaced(first) {
			return unspacedEnd(text, start, from, end)
		}
		end = to
		if byteAt(text, to) == '\\' {
			to++
		}
		if byteAt(text, to) != '.' {
			break
		}
		from = to + 1
	}
	if end == start {
		return end
	}
	return start + len(contact.WithoutNextSentence(string(text[start:end])))
}

// labelEnd returns where the label at text[start] ends. Chinese may follow it without a space.
func labelEnd(text []byte, start int) int {
	first, _ := utf8.DecodeRune(text[start:])
	end := start
	for i := start; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		i += size
		switch {
		case end > start && (r == '-' || r == '_'):
		case end > start && r == '\\' && (byteAt(text, i) == '-' || byteAt(text, i) == '_'):
		case isWordPart(r) && (isUnspaced(first) || !isUnspaced(r)):
			end = i
		default:
			return end
		}
	}
	return end
}

// unspacedEnd returns the end of a top-level domain such as 中国 at text[from],
// or fallback if a sentence starts there.
func unspacedEnd(text []byte, start, from, fallback int) int {
	end := from
	for range maxUnspaced {
		_, size := utf8.DecodeRune(text[end:])
		end += size
		if contact.IsMailDomain(string(text[start:end])) {
			return end
		}
	}
	return fallback
}

// mailDomainIn returns the start of name that is a mail domain, or nothing. That
// may be mistyped, internal or joined to the next word, since the name before it
// is personal all the same.
func mailDomainIn(name []byte) []byte {
	dot := bytes.LastIndexByte(name, '.')
	if dot < 0 {
		return nil
	}
	first, _, _ := bytes.Cut(name, []byte("."))
	last := strings.ToLower(string(name[dot+1:]))
	isSuffix := len(last) < 2 || isDigit(last[0]) || slices.Contains(fileTypes, last)
	switch {
	case isSuffix:
		name = name[:dot] // as in a@b.com.pdf
	case isLetter(last[0]) && !isVersion(first):
		return name
	}
	if !contact.IsMailDomain(strings.ReplaceAll(string(name), `\`, "")) {
		return nil
	}
	return name
}

// isVersion reports whether a label is like the first of 1.2.beta or v2.x-dev.
// Longer numbers are the names of mail providers, such as 163.com.
func isVersion(label []byte) bool {
	digits := bytes.TrimPrefix(label, []byte("v"))
	return len(digits) <= 2 && len(bytes.Trim(digits, "0123456789")) == 0
}

func isWordPart(r rune) bool {
	if r < utf8.RuneSelf {
		return isAlphanumeric(byte(r))
	}
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !unicode.Is(unicode.Variation_Selector, r)
}

// isUnspaced reports whether r is of a script that sets no space beside an address.
func isUnspaced(r rune) bool {
	if r < utf8.RuneSelf {
		return false
	}
	return r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}
