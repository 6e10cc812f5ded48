package serve

import (
	"context"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/ordered"
	"github.com/warcmill/warcmill/internal/store"
)

// A summary is where a directory stands.
type summary struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Kind   kind   `json:"kind"`
	State  string `json:"state"`
	IsLive bool   `json:"live"`
	// Done and Total count the tasks of a run, or the URLs of a crawl.
	Done  int64 `json:"done"`
	Total int64 `json:"total"`
	// Rows counts those of the published result, which in an index are pages.
	Rows  *int64            `json:"rows,omitempty"`
	Fault string            `json:"fault,omitempty"`
	Links map[string]string `json:"links"`

	Title, Verdict, Tone string `json:"-"`
}

func (c *call) summarize(d *directory, s *snapshot) summary {
	sum := summary{Name: d.name, Path: store.Redact(d.path), Kind: d.kind(), State: s.state(), IsLive: s.isLive(), Links: map[string]string{}}
	for _, view := range d.views() {
		sum.Links[view] = c.linkTo(d, view)
	}
	if s.fault != nil {
		sum.Verdict, sum.Tone = "Cannot be read", "bad"
		sum.Fault = account.WithFlags(s.fault)
		return sum
	}
	if s.report == nil {
		sum.Title = "the archives and index of a crawl, without its state"
		sum.Verdict, sum.Tone = "Copy", "plain"
		return sum
	}
	sum.Title = s.report.Title()
	sum.Verdict, sum.Tone = s.report.Verdict(), s.report.Tone()
	if crawl := s.report.Crawl; crawl != nil {
		sum.Total = crawl.URLs.Sum()
		sum.Done = sum.Total - crawl.URLs[frontier.Queued] - crawl.URLs[frontier.LookupFailed]
		sum.Fault = crawl.Fault
		return sum
	}
	sum.Done, sum.Total = tasksOf(s.report.Run)
	if s.result != nil {
		sum.Rows = &s.result.rows
	}
	return sum
}

type dirsView struct {
	Dirs []summary `json:"dirs"`
}

func (s *server) listDirs(ctx context.Context, c *call) (*dirsView, error) {
	const atOnce = 4
	view := &dirsView{make([]summary, len(s.dirs))}
	err := ordered.Each(ctx, atOnce, len(s.dirs), func(ctx context.Context, _, i int) error {
		snapshot, err := s.dirs[i].look(ctx)
		if err == nil {
			view.Dirs[i] = c.summarize(s.dirs[i], snapshot)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	c.Title = "Directories"
	for _, d := range view.Dirs {
		c.IsLive = c.IsLive || d.IsLive
	}
	return view, nil
}

// start spares the list if it would have only an index.
func (s *server) start(ctx context.Context, c *call) *reply {
	if !c.isAPI && len(s.dirs) == 1 && s.dirs[0].kind() == ofIndex {
		return redirect(c.linkTo(s.dirs[0], "search"))
	}
	return viewing("dirs", s.listDirs)(ctx, c)
}

// enter answers for a directory as a whole.
func (s *server) enter(ctx context.Context, c *call) *reply {
	if !c.isAPI {
		return redirect(c.Link(c.dir.views()[0]))
	}
	snapshot, err := c.dir.look(ctx)
	if err != nil {
		return c.fail(err)
	}
	return render(c, "", new(c.summarize(c.dir, snapshot)), nil)
}
