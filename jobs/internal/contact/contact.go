// Package contact finds the email addresses, phone numbers, social profiles
// and postal addresses that a page publishes. docs/reference/contacts.md states the rules.
package contact

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/jobs/internal/jsonld"
	"github.com/warcmill/warcmill/page"
)

// The kinds of contact.
const (
	Email   = "email"
	Phone   = "phone"
	Social  = "social"
	Address = "address"
)

// Evidence says where on a page a contact stands.
type Evidence string

// The kinds of evidence.
const (
	Link      Evidence = "link"
	JSONLD    Evidence = "json-ld"
	Microdata Evidence = "microdata"
	Text      Evidence = "text"
)

var strongestFirst = []Evidence{Link, JSONLD, Microdata, Text}

// Compare is negative if e is stronger than other.
func (e Evidence) Compare(other Evidence) int {
	return slices.Index(strongestFirst, e) - slices.Index(strongestFirst, other)
}

// Contact is a value in its normal form, with the page's best evidence for it.
type Contact struct {
	Kind, Value string
	Evidence    Evidence
	// ThirdParty says that the page gives it as that of its web agency, host,
	// photographer or theme, or of a supervisory or dispute body. It is false if
	// the page also gives it otherwise.
	ThirdParty bool
}

// The reasons for which something that looks like a contact is left out.
const (
	obfuscated  = "obfuscated-emails"
	placeholder = "placeholders"
	unresolved  = "unresolved-phones"
	suppressed  = "suppressed"
)

// Findings are what one page holds.
type Findings struct {
	// Contacts has each value once, ordered by kind and value.
	Contacts []Contact
	// LeftOut counts by reason what was seen and is not among the Contacts.
	LeftOut map[string]int64
	// Pending is what [Finder.Resolve] needs to read the phones that
	// [Finder.DeferRegion] left out, or empty. It is the caller's to keep.
	Pending []byte
}

// Finder holds the memory that is reused from page to page. It serves one
// goroutine at a time.
type Finder struct {
	// Region, if not empty, is the country of all national numbers, as [RegionOf] gives it.
	Region string
	// DeferRegion puts the phones that depend on a region in [Findings.Pending].
	DeferRegion bool
	// Suppress may be nil.
	Suppress *SuppressList

	scanner htmlscan.Scanner
	jsonld  jsonld.Finder
	text    []byte // what a reader sees, with marks for the tags
	scratch []byte
	groups  []digitGroup

	host     string
	hints    regionHints
	outline  outline
	items    microdata
	postal   addressBuffers
	mentions []mention
	faxes    []faxMention
	found    Findings
	// takesFaxes makes a fax a mention like any other.
	takesFaxes bool
	// inProtectedLink keeps Cloudflare's link and its text from counting twice.
	inProtectedLink bool
	// Most links lead to the host of the one before.
	lastHost    []byte
	lastNetwork *network
}

// Find returns the contacts of an HTML or plain-text page, which must serve
// [page.HTML] and [page.Language]. They are valid until the next call.
func (f *Finder) Find(p *page.Page) (Findings, error) {
	f.reset(p.Host())
	f.outline.url = p.URL()
	if err := f.read(p); err != nil {
		return Findings{}, err
	}
	f.findEmails(f.text, Text)
	f.countObfuscated(f.text)
	f.findAddresses(p)
	f.findMentions(f.text, Text)
	f.dropFaxes()
	if len(f.mentions) > 0 {
		languages, err := p.Languages()
		if err != nil {
			return Findings{}, err
		}
		f.readMentions(p.URL(), languages)
	}
	f.keepBest()
	return f.found, nil
}

// read fills f.text, and adds the contacts that markup declares.
func (f *Finder) read(p *page.Page) (err error) {
	if p.IsHTML() {
		return p.ViewHTML(f.readMarkup)
	}
	f.scratch, err = p.AppendText(f.scratch[:0])
	for line := range bytes.Lines(f.scratch) { // each line is a block
		f.text = append(f.text, bytes.TrimSpace(line)...)
		f.text = append(f.text, blockMark)
	}
	return err
}

func (f *Finder) reset(host string) {
	f.host, f.text, f.mentions = host, f.text[:0], f.mentions[:0]
	f.hints, f.items = regionHints{}, microdata{open: f.items.open[:0]}
	f.faxes, f.takesFaxes = f.faxes[:0], false
	f.outline = outline{sections: f.outline.sections[:0], breaks: f.outline.breaks[:0]}
	f.found.Contacts, f.found.Pending = f.found.Contacts[:0], nil
	clear(f.found.LeftOut)
	if f.found.LeftOut == nil {
		f.found.LeftOut = map[string]int64{}
	}
}

func (f *Finder) add(kind, value string, evidence Evidence) {
	f.addContact(Contact{Kind: kind, Value: value, Evidence: evidence})
}

func (f *Finder) addContact(c Contact) { f.found.Contacts = append(f.found.Contacts, c) }

func (f *Finder) leaveOut(reason string) { f.found.LeftOut[reason]++ }

// keepBest keeps the best evidence for each value that is not suppressed.
func (f *Finder) keepBest() {
	all := Merge(f.found.Contacts)
	if f.Suppress != nil {
		all = slices.DeleteFunc(all, func(c Contact) bool {
			listed := f.Suppress.covers(f.host, c)
			if listed {
				f.leaveOut(suppressed)
			}
			return listed
		})
	}
	f.found.Contacts = all
}

// Merge sorts the contacts of one page in place, and keeps each value once.
func Merge(all []Contact) []Contact {
	slices.SortFunc(all, func(a, b Contact) int {
		return cmp.Or(strings.Compare(a.Kind, b.Kind), strings.Compare(a.Value, b.Value), a.Evidence.Compare(b.Evidence))
	})
	isSame := func(a, b Contact) bool { return a.Kind == b.Kind && a.Value == b.Value }
	for i := len(all) - 1; i > 0; i-- {
		if isSame(all[i-1], all[i]) && !all[i].ThirdParty {
			all[i-1].ThirdParty = false
		}
	}
	return slices.CompactFunc(all, isSame)
}

// set returns the words of a list as a set.
func set(words string) map[string]bool {
	s := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' <= 'z'-'a' }
