package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// orderedOutput prints the rows of parallel tasks in task order. The first
// unfinished task writes as it goes; the others hold their rows back.
type orderedOutput struct {
	run *Run
	// head is the task whose turn it is. Only that one uses the fields up to mu.
	head    atomic.Int64
	writer  *rowWriter
	flushed time.Time
	err     error

	mu sync.Mutex
	// parked holds the lanes that ended before their turn.
	parked map[int]*lane
	// moved is closed, and replaced, whenever head moves.
	moved chan struct{}
}

func newOrderedOutput(r *Run) *orderedOutput {
	return &orderedOutput{run: r, parked: map[int]*lane{}, moved: make(chan struct{})}
}

// lane is one task's way to the output.
type lane struct {
	output  *orderedOutput
	task    int
	workers int
	backlog staging
	direct  bool
}

func (o *orderedOutput) open(w *worker, task int) *lane {
	return &lane{output: o, task: task, workers: w.stage.workers, backlog: staging{tmpDir: o.run.config.Opener.TmpDir}}
}

// start waits for the first row, so that a run that fails at once prints no header.
func (o *orderedOutput) start() error {
	if o.writer == nil {
		o.writer, o.err = o.run.newRowWriter(o.run.config.Stdout)
	}
	return o.err
}

func (o *orderedOutput) write(_, row []byte) error {
	if o.start() == nil {
		o.err = o.writer.add(nil, row)
	}
	return o.halt()
}

func (o *orderedOutput) halt() error {
	if o.err != nil {
		return &haltError{o.err}
	}
	return nil
}

func (l *lane) add(_, row []byte) error {
	if err := l.catchUp(); err != nil {
		return err
	}
	if l.direct {
		return l.output.write(nil, row)
	}
	l.backlog.add(nil, row)
	return l.backlog.err
}

func (l *lane) catchUp() error {
	if l.direct || l.output.head.Load() != int64(l.task) {
		return nil
	}
	l.direct = true
	return l.backlog.drain(nil, l.output.write)
}

// flush lets a reader see rare rows soon after they are found.
func (l *lane) flush() error {
	const interval = 200 * time.Millisecond
	o := l.output
	if err := l.catchUp(); err != nil || !l.direct {
		return err
	}
	if o.writer != nil && o.err == nil && time.Since(o.flushed) > interval {
		o.err, o.flushed = o.writer.Flush(), time.Now()
	}
	return o.halt()
}

// end parks the lane, or if it has the turn, prints it and the parked lanes
// that follow.
func (l *lane) end(ctx context.Context) error {
	o := l.output
	o.mu.Lock()
	if o.head.Load() != int64(l.task) {
		o.parked[l.task] = l
		o.mu.Unlock()
		return l.waitForRoom(ctx)
	}
	o.mu.Unlock()
	for l != nil {
		if err := l.catchUp(); err != nil {
			return &haltError{err}
		}
		o.mu.Lock()
		next := int(o.head.Add(1))
		l = o.parked[next]
		delete(o.parked, next)
		close(o.moved)
		o.moved = make(chan struct{})
		o.mu.Unlock()
	}
	return nil
}

// waitForRoom keeps workers from running far ahead of a slow reader.
func (l *lane) waitForRoom(ctx context.Context) error {
	for o := l.output; ; {
		o.mu.Lock()
		ahead, moved := l.task-int(o.head.Load()), o.moved
		o.mu.Unlock()
		if ahead < 4*l.workers {
			return nil
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (o *orderedOutput) close() error {
	if err := o.start(); err != nil {
		return err
	}
	return o.writer.Close()
}

// abandon prints the rows that came before a failure. A binary format gets no
// trailer, which would make it look whole.
func (o *orderedOutput) abandon(cause error) error {
	if o.writer == nil || o.err != nil || o.run.config.Format.IsBinary() {
		return nil
	}
	if err := o.writer.Close(); !errors.Is(cause, err) {
		return err
	}
	return nil
}

func (o *orderedOutput) release() {
	for _, l := range o.parked {
		l.backlog.discard()
	}
}
