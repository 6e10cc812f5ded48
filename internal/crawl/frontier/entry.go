package frontier

import (
	"time"

	"github.com/warcmill/warcmill/internal/crawl/discover"
)

// Place is where a record is. File is relative to the crawl's directory.
type Place struct {
	File           string
	Offset, Length int64
}

// Entry is all that is known of a URL.
type Entry struct {
	URL   string
	State State
	// Depth counts the links from a seed, and Hops the redirects, sitemap indexes
	// and requisites since the last link.
	Depth, Hops int
	Kind        discover.Kind
	// Via is where the URL was found, or how an archive spells it. Why says which
	// archive has it, or why none will do.
	Via, Why string
	Attempts int

	// Status is that of the last answer. It stays while the URL is queued again.
	Status int
	// Reason explains a state, or a record that is not the whole page.
	Reason   string
	Redirect string
	Date     time.Time
	Record   Place
	// Original is the record that a revisit refers to.
	Original Place

	Details
	// serial orders the queued URLs of one level.
	serial int64
}

// Details are what most entries lack, and format 1 has no room for.
type Details struct {
	Source Source
	// Referrer is the page whose link has led here through redirects.
	Referrer string
	// Preferred moves the URL forward, and Needed says that a page has it as a requisite.
	Preferred, Needed bool
	// Bare marks a seed that was given without a scheme.
	Bare bool
	// Repetitive says that the page has the same words as another of its series.
	Repetitive bool
	// If the answer was a redirect, Cookies is a hash of those that were sent, and SetsCookie says
	// that it changed them. CookieTries counts how often it was asked again for their sake.
	Cookies     uint64
	SetsCookie  bool
	CookieTries int
	// Repeat is the queue of a URL that has had an answer, and is to be asked again.
	Repeat Queue

	Listing Listing
	Watch   Watch

	// Data is a program's own, and goes from a seed to the URLs that it leads to.
	Data string
	// Priority is from 0 to MaxPriority. The highest goes first.
	Priority int

	// The level of a queued URL is its Depth plus shift.
	queue Queue
	shift int
}

// MaxPriority is the highest Details.Priority.
const MaxPriority = 1000

// Source is how a URL was found. The numbers are stored.
type Source uint8

// A seed counts as Linked, and has no Via.
const (
	Linked Source = iota
	Redirected
	FromSitemap
	FromFeed
)

// Listing is what sitemaps and feeds say of a URL.
type Listing struct {
	// Modified is the latest date that any has given.
	Modified time.Time
	// InSitemap needs a date, and InFeed does not.
	InSitemap, InFeed bool
}

// Watch is what a crawl that refreshes has learned of a URL.
type Watch struct {
	// Due is when it is asked again. It is zero while the URL is queued.
	Due time.Time
	// Doublings is how often the shortest interval is doubled.
	Doublings int
	Change    Change
	TextHash  uint64
	// IsList says that the answer was a sitemap or a feed.
	IsList bool
	// Announced says that the URL is queued since a list has given it a new date. If the
	// page is then unchanged, its dates are Doubted.
	Announced, Doubted bool
}

// Change is how an answer compares with the one before. The numbers are stored.
type Change uint8

// Without a refresh, every answer is NotCompared.
const (
	NotCompared Change = iota
	New
	Changed
	Unchanged
	Gone

	// Changes is the number of these values.
	Changes
)

func (c Change) String() string { return [...]string{"", "new", "changed", "unchanged", "gone"}[c] }

// hasDetails is added to the stored Kind of an entry that goes on with its Details.
const hasDetails = 16

func (e *Entry) fields(c *coder) {
	number(c, &e.State)
	number(c, &e.Depth)
	number(c, &e.Hops)
	kind := e.Kind
	if e.Details != (Details{}) {
		kind |= hasDetails
	}
	number(c, &kind)
	e.Kind = kind &^ hasDetails
	c.text(&e.Via)
	c.text(&e.Why)
	number(c, &e.Attempts)
	number(c, &e.serial)
	number(c, &e.Status)
	c.text(&e.Reason)
	c.text(&e.Redirect)
	c.time(&e.Date)
	for _, place := range [...]*Place{&e.Record, &e.Original} {
		c.text(&place.File)
		number(c, &place.Offset)
		number(c, &place.Length)
	}
	if kind&hasDetails != 0 {
		e.Details.fields(c)
	}
	c.damaged = c.damaged || e.State >= States || e.Kind > discover.Frame
}

