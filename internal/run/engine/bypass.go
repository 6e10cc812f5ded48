package engine

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/warcmill/warcmill/internal/ordered/shuffle"
	"github.com/warcmill/warcmill/internal/run/rundir"
)

// A job may hold a value for an item of its input, which then bypasses the shuffles. A
// map task stores such values in input order, in front of its partitions. A later stage
// reads them again, beside the replies that the stage before it has sent to those items.
// Each of its tasks takes neighbouring map tasks whole, so nothing held is ever sorted.

// itemIDSize is that of an item's input, offset and ordinal, as they are stored.
const itemIDSize = 24

// rejoinStage returns the stage that reads what is held, or 0 if there is none.
func (p *Pipeline) rejoinStage() int {
	return slices.IndexFunc(p.Stages, func(s Stage) bool { return s.Replies }) + 1
}

func appendItemID(dst []byte, input uint64, offset, ordinal int64) []byte {
	dst = binary.BigEndian.AppendUint64(dst, input)
	dst = binary.BigEndian.AppendUint64(dst, uint64(offset))
	return binary.BigEndian.AppendUint64(dst, uint64(ordinal))
}

// Hold keeps what encode appends for the item in hand. It is staged as a pair without a key.
func (t *Task) Hold(encode func(dst []byte) []byte) {
	switch {
	case t.reader == nil:
		panic(&FatalError{errors.New("a value can be held only for an item of the input, and not after a shuffle")})
	case t.run.pipeline.rejoinStage() == 0:
		panic(&FatalError{errors.New("the job holds a value, but has no Rejoined")})
	}
	input, offset, ordinal := t.ItemID()
	t.slot.encoded = encode(appendItemID(t.slot.encoded[:0], input, offset, ordinal))
	t.Emit(nil, t.slot.encoded)
}

// holdingWriter is the TaskWriter of the first stage of a job that holds values.
type holdingWriter struct {
	shuffleWriter
	held *shuffle.Writer
}

func (w holdingWriter) Add(key, value []byte) error {
	if len(key) == 0 {
		return w.held.Add(value[:itemIDSize], value[itemIDSize:])
	}
	return w.shuffleWriter.Add(key, value)
}

func (w holdingWriter) Finish(ctx context.Context) error {
	if err := w.held.Flush(); err != nil {
		return err
	}
	if err := w.shuffleWriter.Finish(ctx); err != nil {
		return err
	}
	for i := range w.commit.Offsets {
		w.commit.Offsets[i] += w.held.Size()
	}
	return nil
}

func heldRange(c *rundir.Commit) (offset, size int64) { return 0, c.Offsets[0] }

// mapTasksOf returns those whose held values a task of the rejoining stage reads.
func (r *Run) mapTasksOf(task int) (from, to int) {
	tasks := r.dir.Plan.Tasks
	rejoining := tasks[r.pipeline.rejoinStage()]
	return task * tasks[0] / rejoining, (task + 1) * tasks[0] / rejoining
}

// inputPlace says where an input is among those of the plan, and which task rejoins its items.
type inputPlace struct{ number, task int }

// placeInputs returns the places by the IDs of the inputs.
func (r *Run) placeInputs() map[uint64]inputPlace {
	ids := itemInputs(r.Inputs.Files)
	places := make(map[uint64]inputPlace, len(ids))
	for number, id := range ids {
		places[id] = inputPlace{number: number}
	}
	stage := r.pipeline.rejoinStage()
	if stage == 0 {
		return places
	}
	for task := range r.dir.Plan.Tasks[stage] {
		for mapTask, end := r.mapTasksOf(task); mapTask < end; mapTask++ {
			for number, to := r.dir.Plan.InputRange(mapTask); number < to; number++ {
				places[ids[number]] = inputPlace{number, task}
			}
		}
	}
	return places
}

func (t *Task) placeOf(input uint64) inputPlace {
	if t.reader != nil {
		panic(&FatalError{errors.New("the order of the inputs is known only after a shuffle")})
	}
	stage := t.slot.stage
	stage.placeOnce.Do(func() { stage.places = t.run.placeInputs() })
	place, known := stage.places[input]
	if !known {
		panic(&FatalError{errors.New("an ItemID is not that of an item of this run")})
	}
	return place
}

// InputNumber returns the place of an input among those of the run.
func (t *Task) InputNumber(input uint64) int { return t.placeOf(input).number }

// appendReplyKey makes a key that starts with its partition, and sorts in input order.
func (t *Task) appendReplyKey(dst []byte, input uint64, offset, ordinal int64) []byte {
	place := t.placeOf(input)
	dst = binary.BigEndian.AppendUint32(dst, uint32(place.task))
	return appendItemID(dst, uint64(place.number), offset, ordinal)
}

// Reply sends a value to the item with that ID.
func (t *Task) Reply(input uint64, offset, ordinal int64, value []byte) {
	t.slot.encoded = t.appendReplyKey(t.slot.encoded[:0], input, offset, ordinal)
	t.Emit(t.slot.encoded, value)
}

// rejoin gives the job what its map tasks hold, with the replies.
func (t *Task) rejoin(replies *shuffle.Stream) error {
	j := rejoiner{task: t, replies: replies, hasReply: replies.NextKey()}
	from, to := t.run.mapTasksOf(t.commit.Task)
	mapped := t.slot.stage.mapped[from:to]
	for i, c := range mapped {
		err := t.run.eachStoredPair(t.ctx, c, heldRange, j.take)
		switch {
		case replies.Err() != nil:
			return nil // The caller finds out whose fault that is.
		case err != nil:
			return t.run.findLostData(t.ctx, err, mapped[i:], heldRange)
		}
	}
	return nil
}

// rejoiner merges the held values and the replies, which are in the same order.
type rejoiner struct {
	task      *Task
	replies   *shuffle.Stream
	hasReply  bool
	key, last []byte
}

func (j *rejoiner) take(id, held []byte) error {
	t := j.task
	j.key, j.last = j.last, j.key
	j.key = t.appendReplyKey(j.key[:0], binary.BigEndian.Uint64(id), int64(binary.BigEndian.Uint64(id[8:])), int64(binary.BigEndian.Uint64(id[16:])))
	if bytes.Compare(j.key, j.last) <= 0 {
		return fmt.Errorf("%s: it holds more than one value for an item", t.run.job.Name)
	}
	for j.hasReply && bytes.Compare(j.replies.Key(), j.key) < 0 {
		j.hasReply = j.replies.NextKey()
	}
	var own *shuffle.Stream
	if j.hasReply && bytes.Equal(j.replies.Key(), j.key) {
		own = j.replies
	}
	err := t.handler.Held(held, own)
	switch {
	case j.replies.Err() != nil:
		return j.replies.Err()
	case err != nil:
		return fmt.Errorf("%s: %w", t.run.job.Name, err)
	case t.ctx.Err() != nil:
		return t.ctx.Err()
	}
	return t.accept(nil)
}

// loadMapped finds the held values for a stage that a shard does by itself.
func (s *stageRun) loadMapped(ctx context.Context) (err error) {
	if s.index != s.run.pipeline.rejoinStage() {
		return nil
	}
	if err := s.run.seal(ctx, 0); err != nil {
		return err
	}
	s.mapped, err = s.run.dir.Offsets(ctx, 0, []int{0})
	return err
}
