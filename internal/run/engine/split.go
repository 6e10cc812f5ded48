package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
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
func (s *stageRun) planHelpers() {
	cores := s.run.env.Workers
	last := len(s.pending) % cores
	if last == 0 {
		return
	}
	s.firstHelped = s.pending[len(s.pending)-last]
	// A helper waits until its piece is taken, so a spare one keeps the core busy.
	s.helpers = divideUp(cores, last) + 1
}

func (r *Run) pieceSize() int64 { return cmp.Or(r.config.PieceSize, defaultPieceSize) }

func (r *itemReader) canSplit(src *inputStream) bool {
	s := r.worker.stage
	info := src.file.Info()
	if s.helpers == 0 || r.commit.Task < s.firstHelped || !store.IsLocal(r.file.Name) || info.Size < minPieces*r.run.pieceSize() {
		return false
	}
	probe, err := r.reopen(info, 0)
	if err != nil {
		return false
	}
	defer probe.file.Close()
	return r.worker.findMember(io.LimitReader(probe, 64<<10), 0) == 0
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
	return &inputStream{file: file, task: r.Task, uncounted: true}, nil
}

// guess is a piece as a helper read it.
type guess struct {
	piece
	captures []captureID
	log      account.Log
	err      error
}

// helper reads every so many pieces of a file, and waits for each to be taken.
type helper struct {
	worker  *worker
	file    input.File
	inputID uint64
	info    store.Info
	held    staging
	guesses chan *guess
	taken   chan struct{}
}

func (h *helper) Add(key, value []byte) error {
	h.held.add(key, value)
	return h.held.err
}

func (*helper) Flush() error { return nil }

func (r *itemReader) readSplit(src *inputStream) (err error) {
	size := r.run.pieceSize()
	info := src.file.Info()
	helpers, stop := r.startHelpers(info)
	defer stop()
	first := piece{begun: true, until: size}
	if err := r.readPiece(src, 0, &first); err != nil {
		return err
	}
	proven := first.end
	buffer := make([]byte, 256<<10)
	for number := int64(1); number*size < info.Size; number++ {
		if proven != endOfFile {
			proven, err = r.takePiece(helpers[int(number-1)%len(helpers)], proven)
			if err != nil {
				return err
			}
		}
		// This pass makes the checksum and the progress.
		if _, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, io.LimitReader(src, (number+1)*size-src.size), buffer); err != nil {
			return err
		}
	}
	return nil
}

// startHelpers has them read all pieces but the first.
func (r *itemReader) startHelpers(info store.Info) (helpers []*helper, stop func()) {
	own := r.worker
	for len(own.helpers) < own.stage.helpers {
		own.helpers = append(own.helpers, &worker{stage: own.stage})
	}
	ctx, cancel := context.WithCancel(r.ctx)
	var running sync.WaitGroup
	for i, w := range own.helpers {
		h := &helper{worker: w, file: r.file, inputID: r.inputID, info: info, guesses: make(chan *guess), taken: make(chan struct{})}
		h.held = staging{tmpDir: r.run.env.TmpDir, limit: heldPieceMemory}
		helpers = append(helpers, h)
		running.Go(func() { h.run(ctx, i+1, len(own.helpers)) })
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

func (h *helper) run(ctx context.Context, first, step int) {
	defer h.held.discard()
	size := h.worker.stage.run.pieceSize()
	for from := int64(first) * size; from < h.info.Size; from += int64(step) * size {
		g := &guess{piece: piece{until: from + size}}
		g.err = h.worker.compute(func() error { return h.read(ctx, from, g) })
		select {
		case h.guesses <- g:
			<-h.taken
		case <-ctx.Done():
			return
		}
		h.held.discard()
	}
}

func (h *helper) read(ctx context.Context, from int64, g *guess) error {
	r := newItemReader(h.worker.newTask(ctx, &rundir.Commit{}, h), h.file, h.inputID)
	r.guessing = true
	src, err := r.reopen(h.info, from)
	if err != nil {
		return err
	}
	defer src.file.Close()
	start := h.worker.findMember(io.LimitReader(src, g.until-from), from)
	if start < 0 {
		return nil
	}
	if _, err := src.Seek(start, io.SeekStart); err != nil {
		return err
	}
	err = r.readPiece(src, start, &g.piece)
	g.captures = r.guessed
	g.log = r.commit.Log
	return err
}

// takePiece accounts for the next piece, and returns where that ends.
func (r *itemReader) takePiece(h *helper, proven boundary) (boundary, error) {
	var g *guess
	r.worker.wait(func() {
		select {
		case g = <-h.guesses:
		case <-r.ctx.Done():
		}
	})
	if g == nil {
		return proven, r.ctx.Err()
	}
	defer func() { h.taken <- struct{}{} }()
	switch {
	case proven.offset >= g.until:
		return proven, nil
	case g.begun && g.start == proven:
		return g.end, r.adopt(g, &h.held)
	}
	src, err := r.reopen(h.info, proven.offset)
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

func (r *itemReader) adopt(g *guess, held *staging) error {
	if g.err != nil {
		return g.err
	}
	for _, c := range g.captures {
		if err := r.noteCapture(c); err != nil {
			return err
		}
	}
	for _, d := range g.log.Damage {
		if err := r.run.env.PassOver(&r.commit.Log, d); err != nil {
			return err
		}
	}
	r.commit.Counters.Add(&g.log.Counters)
	return held.drain(nil, r.out.Add)
}