func (d *Details) fields(c *coder) {
	list, watch := &d.Listing, &d.Watch
	isFromProgram := d.Data != "" || d.Priority != 0
	c.flags(&d.Preferred, &d.Needed, &d.Bare, &d.Repetitive, &list.InSitemap, &list.InFeed, &watch.IsList, &watch.Announced, &watch.Doubted,
		&d.SetsCookie, &isFromProgram)
	number(c, &d.Source)
	c.text(&d.Referrer)
	number(c, &d.Cookies)
	number(c, &d.CookieTries)
	number(c, &d.Repeat)
	c.time(&list.Modified)
	c.time(&watch.Due)
	number(c, &watch.Doublings)
	number(c, &watch.Change)
	number(c, &watch.TextHash)
	number(c, &d.queue)
	number(c, &d.shift)
	if isFromProgram {
		c.text(&d.Data)
		number(c, &d.Priority)
	}
	c.damaged = c.damaged || d.Priority < 0 || d.Priority > MaxPriority
	c.damaged = c.damaged || d.Repeat >= queues || d.queue >= queues || watch.Change >= Changes || watch.Doublings < 0
}

// outcomeFields reads no more than the state of a URL that has no record.
func (e *Entry) outcomeFields(c *coder) {
	first := *c
	number(&first, &e.State)
	if e.State != Queued || first.damaged {
		e.fields(c)
	}
}

// IsRequisite reports whether the URL was found only as a part of a page.
func (e *Entry) IsRequisite() bool { return e.Kind == discover.Requisite || e.Kind == discover.Frame }

// IsGiven reports whether the user has named the URL.
func (e *Entry) IsGiven() bool { return e.Via == "" }

// IsSeed reports whether the URL is given, or lies on the redirects of one that is.
func (e *Entry) IsSeed() bool { return e.Depth == 0 && e.Kind == discover.Page }

// HasAnswer reports whether the URL has been fetched, in this run or an earlier one.
func (e *Entry) HasAnswer() bool { return e.Status != 0 }

// Queue returns the queue that the URL was taken from.
func (e *Entry) Queue() Queue { return e.queue }

// Requeued returns the entry as it was before any request.
func (e *Entry) Requeued() Entry {
	return Entry{
		URL: e.URL, Depth: e.Depth, Hops: e.Hops, Kind: e.Kind, Via: e.Via, Why: e.Why,
		Details: Details{
			Source: e.Source, Referrer: e.Referrer, Preferred: e.Preferred, Needed: e.Needed, Bare: e.Bare, Listing: e.Listing,
			Data: e.Data, Priority: e.Priority,
		},
	}
}

// Repeated returns the entry queued again, with its last answer. If it has had
// none, q makes no difference.
func (e *Entry) Repeated(q Queue) Entry {
	again := *e
	again.State, again.Attempts, again.Repeat = Queued, 0, q
	return again
}

// distance is the smaller, the more of a page's links may be followed.
func (e *Entry) distance() int {
	const beyondAnyDepth = 1 << 20
	switch e.Kind {
	case discover.Frame:
		return beyondAnyDepth
	case discover.Requisite:
		return beyondAnyDepth + 1
	}
	return e.Depth
}

// learn takes from another finding of the URL what is better in it, and reports whether there was any.
func (e *Entry) learn(found *Entry) (learned bool) {
	waits := e.State == Queued && !e.HasAnswer()
	isNowLinked := waits && e.Source == FromSitemap && found.Source != FromSitemap
	isNowGiven := found.IsGiven() && !e.IsGiven()
	if found.distance() < e.distance() || found.distance() == e.distance() && (isNowLinked || isNowGiven) {
		if e.Kind != discover.Sitemap {
			e.Kind = found.Kind
		}
		e.Depth, e.Hops, e.Via = found.Depth, found.Hops, found.Via
		e.Source, e.Referrer, e.Data = found.Source, found.Referrer, found.Data
		learned = true
	}
	if found.Preferred && !e.Preferred && waits {
		e.Preferred, learned = true, true
	}
	if found.Priority > e.Priority && waits {
		e.Priority, learned = found.Priority, true
	}
	// The target of a requisite may lie where that of a link may not.
	if found.Needed && !e.Needed && (waits || e.Redirect != "") {
		e.Needed, learned = true, true
	}
	return learned
}
