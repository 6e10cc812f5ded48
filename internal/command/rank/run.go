package rank

import (
	"context"
	"errors"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/output"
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
	result, err := FindEdges(ctx, env, name)
	if err != nil {
		return nil, err
	}
	if m := result.Manifest; m != nil && len(m.Damage) > 0 {
		env.Warn(errors.New("the run that made this graph passed over damaged input; its manifest says where"))
	}
	o.TmpDir = env.TmpDir
	g, err := New(o)
	if err != nil {
		return nil, err
	}
	defer g.Close()
	defer env.Track(g.Progress)()
	return g, target.WriteRows(ctx, env.Store, input.Names(result.Files), Columns, func(w table.Writer) error {
		if err := result.Read(ctx, func(from, to []byte, count int64) error { return g.Add(ctx, from, to, count) }); err != nil {
			return err
		}
		return g.Write(ctx, w, o.Top)
	})
}

// Progress may be called at any time.
func (g *Graph) Progress() account.Progress {
	return account.Progress{Activity: "ranking", Detail: account.Count(g.Edges.Load(), "edge") + ", " + account.Count(g.Iterations.Load(), "iteration")}
}
