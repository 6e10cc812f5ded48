package token

import (
	"bytes"
	"net/netip"
	"unicode/utf8"
)

// isURL reports whether spaCy takes text for a URL, a host's name or an e-mail address.
func isURL(text []byte, classes *classTable) bool {
	if bytes.IndexByte(text, '.') < 0 {
		return false
	}
	if isHostAndPath(text, classes) {
		return true
	}
	scheme, rest, found := bytes.Cut(text, []byte("://"))
	if found && isScheme(scheme, classes) && isHostAndPath(rest, classes) {
		return true
	}
	for at := 1; at < len(text); at++ {
		if text[at] == '@' && isHostAndPath(text[at+1:], classes) {
			return true
		}
	}
	return false
}

func isScheme(text []byte, classes *classTable) bool {
	isForeign := func(r rune) bool {
		return classes.of(r)&(letter|number) == 0 && r != '_' && r != '+' && r != '-' && r != '.'
	}
	return len(text) >= 2 && !bytes.ContainsFunc(text, isForeign)
}

func isHostAndPath(text []byte, classes *classTable) bool {
	end := 0
	for end < len(text) && isInHost(text[end], classes) {
		end++
	}
	rest := text[end:]
	if len(rest) > 0 && rest[0] == ':' {
		port := rest[1:]
		rest = bytes.TrimLeftFunc(port, isDigit)
		digits := len(port) - len(rest)
		if digits < 2 || digits > 5 {
			return false
		}
	}
	if len(rest) > 0 && rest[0] != '/' && rest[0] != '?' && rest[0] != '#' {
		return false
	}
	return isDomain(text[:end], classes) || isPublicAddress(text[:end])
}

func isInHost(b byte, classes *classTable) bool {
	return b >= utf8.RuneSelf || classes[b]&(letter|number) != 0 || b == '.' || b == '-' || b == '_'
}

func isDomain(host []byte, classes *classTable) bool {
	const maxLabel = 64
	label, rest, found := bytes.Cut(host, []byte("."))
	if !found {
		return false
	}
	for found {
		if len(label) == 0 || Length(label) > maxLabel || len(bytes.Trim(label, "-_")) < len(label) {
			return false
		}
		label, rest, found = bytes.Cut(rest, []byte("."))
	}
	isForeign := func(r rune) bool { return classes.of(r)&lower == 0 }
	return Length(label) >= 2 && Length(label) < maxLabel && !bytes.ContainsFunc(label, isForeign)
}

func isPublicAddress(host []byte) bool {
	if bytes.Count(host, []byte(".")) != 3 || !isDigit(rune(host[0])) {
		return false
	}
	address, err := netip.ParseAddr(string(host))
	return err == nil && address.IsGlobalUnicast() && !address.IsPrivate()
}
