package token

import (
	"bytes"
	"slices"
	"strings"
)

// english splits a field by spaCy's rules: it takes off prefixes and suffixes until an
// exception or a URL is left, and otherwise divides the rest at infixes.
type english struct {
	classes    *classTable
	exceptions *exceptions
	// These hold the ends of tokens.
	cuts, suffixes, joined []int
}

// split returns the ends of the field's tokens, which are valid until the next call.
func (e *english) split(field []byte) []int {
	e.cuts = e.cuts[:0]
	start, end := e.takeAffixes(field)
	stem := field[start:end]
	known := e.exceptions.find(stem)
	switch {
	case len(stem) == 0:
	case known != nil:
		e.cuts = known.appendCuts(e.cuts, start)
	case isURL(stem, e.classes):
		e.cuts = append(e.cuts, end)
	default:
		e.splitAtInfixes(stem, start)
	}
	slices.Reverse(e.suffixes)
	e.cuts = append(e.cuts, e.suffixes...)
	return e.joinExceptions(field)
}

func (e *english) takeAffixes(field []byte) (start, end int) {
	e.suffixes = e.suffixes[:0]
	end = len(field)
	for start < end && e.exceptions.find(field[start:end]) == nil {
		prefix := e.prefix(field[start:end])
		suffix := e.suffix(field[start+prefix : end])
		switch {
		case prefix == 0 && suffix == 0:
			return start, end
		case prefix > 0 && e.exceptions.find(field[start+prefix:end]) != nil:
			suffix = 0
		case prefix > 0 && e.exceptions.find(field[start:end-suffix]) != nil:
			prefix = 0
		}
		if prefix > 0 {
			start += prefix
			e.cuts = append(e.cuts, start)
		}
		if suffix > 0 {
			e.suffixes = append(e.suffixes, end)
			end -= suffix
		}
	}
	return start, end
}

// joinExceptions puts together an exception that affixes and infixes took apart, as in "ex-Gov.".
func (e *english) joinExceptions(field []byte) []int {
	e.joined = e.joined[:0]
	start := 0
	for first := 0; first < len(e.cuts); {
		var longest *exception
		pieces := 1
		limit := min(len(e.cuts), first+e.exceptions.mostPieces[field[start]])
		for last := first + 1; last < limit; last++ {
			known := e.exceptions.find(field[start:e.cuts[last]])
			if known != nil && known.pieces == last-first+1 {
				longest, pieces = known, known.pieces
			}
		}
		if longest != nil {
			e.joined = longest.appendCuts(e.joined, start)
		} else {
			e.joined = append(e.joined, e.cuts[first])
		}
		first += pieces
		start = e.cuts[first-1]
	}
	return e.joined
}

func (e *english) prefix(text []byte) int {
	r, size, c := e.classes.first(text)
	switch {
	case c&edge != 0, r == '§', r == '%', r == '=':
		return size
	case r == '+' && (len(text) == 1 || !isDigit(rune(text[1]))):
		return size
	case r == '.':
		return leadingEllipsis(text)
	}
	return currency(text, r, size)
}

// currency returns the size of the currency sign that starts text with the character r.
func currency(text []byte, r rune, size int) int {
	switch {
	case r == '$', r == '£', r == '¥', r == '฿', r == '﷼', r >= '₠' && r <= '₿':
		return size
	case (r == 'A' || r == 'C') && bytes.HasPrefix(text[1:], []byte("$")):
		return len("A$")
	case r == 'U' && bytes.HasPrefix(text, []byte("US$")):
		return len("US$")
	}
	return 0
}

func leadingEllipsis(text []byte) int {
	dots := len(text) - len(bytes.TrimLeft(text, "."))
	if dots < 2 {
		return 0
	}
	return dots
}

func (e *english) suffix(text []byte) int {
	r, size, c := e.classes.last(text)
	before := text[:len(text)-size]
	switch {
	case r == '…' && bytes.HasSuffix(before, []byte("…")):
		return 2 * size
	case c&edge != 0:
		return size
	case r == '.':
		return e.dotSuffix(before)
	case r == 's' || r == 'S':
		apostrophe, width, _ := e.classes.last(before)
		if apostrophe == '\'' || apostrophe == '’' {
			return width + size
		}
	}
	return e.unitSuffix(text)
}

// dotSuffix returns the size of the suffix that ends with a dot after before.
func (e *english) dotSuffix(before []byte) int {
	r, size, c := e.classes.last(before)
	earlier, _, earlierClass := e.classes.last(before[:len(before)-size])
	switch {
	case r == '.':
		return 1 + len(before) - len(bytes.TrimRight(before, "."))
	case c&(lower|quote) != 0, isDigit(r), c&earlierClass&upper != 0:
		return 1
	case strings.ContainsRune(separators+"%²-+|", r), earlier == '°' && strings.ContainsRune("CFK", r):
		return 1
	}
	return 0
}

var units = strings.Fields(`+ % K M G T kb KB mb MB gb GB tb TB Pa hPa mbar kmh km/h m/s mph t kg g mg µg lb oz ha yd ft in nm µm
	mm mm² mm³ cm cm² cm³ dm dm² dm³ m m² m³ km km² km³`)

// unitSuffix returns the size of a unit or currency that follows a digit.
func (e *english) unitSuffix(text []byte) int {
	const longestUnit = 4
	for size := 1; size <= longestUnit && size < len(text); size++ {
		if !isDigit(rune(text[len(text)-size-1])) {
			continue
		}
		unit := text[len(text)-size:]
		r, width, _ := e.classes.first(unit)
		if !isDigit(r) && (currency(unit, r, width) == size || slices.Contains(units, string(unit))) {
			return size
		}
		break
	}
	return 0
}

func (e *english) splitAtInfixes(stem []byte, offset int) {
	start := 0
	for at := 0; at < len(stem); {
		_, width, c := e.classes.first(stem[at:])
		size := 0
		if c&(letter|number) == 0 {
			size = e.infix(stem, at)
		}
		if size > 0 && at > 0 {
			if at > start {
				e.cuts = append(e.cuts, offset+at)
			}
			start = at + size
			e.cuts = append(e.cuts, offset+start)
		}
		at += max(size, width)
	}
	if start < len(stem) {
		e.cuts = append(e.cuts, offset+len(stem))
	}
}

var hyphens = [][]byte{[]byte("-"), []byte("–"), []byte("—"), []byte("--"), []byte("---"), []byte("——"), []byte("~")}

// infix returns the size of the infix at an offset, or 0.
func (e *english) infix(stem []byte, at int) int {
	r, size, c := e.classes.first(stem[at:])
	previous, _, before := e.classes.last(stem[:at])
	next, _, after := e.classes.first(stem[at+size:])
	switch {
	case r == '.' && next == '.':
		return leadingEllipsis(stem[at:])
	case r == '…', c&icon != 0:
		return size
	case isDigit(previous) && strings.ContainsRune("+-*^", r) && (isDigit(next) || next == '-'):
		return size
	case r == '.' && before&(lower|quote) != 0 && after&(upper|quote) != 0:
		return size
	case r == ',' && before&after&letter != 0:
		return size
	case before&letter == 0 && !isDigit(previous):
		return 0
	case strings.ContainsRune(":<>=/", r) && after&letter != 0:
		return size
	}
	for _, hyphen := range hyphens {
		rest, found := bytes.CutPrefix(stem[at:], hyphen)
		_, _, following := e.classes.first(rest)
		if found && following&letter != 0 {
			return len(hyphen)
		}
	}
	return 0
}
