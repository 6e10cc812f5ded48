package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/sharded"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/userlist"
	"github.com/warcmill/warcmill/internal/table"
)

// crawlStatusFlags are what status can be asked of a crawl.
type crawlStatusFlags struct {
	url    string
	byHost bool
	urls   bool
	states []string
}

func (f *crawlStatusFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.url, "url", "", "show the fate of this `URL`")
	flags.BoolVar(&f.byHost, "by-host", false, "show a row for each host")
	flags.BoolVar(&f.urls, "urls", false, "show a row for each URL")
	flags.StringSliceVar(&f.states, "state", nil, "show the URLs in this `STATE`: "+strings.Join(stateNames(), ", "))
}

// applies reports whether a crawl is asked about.
func (f *crawlStatusFlags) applies(ctx context.Context, dir sharded.Dir) bool {
	return f.url != "" || f.byHost || f.listsURLs() || crawldir.IsCrawl(dir.Path) || dir.Exists(ctx)
}

func (f *crawlStatusFlags) listsURLs() bool { return f.urls || len(f.states) > 0 }

func (f *crawlStatusFlags) request() (q crawl.StatusRequest, err error) {
	switch {
	case f.url != "" && f.byHost:
		err = errors.New("give either --url or --by-host")
	case f.listsURLs() && (f.url != "" || f.byHost):
		err = errors.New("--urls and --state go with neither --url nor --by-host")
	case f.listsURLs():
		err = checkStates(f.states)
	case f.url != "":
		q.URL, err = userlist.URL(f.url)
		if err == nil {
			q.URL, err = crawl.Canonical(q.URL)
		}
	case f.byHost:
		q.Hosts = -1
	default:
		q.Hosts = 10
	}
	return q, account.Usage(err)
}

func (f *crawlStatusFlags) show(ctx context.Context, env *input.Env, dir sharded.Dir, common *commonFlags) error {
	q, err := f.request()
	if err != nil {
		return err
	}
	s, err := dir.Status(ctx, q)
	if errors.Is(err, frontier.ErrDamaged) && !common.wantsRows() && f.url == "" && !f.byHost && !f.listsURLs() {
		_, _ = common.target.Stdout.Write(appendLine(nil, "crawl: damaged")) // err matters more.
	}
	if err != nil {
		return err
	}
	if f.listsURLs() {
		err = showURLs(ctx, dir, f.states, common)
	} else {
		err = f.print(ctx, q, &s, common)
	}
	if err != nil {
		return err
	}
	return s.Verdict(env.Warn)
}

func (f *crawlStatusFlags) print(ctx context.Context, q crawl.StatusRequest, s *crawl.Status, common *commonFlags) error {
	switch {
	case f.byHost:
		return common.printRows(ctx, withStateColumns(table.Column{Name: "host"}), func(w table.Writer) (err error) {
			for i := 0; i < len(s.Hosts) && err == nil; i++ {
				err = w.Write(withStateCells(s.Hosts[i].URLs, textCell(s.Hosts[i].Name)))
			}
			return err
		})
	case q.URL != "":
		return showFate(ctx, q.URL, s, common)
	case !common.wantsRows():
		_, err := common.target.Stdout.Write(describeCrawl(s))
		return err
	}
	columns := withStateColumns(table.Column{Name: "job"}, table.Column{Name: "state"}, table.Column{Name: "hosts", Type: table.Int},
		table.Column{Name: "files", Type: table.Int}, table.Column{Name: "bytes", Type: table.Int}, table.Column{Name: "skipped", Type: table.JSON})
	columns = append(columns, table.Column{Name: "statuses", Type: table.JSON})
	statuses := map[string]int64{}
	for status, n := range s.Statuses {
		statuses[strconv.Itoa(status)] = n
	}
	return common.printRows(ctx, columns, func(w table.Writer) error {
		cells := withStateCells(s.URLs, textCell(s.Command), textCell(s.State()),
			table.Cell{Int: s.HostCount}, table.Cell{Int: s.Files}, table.Cell{Int: s.Bytes}, countsCell(s.Skipped))
		return w.Write(append(cells, countsCell(statuses)))
	})
}

func withStateColumns(columns ...table.Column) []table.Column {
	for state := range frontier.States {
		columns = append(columns, table.Column{Name: strings.ReplaceAll(state.String(), "-", "_"), Type: table.Int})
	}
	return columns
}

func withStateCells(counts frontier.Counts, cells ...table.Cell) []table.Cell {
	for _, n := range counts {
		cells = append(cells, table.Cell{Int: n})
	}
	return cells
}

func describeCrawl(s *crawl.Status) (text []byte) {
	text = appendLine(text, fmt.Sprintf("%s of %s: %s", cmp.Or(s.Command, "crawl"), account.Count(s.HostCount, "host"), s.State()))
	text = appendLine(text, s.URLs.String())
	for _, line := range s.DescribeStored() {
		text = appendLine(text, line)
	}
	if !s.Running && s.LacksPages() {
		text = appendLine(text, crawl.NoPageStored)
	}
	for _, host := range s.Hosts {
		text = appendLine(text, "  "+host.Name+": "+host.URLs.String())
	}
	if more := s.HostCount - int64(len(s.Hosts)); more > 0 {
		text = appendLine(text, fmt.Sprintf("  and %s more; --by-host lists all", humanize.Comma(more)))
	}
	return text
}
