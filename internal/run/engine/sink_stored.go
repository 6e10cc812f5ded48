package engine

import (
	"context"
	"io"

	"github.com/warcmill/warcmill/internal/ordered/shuffle"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/table/output"
	"github.com/warcmill/warcmill/internal/table/rows"
)

// partsSink makes a run directory, in which each task writes a part of its own.
type partsSink struct{ run *Run }

func (partsSink) Durable() bool     { return true }
func (partsSink) Partitioned() bool { return true }
func (partsSink) Close(error)       {}

func (s partsSink) Open(ctx context.Context, c *rundir.Commit) (TaskWriter, error) {
	attempt, err := s.run.createData(ctx, c)
	if err != nil {
		return nil, err
	}
	part, err := s.run.newTableWriter(attempt.data)
	if err != nil {
		_, err = attempt.End(ctx, err)
		return nil, err
	}
	return &partWriter{attempt, part, s.run.pipeline.Layout.NewWriter(s.run.noteLargest(part, &c.Largest))}, nil
}

func (s partsSink) Publish(ctx context.Context, commits []*rundir.Commit) ([]rundir.Part, error) {
	return s.run.dir.PublishParts(ctx, commits)
}

type partWriter struct {
	attemptData
	part *output.RowWriter
	rows *rows.Writer
}

func (w *partWriter) Add(_, row []byte) error {
	w.commit.Counters.Rows++
	return w.rows.Add(row)
}

func (w *partWriter) Finish(context.Context) error { return w.part.Close() }

// fileSink makes one file. Tasks store their rows encoded, and Publish joins them.
type fileSink struct{ run *Run }

func (fileSink) Durable() bool     { return true }
func (fileSink) Partitioned() bool { return false }
func (fileSink) Close(error)       {}

func (s fileSink) Open(ctx context.Context, c *rundir.Commit) (TaskWriter, error) {
	attempt, err := s.run.createData(ctx, c)
	return &encodedWriter{attempt, shuffle.NewWriter(attempt.data)}, err
}

func (s fileSink) Publish(ctx context.Context, commits []*rundir.Commit) ([]rundir.Part, error) {
	return s.run.dir.PublishFile(ctx, s.run.result.Counters.Rows, func(dst io.Writer) error {
		w, err := s.run.newTableWriter(dst)
		if err != nil {
			return err
		}
		out := s.run.pipeline.Layout.NewWriter(w)
		if err := s.eachPair(ctx, commits, func(_, row []byte) error { return out.Add(row) }); err != nil {
			return err
		}
		return w.Close()
	})
}

func (s fileSink) eachPair(ctx context.Context, commits []*rundir.Commit, take func(key, value []byte) error) error {
	for _, c := range commits {
		if err := s.run.eachStoredPair(ctx, c, allPairs, take); err != nil {
			return s.run.findLostData(ctx, err, commits[c.Task:], allPairs)
		}
	}
	return nil
}

func allPairs(c *rundir.Commit) (offset, size int64) { return 0, c.Size }

type encodedWriter struct {
	attemptData
	pairs *shuffle.Writer
}

func (w *encodedWriter) Add(key, row []byte) error {
	w.commit.Counters.Rows++
	return w.pairs.Add(key, row)
}

func (w *encodedWriter) Finish(context.Context) error { return w.pairs.Flush() }
