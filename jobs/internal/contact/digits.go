package contact

import (
	"bytes"
	"slices"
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

func (g *digitGroup) push(digit byte) {
	g.size++
	if g.size <= 8 {
		g.value = g.value*10 + int(digit-'0')
	}
}

// A digitRun is groups of digits with only separators between them.
type digitRun struct {
	plus   bool
	groups []digitGroup
	digits string // in ASCII
}

// A mention is a run that may hold phone numbers.
type mention struct {
	digitRun
	evidence   Evidence
	at         int  // in the page's text
	skipped    int  // how many digits from there are a postcode
	labelled   bool // markup or a word before it calls it a phone number
	thirdParty bool
	isRest     bool // it is what follows a number in the same run
	reversible bool // it stands in right-to-left text, which shows its last group first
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
	case '-', '‐', '‑', '‒', '–', '—', '−', '－', 'ー', '―', 'ｰ', '﹣':
		return hyphen, true
	case '.', '·', '．':
		return dot, true
	case '/', '／':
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
			m := mention{evidence: evidence, at: f.placeOf(i, evidence)}
			m.plus = plus
			label, trailer := phoneLabel, 0
			if evidence == Text {
				label, trailer = f.labelRun(before, text[end:], plus, lastLabel)
				m.reversible = !plus && len(f.groups) > 1 && endsRightToLeft(before)
			}
			if m.reversible && isPlusAtEnd(text[end:]) {
				f.reverseRun()
				m.plus, m.reversible = true, false
			}
			f.addMention(m, label)
			lastEnd, lastLabel = end+trailer, label
			if trailer > 0 {
				lastLabel = unlabelled
			}
		}
		i = max(i, end-1)
	}
}

// isPlusAtEnd reports whether the text after a run starts with a plus sign that leads no other.
func isPlusAtEnd(after []byte) bool {
	return len(after) > 0 && after[0] == '+' && !startsNumber(after[1:])
}

func (f *Finder) reverseRun() {
	r := digitRun{groups: f.groups, digits: string(f.scratch)}.reversed()
	copy(f.groups, r.groups)
	copy(f.scratch, r.digits)
}

// labelRun trims the run in f.groups and judges it by the text on both sides. If
// its label follows it, trailer is how many bytes of after that takes.
func (f *Finder) labelRun(before, after []byte, plus bool, previous label) (_ label, trailer int) {
	f.dropTrailer(after)
	if len(f.scratch) < minDigits || isJoined(before, plus) {
		return otherLabel, 0
	}
	maxWords := 4
	if len(f.groups) == 1 { // bare digits could be anything
		maxWords = 2
	}
	leading := labelOf(before, maxWords, previous)
	trailing, trailer, isBracketed := labelAfter(after)
	switch {
	case trailing == unlabelled, leading == otherLabel:
		return leading, 0
	case !isBracketed && labelOf(before, 1, unlabelled) != unlabelled:
		return leading, 0
	case trailing == phoneLabel && len(f.groups) == 1 && !isBracketed && leading != phoneLabel:
		return unlabelled, trailer // "1000000 mobile"
	default:
		return trailing, trailer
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
			g.push(digit)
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
		// The rest of a word such as 12-345-AB6 goes with it.
		for inWord := true; inWord && len(f.groups) > 0; {
			g := f.groups[len(f.groups)-1]
			f.groups, f.scratch = f.groups[:len(f.groups)-1], f.scratch[:len(f.scratch)-g.size]
			inWord = g.before&(space|tagGap) == 0
		}
	}
}

// addMention completes m with the run in f.groups, and notes it if it may be a phone number.
func (f *Finder) addMention(m mention, label label) {
	if len(f.scratch) < minDigits || label == otherLabel {
		return
	}
	if !m.plus && m.evidence == Text && (isDateOrIP(f.groups) || label == unlabelled && len(f.groups) == 1) {
		return
	}
	m.groups, m.digits, m.labelled = slices.Clone(f.groups), string(f.scratch), label != unlabelled
	if label == faxLabel && !f.takesFaxes {
		f.faxes = append(f.faxes, faxMention{m.ending(), m.at})
		return
	}
	ok := m.plus || m.labelled || m.hasPhoneShape()
	if !ok {
		m.digitRun, ok = m.afterPostcode()
		m.skipped = len(f.scratch) - len(m.digits)
	}
	if ok {
		m.thirdParty = f.isThirdPartyAt(m.at)
		f.mentions = append(f.mentions, m)
	}
}
