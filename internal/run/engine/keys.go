package engine

import (
	"context"
	"fmt"
	"io"

	"github.com/warcmill/warcmill/internal/ordered/shuffle"
	"github.com/warcmill/warcmill/internal/run/rundir"
)

// readKeys gives the job its partition of what the stage before has emitted.
func (t *Task) readKeys() error {
	stage := t.slot.stage
	if scan := t.run.pipeline.Stages[stage.index].Side; scan != nil {
		if err := t.readSideRows(scan); err != nil {
			return err
		}
	}
	share := shuffle.Share{Partition: t.commit.Task, Of: len(stage.commits)}
	partition := func(c *rundir.Commit) (offset, size int64) {
		from, to := share.Within(len(c.Offsets) - 1)
		return c.Offsets[from], c.Offsets[to] - c.Offsets[from]
	}
	config := t.slot.shuffleConfig(stage.index - 1)
	var segments []shuffle.Segment
	for _, c := range stage.before {
		segments = append(segments, t.segmentsOf(c, share)...)
		if len(c.Offsets)-1 != share.Of {
			config.Only = share
		}
	}
	stream, err := shuffle.Gather(t.ctx, segments, config)
	if err != nil {
		return t.run.findLostData(t.ctx, err, stage.before, partition)
	}
	defer stream.Close()
	if err := t.handleKeys(stream); err != nil {
		return err
	}
	return t.run.findLostData(t.ctx, stream.Err(), stage.before, partition)
}

// handleKeys ends without an error if the stream has one.
func (t *Task) handleKeys(stream *shuffle.Stream) error {
	if t.handler.Held != nil {
		return t.rejoin(stream)
	}
	next, handle := stream.NextKey, t.handler.Key
	if t.handler.Keys != nil {
		next, handle = once(), t.handler.Keys
	}
	for next() {
		err := handle(stream)
		if stream.Err() != nil {
			break
		}
		if err != nil {
			return fmt.Errorf("%s: %w", t.run.job.Name, err)
		}
		if err := t.accept(nil); err != nil {
			return err
		}
	}
	return nil
}

// once returns a function that reports true the first time.
func once() func() bool {
	calls := 0
	return func() bool {
		calls++
		return calls == 1
	}
}

// segmentsOf returns one segment, unless c is map output that was kept from a time when
// the run had another number of partitions.
func (t *Task) segmentsOf(c *rundir.Commit, share shuffle.Share) (segments []shuffle.Segment) {
	from, to := share.Within(len(c.Offsets) - 1)
	for partition := from; partition < to; partition++ {
		offset := c.Offsets[partition]
		size := c.Offsets[partition+1] - offset
		segments = append(segments, shuffle.Segment{Size: size, Open: func(ctx context.Context) (io.ReadCloser, error) {
			return t.run.dir.OpenData(ctx, c, offset, size)
		}})
	}
	return segments
}
