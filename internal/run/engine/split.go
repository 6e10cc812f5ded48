package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/store"
)

// A large local file is shared with cores that would be idle. Helpers read
// pieces of it from a guessed start, and hold back what they emit. The task
// takes a piece only if the one before ended exactly at that start, and
// otherwise reads it again itself. So the outcome is that of one reader, and
// the plan knows nothing of pieces.

const (
	defaultPieceSize = 8 << 20
	minPieces        = 3
	heldPieceMemory  = 16 << 20
)

// planHelpers shares the cores among the last tasks, if those are fewer than the cores.
func (p *pool) planHelpers() {
	cores := p.run.env.Workers
	last := len(p.pending) % cores
	if last == 0 {
		return
	}
	p.firstHelped = p.pending[len(p.pending)-last]
	// A helper waits until its piece is taken, so a spare one keeps the core busy.
	p.helpers = divideUp(cores, last) + 1
}

func (r *Run) pieceSize() int64 { return cmp.Or(r.config.PieceSize, defaultPieceSize) }

func (r *itemReader) canSplit(src *inputStream) bool {
	p := r.worker.pool
	info := src.file.Info()
	if p.helpers == 0 || r.tasks[0].commit.Task < p.firstHelped || !store.IsLocal(r.file.Name) || info.Size < minPieces*r.run.pieceSize() {
		return false
	}
	probe, err := r.reopen(info, 0)
	if err != nil {
		return false
	}
	defer probe.file.Close()
	var canSplit bool
	r.packing, canSplit = r.worker.probePacking(probe)
	return canSplit
}

