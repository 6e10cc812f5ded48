package crawl

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
)

// takeOutcomes gives a fill the figures of its list. The state also has the URLs that
// redirects lead through, and takes an HTTP error for fetched.
func (s *Status) takeOutcomes(dir string, q StatusRequest) {
	listed := *s
	listed.crawled, listed.URLs, listed.Statuses, listed.Hosts = new(*s), frontier.Counts{}, map[int]int64{}, nil
	census, hosts := newCensus(), map[string]int{}
	path := filepath.Join(dir, crawldir.OutcomeFile)
	err := eachOutcome(path, func(e frontier.Entry) {
		listed.URLs[e.State]++
		if e.Status != 0 {
			listed.Statuses[e.Status]++
		}
		if q.Hosts != 0 {
			host := weburl.Host(e.URL)
			if _, known := hosts[host]; !known {
				hosts[host] = len(listed.Hosts)
				listed.Hosts = append(listed.Hosts, HostStatus{Name: host})
			}
			listed.Hosts[hosts[host]].URLs[e.State]++
		}
		if q.Census && e.State != frontier.Fetched && e.State != frontier.Archived {
			census.countMissed(&e)
		}
		if q.Census && e.State == frontier.Failed {
			census.Broken.add(e)
		}
	})
	if err != nil {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s cannot be read, so the counts include redirects; repeat the fill to write it again: %v", path, err))
		return
	}
	listed.KeepLargestHosts(q.Hosts)
	if q.Census {
		census.Statuses, census.Remarks, census.Fetched = listed.Statuses, s.Census.Remarks, s.Census.Fetched
		listed.Census = census
	}
	*s = listed
}

func eachOutcome(path string, use func(frontier.Entry)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	rows := json.NewDecoder(file)
	for {
		var row struct {
			URL, Outcome, Reason string
			Status               int
		}
		err := rows.Decode(&row)
		if errors.Is(err, io.EOF) && rows.InputOffset() > 0 {
			return nil
		} else if err != nil {
			return err
		}
		state, ok := frontier.StateNamed(row.Outcome)
		if !ok {
			return fmt.Errorf("%.40q is no outcome", row.Outcome)
		}
		use(frontier.Entry{URL: row.URL, State: state, Reason: row.Reason, Status: row.Status})
	}
}
