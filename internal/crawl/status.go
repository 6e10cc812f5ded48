package crawl

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
)

// StatusRequest says what a Status holds beside the totals.
type StatusRequest struct {
	// Hosts is how many hosts are wanted, the largest first; -1 is all.
	Hosts int
	// URL is canonical.
	URL string
	// Census asks for a pass over all URLs.
	Census bool
	// EntriesAfter asks a running crawl for nothing but the next Entries.
	EntriesAfter *string
}

// Status is where a crawl stands.
type Status struct {
	Command string
	// Ended says that the last run came to its end, and was not stopped.
	Running, Ended bool
	URLs           frontier.Counts
	// Skipped counts links, not URLs.
	Skipped map[string]int64
	// Statuses counts the stored responses by HTTP status. It is empty for a large crawl
	// of the first release, until that is resumed.
	Statuses     map[int]int64
	Files, Bytes int64
	// Away counts the Files that were uploaded or moved, and are no longer here.
	Away int64
	// Fault says how the files and the state disagree, and Warnings what else the check
	// has to remark. They are text, since they may come from another process.
	Fault    string
	Warnings []string
	// Requests and Received count the present run.
	Requests, Received int64
	HostCount          int64
	Hosts              []HostStatus
	// Entry is nil if the crawl has not queued StatusRequest.URL. Refusal then says
	// which rule is against it, if one is.
	Entry   *frontier.Entry
	Refusal string
	Census  *Census
	Entries []frontier.Entry
	// Changes are those of the present run, if it refreshes.
	Changes *Changes
	// Pages is what the hosts have used of the budgets, if StatusRequest.Hosts is not 0.
	Pages int64
	// HasWork says of a partition that more time or a larger budget would lead to a request.
	HasWork bool
	// Rounds is nil unless the crawl is on many machines.
	Rounds *Rounds

	// crawled is the Status of all the URLs of a fill, if the counts are those of its list.
	crawled *Status
}

// Rounds is where a crawl on many machines stands.
type Rounds struct {
	Partitions, Planned int
	// Done counts the rounds that all partitions have ended, and Ended those that have ended the next.
	Done, Ended int
	// Undelivered counts the messages that wait for a later round.
	Undelivered int64
	// IsIdle says that no further round would do anything under the present plan.
	IsIdle bool
}

// State is running, damaged, complete or incomplete.
func (s *Status) State() string {
	switch {
	case s.Running:
		return "running"
	case s.Fault != "":
		return "damaged"
	case s.Ended && s.Left() == 0:
		return "complete"
	}
	return "incomplete"
}

// Left returns how many URLs have yet to get their outcome.
func (s *Status) Left() int64 {
	urls := cmp.Or(s.crawled, s).URLs
	left := urls[frontier.Queued] + urls[frontier.LookupFailed]
	if s.Rounds != nil {
		left += s.Rounds.Undelivered
	}
	return left
}

// LacksPages reports whether URLs were tried, and none has given a page.
func (s *Status) LacksPages() bool {
	s = cmp.Or(s.crawled, s)
	var others int64
	for status, n := range s.Statuses {
		if !isPage(status) {
			others += n
		}
	}
	return s.URLs.Sum() > s.URLs[frontier.Queued] && others == s.URLs[frontier.Fetched]+s.URLs[frontier.Archived]
}

// Verdict tells warn of the Warnings, and returns the Fault.
func (s *Status) Verdict(warn func(error)) error {
	for _, warning := range s.Warnings {
		warn(errors.New(warning))
	}
	if s.Fault != "" {
		return errors.New(s.Fault)
	}
	return nil
}

// check adds how the files of d compare with its state.
func (s *Status) check(d *crawldir.Dir) {
	found, err := d.Check()
	if err == nil {
		s.Away, err = found.Away, found.Err()
		for _, warning := range found.Warnings() {
			s.Warnings = append(s.Warnings, warning.Error())
		}
	}
	switch {
	case err == nil:
	case s.Running && found != nil && found.OnlyMissing(): // The crawl itself only warns of that.
		s.Warnings = append(s.Warnings, account.WithFlags(err))
	default:
		s.Fault = account.WithFlags(err)
	}
}

