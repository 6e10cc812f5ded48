package rank

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/output"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

// Run ranks the hostgraph result at name, and writes the ranks to target. The Graph
// that it returns is closed.
func Run(ctx context.Context, env *input.Env, name string, o Options, target output.Target) (*Graph, error) {
	if _, _, err := target.RowFormat(); err != nil {
		return nil, err
	}
	if err := o.Check(); err != nil {
		return nil, account.Usage(err)
	}
	finder := env.RowFinder(target.Name)
	finder.AllowTable = true
	set, err := findEdges(ctx, env, finder, name)
	if err != nil {
		return nil, err
	}
	o.TmpDir = env.TmpDir
	g, err := New(o)
	if err != nil {
		return nil, err
	}
	defer g.Close()
	defer env.Track(g.Progress)()
	return g, target.WriteRows(ctx, env.Store, set.Names(), o.Columns(), func(w table.Writer) error {
		for _, file := range set.Files {
			err := g.readFile(ctx, finder, file)
			// A manifest vouches for an empty part, and other tools leave some among the rest.
			if err != nil && (!errors.Is(err, errEmpty) || file.Run == nil && len(set.Files) == 1) {
				return err
			}
		}
		if g.Nodes() == 0 && len(set.Runs) == 0 && len(set.Files) > 1 {
			return account.InFile(store.Redact(name), errEmpty)
		}
		if err := g.settleURLs(ctx, env.Warn); err != nil {
			return err
		}
		return g.Write(ctx, w)
	})
}

func findEdges(ctx context.Context, env *input.Env, finder rowset.Finder, name string) (*rowset.Set, error) {
	set, err := finder.Find(ctx, name)
	if errors.Is(err, rowset.ErrNoRows) {
		return nil, fmt.Errorf("%w; make one with 'warcmill run hostgraph', or name a file", err)
	}
	if err != nil {
		return nil, err
	}
	for _, run := range set.Runs {
		for _, want := range []string{"from", "to"} {
			if !slices.ContainsFunc(run.Columns, func(c table.Column) bool { return c.Name == want }) {
				return nil, fmt.Errorf("%s is a result of %s, not of hostgraph: it has no column %q", store.Redact(run.Path), run.Job, want)
			}
		}
	}
	for _, warning := range set.Warnings() {
		env.Warn(warning)
	}
	return set, nil
}

// readFile reads text that may have been edited as a stream, and the rest by its columns.
func (g *Graph) readFile(ctx context.Context, finder rowset.Finder, file rowset.File) error {
	src, err := finder.Source(ctx, file)
	if err != nil {
		return err
	}
	if format, _ := table.FormatOfName(file.Name); format == table.Parquet || format == table.Arrow || len(file.Partition) > 0 {
		rows, err := finder.OpenSource(ctx, file, src)
		if err != nil {
			return err
		}
		defer rows.Close()
		if len(rows.Columns) == 0 {
			return file.Fault(errEmpty)
		}
		return file.Fault(g.readRows(ctx, rows, false))
	}
	text, err := src.Open(ctx, 0, -1)
	if err != nil {
		return file.Fault(err)
	}
	defer text.Close()
	return file.Fault(g.read(ctx, text))
}

// Progress may be called at any time.
func (g *Graph) Progress() account.Progress {
	return account.Progress{Activity: "ranking", Detail: account.Count(g.Edges.Load(), "edge") + ", " + account.Count(g.Iterations.Load(), "iteration")}
}
