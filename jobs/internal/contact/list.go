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

	"github.com/warcmill/warcmill/internal/input/userlist"
)

// ParseSuppressList reads a list in which any cell may be an email address, a phone
// number, a profile or a domain. Other cells, such as names, are passed over,
// but not one that seems mistyped, nor a whole row below the first entry.
func ParseSuppressList(name string, data []byte) (*SuppressList, error) {
	l := &SuppressList{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	titles := map[string]bool{}
	for line, err := range userlist.Lines(name, bytes.NewReader(data)) {
		if err != nil {
			return nil, err
		}
		cells := splitCells(line.Text)
		if l.isEmpty() && slices.Contains(cells, "value") && slices.Contains(cells, "evidence") {
			return l, l.addResult(name, data)
		}
		added, err := l.addRow(cells)
		switch {
		case err != nil, added, len(cells) == 0, titles[line.Text]:
		case !strings.ContainsFunc(line.Text, unicode.IsLetter) && strings.ContainsFunc(line.Text, unicode.IsDigit):
			err = fmt.Errorf("%.80q is not a phone number (put # before a remark)", line.Text)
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

func (l *SuppressList) isEmpty() bool { return len(l.values)+len(l.domains)+len(l.endings) == 0 }

// addResult takes the value column of this job's own output, whose site and
// url columns would otherwise suppress whole domains.
func (l *SuppressList) addResult(name string, data []byte) error {
	for row, err := range userlist.Rows(name, bytes.NewReader(data), userlist.Column{Name: "value"}) {
		if err != nil {
			return err
		}
		// CSV output puts an apostrophe before a plus sign, and a spreadsheet may drop both.
		value := strings.TrimPrefix(row.Cells[0], "'")
		l.values[value] = true
		if strings.Contains(value, " ") && strings.ContainsFunc(value, unicode.IsLetter) {
			continue // a postal address
		}
		if _, err := l.addRow([]string{value}); err != nil {
			return &userlist.Error{Name: name, Line: row.Line, Err: err}
		}
	}
	return nil
}

var listPatterns = sync.OnceValue(func() (p struct{ cell, remark, number *regexp.Regexp }) {
	p.cell = regexp.MustCompile(`"[^"]*"|\d,\d+[eE]\+\d+|[^,;|\t"]+`)
	p.remark = regexp.MustCompile(`[\s\pZ]#([\s\pZ]|\pL).*`)
	p.number = regexp.MustCompile(`^\+?(\d{7,}[.,]0+|\d([.,]\d+)?[eE]\+?\d+|\d{1,3}([,’']\d{3}){2,})$`)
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

// addRow reports whether any cell was an entry.
func (l *SuppressList) addRow(cells []string) (added bool, err error) {
	for _, cell := range cells {
		parts := splitCells(cell) // a cell that was in quotes may hold several
		if listPatterns().number.MatchString(cell) {
			if cell, err = userlist.WholeNumber(cell); err != nil {
				return false, err
			}
			parts = []string{cell}
		}
		for _, part := range parts {
			isEntry, err := l.addCell(part)
			if err != nil {
				return false, err
			}
			added = added || isEntry
		}
	}
	return added, nil
}

// addCell takes emails and phone numbers wherever they stand. A domain must be
// without prose around it, or a remark could suppress a whole site.
func (l *SuppressList) addCell(cell string) (added bool, err error) {
	var sites, prose []string
	for word := range strings.FieldsSeq(cell) {
		site := strings.TrimPrefix(strings.TrimPrefix(word, "*@"), "@")
		before, _, isEmail := strings.Cut(unescape(site), "@")
		switch _, notSite := userlist.DomainColumn().Clean(site); {
		case isEmail && !strings.Contains(before, "/"):
			added, err = true, l.addEmails(word)
		case strings.HasPrefix(word, "tel:"):
			prose = append(prose, unescape(word))
		case strings.Contains(site, "://"), notSite == nil && strings.ContainsFunc(site, unicode.IsLetter):
			sites = append(sites, site)
		default:
			prose = append(prose, word)
		}
		if err != nil {
			return false, err
		}
	}
	for _, site := range sites {
		if len(prose) == 0 || strings.Contains(site, "/") {
			if err := l.addSite(site); err != nil {
				return false, err
			}
			added = true
		}
	}
	hasPhone, err := l.addPhones(strings.Join(prose, " "))
	return added || hasPhone, err
}

// addSite takes a profile, or else the host of a URL.
func (l *SuppressList) addSite(site string) error {
	domain, err := userlist.Domain(site)
	if err != nil {
		return err
	}
	n := networkOf([]byte(domain))
	_, path, _ := strings.Cut(strings.Replace(strings.Trim(site, "<>"), "//", "", 1), "/")
	switch {
	case domain == "wa.me" && path != "" && isDigit(path[0]):
		_, err = l.addPhones("+" + path)
	case n == nil:
		l.domains[strings.TrimPrefix(domain, "www.")] = true
	case path == "":
		l.domains[n.host], l.domains[domain] = true, true
	case n.profile("/"+path) == "":
		return fmt.Errorf("%.80q is not the address of a profile", site)
	default:
		l.values[strings.ToLower(n.profile("/"+path))] = true
	}
	return err
}

// addEmails takes addresses also from "Name <a@b.test>" and mailto: links.
func (l *SuppressList) addEmails(cell string) error {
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

// addPhones reports whether text has a phone number.
func (l *SuppressList) addPhones(text string) (added bool, err error) {
	var f Finder
	f.findMentions([]byte(dialLetters(strings.ReplaceAll(text, "(0)", " "))), Link)
	for _, m := range f.mentions {
		switch {
		case !m.plus && isDateOrIP(m.groups):
		case len(m.digits) > maxDigits:
			return false, fmt.Errorf("%.80q is too long for a phone number: put a comma between two", text)
		default:
			l.addPhone(m.digitRun)
			added = true
		}
	}
	return added, nil
}

func (l *SuppressList) addPhone(r digitRun) {
	if r.plus {
		l.values["+"+r.digits] = true
	} else if ending := strings.TrimLeft(r.digits, "0"); len(ending) >= minDigits-1 {
		// A spreadsheet drops plus signs and leading zeros, so neither can be relied on.
		l.endings[ending] = true
	}
	for _, exit := range [...]string{"", "00", "011", "0011"} {
		if rest, ok := strings.CutPrefix(r.digits, exit); ok && (r.plus || exit != "") {
			if number := parseValid("+"+rest, ""); number != nil {
				l.values[e164(number)] = true
			}
		}
	}
}