// HostStatus is the URLs of one host.
type HostStatus struct {
	Name string
	URLs frontier.Counts
}

// status is cheap unless q asks for hosts or a census.
func (c *crawler) status(q StatusRequest) Status {
	s := StatusOf(c.dir, q)
	s.Running, s.Requests, s.Received = true, c.requests.Load(), c.received.Load()
	if c.cfg.Refresh > 0 {
		c.dir.Lock()
		s.Changes = new(c.changes)
		c.dir.Unlock()
	}
	return s
}

// firstEntry returns the entry whose URL sorts first, or nil.
func (c *crawler) firstEntry() *frontier.Entry {
	c.dir.Lock()
	defer c.dir.Unlock()
	for e := range c.dir.State.EntriesAfter("") {
		return &e
	}
	return nil
}

// StatusOf returns that of an open directory, without a look at its files.
func StatusOf(d *crawldir.Dir, q StatusRequest) Status {
	d.Lock()
	s := LockedStatusOf(d, q)
	d.Unlock()
	if q.Census {
		s.Census = takeCensus(d)
	}
	return s
}

// LockedStatusOf is StatusOf for a caller that holds the lock. It takes no census.
func LockedStatusOf(d *crawldir.Dir, q StatusRequest) Status {
	s := Status{
		Command: d.Meta.Command, URLs: d.State.Totals(), Skipped: maps.Clone(d.Meta.Skipped),
		Files: int64(len(d.Meta.Files)), Ended: d.Meta.Ended, Statuses: d.State.Statuses(),
	}
	if s.Statuses == nil {
		s.Statuses = d.Meta.Statuses
	}
	for _, size := range d.Meta.Files {
		s.Bytes += size
	}
	if q.Hosts != 0 {
		for h := range d.State.Hosts() {
			s.Pages += h.Pages
			if h.Counts != (frontier.Counts{}) {
				s.Hosts = append(s.Hosts, HostStatus{h.Name, h.Counts})
			}
		}
	}
	if q.URL != "" {
		if e, known := d.State.Entry(Seed{URL: q.URL, Bare: true}.Spelling(d.State)); known {
			s.Entry = &e
		} else if rules, err := d.Meta.Scope.Compile(); err == nil {
			s.Refusal = rules.Refusal(q.URL)
		}
	}
	s.KeepLargestHosts(q.Hosts)
	return s
}

// KeepLargestHosts keeps all unless n is positive.
func (s *Status) KeepLargestHosts(n int) {
	slices.SortFunc(s.Hosts, func(a, b HostStatus) int {
		return cmp.Or(cmp.Compare(b.URLs.Sum(), a.URLs.Sum()), strings.Compare(a.Name, b.Name))
	})
	s.HostCount = int64(len(s.Hosts))
	if n > 0 {
		s.Hosts = s.Hosts[:min(n, len(s.Hosts))]
	}
}

// ReadStatus returns the Status of the crawl in dir, whether or not it is running.
func ReadStatus(dir string, q StatusRequest) (Status, error) {
	s, d, err := askOrView(dir, q)
	if d == nil {
		return s, err
	}
	s = StatusOf(d, q)
	s.check(d)
	if s.Command == "fill" && s.Ended {
		s.takeOutcomes(dir, q)
	}
	return s, d.Close()
}

// askOrView returns the answer of the running crawl, or else its directory, which must be closed.
func askOrView(dir string, q StatusRequest) (s Status, d *crawldir.Dir, err error) {
	if err := crawldir.CheckFormat(dir); err != nil {
		return s, nil, err
	}
	// While a crawl starts or ends, neither its socket nor its state may be readable.
	var previous error
	for range 10 {
		s, err = askLive(dir, q)
		if err == nil {
			return s, nil, nil
		}
		d, err = crawldir.View(dir)
		if err == nil {
			return Status{}, d, nil
		}
		if previous != nil && errors.Is(err, frontier.ErrDamaged) && err.Error() == previous.Error() {
			break
		}
		previous = err
		time.Sleep(100 * time.Millisecond)
	}
	return s, nil, err
}
