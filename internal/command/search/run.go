package search

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/output"
)

// Columns are those of the command's rows.
var Columns = []table.Column{
	{Name: "url", Type: table.String, Doc: "the page"},
	{Name: "title", Type: table.String, Doc: "its title"},
	{Name: "date", Type: table.Time, Doc: "the time of capture"},
	{Name: "score", Type: table.Float, Doc: "BM25, times a factor from 1 to 2 with --ranks"},
	{Name: "snippet", Type: table.String, Doc: "the stretch of the text that has the most of the query"},
	{Name: "file", Type: table.String, Doc: "the archive"},
	{Name: "offset", Type: table.Int, Doc: "where the record starts in the archive as stored"},
	{Name: "length", Type: table.Int, Doc: "its stored length"},
}

// Options are those of the command.
type Options struct {
	Query string
	// Limit is 0 for every hit.
	Limit int
	// Ranks names a list for [ReadRanks], unless it is empty.
	Ranks string
	// Bold lets matches stand out on a terminal.
	Bold bool
}

// Run writes the best hits of the index in dir to target, and returns how many there are in all.
func Run(ctx context.Context, env *input.Env, dir string, request input.Request, o Options, target output.Target) (total int64, err error) {
	q, err := o.query(ctx, env, request, target)
	if err != nil {
		return 0, err
	}
	x, err := Open(ctx, env.Store, dir)
	if err != nil {
		return 0, err
	}
	defer x.Close()
	for _, warning := range x.Warnings {
		env.Warn(warning)
	}
	inputs := append(x.files(), o.Ranks)
	each := func(write func(Hit) error) (err error) {
		anyRanked := false
		total, err = x.Each(ctx, q, func(h Hit) error {
			anyRanked = anyRanked || q.Ranks != nil && q.Ranks.of(h.URL) > 0
			return write(h)
		})
		if err == nil && total > 0 && q.Ranks != nil && !anyRanked {
			env.Warn(account.Errorf("none of these hits is among the hosts or URLs of {ranks}"))
		}
		return err
	}
	if target.IsTerminal() && target.Format == "" && len(target.Fields) == 0 {
		err = target.Write(ctx, env.Store, inputs, func(dst io.Writer) error {
			list := listing{dst: dst, width: target.Width, bold: o.Bold}
			return each(list.write)
		})
		return total, err
	}
	err = target.WriteRows(ctx, env.Store, inputs, Columns, func(w table.Writer) error {
		return each(func(h Hit) error { return w.Write(rowOf(&h)) })
	})
	return total, err
}

// query finds all wrong usage before the index is opened.
func (o Options) query(ctx context.Context, env *input.Env, request input.Request, target output.Target) (q Query, err error) {
	if o.Limit < 0 {
		return q, account.Usagef("{limit} must be positive, or 0 for every hit")
	}
	if _, _, err := target.RowFormat(); err != nil {
		return q, err
	}
	columns, err := target.Choose(Columns)
	if err != nil {
		return q, err
	}
	q = Query{Text: o.Query, Limit: o.Limit, NoSnippets: !slices.Contains(output.Names(columns), "snippet")}
	if q.Filter, err = request.FilterOfRows(ctx, env, FilterColumns); err != nil {
		return q, err
	}
	if o.Ranks != "" {
		q.Ranks, err = ReadRanks(ctx, env, o.Ranks)
	}
	return q, err
}

func (x *Index) files() (names []string) {
	for _, p := range x.parts {
		names = append(names, p.bytes.file.Name)
	}
	return names
}

func rowOf(h *Hit) []table.Cell {
	// Further digits would differ between processors.
	const precision = 1e6
	return []table.Cell{
		{Text: []byte(h.URL), Null: h.URL == ""}, {Text: []byte(h.Title)}, {Time: h.Date}, {Float: math.Round(h.Score*precision) / precision},
		{Text: []byte(h.Snippet.Text)}, {Text: []byte(h.File)}, {Int: h.Offset}, {Int: h.Length},
	}
}
