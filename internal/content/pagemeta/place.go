package pagemeta

import (
	"bytes"
	"iter"
	"slices"
	"sort"
	"strings"
)

// A date or a name is the page's own if it stands near the headline and outside side
// matter. This file rates that. Scores add up, and only a sum above zero counts.

const maxLine = 400 // bytes that are looked at on each side of a position

// lines yields the lines of the text.
func (b *body) lines() iter.Seq[span] {
	return func(yield func(span) bool) {
		from := 0
		for line := range bytes.Lines(b.text) {
			if !yield(span{from, from + len(line) - 1}) {
				return
			}
			from += len(line)
		}
	}
}

func (b *body) lineAround(at int) span {
	before, after := b.text[max(0, at-maxLine):at], clip(b.text[at:], maxLine)
	rest, _, _ := bytes.Cut(after, []byte("\n"))
	return span{at - len(before) + bytes.LastIndexByte(before, '\n') + 1, at + len(rest)}
}

// runIndex returns the index of the first run that ends after a position.
func (b *body) runIndex(at int) int {
	return sort.Search(len(b.runs), func(i int) bool { return b.runs[i].to > at })
}

// runAt returns the run at a position in the text, which must have one.
func (b *body) runAt(at int) run { return b.runs[min(b.runIndex(at), len(b.runs)-1)] }

func (b *body) lower(s span) string { return strings.ToLower(string(b.text[s.from:s.to])) }

// findHeadline looks for the heading that repeats a title of the page.
func (b *body) findHeadline(titles []string, site string) {
	siteKey := appendKey(nil, []byte(site))
	for _, title := range titles {
		if title != "" {
			b.titles = append(b.titles, appendKey(nil, []byte(title)))
		}
	}
	best := 0
	for line := range b.lines() {
		if line.to-line.from > maxLine {
			continue
		}
		b.scratch = appendKey(b.scratch[:0], b.text[line.from:line.to])
		score := rateHeadline(b.scratch, b.titles, b.regions[b.runAt(line.from).region].all)
		if bytes.Equal(b.scratch, siteKey) {
			score -= 4
		}
		if score > best {
			b.headline, best = line, score
		}
	}
	if best > 0 {
		b.freeZonesAround(b.runAt(b.headline.from).region)
	}
}

func rateHeadline(key []byte, titles [][]byte, zone hints) (score int) {
	for _, title := range titles {
		switch {
		case len(key) < 4 || !bytes.Contains(title, key):
		case 2*len(key) >= len(title), 3*len(key) >= len(title) && bytes.HasPrefix(title, key):
			score = 6
		case zone&inHeading != 0 && !bytes.HasSuffix(title, key): // The end is the site's name.
			score = max(score, 1)
		}
	}
	switch {
	case zone&inH1 != 0:
		score += 5
	case score == 0:
		return 0
	case zone&inHeading != 0:
		score += 3
	}
	if zone&inLink != 0 {
		score -= 3
	}
	if zone&(inNavigation|inFooter) != 0 {
		score -= 2
	}
	return score
}

// appendKey appends text without ASCII's capitals and signs, or typographic punctuation.
func appendKey(dst, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == 0xE2:
			i += 2
		case c >= 0x80:
			dst = append(dst, c)
		case isLetter(c) || isDigit(c):
			dst = append(dst, c|0x20)
		}
	}
	return dst
}

// freeZonesAround clears the zones that hold the headline: a wrapper named
// "content-sidebar" is no sidebar.
func (b *body) freeZonesAround(region int32) {
	for ; region > 0; region = b.regions[region].parent {
		b.regions[region].own &= inArticle
	}
	for i := range b.regions {
		r := &b.regions[i]
		r.all = r.own | b.regions[r.parent].all
	}
}

// ratePlace scores the position of a run, from 30 beside the headline downwards.
func (b *body) ratePlace(r run) int {
	zone := b.regions[r.region].all
	score := b.rateDistance(r.from)
	for _, penalty := range [...]struct {
		zone  hints
		score int
	}{{inComment, 45}, {inTeaser, 45}, {inSidebar, 20}, {inNavigation, 30}, {inCaption, 30}, {inQuote, 40}} {
		if zone&penalty.zone != 0 {
			score -= penalty.score
		}
	}
	if zone&inFooter != 0 && zone&inArticle == 0 {
		score -= 12
	}
	if b.followsTeaserTitle(r.from) {
		score -= 40
	}
	return score
}

func (b *body) rateDistance(at int) int {
	if b.headline.to == 0 {
		return 12 - min(at/500, 10)
	}
	switch after, before := at-b.headline.to, b.headline.from-at; {
	case before > 400:
		return -5
	case before > 100:
		return 8
	case before > 0:
		return 24
	case after < 200:
		return 30 - max(after, 0)/50
	case after < 700:
		return 22
	case after < 2000:
		return 10
	}
	return 3
}

func (b *body) repeatsTitle(s span) bool {
	b.scratch = appendKey(b.scratch[:0], clip(b.text[s.from:s.to], maxLine))
	return slices.ContainsFunc(b.titles, func(title []byte) bool { return bytes.HasPrefix(title, b.scratch) })
}

// followsTeaserTitle reports whether the heading nearest to a position leads to another page.
func (b *body) followsTeaserTitle(at int) bool {
	const runsBefore, runsAfter, reach = 12, 4, 400
	isTitle := func(r run) bool {
		return b.regions[r.region].all&(inHeading|inLink) == inHeading|inLink && r.near&(isAuthor|isDate) == 0 &&
			r.to-r.from > 15 && !b.repeatsTitle(r.span)
	}
	here := b.runIndex(at)
	if b.headline.to > 0 && at < b.headline.to && b.headline.from-at < 100 {
		return false
	}
	for i := here - 1; i >= max(0, here-runsBefore) && at-b.runs[i].to < reach; i-- {
		if b.runs[i].from >= b.headline.from && b.runs[i].from < b.headline.to {
			return false
		}
		if isTitle(b.runs[i]) {
			return true
		}
	}
	for _, r := range b.runs[here:min(here+runsAfter, len(b.runs))] {
		if r.from > at && r.from-at < 60 && isTitle(r) {
			return true
		}
	}
	return false
}
