package engine

import (
	"context"
	"io"

	"github.com/warcmill/warcmill/internal/rundir"
)

// publish gives the results their names and writes the manifest.
func (r *Run) publish(ctx context.Context, first, last []*rundir.Commit) (m *rundir.Manifest, err error) {
	m = &rundir.Manifest{Recipe: r.dir.Plan.Recipe, Account: r.result.Account}
	m.Inputs = nil
	for _, c := range first {
		for _, in := range c.Inputs {
			in.Captures = nil
			m.Inputs = append(m.Inputs, in)
		}
	}
	for _, c := range r.pipeline.Layout.Columns {
		m.Columns = append(m.Columns, rundir.Column{Name: c.Name, Type: c.Type.String()})
	}
	if r.dir.File == "" {
		m.Parts, err = r.dir.PublishParts(ctx, last)
	} else {
		m.Parts, err = r.dir.PublishFile(ctx, func(w io.Writer) (int64, error) {
			return m.Counters.Rows, r.explainShuffle(r.concatenate(ctx, w, last))
		})
	}
	if err != nil {
		return nil, err
	}
	return r.dir.WriteManifest(ctx, m)
}

func (r *Run) concatenate(ctx context.Context, w io.Writer, commits []*rundir.Commit) error {
	out, err := r.newRowWriter(w)
	if err != nil {
		return err
	}
	for _, c := range commits {
		if c.Size == 0 {
			continue
		}
		data, err := r.dir.OpenData(ctx, c, 0, c.Size)
		if err != nil {
			return err
		}
		err = eachPair(data, c.Size, out.add)
		_ = data.Close()
		if err != nil {
			return err
		}
	}
	return out.Close()
}
