package report

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/sharded"
)

// states are in the order of a bar, from done to not begun.
var states = []struct {
	frontier.State
	tone tone
}{
	{frontier.Archived, plain}, {frontier.Fetched, good}, {frontier.Denied, other},
	{frontier.Failed, bad}, {frontier.LookupFailed, warn}, {frontier.Queued, idle},
}

// ofCrawl also returns the Status that the page shows.
func ofCrawl(ctx context.Context, dir sharded.Dir) (*page, *crawl.Status, error) {
	s, err := dir.Status(ctx, crawl.StatusRequest{Hosts: maxRows, Census: true})
	if err != nil {
		return nil, nil, err
	} else if s.Census == nil {
		return nil, nil, crawl.OtherVersionError(dir.Path)
	}
	p := &page{Title: cmp.Or(s.Command, "crawl") + " of " + account.Count(s.HostCount, "host")}
	p.judgeCrawl(&s)
	p.addURLs(&s)
	p.addFetching(&s)
	if s.Command == "crawl" { // The seeds of a fill are all its URLs.
		p.addSample(section{ID: "seeds", Title: "Seeds"}, s.Census.Seeds, false)
	}
	p.addSample(section{ID: "broken", Title: "URLs that failed, or answered with an error"}, s.Census.Broken, s.Command == "crawl")
	p.addCounts(section{ID: "changes", Title: "Pages by their last answer", Heads: []string{"change", "URLs"}}, s.Census.Changes, plain.always)
	p.addCounts(section{ID: "missed", Title: "URLs without a record", Heads: []string{"cause", "URLs"}}, s.Census.Missed, toneOfMiss)
	p.addCounts(section{ID: "remarks", Title: "Records that are not a whole page", Heads: []string{"cause", "URLs"}}, s.Census.Remarks, warn.always)
	if s.Command == "crawl" { // fill follows no links.
		p.addCounts(section{ID: "skipped", Title: "Links not followed", Heads: []string{"reason", "links"}}, s.Skipped, plain.always)
	}
	p.addStatuses(s.Census.Statuses)
	p.addHosts(&s)
	return p, &s, nil
}

func (p *page) judgeCrawl(s *crawl.Status) {
	left, failed := s.Left(), s.URLs[frontier.Failed]
	switch state := s.State(); {
	case s.Fault != "":
		p.Verdict, p.Tone, p.Explanation = "Damaged", bad, s.Fault
	case state == "running":
		p.Verdict, p.Tone, p.Explanation = "Running", plain, account.Count(left, "URL")+" to go, of those found so far."
	case state == "incomplete" && s.Rounds != nil:
		p.Verdict, p.Tone = "Incomplete", warn
		p.Explanation = account.Count(left, "URL") + " to go, with " + s.Rounds.String() + ". Do the rounds that are left or plan more, and then finish."
	case state == "incomplete" && s.Ended && s.URLs[frontier.LookupFailed] == 0:
		p.Verdict, p.Tone = "Stopped at its limit", plain
		p.Explanation = "A page budget or the time limit has left " + account.Count(left, "URL") + ". Repeat the command with a larger one to go on."
	case state == "incomplete":
		p.Verdict, p.Tone = "Incomplete", warn
		p.Explanation = account.Count(left, "URL") + " to go. Repeat the command, with a larger budget if it has one."
	case failed < s.URLs.Sum() && s.LacksPages():
		p.Verdict, p.Tone, p.Explanation = "Complete, but no page was stored", warn, "Every URL has its outcome, and none gave a page."
	case failed == 0:
		p.Verdict, p.Tone, p.Explanation = "Complete", good, "Every URL has its outcome, and none failed."
	case failed == s.URLs.Sum():
		p.Verdict, p.Tone, p.Explanation = "Failed", bad, "Every URL failed. --retry-failed tries them again."
	default:
		p.Verdict, p.Tone = "Complete, with failures", warn
		p.Explanation = "Every URL has its outcome, but " + humanize.Comma(failed) + " failed. --retry-failed tries again."
	}
}

