package contact

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Pages are full of numbers, and the phone library is slow. This file picks
// out the few runs of digits that are worth asking it about.

// The fewest and most digits of a phone number, prefixes included.
const (
	minDigits = 7
	maxDigits = 17
)

// A gap is the set of separators between two groups of digits.
type gap uint8

const (
	space gap = 1 << iota
	hyphen
	dot
	slash
	opening
	closing
	tagGap
)

// A digitGroup is digits with nothing between them.
type digitGroup struct {
	before gap
	size   int
	value  int // of the first few digits
}

// A run is groups of digits with only separators between them.
type run struct {
	plus   bool
	groups []digitGroup
	digits string // in ASCII
}

// A mention is a run that may hold phone numbers.
type mention struct {
	run
	evidence Evidence
	labelled bool // markup or a word before it calls it a phone number
}

// startsDigit holds the first bytes of the digits that digitAt knows.
var startsDigit = func() (table [256]bool) {
	for _, c := range []byte("0123456789\xd9\xdb\xef") {
		table[c] = true
	}
	return table
}()

// digitAt reads an ASCII, Arabic, Persian or full-width digit. Its size is 0 if
// text starts with none.
func digitAt(text []byte) (digit byte, size int) {
	if len(text) == 0 || !startsDigit[text[0]] {
		return 0, 0
	}
	if isDigit(text[0]) {
		return text[0], 1
	}
	r, size := utf8.DecodeRune(text)
	for _, zero := range [...]rune{'٠', '۰', '０'} {
		if zero <= r && r <= zero+9 {
			return '0' + byte(r-zero), size
		}
	}
	return 0, 0
}

// separator returns the gap that r makes, and false if it ends a run.
func separator(r rune) (gap, bool) {
	switch r {
	case ' ', '\t', '\n', '\r', '\u00a0', '\u2002', '\u2009', '\u202f', '\u3000':
		return space, true
	case '-', '‐', '‑', '‒', '–', '—', '−', '－', 'ー':
		return hyphen, true
	case '.', '·':
		return dot, true
	case '/':
		return slash, true
	case '(', '（':
		return opening, true
	case ')', '）':
		return closing, true
	case inlineMark:
		return tagGap, true
	}
	return 0, r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r)
}

// findMentions notes the runs in text that may hold phone numbers.
func (f *Finder) findMentions(text []byte, evidence Evidence) {
	lastEnd, lastLabel := 0, unlabelled
	for i := 0; i < len(text); i++ {
		if !startsDigit[text[i]] {
			continue
		}
		end := f.readRun(text, i)
		if len(f.scratch) >= minDigits {
			before, first, plus := cutLead(text[lastEnd:i])
			f.groups[0].before = first
			label := phoneLabel
			if evidence == Text {
				f.dropTrailer(text[end:])
				label = labelOf(before, lastLabel)
			}
			f.addMention(plus, label, evidence)
			lastEnd, lastLabel = end, label
		}
		i = max(i, end-1)
	}
}

// readRun puts the run at text[start] in f.groups and its digits in f.scratch,
// and returns where its last digit ends.
func (f *Finder) readRun(text []byte, start int) (end int) {
	const maxSigns = 3 // as in ") - ("
	f.groups, f.scratch, end = f.groups[:0], f.scratch[:0], start
	for i, before := start, gap(0); ; {
		g := digitGroup{before: before}
		for digit, size := digitAt(text[i:]); size > 0; digit, size = digitAt(text[i:]) {
			if g.size++; g.size <= 8 {
				g.value = g.value*10 + int(digit-'0')
			}
			f.scratch, i = append(f.scratch, digit), i+size
		}
		if g.size == 0 {
			return end
		}
		f.groups, end, before = append(f.groups, g), i, 0
		for signs := 0; i < len(text) && signs <= maxSigns; {
			r, size := utf8.DecodeRune(text[i:])
			kind, ok := separator(r)
			if !ok {
				break
			}
			if kind&^(space|tagGap) != 0 {
				signs++
			}
			before, i = before|kind, i+size
		}
	}
}

// cutLead takes the plus sign and the bracket of a run off the text before it.
func cutLead(text []byte) (rest []byte, first gap, plus bool) {
	const maxLead = 5
	rest = text
	for range maxLead {
		r, size := utf8.DecodeLastRune(text)
		text = text[:len(text)-size]
		switch kind, ok := separator(r); {
		case r == '+' || r == '＋':
			rest, plus = text, true
		case kind == opening:
			rest, first = text, opening
		case !ok || kind&^(space|tagGap) != 0:
			return rest, first, plus
		}
	}
	return rest, first, plus
}

