package pagemeta

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/content/weburl"
)

// A day is written as the number YYYYMMDD. Zero is none.
type day int

// Earlier dates are not of the web. Most are the zero of some clock.
const firstYear, lastYear = 1990, 2099

func newDay(year, month, dayOfMonth int) day {
	if year < firstYear || year > lastYear || month < 1 || month > 12 {
		return 0
	}
	if time.Date(year, time.Month(month), dayOfMonth, 0, 0, 0, 0, time.UTC).Day() != dayOfMonth {
		return 0
	}
	return day(year*10000 + month*100 + dayOfMonth)
}

func dayOf(t time.Time) day { return newDay(t.Year(), int(t.Month()), t.Day()) }

func (d day) time() time.Time {
	return time.Date(int(d/10000), time.Month(d/100%100), int(d%100), 0, 0, 0, 0, time.UTC)
}

// isBeside reports whether two days can be one moment in different time zones.
func (d day) isBeside(other day) bool { return d.time().Sub(other.time()).Abs() == 24*time.Hour }

// swapped exchanges the month and the day.
func (d day) swapped() day { return d/10000*10000 + d%100*100 + d/100%100 }

func (d day) String() string {
	if d == 0 {
		return ""
	}
	return fmt.Sprintf("%d-%02d-%02d", d/10000, d/100%100, d%100)
}

// A calendar reads the dates of one page.
type calendar struct {
	// monthFirst says that 3/4/2020 is in March.
	monthFirst bool
	// today is the day of the capture, and latest what it was then in the easternmost time zone.
	today, latest day
	tokens        []token
}

var monthFirstDomains = newWordSet("com org net edu gov mil us io co ai app dev info blog ph")

func (c *calendar) reset(source Source, language string) {
	host := weburl.Host(source.URL)
	domain := host[strings.LastIndexByte(host, '.')+1:]
	isAmerican := language == "" || language == "en" || language == "en-us"
	c.monthFirst = isAmerican && (monthFirstDomains[domain] || len(domain) != 2)
	c.today, c.latest = dayOf(source.Captured), dayOf(source.Captured.Add(14*time.Hour))
	if c.latest == 0 {
		c.latest = newDay(lastYear, 12, 31)
	}
}

// A token is a number or a word.
type token struct {
	span
	number, digits int  // digits is 0 for a word
	month          int  // that a word names
	joint          rune // the first sign before it, or else a space
}

// Joints that stand for words.
const jointYear, jointMonth = '年', '月'

// parse returns the first date in the value of an attribute or of JSON-LD.
func (c *calendar) parse(value string) day {
	for _, found := range c.dates(value) {
		return found
	}
	number, err := strconv.ParseInt(value[:min(len(value), 14)], 10, 64)
	switch {
	case err != nil:
		return compactDay(value)
	case len(value) == 10 && value[0] == '1':
		return dayOf(time.Unix(number, 0).UTC())
	case len(value) == 13 && value[0] == '1':
		return dayOf(time.UnixMilli(number).UTC())
	}
	return compactDay(value)
}

// compactDay reads text that starts with YYYYMMDD.
func compactDay(text string) day {
	number, _ := strconv.Atoi(text[:min(len(text), 8)])
	return newDay(number/10000, number/100%100, number%100)
}

// dates yields the dates in a short text, with where each stands.
func (c *calendar) dates(text string) iter.Seq2[span, day] {
	return func(yield func(span, day) bool) {
		c.tokenize(text)
		for rest := c.tokens; len(rest) >= 3; rest = rest[1:] {
			found := c.match(rest[0], rest[1], rest[2])
			if found == 0 {
				continue
			}
			if !yield(span{rest[0].from, rest[2].to}, found) {
				return
			}
			rest = rest[2:]
		}
	}
}