// stack has a piece for each state that has URLs. The full width stands for most.
func stack(urls frontier.Counts, most int64) (pieces []piece) {
	var before int64
	for _, s := range states {
		if n := urls[s.State]; n > 0 {
			width := percent(float64(n), float64(most))
			pieces = append(pieces, piece{humanize.Comma(n) + " " + s.String(), s.tone, min(100*float64(before)/float64(most), 100-width), width})
			before += n
		}
	}
	return pieces
}

func (p *page) addURLs(s *crawl.Status) {
	all := s.URLs.Sum()
	p.Legend = stack(s.URLs, all)
	done := all - s.URLs[frontier.Queued] - s.URLs[frontier.LookupFailed]
	p.Progress = []bar{{[]string{"URLs settled"}, humanize.Comma(done) + " of " + humanize.Comma(all), p.Legend}}
	p.Figures = []figure{
		counted(s.URLs[frontier.Fetched]+s.URLs[frontier.Archived], "response"), counted(s.HostCount, "host"),
		counted(s.Files, "WARC file"), {account.Bytes(s.Bytes), "stored"},
	}
}

func (p *page) addFetching(s *crawl.Status) {
	// With fewer pages in a column, the chart would show single requests.
	const pagesPerColumn = 5
	columns := min(max(s.URLs[frontier.Fetched]/pagesPerColumn, 1), maxColumns)
	p.Sections = append(p.Sections, throughput(s.Census.Fetched.Spans(), int(columns), func(rate float64) string {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(rate, 'g', 3, 64), 64)
		return humanize.Commaf(rounded) + " pages/s"
	}))
}

func (p *page) addSample(s section, urls crawl.Sample, withReferrer bool) {
	if urls.Count == 0 {
		return
	}
	s.Heads = []string{"URL", "outcome"}
	if withReferrer {
		s.Heads = append(s.Heads, "referrer")
	}
	for _, e := range urls.Entries {
		outcome := crawl.StateOf(&e)
		if reason := crawl.ReasonOf(&e); reason != "" && reason != outcome {
			outcome += ": " + reason
		} else if e.Redirect != "" {
			outcome = "redirects to " + e.Redirect
		}
		s.Rows = append(s.Rows, []string{e.URL, outcome, crawl.ReferrerOf(&e)}[:len(s.Heads)])
	}
	s.Note = someOf("first", len(s.Rows), urls.Count)
	p.Sections = append(p.Sections, s)
}

func (p *page) addStatuses(statuses map[int]int64) {
	counts := map[string]int64{}
	for status, n := range statuses {
		counts[strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))] = n
	}
	classes := map[byte]tone{'2': good, '3': plain, '4': warn, '5': bad}
	p.addCounts(section{ID: "statuses", Title: "HTTP statuses", Heads: []string{"status", "URLs"}}, counts,
		func(name string) tone { return cmp.Or(classes[name[0]], other) })
}

// toneOfMiss goes by the state that a cause begins with.
func toneOfMiss(cause string) tone {
	for _, s := range states {
		if strings.HasPrefix(cause, s.String()) {
			return s.tone
		}
	}
	return idle
}

func (p *page) addHosts(s *crawl.Status) {
	if len(s.Hosts) == 0 {
		return
	}
	hosts := section{ID: "hosts", Title: "Hosts", Heads: []string{"host", "URLs"}, Note: someOf("largest", len(s.Hosts), s.HostCount)}
	for _, h := range s.Hosts {
		hosts.Bars = append(hosts.Bars, bar{[]string{h.Name}, humanize.Comma(h.URLs.Sum()), stack(h.URLs, s.Hosts[0].URLs.Sum())})
	}
	for _, state := range states {
		if s.URLs[state.State] > 0 {
			hosts.Legend = append(hosts.Legend, piece{Name: state.String(), Tone: state.tone})
		}
	}
	p.Sections = append(p.Sections, hosts)
}