// reopen gives a second view of the file, whose bytes are not counted.
func (r *itemReader) reopen(first store.Info, offset int64) (*inputStream, error) {
	file, err := r.run.env.Open(r.ctx, r.file)
	if err != nil {
		return nil, err
	}
	_, err = file.Seek(offset, io.SeekStart)
	if err == nil && file.Info() != first {
		err = store.ErrChanged
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &inputStream{file: file, attempt: r.attempt, uncounted: true}, nil
}

// guess is a piece as a helper read it.
type guess struct {
	piece
	captures []captureID
	// sum is of the bytes from where the helper began to search.
	sum store.Checksum
	// tasks are the helper's, by the Task that each stands in for.
	tasks map[*Task]*Task
	err   error
}

// helper reads every so many pieces of a file, and waits for each to be taken.
type helper struct {
	worker  *worker
	file    input.File
	inputID uint64
	packing packing
	// owners are the tasks that it reads for, and held has what it emits for each.
	owners  []*Task
	held    map[*Task]*heldPairs
	guesses chan *guess
	taken   chan struct{}
}

type heldPairs struct{ staging }

func (h *heldPairs) Add(key, value []byte) error {
	h.add(key, value)
	return h.err
}

func (*heldPairs) Flush() error { return nil }

func (h *helper) discard() {
	for _, held := range h.held {
		held.discard()
	}
}

func (r *itemReader) readSplit(src *inputStream) (err error) {
	size := r.run.pieceSize()
	info := src.file.Info()
	helpers, stop := r.startHelpers(func(ctx context.Context, h *helper, number int) { h.guessPieces(ctx, info, number+1) })
	defer stop()
	first := piece{begun: true, until: size}
	if err := r.readPiece(src, 0, &first); err != nil {
		return err
	}
	proven := first.end
	for number := int64(1); number*size < info.Size; number++ {
		var sum store.Checksum
		if proven != endOfFile {
			proven, sum, err = r.takePiece(helpers[int(number-1)%len(helpers)], info, proven)
			if err != nil {
				return err
			}
		}
		if err := src.passOver(number*size, (number+1)*size, sum); err != nil {
			return err
		}
	}
	return nil
}

// startHelpers calls run for each, which must return once its context ends.
func (r *itemReader) startHelpers(run func(ctx context.Context, h *helper, number int)) (helpers []*helper, stop func()) {
	own := r.worker
	for len(own.helpers) < own.pool.helpers {
		own.helpers = append(own.helpers, own.pool.newWorker())
	}
	ctx, cancel := context.WithCancel(r.ctx)
	var running sync.WaitGroup
	for i, w := range own.helpers {
		h := &helper{worker: w, file: r.file, inputID: r.inputID, packing: r.packing, guesses: make(chan *guess), taken: make(chan struct{})}
		h.owners = slices.Clone(r.tasks)
		h.held = map[*Task]*heldPairs{}
		for _, t := range h.owners {
			h.held[t] = &heldPairs{staging{tmpDir: r.run.env.TmpDir, limit: heldPieceMemory}}
		}
		helpers = append(helpers, h)
		running.Go(func() {
			defer h.discard()
			run(ctx, h, i)
		})
	}
	return helpers, func() {
		cancel()
		own.wait(running.Wait)
		for _, w := range own.helpers {
			own.busy += w.busy
			w.busy = 0
		}
	}
}

// guessPieces reads the helper's turns among the pieces of an archive.
func (h *helper) guessPieces(ctx context.Context, info store.Info, first int) {
	p := h.worker.pool
	size := p.run.pieceSize()
	for from := int64(first) * size; from < info.Size; from += int64(p.helpers) * size {
		g := &guess{piece: piece{until: from + size, isGuess: true}}
		if !h.offer(ctx, g, func(r *itemReader) error { return h.read(r, info, from, g) }) {
			return
		}
	}
}

// offer fills g by calling read, and reports whether the task has then taken it.
func (h *helper) offer(ctx context.Context, g *guess, read func(*itemReader) error) bool {
	g.tasks = map[*Task]*Task{}
	a := h.worker.newAttempt(ctx)
	for i, owner := range h.owners {
		a.add(h.worker.slots[owner.slot.number], &rundir.Commit{}, h.held[owner])
		g.tasks[owner] = a.all[i]
	}
	r := newItemReader(a, h.file, h.inputID)
	r.guessing, r.packing = true, h.packing
	g.err = a.compute(func() error { return a.endReading(read(r)) })
	select {
	case h.guesses <- g:
		<-h.taken
	case <-ctx.Done():
		return false
	}
	h.discard()
	return true
}

// await returns nil if the run ends first.
func (r *itemReader) await(h *helper) (g *guess) {
	r.worker.wait(func() {
		select {
		case g = <-h.guesses:
		case <-r.ctx.Done():
		}
	})
	return g
}

func (h *helper) read(r *itemReader, info store.Info, from int64, g *guess) error {
	src, err := r.reopen(info, from)
	if err != nil {
		return err
	}
	defer src.file.Close()
	summed := &summingReader{Reader: src.file, offset: from, from: from, until: g.until}
	src.file = summed
	defer func() { g.sum = summed.sum }()
	start := h.worker.findStart(h.packing, io.LimitReader(src, g.until-from), from)
	if start < int64(len(h.packing.dictionary)) {
		return nil
	}
	if _, err := src.Seek(start, io.SeekStart); err != nil {
		return err
	}
	err = r.readPiece(src, start, &g.piece)
	g.captures = r.guessed
	return err
}

// takePiece accounts for the next piece, and returns where that ends and the helper's checksum.
func (r *itemReader) takePiece(h *helper, info store.Info, proven boundary) (boundary, store.Checksum, error) {
	g := r.await(h)
	if g == nil {
		return proven, store.Checksum{}, r.ctx.Err()
	}
	defer func() { h.taken <- struct{}{} }()
	end, err := r.adoptOrRead(g, h, info, proven)
	return end, g.sum, err
}

func (r *itemReader) adoptOrRead(g *guess, h *helper, info store.Info, proven boundary) (boundary, error) {
	switch {
	case proven.offset >= g.until:
		return proven, nil
	case g.begun && g.start == proven:
		return g.end, r.adopt(g, h)
	}
	src, err := r.reopen(info, proven.offset)
	if err != nil {
		return proven, err
	}
	defer src.file.Close()
	p := piece{until: g.until}
	err = r.readPiece(src, proven.offset, &p)
	if err == nil && p.start != proven {
		err = account.Errorf("the record at offset %d reads differently on its own; use {workers} 1", proven.offset)
	}
	return p.end, err
}

func (r *itemReader) adopt(g *guess, h *helper) error {
	r.begun = true
	if err := r.each((*Task).catchUp); err != nil {
		return err
	}
	if err := r.each(func(t *Task) error { return g.tasks[t].failure }); err != nil {
		return err
	}
	if g.err != nil {
		return g.err
	}
	for _, c := range g.captures {
		if err := r.noteCapture(c); err != nil {
			return err
		}
	}
	return r.each(func(t *Task) error {
		guessed := g.tasks[t].commit
		for _, d := range guessed.Damage {
			if err := t.run.env.PassOver(&t.commit.Log, d); err != nil {
				return err
			}
		}
		t.commit.Counters.Add(&guessed.Counters)
		return h.held[t].drain(nil, t.out.Add)
	})
}
