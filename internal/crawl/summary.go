package crawl

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
)

// NoPageStored begins the warning for a crawl that LacksPages.
const NoPageStored = "no page was stored"

// conclude gives the summary of a run. Its error is for one that has nothing to show.
func (s *Status) conclude(observer account.Observer, took time.Duration) error {
	observer.Inform(fmt.Sprintf("%s; %s in %s", s.URLs, account.Count(s.Requests, "request"), account.Duration(took.Seconds())))
	if s.Changes != nil {
		observer.Inform("this run: " + s.Changes.String())
	}
	for _, line := range s.DescribeStored() {
		observer.Inform(line)
	}
	if s.URLs[frontier.Queued] > 0 {
		observer.Inform("stopped at the time limit or a page budget; repeat the command, with a larger budget, to go on")
	}
	if s.Entry != nil && s.Requests == 0 {
		return account.Errorf("nothing was fetched, since an earlier run gave up on %s; add {retry-failed} to try again. The cause then was: %s", s.Entry.URL, s.Entry.Reason)
	}
	if s.Entry != nil {
		return account.Errorf("nothing was fetched; %s: %s ({retry-failed} tries again)", s.Entry.URL, s.Entry.Reason)
	}
	if s.Changes != nil && s.Changes.IsOutage() {
		return fmt.Errorf("nothing was refreshed: %s got no answer; \"status --urls\" has the reasons", account.Count(s.Changes.Unanswered, "URL"))
	}
	s.WarnOfNoPage(observer)
	return nil
}

func (s *Status) describeStatuses() string {
	var parts []string
	for _, status := range slices.Sorted(maps.Keys(s.Statuses)) {
		name := strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
		parts = append(parts, fmt.Sprintf("%s (%s)", name, humanize.Comma(s.Statuses[status])))
	}
	return strings.Join(parts, ", ")
}

// DescribeStored returns the lines that every summary of a crawl has.
func (s *Status) DescribeStored() (lines []string) {
	if s.Rounds != nil {
		lines = append(lines, s.Rounds.String())
	}
	if len(s.Statuses) > 0 {
		lines = append(lines, "statuses: "+s.describeStatuses())
	}
	files := account.Count(s.Files, "WARC file") + ", " + account.Bytes(s.Bytes)
	if s.Away > 0 {
		files += "; " + humanize.Comma(s.Away) + " of them uploaded or moved, and no longer here"
	}
	lines = append(lines, files)
	if len(s.Skipped) > 0 && s.Command == "crawl" {
		lines = append(lines, "links not followed: "+account.Counts(s.Skipped))
	}
	return lines
}

func (r *Rounds) String() string {
	text := fmt.Sprintf("%s, %d of %s done", account.Count(int64(r.Partitions), "partition"), r.Done, account.Count(int64(r.Planned), "round"))
	if r.Ended > 0 {
		text += fmt.Sprintf(", and the next in %d of them", r.Ended)
	}
	if r.Undelivered > 0 {
		text += "; " + account.Count(r.Undelivered, "link") + " on the way to another partition"
	}
	if r.IsIdle && r.Done < r.Planned {
		text += "; the others have nothing to do"
	}
	return text
}

// WarnOfNoPage also says why, since the summary may be hidden.
func (s *Status) WarnOfNoPage(observer account.Observer) {
	if !s.LacksPages() {
		return
	}
	why := s.URLs.String()
	if len(s.Statuses) > 0 {
		why = "the only answers were " + s.describeStatuses()
	}
	if s.Statuses[http.StatusUnauthorized]+s.Statuses[http.StatusForbidden] > 0 {
		observer.Warn(account.Errorf("%s: %s; to log in, give the seed with its scheme, and add {retry-failed}", NoPageStored, why))
	} else {
		observer.Warn(errors.New(NoPageStored + ": " + why))
	}
}
