package cmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/crawl"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/sharded"
	"github.com/warcmill/warcmill/internal/table"
)

var fateColumns = []table.Column{
	{Name: "url"}, {Name: "state"}, {Name: "reason"}, {Name: "depth", Type: table.Int}, {Name: "via"}, {Name: "attempts", Type: table.Int},
	{Name: "status", Type: table.Int}, {Name: "redirect"}, {Name: "date"},
	{Name: "file"}, {Name: "offset", Type: table.Int}, {Name: "length", Type: table.Int},
	{Name: "referrer"}, {Name: "change"}, {Name: "due"},
}

// tableFields are the columns of many URLs that fit on a terminal.
var tableFields = []string{"url", "state", "status", "reason", "referrer"}

func fateCells(e *frontier.Entry) []table.Cell {
	text := func(s string) table.Cell { return table.Cell{Text: []byte(s), Null: s == ""} }
	date := func(t time.Time) table.Cell {
		return table.Cell{Text: t.UTC().AppendFormat(nil, time.RFC3339), Null: t.IsZero()}
	}
	unstored := e.Record.File == ""
	return []table.Cell{
		text(e.URL), text(crawl.StateOf(e)), text(crawl.ReasonOf(e)), {Int: int64(e.Depth)}, text(e.Via),
		{Int: int64(e.Attempts), Null: e.Attempts == 0}, {Int: int64(e.Status), Null: e.Status == 0}, text(e.Redirect), date(e.Date),
		text(e.Record.File), {Int: e.Record.Offset, Null: unstored}, {Int: e.Record.Length, Null: unstored},
		text(crawl.ReferrerOf(e)), text(e.Watch.Change.String()), date(e.Watch.Due),
	}
}

func showFate(ctx context.Context, url string, s *crawl.Status, common *commonFlags) error {
	unknown := &frontier.Entry{URL: url, Reason: cmp.Or(s.Refusal, "no link within the scope and depth has led to it")}
	cells := fateCells(cmp.Or(s.Entry, unknown))
	if s.Entry == nil {
		const state, depth = 1, 3
		cells[state], cells[depth] = textCell("unknown"), table.Cell{Null: true}
	}
	if common.wantsRows() {
		return common.printRows(ctx, fateColumns, func(w table.Writer) error { return w.Write(cells) })
	}
	var lines []byte
	for i, cell := range cells {
		if !cell.Null {
			lines = appendLine(lines, fmt.Sprintf("%-9s %s", fateColumns[i].Name, cmp.Or(string(cell.Text), fmt.Sprint(cell.Int))))
		}
	}
	_, err := common.target.Stdout.Write(lines)
	return err
}

func stateNames() (names []string) {
	for state := range frontier.States {
		names = append(names, state.String())
	}
	return append(names, crawl.StateGone, crawl.StateBroken)
}

func checkStates(states []string) error {
	for _, state := range states {
		if !slices.Contains(stateNames(), state) {
			return fmt.Errorf("--state is one of %s, not %q", strings.Join(stateNames(), ", "), state)
		}
	}
	return nil
}

// showURLs takes no states for all.
func showURLs(ctx context.Context, dir sharded.Dir, states []string, common *commonFlags) error {
	if format, _, _ := common.target.RowFormat(); format == table.Table && len(common.target.Fields) == 0 {
		common.target.Fields = tableFields
	}
	wantsBroken := slices.Contains(states, crawl.StateBroken)
	return common.printRows(ctx, fateColumns, func(w table.Writer) error {
		for e, err := range dir.URLs(ctx) {
			if err != nil {
				return err
			}
			if len(states) == 0 || slices.Contains(states, crawl.StateOf(&e)) || wantsBroken && crawl.IsBroken(&e) {
				err = w.Write(fateCells(&e))
			}
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
		}
		return nil
	})
}
