package contact

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/weburl"
)

// This file recognises addresses that their owners hid from programs. It never
// puts one back together.

// isDisguised reports whether an address is masked, as in jo***@a.test, or has
// a word that a reader is meant to take out.
func isDisguised(local, domain string) bool {
	if strings.Contains(local, "*") || strings.HasSuffix(local, "..") || strings.HasSuffix(local, "…") {
		return true
	}
	address := strings.ToLower(local + "@" + domain)
	return slices.ContainsFunc(wordsToRemove, func(word string) bool { return strings.Contains(address, word) })
}

var wordsToRemove = []string{"nospam", "no-spam", "no_spam", "no.spam", "removethis", "remove-this", "remove.this", "removeme", "deletethis"}

// isRotated reports whether domain is the page's own in ROT13, which a script
// on the page would undo.
func isRotated(domain, host string) bool {
	return strings.EqualFold(domain, strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' {
			return 'a' + (r-'a'+13)%26
		}
		return r
	}, weburl.Domain(host)))
}

var wordsForAt = []string{"at", "@", "ät", "a", "aet", "arroba", "arobase", "chiocciola"}

// countObfuscated counts addresses such as name [at] a.test and name at a dot test.
func (f *Finder) countObfuscated(text []byte) {
	for _, brackets := range [...]string{"[]", "()", "{}"} {
		for i := range indexes(text, brackets[:1]) {
			const longest = len("[ chiocciola ]")
			inner, _, closed := bytes.Cut(text[i+1:min(i+longest, len(text))], []byte(brackets[1:]))
			if closed && isAt(bytes.TrimSpace(inner)) && surroundsAt(text[:i], text[i+len(inner)+2:]) {
				f.leaveOut(obfuscated)
			}
		}
	}
	for i := range indexes(text, "@") {
		// name @ a.test, and name<b>@</b>a.test
		if i > 0 && i+1 < len(text) && text[i-1] <= ' ' && text[i+1] <= ' ' && surroundsAt(text[:i], text[i+1:]) {
			f.leaveOut(obfuscated)
		}
	}
	for _, words := range [...][2]string{{"dot ", " at "}, {"DOT ", " AT "}} {
		for i := range indexes(text, words[0]) {
			before, ok := bytes.CutSuffix(text[max(i-maxLocal, 0):i], []byte(" "))
			if space := bytes.LastIndexByte(before, ' '); ok && bytes.HasSuffix(before[:space+1], []byte(words[1])) {
				f.leaveOut(obfuscated)
			}
		}
	}
}

// indexes yields each position of part in text.
func indexes(text []byte, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at++ {
			i := bytes.Index(text[at:], []byte(part))
			at += i
			if i < 0 || !yield(at) {
				return
			}
		}
	}
}

func isAt(word []byte) bool {
	return slices.ContainsFunc(wordsForAt, func(at string) bool { return htmlscan.EqualFold(word, at) })
}

// surroundsAt reports whether before ends in a name and after starts with a
// domain, whose dot may be written as a word.
func surroundsAt(before, after []byte) bool {
	const gaps = " \n\t\u00a0" + string(inlineMark)
	before = bytes.TrimRight(before[max(len(before)-maxLocal, 0):], gaps)
	after = bytes.TrimLeft(after[:min(len(after), maxDomain)], gaps)
	end := domainEnd(after, 0)
	if end == 0 || localStart(before, len(before)) == len(before) {
		return false
	}
	if mailDomain(string(after[:end])) != "" {
		return true
	}
	rest := bytes.TrimLeft(after[end:], gaps+"[({")
	for _, dot := range [...]string{"dot", "punkt", "punto", "point", ".]", ".)", ".}"} {
		if len(rest) > len(dot) && htmlscan.EqualFold(rest[:len(dot)], dot) {
			return true
		}
	}
	return false
}
