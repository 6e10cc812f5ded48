package serve

import (
	"context"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/report"
)

type reportView struct {
	summary
	AsOf     time.Time         `json:"as_of"`
	Counters *account.Counters `json:"counters,omitempty"`
	Warnings []string          `json:"warnings,omitempty"`
	Report   *report.Report    `json:"report"`
}

func showReport(ctx context.Context, c *call) (*reportView, error) {
	s, err := c.dir.look(ctx)
	if err != nil {
		return nil, err
	}
	c.IsLive = s.isLive()
	if s.fault != nil {
		return nil, s.fault
	}
	if s.report == nil {
		p := notFound("This copy of a crawl has no report", "A report is made of the crawl's state, which stays in the directory where it ran.")
		return nil, p.withWayOut("See its pages", c.Link("pages"))
	}
	c.Title = s.report.Verdict()
	view := &reportView{summary: c.summarize(c.dir, s), AsOf: s.taken.UTC(), Report: s.report}
	if run := s.report.Run; run != nil {
		view.Counters = &run.Counters
	} else {
		view.Warnings = s.report.Crawl.Warnings
	}
	return view, nil
}
