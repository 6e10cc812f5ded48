package pii

import (
	"bytes"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// reserved holds the blocks of IANA's special-purpose registries that package netip takes for public.
var reserved = sync.OnceValue(func() (blocks []netip.Prefix) {
	const list = `0.0.0.0/8 100.64.0.0/10 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4
		2001:2::/48 2001:10::/28 2001:20::/28 2001:db8::/32 3fff::/20`
	for block := range strings.FieldsSeq(list) {
		blocks = append(blocks, netip.MustParsePrefix(block))
	}
	return blocks
})

func isPublic(address netip.Addr) bool {
	isReserved := slices.ContainsFunc(reserved(), func(block netip.Prefix) bool { return block.Contains(address) })
	return address.IsGlobalUnicast() && !address.IsPrivate() && !isReserved
}

// appendIPv4 appends the public IPv4 addresses.
func appendIPv4(spans []span, text []byte) []span {
	end := 0
	for dot := range offsets(text, ".") {
		if dot < end || !isDigit(byteAt(text, dot-1)) || !isDigit(byteAt(text, dot+1)) {
			continue
		}
		start := dot
		for isDigit(byteAt(text, start-1)) {
			start--
		}
		end = dot
		for isDigit(byteAt(text, end)) || byteAt(text, end) == '.' && isDigit(byteAt(text, end+1)) {
			end++
		}
		address, ok := parseIPv4(text[start:end])
		if ok && isPublic(address) && !announcesNumbering(text[:start]) {
			spans = append(spans, span{Start: start, End: end})
		}
	}
	return spans
}

// parseIPv4 reads digits and dots. It takes leading zeros only where every part
// is padded, since 1.050.000.000 is an amount.
func parseIPv4(number []byte) (netip.Addr, bool) {
	const paddedSize = len("000.000.000.000")
	if len(number) > paddedSize || bytes.Count(number, []byte(".")) != 3 {
		return netip.Addr{}, false
	}
	parts := strings.Split(string(number), ".")
	if len(number) == paddedSize && !bytes.HasSuffix(number, []byte(".000")) {
		for i, part := range parts {
			last := len(part) - 1
			parts[i] = strings.TrimLeft(part[:last], "0") + part[last:]
		}
	}
	address, err := netip.ParseAddr(strings.Join(parts, "."))
	return address, err == nil
}

var (
	numberingWords = strings.Fields(`v ver version versions versión versão versione versie wersja версия версии release build firmware
		revision rev section sections subsection chapter clause subclause paragraph annex appendix figure
		abschnitt kapitel ziffer chapitre sección capítulo раздел пункт`)
	// numberingSigns need no space before them.
	numberingSigns = strings.Fields("§ 版本 版本号 バージョン 버전 chrome/")
)

// announcesNumbering reports whether text ends in a word that calls the next
// number on its line a version or a section.
func announcesNumbering(text []byte) bool {
	const reach = 32
	lead := strings.ToLower(string(text[max(len(text)-reach, 0):]))
	lead = strings.TrimRight(lead, " \t\u00a0:：=\"'*`")
	if slices.ContainsFunc(numberingSigns, func(sign string) bool { return strings.HasSuffix(lead, sign) }) {
		return true
	}
	word := lead[len(strings.TrimRightFunc(lead, isSpacedLetter)):]
	// After any other word, a dot ends the sentence.
	isAbbreviated := strings.HasSuffix(lead, " v.") || strings.HasSuffix(lead, " ver.") || lead == "v." || lead == "ver."
	return isAbbreviated || slices.Contains(numberingWords, word)
}

func isSpacedLetter(r rune) bool { return unicode.IsLetter(r) && !isUnspaced(r) }

// appendIPv6 appends the public IPv6 addresses. All are in 2000::/3, so their
// first group has four digits.
func appendIPv6(spans []span, text []byte) []span {
	const maxSize = len("2001:0db8:0000:0000:0000:0000:255.255.255.255:65535.")
	for colon := range offsets(text, ":") {
		start := colon - 4
		if start < lastEnd(spans) || text[start] != '2' && text[start] != '3' || continuesGroups(text[:start]) {
			continue
		}
		end := start
		for end-start <= maxSize && (isHex(byteAt(text, end)) || byteAt(text, end) == ':' || byteAt(text, end) == '.' && isDigit(byteAt(text, end+1))) {
			end++
		}
		candidate := string(text[start:end])
		// This is a name such as 2024::Edition.
		if isLetter(byteAt(text, end)) && strings.Count(candidate, ":") <= 2 {
			continue
		}
		address, size := parseIPv6(candidate)
		if size > 0 && isPublic(address) {
			spans = append(spans, span{Start: start, End: start + size})
		}
	}
	return spans
}

// continuesGroups reports whether what follows text is the rest of a word, or of
// groups of hexadecimal digits. "IPv6:" is no such group.
func continuesGroups(text []byte) bool {
	const groupSize = 4
	last := len(text) - 1
	if byteAt(text, last) != ':' {
		return isAlphanumeric(byteAt(text, last))
	}
	start := last
	for last-start < groupSize && isHex(byteAt(text, start-1)) {
		start--
	}
	if start == last {
		return byteAt(text, last-1) == ':'
	}
	return !isAlphanumeric(byteAt(text, start-1))
}

// parseIPv6 reads an address that a colon or a port may follow. Its size is 0 if there is none.
func parseIPv6(candidate string) (address netip.Addr, size int) {
	address, err := netip.ParseAddr(candidate)
	if err == nil {
		return address, len(candidate)
	}
	candidate = strings.TrimRight(candidate, "0123456789")
	if !strings.HasSuffix(candidate, ":") && !strings.HasSuffix(candidate, ".") {
		return netip.Addr{}, 0
	}
	size = len(candidate) - 1
	address, err = netip.ParseAddr(candidate[:size])
	if err != nil {
		return netip.Addr{}, 0
	}
	return address, size
}
