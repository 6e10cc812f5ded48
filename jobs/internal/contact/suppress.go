package contact

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/nyaruka/phonenumbers"

	"github.com/warcmill/warcmill/internal/userlist"
	"github.com/warcmill/warcmill/internal/weburl"
)

// List holds the contacts and domains to leave out. Workers can share it.
type List struct {
	// values holds contacts as they are reported, domains has hosts, and endings
	// has the digits of numbers that were listed without a plus sign.
	values, domains, endings map[string]bool
}

// ParseList reads a list in which any cell may be an email address, a phone
// number, a profile or a domain. Other cells, such as names, are passed over,
// but not one that seems mistyped, nor a whole row below the first entry.
func ParseList(name string, data []byte) (*List, error) {
	l := &List{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	titles := map[string]bool{}
	for line, err := range userlist.Lines(name, bytes.NewReader(data)) {
		if err != nil {
			return nil, err
		}
		cells := splitCells(line.Text)
		if l.isEmpty() && slices.Contains(cells, "value") && slices.Contains(cells, "evidence") {
			return l, l.addResult(name, data)
		}
		entries, err := l.addRow(cells)
		switch {
		case err != nil, entries > 0, len(cells) == 0, titles[line.Text]:
		case l.isEmpty():
			titles[line.Text] = true
		default:
			err = fmt.Errorf("%.80q is no email address, phone number, profile or domain (put # before a remark)", line.Text)
		}
		if err != nil {
			return nil, &userlist.Error{Name: name, Line: line.Number, Err: err}
		}
	}
	if l.isEmpty() {
		return nil, &userlist.Error{Name: name, Err: errors.New("the list has no email address, phone number, profile or domain")}
	}
	return l, nil
}

func (l *List) isEmpty() bool { return len(l.values)+len(l.domains)+len(l.endings) == 0 }

// addResult takes the value column of this job's own output, whose site and
// url columns would otherwise suppress whole domains.
func (l *List) addResult(name string, data []byte) error {
	for row, err := range userlist.Rows(name, bytes.NewReader(data), userlist.Column{Name: "value"}) {
		if err != nil {
			return err
		}
		// CSV output puts an apostrophe before a plus sign.
		l.values[strings.TrimPrefix(row.Cells[0], "'")] = true
		if _, err := l.addCell(row.Cells[0]); err != nil {
			return &userlist.Error{Name: name, Line: row.Line, Err: err}
		}
	}
	return nil
}

var listPatterns = sync.OnceValue(func() (p struct{ cell, remark, number, phone *regexp.Regexp }) {
	p.cell = regexp.MustCompile(`"[^"]*"|\d,\d+[eE]\+\d+|[^,;|\t"]+`)
	p.remark = regexp.MustCompile(`[\s\pZ]#([\s\pZ]|\pL).*`)
	p.number = regexp.MustCompile(`^\+?(\d{7,}[.,]0+|\d([.,]\d+)?[eE]\+?\d+|\d{1,3}([,’']\d{3}){2,})$`)
	p.phone = regexp.MustCompile(`(?i)^(?:(?:tel|phone|mobile|fax)\.?:?/* *)?([+＋(\p{Nd}][^\pL@]*?) *(?:(?:ext|x|#)\.?=? *\d+)?$`)
	return p
})

// splitCells splits at every usual separator, since no entry holds one.
func splitCells(line string) (cells []string) {
	p := listPatterns()
	for _, cell := range p.cell.FindAllString(p.remark.ReplaceAllString(line, ""), -1) {
		cell = strings.TrimFunc(cell, func(r rune) bool {
			return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune(`"'“”‘’=`, r)
		})
		if strings.HasPrefix(cell, "#") && len(cells) == 0 && !strings.ContainsAny(cell, "/!") {
			return nil // a remark that a spreadsheet put in quotes
		}
		if cell != "" {
			cells = append(cells, cell)
		}
	}
	return cells
}

func (l *List) addRow(cells []string) (entries int, err error) {
	for _, cell := range cells {
		added, err := l.addCell(cell)
		if err != nil {
			return 0, err
		}
		if added {
			entries++
		} else if parts := splitCells(cell); len(parts) > 1 { // several in one quoted cell
			n, err := l.addRow(parts)
			if entries += n; err != nil {
				return 0, err
			}
		}
	}
	return entries, nil
}

func (l *List) addCell(cell string) (added bool, err error) {
	cell = strings.TrimPrefix(cell, "'")
	if listPatterns().number.MatchString(cell) {
		if cell, err = userlist.WholeNumber(cell); err != nil {
			return false, err
		}
	}
	if m := listPatterns().phone.FindStringSubmatch(cell); m != nil && l.addPhone(m[1]) {
		return true, nil
	}
	if before, _, ok := strings.Cut(cell, "@"); ok && strings.Trim(before, "*") != "" && !strings.Contains(before, "/") {
		return true, l.addEmails(cell)
	}
	cell = strings.TrimPrefix(strings.TrimPrefix(cell, "*@"), "@")
	domain, err := userlist.DomainColumn().Clean(cell)
	if err != nil {
		if strings.Contains(cell, "://") {
			return false, err
		}
		return false, nil
	}
	n := networkOf([]byte(domain))
	_, path, _ := strings.Cut(strings.Replace(strings.Trim(cell, "<>"), "//", "", 1), "/")
	switch {
	case domain == "wa.me" && l.addPhone("+"+path):
	case n == nil:
		l.domains[strings.TrimPrefix(domain, "www.")] = true
	case path == "":
		l.domains[n.host], l.domains[domain] = true, true
	case n.profile("/"+path) == "":
		return false, fmt.Errorf("%.80q is not the address of a profile", cell)
	default:
		l.values[strings.ToLower(n.profile("/"+path))] = true
	}
	return true, nil
}

// addEmails takes addresses also from "Name <a@b.test>" and mailto: links.
func (l *List) addEmails(cell string) error {
	text := []byte(unescape(cell))
	for at := range indexes(text, "@") {
		local, domain := text[localStart(text, at):at], mailDomain(string(text[at+1:domainEnd(text, at+1)]))
		if len(local) == 0 || domain == "" {
			return fmt.Errorf("%.80q is not an email address", cell)
		}
		l.values[strings.ToLower(string(local))+"@"+domain] = true
	}
	return nil
}

func (l *List) addPhone(cell string) bool {
	text := []byte(strings.Replace(cell, "(0)", " ", 1))
	start := bytes.IndexFunc(text, unicode.IsDigit)
	if start < 0 {
		return false
	}
	var f Finder
	f.readRun(text, start)
	_, _, plus := cutLead(text[:start])
	digits := string(f.scratch)
	if len(digits) < minDigits || len(digits) > maxDigits || !plus && isDateOrIP(f.groups) {
		return false
	}
	if plus {
		l.values["+"+digits] = true
	} else {
		// A spreadsheet drops plus signs and leading zeros, so neither can be relied on.
		l.endings[strings.TrimLeft(digits, "0")] = true
	}
	for _, exit := range [...]string{"", "00", "011", "0011"} {
		if rest, ok := strings.CutPrefix(digits, exit); ok && (plus || exit != "") {
			if number := parseValid("+"+rest, ""); number != nil {
				l.values[e164(number)] = true
			}
		}
	}
	return true
}

// covers reports whether a contact on a page of host is to be left out.
func (l *List) covers(host string, c Contact) bool {
	if l.values[c.Value] || l.coversHost(host) {
		return true
	}
	switch c.Kind {
	case Email:
		return l.coversHost(domainOf(c.Value))
	case Social:
		return l.values[strings.ToLower(c.Value)] || l.coversHost(weburl.Host(c.Value))
	case Phone:
		return l.coversEnding(c.Value)
	}
	return false
}

func (l *List) coversHost(host string) bool {
	for more := true; more; _, host, more = strings.Cut(host, ".") {
		if l.domains[host] {
			return true
		}
	}
	return false
}

func (l *List) coversEnding(value string) bool {
	if len(l.endings) == 0 {
		return false
	}
	for i := range value {
		if l.endings[value[i:]] {
			return true
		}
	}
	// Some trunk prefixes are not 0, such as Russia's 8.
	number := parseValid(value, "")
	if number == nil {
		return false
	}
	national := phonenumbers.NormalizeDigitsOnly(phonenumbers.Format(number, phonenumbers.NATIONAL))
	return l.endings[strings.TrimLeft(national, "0")]
}
