package charset

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	sampleSize  = 1 << 10
	sampleWords = 4 << 10
	// domainBonus favours the languages of the host's country. Like all scores
	// it is the natural logarithm of a ratio of likelihoods.
	domainBonus = 7
)

// rarity keeps an encoding from winning by a letter or two over a common one that is much like it.
var rarity = map[string]float64{"x-mac-cyrillic": -3, "iso-8859-13": -3, "iso-8859-4": -4}

// guess names the likeliest encoding of a body that declares none.
func (d *Decoder) guess(body []byte, host string, isHTML, valid bool) string {
	switch {
	case valid && isJIS(body):
		return nameJIS
	case valid || mostlyUTF8(body, isHTML):
		return nameUTF8
	}
	return d.guessLegacy(body, host)
}

// guessLegacy names the likeliest encoding other than UTF-8.
func (d *Decoder) guessLegacy(body []byte, host string) string {
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	domain := host[strings.LastIndexByte(host, '.')+1:]
	d.sample = appendSample(d.sample[:0], body)
	best, bestScore := nameWestern, math.Inf(-1)
	for _, m := range models() {
		prior := m.prior
		if slices.Contains(m.domains, domain) {
			prior += domainBonus
		}
		for _, name := range m.encodings {
			d.trial = appendDecoded(d.trial[:0], d.sample, name)
			if score := prior + rarity[name] + m.score(d.trial); score > bestScore {
				best, bestScore = name, score
			}
		}
	}
	return best
}

// isJIS reports whether body is ASCII whose first escape shifts to kanji.
func isJIS(body []byte) bool {
	_, rest, _ := bytes.Cut(body, []byte{0x1B})
	return (bytes.HasPrefix(rest, []byte("$B")) || bytes.HasPrefix(rest, []byte("$@"))) && asciiPrefix(body) == len(body)
}

// mostlyUTF8 reports whether body is UTF-8 but for a character cut in half at
// its end, or a few stray bytes. Legacy text is seldom valid by chance.
func mostlyUTF8(body []byte, isHTML bool) bool {
	good, bad := countUTF8(body, isHTML)
	return good >= goodForEachStray*bad
}

const goodForEachStray = 4

// countUTF8 counts the good characters beyond ASCII, and the bytes that are part of
// none.
func countUTF8(body []byte, isHTML bool) (good, bad int) {
	for body = body[asciiPrefix(body):]; len(body) > 0; body = body[asciiPrefix(body):] {
		// Plain text may well end in one accented letter; a page does not.
		if !utf8.FullRune(body) && (isHTML || good > 0 || len(body) > 1) {
			break
		}
		_, size := utf8.DecodeRune(body)
		if size == 1 {
			bad++
		} else {
			good++
		}
		body = body[size:]
	}
	return good, bad
}

// appendSample appends the words of body that hold bytes beyond ASCII, each
// once, since a repeated word is no further evidence.
func appendSample(dst, body []byte) []byte {
	for words := 0; len(dst) < sampleSize && words < sampleWords; words++ {
		first := asciiPrefix(body)
		if first == len(body) {
			break
		}
		// No encoding has a second byte below "@", but for rare forms of gb18030.
		from, to := max(first-1, 0), first
		for to < len(body) && to-from < sampleSize && body[to] >= '@' {
			to++
		}
		if !bytes.Contains(dst, body[from:to]) {
			dst = append(append(dst, body[from:to]...), ' ')
		}
		body = body[to:]
	}
	return dst
}
