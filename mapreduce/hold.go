package mapreduce

import (
	"errors"

	"github.com/warcmill/warcmill/internal/ordered/shuffle"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/table/codec"
)

// A Hold keeps something large, such as a page's text, out of the shuffles that decide
// about it. The job's first function puts it there and emits only the [ItemID], and
// [Rejoined] brings it back. It is written once and read once. A job has at most one.
type Hold[H any] struct {
	codecs func(*Task) (*codec.Codec[H], error)
}

// NewHold returns a Hold for values like those of [Combined].
func NewHold[H any]() *Hold[H] { return &Hold[H]{PerWorker(codec.For[H], nil)} }

// Put copies a value for the present page, record or row, which may have only one. Like
// what is emitted, it is dropped if the item fails.
func (h *Hold[H]) Put(t *Task, value H) {
	values, err := h.codecs(t)
	if err != nil {
		panic(err)
	}
	t.engine.Hold(func(dst []byte) []byte { return values.Append(dst, value) })
}

// Held is the value of a [Hold] for one item, and the replies to that item.
type Held[H, V any] struct {
	Value   H
	Replies []V
}

// Rejoined supplies every value of a Hold in input order, with the replies that fn has
// sent to its item. Src must come from a shuffle. A reply to an item without a value is
// dropped.
func Rejoined[H, T, V any](_ *Hold[H], src Source[T], fn func(t *Task, item T, reply func(ItemID, V)) error) Source[Held[H, V]] {
	held, heldErr := codec.For[H]()
	values, valueErr := codec.For[V]()
	if err := errors.Join(src.check(), heldErr, valueErr); err != nil {
		return Source[Held[H, V]]{err: err}
	}
	if err := checkRejoinable(&src.before); err != nil {
		return Source[Held[H, V]]{err: err}
	}
	stage := engine.Stage{Replies: true, Shape: held.Shape() + "+" + values.Shape(), Bind: func(t *engine.Task) engine.Handler {
		task, values, encoded := &Task{t}, values.Clone(), []byte(nil)
		reply := func(id ItemID, value V) {
			encoded = values.Append(encoded[:0], value)
			t.Reply(id.Input, id.Offset, id.Ordinal, encoded)
		}
		return src.handler(func(item T) error { return fn(task, item, reply) })
	}}
	return Source[Held[H, V]]{before: src.then(stage), handler: func(take func(Held[H, V]) error) engine.Handler {
		held, values := held.Clone(), values.Clone()
		return engine.Handler{Held: func(value []byte, replies *shuffle.Stream) error {
			item := Held[H, V]{Value: held.Decode(value)}
			for replies != nil && replies.NextValue() {
				item.Replies = append(item.Replies, values.Decode(replies.Value()))
			}
			return take(item)
		}}
	}}
}

func checkRejoinable(before *engine.Pipeline) error {
	if len(before.Stages) == 0 {
		return errors.New("the Source of Rejoined must come from a shuffle")
	}
	if before.Stages[0].HasEmptyKeys {
		return errors.New("the first shuffle of a job with a Hold needs keys that are not empty structs")
	}
	for _, stage := range before.Stages {
		if stage.Replies {
			return errors.New("a job can have only one Rejoined")
		}
	}
	return nil
}