func (c *calendar) match(a, b, z token) day {
	isShort := func(t token) bool { return t.digits == 1 || t.digits == 2 }
	isJoined := b.joint == z.joint && strings.ContainsRune("./-", b.joint)
	switch {
	case a.digits == 4 && isShort(b) && isShort(z) && (isJoined || b.joint == jointYear):
		return newDay(a.number, b.number, z.number)
	case a.digits == 4 && b.month > 0 && isShort(z):
		return newDay(a.number, b.month, z.number)
	case isShort(a) && b.month > 0 && z.digits == 4:
		return newDay(yearOf(z), b.month, a.number)
	case isShort(a) && b.month > 0 && z.digits == 2 && (isJoined || z.joint == '\''):
		return newDay(yearOf(z), b.month, a.number)
	case a.month > 0 && isShort(b) && (z.digits == 4 || z.digits == 2 && z.joint == '\''):
		return newDay(yearOf(z), a.month, b.number)
	case !isShort(a) || !isShort(b):
		return 0
	case b.joint == jointMonth && z.digits == 4:
		return newDay(z.number, b.number, a.number)
	case !isJoined, z.digits != 4 && z.digits != 2:
		return 0
	case z.digits == 2 && b.joint != '/' && a.digits+b.digits < 4: // 1.2.10 is a version
		return 0
	case b.number > 12, a.number <= 12 && c.monthFirst && b.joint != '.':
		return newDay(yearOf(z), a.number, b.number)
	}
	return newDay(yearOf(z), b.number, a.number)
}

func yearOf(t token) int {
	const buddhistEra = 543
	switch {
	case t.digits == 2 && t.number >= firstYear%100:
		return 1900 + t.number
	case t.digits == 2:
		return 2000 + t.number
	case t.number >= firstYear+buddhistEra:
		return t.number - buddhistEra
	}
	return t.number
}

// tokenize splits text, and drops the small words and times of day inside dates.
func (c *calendar) tokenize(text string) {
	c.tokens = c.tokens[:0]
	joint := ' '
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		t := token{span: span{i, i + size}, joint: joint}
		switch {
		case digitValue(r) >= 0:
			t.readNumber(text)
			if end := endOfTime(text, t.to); end > t.to && t.digits <= 2 {
				i = end
				continue
			}
		case r == '年' || r == '년':
			joint, i = jointYear, t.to
			continue
		case isWordRune(r):
			t.to = endOfWord(text, i)
			word := strings.ToLower(text[i:t.to])
			if word == "tháng" {
				joint = jointMonth
			}
			if fillers[word] || c.joinMonth(text, t) {
				i = t.to
				continue
			}
			t.month = months[word]
		default:
			if joint == ' ' || r == '\'' {
				joint = r
			}
			i = t.to
			continue
		}
		c.tokens = append(c.tokens, t)
		joint, i = ' ', t.to
	}
}

// joinMonth makes a word part of the last token, if together they name a month.
func (c *calendar) joinMonth(text string, word token) bool {
	if len(c.tokens) == 0 || text[word.from] < utf8.RuneSelf {
		return false
	}
	last := &c.tokens[len(c.tokens)-1]
	month := compoundMonths[text[last.from:word.to]]
	if month > 0 {
		last.to, last.month = word.to, month
	}
	return month > 0
}

func (t *token) readNumber(text string) {
	for i, r := range text[t.from:] {
		value := digitValue(r)
		if value < 0 {
			return
		}
		t.number, t.digits, t.to = (t.number*10+value)%1e8, t.digits+1, t.from+i+utf8.RuneLen(r)
	}
}

// endOfTime passes over the minutes and seconds that follow an hour.
func endOfTime(text string, i int) int {
	for i+2 < len(text) && text[i] == ':' && isDigit(text[i+1]) && isDigit(text[i+2]) {
		i += 3
	}
	return i
}

func isWordRune(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsMark(r)) && !strings.ContainsRune("年月년월", r)
}

func endOfWord(text string, from int) int {
	if n := strings.IndexFunc(text[from:], func(r rune) bool { return !isWordRune(r) }); n >= 0 {
		return from + n
	}
	return len(text)
}

// digitValue returns -1 for what is not a digit.
func digitValue(r rune) int {
	for _, zero := range [...]rune{'0', '٠', '۰', '०', '০', '๐', '０'} {
		if r < zero {
			break
		}
		if r <= zero+9 {
			return int(r - zero)
		}
	}
	return -1
}
