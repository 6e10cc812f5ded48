package mapreduce

import (
	"errors"
	"iter"
	"reflect"
	"slices"

	"github.com/warcmill/warcmill/internal/ordered/shuffle"
	"github.com/warcmill/warcmill/internal/run/engine"
	"github.com/warcmill/warcmill/internal/table/codec"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// Source supplies a job's items: from the input, or from an earlier shuffle.
type Source[T any] struct {
	// before is the input and the stages that come before the items.
	before  engine.Pipeline
	handler func(take func(T) error) engine.Handler
	err     error
}

func (s *Source[T]) check() error {
	if s.handler == nil && s.err == nil {
		return errors.New("the Source is not made by Pages, Records, Rows, Combined, Grouped or Sorted")
	}
	return s.err
}

func (s *Source[T]) then(stage engine.Stage) engine.Pipeline {
	p := s.before
	p.Stages = append(slices.Clone(p.Stages), stage)
	return p
}

// Pages supplies the captures of WARC, WAT or WET input: 2xx responses and
// resources, unless a filter says otherwise. Rows are pages too, of the kind
// [page.Row]. Input that cannot serve need is an error. A page is valid until the
// job's function returns.
func Pages(need page.Need) Source[*page.Page] {
	return Source[*page.Page]{
		before:  engine.Pipeline{Need: need},
		handler: func(take func(*page.Page) error) engine.Handler { return engine.Handler{Page: take} },
	}
}

// PagesWithLanguages is [Pages] for a job that finds the languages of pages itself.
// A filter on languages then judges each page by what languages returns, as ISO 639-3
// codes with the main one first, and not by any label or index, but see
// Spec.KeepsLabels. Need must cover what that function reads.
func PagesWithLanguages(need page.Need, languages func(*Task, *page.Page) ([]string, error)) Source[*page.Page] {
	src := Pages(need)
	src.before.Languages = func(t *engine.Task, p *page.Page) ([]string, error) { return languages(&Task{t}, p) }
	return src
}

// Records supplies every record of the input. A record is valid until the
// job's function returns.
func Records() Source[*warc.Record] {
	return Source[*warc.Record]{
		before:  engine.Pipeline{Records: true},
		handler: func(take func(*warc.Record) error) engine.Handler { return engine.Handler{Record: take} },
	}
}

// Pair is a key and what a shuffle gathered for it.
type Pair[K, V any] struct {
	Key   K
	Value V
}

// Combined supplies each key that fn emits, once, with its values merged. Use
// it as the source of another job or shuffle.
//
// Keys and values are made of strings, numbers, bools, times, slices, arrays
// and structs with exported fields; keys are ordered field by field. Emit
// copies both. Merge must be associative and commutative, because it is applied
// wherever two values meet, starting in the task that emits them.
func Combined[T, K, V any](src Source[T], fn func(t *Task, item T, emit func(K, V)) error, merge func(a, b V) V) Source[Pair[K, V]] {
	s := newShuffle(src, fn)
	if s.err != nil {
		return Source[Pair[K, V]]{err: s.err}
	}
	s.stage.NewMerge = func() shuffle.Merge {
		values := s.values.Clone()
		return func(dst, a, b []byte) []byte { return values.Append(dst, merge(values.Decode(a), values.Decode(b))) }
	}
	return Source[Pair[K, V]]{before: src.then(s.stage), handler: func(take func(Pair[K, V]) error) engine.Handler {
		keys, values := s.keys.Clone(), s.values.Clone()
		return engine.Handler{Key: func(stream *shuffle.Stream) error {
			if !stream.NextValue() {
				return stream.Err()
			}
			return take(Pair[K, V]{keys.Decode(stream.Key()), values.Decode(stream.Value())})
		}}
	}}
}

// Grouped supplies each key that fn emits, once, with its values in input
// order. They are streamed, so there may be more than fit in memory; each comes
// once, and only until the function that was given them returns. Keys and
// values are as for [Combined].
func Grouped[T, K, V any](src Source[T], fn func(t *Task, item T, emit func(K, V)) error) Source[Pair[K, iter.Seq[V]]] {
	return groupsOf(src, newShuffle(src, fn))
}

func groupsOf[T, K, V any](src Source[T], s shuffleStart[K, V]) Source[Pair[K, iter.Seq[V]]] {
	type group = Pair[K, iter.Seq[V]]
	if s.err != nil {
		return Source[group]{err: s.err}
	}
	return Source[group]{before: src.then(s.stage), handler: func(take func(group) error) engine.Handler {
		keys, values := s.keys.Clone(), s.values.Clone()
		return engine.Handler{Key: func(stream *shuffle.Stream) error {
			spent := false
			defer func() { spent = true }()
			return take(group{keys.Decode(stream.Key()), func(yield func(V) bool) {
				if spent {
					panic("a key's values can be read only once, before the next key")
				}
				for stream.NextValue() {
					if !yield(values.Decode(stream.Value())) {
						return
					}
				}
				spent = true
			}})
		}}
	}}
}

// Sorted supplies one item, also if fn has emitted nothing: all pairs in key order,
// and those of one key in input order. One task takes them, so it suits a last step
// that is small beside the input. They can be read once, until the function that was
// given them returns. Keys and values are as for [Combined].
func Sorted[T, K, V any](src Source[T], fn func(t *Task, item T, emit func(K, V)) error) Source[iter.Seq2[K, V]] {
	s := newShuffle(src, fn)
	if s.err != nil {
		return Source[iter.Seq2[K, V]]{err: s.err}
	}
	s.stage.ToOneTask = true
	return Source[iter.Seq2[K, V]]{before: src.then(s.stage), handler: func(take func(iter.Seq2[K, V]) error) engine.Handler {
		keys, values := s.keys.Clone(), s.values.Clone()
		return engine.Handler{Keys: func(stream *shuffle.Stream) error {
			return take(func(yield func(K, V) bool) {
				for stream.NextKey() {
					key := keys.Decode(stream.Key())
					for stream.NextValue() {
						if !yield(key, values.Decode(stream.Value())) {
							return
						}
					}
				}
			})
		}}
	}}
}

// shuffleStart is the stage that feeds a shuffle.
type shuffleStart[K, V any] struct {
	stage  engine.Stage
	keys   *codec.Codec[K]
	values *codec.Codec[V]
	err    error
}

func newShuffle[T, K, V any](src Source[T], fn func(*Task, T, func(K, V)) error) shuffleStart[K, V] {
	keys, keyErr := codec.For[K]()
	values, valueErr := codec.For[V]()
	if err := errors.Join(src.check(), keyErr, valueErr); err != nil {
		return shuffleStart[K, V]{err: err}
	}
	s := shuffleStart[K, V]{keys: keys, values: values}
	s.stage = engine.Stage{Shape: keys.Shape() + ":" + values.Shape(), HasEmptyKeys: reflect.TypeFor[K]().Size() == 0}
	s.stage.Bind = func(t *engine.Task) engine.Handler {
		task, emit := &Task{t}, s.emitter(t)
		return src.handler(func(item T) error { return fn(task, item, emit) })
	}
	return s
}

func (s *shuffleStart[K, V]) emitter(t *engine.Task) func(K, V) {
	keys, values, pair := s.keys.Clone(), s.values.Clone(), []byte(nil)
	return func(key K, value V) {
		pair = keys.Append(pair[:0], key)
		split := len(pair)
		pair = values.Append(pair, value)
		t.Emit(pair[:split], pair[split:])
	}
}