// dropTrailer removes the last group of a run if it belongs to what follows,
// as in "9am", "10:30", "15%" or "2,500".
func (f *Finder) dropTrailer(after []byte) {
	if len(after) == 0 {
		return
	}
	next, hasDigit := after[0], len(after) > 1 && isDigit(after[1])
	last := f.groups[len(f.groups)-1]
	isExtension := next == 'x' && hasDigit || bytes.HasPrefix(after, []byte("ext"))
	if isLetter(next) && !isExtension || next == '%' || next == '@' || next == '_' || next == '*' || (next == ':' || next == ',') && hasDigit && last.size <= 2 {
		f.groups, f.scratch = f.groups[:len(f.groups)-1], f.scratch[:len(f.scratch)-last.size]
		// The rest of a word such as 12-345-AB6 goes with it.
		for g := last; g.before&(space|tagGap) == 0 && len(f.groups) > 0; {
			g = f.groups[len(f.groups)-1]
			f.groups, f.scratch = f.groups[:len(f.groups)-1], f.scratch[:len(f.scratch)-g.size]
		}
	}
}

func (f *Finder) addMention(plus bool, label label, evidence Evidence) {
	if len(f.scratch) < minDigits || label == otherLabel || label == faxLabel {
		return
	}
	if !plus && evidence == Text && (isDateOrIP(f.groups) || label == unlabelled && len(f.groups) == 1) {
		return
	}
	r := run{plus, append([]digitGroup(nil), f.groups...), string(f.scratch)}
	if plus || label != unlabelled || r.hasPhoneShape() {
		f.mentions = append(f.mentions, mention{r, evidence, label != unlabelled})
	}
}

// isDateOrIP reports whether groups start with a date, a span of years or an
// IPv4 address.
func isDateOrIP(g []digitGroup) bool {
	if len(g) < 2 {
		return false
	}
	isYear := func(g digitGroup) bool { return g.size == 4 && 1900 <= g.value && g.value < 2100 }
	isDay := func(g digitGroup) bool { return g.size <= 2 && 1 <= g.value && g.value <= 31 }
	endsAt := func(n int) bool { return len(g) == n || len(g) > n && g[n].before != g[1].before }
	sep := g[1].before &^ (space | tagGap)
	switch {
	case isYear(g[0]) && isYear(g[1]):
		return true
	case isDay(g[0]) && g[0].value <= 12 && isYear(g[1]) && (sep == slash || sep == dot) && (len(g) == 2 || g[2].size != 4):
		return true
	case len(g) < 3 || sep == 0 || g[2].before&^(space|tagGap) != sep:
		return false
	case isDay(g[1]) && (isDay(g[0]) && isYear(g[2]) || isYear(g[0]) && isDay(g[2])):
		return true
	case isDay(g[0]) && isDay(g[1]) && g[2].size == 2 && endsAt(3):
		return true
	}
	for _, part := range g[1:min(len(g), 4)] {
		if part.before != dot || part.size > 3 || part.value > 255 {
			return false
		}
	}
	return endsAt(4) && g[0].size <= 3 && g[0].value <= 255 && (g[0].size == 1 || g[0].value >= 10)
}

// cut returns the first n groups of a run, and the rest.
func (r run) cut(n int) (head, tail run) {
	size := 0
	for _, g := range r.groups[:n] {
		size += g.size
	}
	return run{r.plus, r.groups[:n], r.digits[:size]}, run{false, r.groups[n:], r.digits[size:]}
}

// ends returns after how many groups the run's first number could end, the
// likeliest first.
func (r run) ends() []int {
	var clear, possible []int
	size := 0
	for i, g := range r.groups {
		if size += g.size; size > maxDigits {
			break
		}
		switch rest := r.groups[i+1:]; {
		case size < minDigits:
		case len(rest) > 0 && size >= 9 && (rest[0].before&(slash|opening) != 0 || rest[0].before&^hyphen == space|tagGap && len(r.digits)-size > 4):
			clear = append(clear, i+1)
		case len(rest) == 0 || rest[0].before&(space|tagGap) != 0:
			possible = append([]int{i + 1}, possible...)
		}
	}
	return append(clear, possible...)
}

// hasPhoneShape reports whether a run starts with what looks like a phone
// number without a word to say so.
func (r run) hasPhoneShape() bool {
	if len(r.digits) < 9 {
		return false
	}
	for _, n := range r.ends() {
		if head, _ := r.cut(n); head.isNorthAmerican() || head.hasAreaCode() {
			return true
		}
	}
	return false
}

// isNorthAmerican reports whether r is written like (202) 555-0100 or 1-202-555-0100.
func (r run) isNorthAmerican() bool {
	g := r.groups
	if len(g) == 4 && g[0].size == 1 && g[0].value == 1 {
		g = g[1:]
	}
	return len(g) == 3 && g[0].size == 3 && g[1].size == 3 && g[2].size == 4 &&
		(g[1].before&closing != 0 || g[2].before&(hyphen|dot) != 0 || len(r.groups) == 4)
}

// hasAreaCode reports whether r starts with a trunk prefix or a bracketed code.
func (r run) hasAreaCode() bool {
	g := r.groups
	if len(g) < 2 || len(r.digits) < 9 || len(r.digits) > 13 || g[0].size > 5 || strings.HasPrefix(r.digits, "000") {
		return false
	}
	return r.digits[0] == '0' && g[0].size > 1 || g[1].before&closing != 0 && g[0].size < 4 ||
		r.digits[0] == '8' && g[0].size == 1 && g[1].size == 3
}
