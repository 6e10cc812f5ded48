package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/rundir"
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

// planHelpers shares the cores among the tasks of an incomplete last round.
func (s *stageRun) planHelpers() {
	cores := s.run.config.Workers
	if last := len(s.pending) % cores; s.index == 0 && last > 0 {
		// One more than its share works while another waits to hand in.
		s.helpers, s.firstHelped = divideUp(cores, last)+1, s.pending[len(s.pending)-last]
		s.turns = make(chan struct{}, cores)
	}
}

func (r *Run) pieceSize() int64 { return cmp.Or(r.config.PieceSize, defaultPieceSize) }

func (f *fileRead) canSplit(file input.File, src *source) bool {
	s := f.worker.stage
	if s.helpers == 0 || f.commit.Task < s.firstHelped || !store.IsLocal(file.Name) || src.file.Info().Size < minPieces*f.run.pieceSize() {
		return false
	}
	probe, err := f.reopen(file, src.file.Info(), 0)
	if err != nil {
		return false
	}
	defer probe.file.Close()
	return f.worker.findMember(io.LimitReader(probe, 64<<10), 0) == 0
}

// reopen gives a second view of the file, whose bytes are not counted.
func (f *fileRead) reopen(file input.File, first store.Info, offset int64) (*source, error) {
	r, err := f.run.config.Opener.Open(f.ctx, file)
	if err != nil {
		return nil, err
	}
	if _, err = r.Seek(offset, io.SeekStart); err == nil && r.Info() != first {
		err = store.ErrChanged
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return &source{file: r, label: f.input.Name, task: f.Task, uncounted: true}, nil
}

// guess is a piece as a helper read it.
type guess struct {
	piece
	captures []captureID
	account  rundir.Account
	held     *staging
	err      error
}

// helper reads every so many pieces, and waits for each to be taken.
type helper struct {
	guesses chan *guess
	taken   chan struct{}
}

func (f *fileRead) readSplit(file input.File, src *source) (err error) {
	size, info := f.run.pieceSize(), src.file.Info()
	ctx, stop := context.WithCancel(f.ctx)
	var group sync.WaitGroup
	workers := f.worker.helperWorkers()
	helpers := make([]helper, len(workers))
	for i, w := range workers {
		helpers[i], w.busy = helper{make(chan *guess), make(chan struct{})}, 0
		group.Go(func() { helpers[i].run(ctx, w, file, info, int64(i+1)*size, int64(len(workers))*size) })
	}
	defer func() {
		stop()
		f.worker.wait(group.Wait)
		for _, w := range workers {
			f.worker.busy += w.busy
		}
	}()
	first := piece{begun: true, until: size}
	if err := f.readPiece(src, 0, &first); err != nil {
		return err
	}
	proven, buffer := first.end, make([]byte, 256<<10)
	for i, from := 0, size; from < info.Size; i, from = i+1, from+size {
		if proven != endOfFile {
			if proven, err = f.takePiece(&helpers[i%len(helpers)], proven, file, info); err != nil {
				return err
			}
		}
		// This pass makes the checksum and the progress.
		if _, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, io.LimitReader(src, from+size-src.size), buffer); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) helperWorkers() []*worker {
	for len(w.helpers) < w.stage.helpers {
		w.helpers = append(w.helpers, &worker{stage: w.stage})
	}
	return w.helpers
}

func (h helper) run(ctx context.Context, w *worker, file input.File, info store.Info, from, step int64) {
	r := w.stage.run
	held := &staging{tmpDir: r.config.Opener.TmpDir, limit: heldPieceMemory}
	defer held.discard()
	w.staged.reset(held.tmpDir)
	defer w.staged.discard()
	out := &sink{add: func(key, value []byte) error {
		held.add(key, value)
		return held.err
	}}
	for ; from < info.Size; from += step {
		g := &guess{piece: piece{until: from + r.pieceSize()}, held: held}
		t := &Task{ctx: ctx, worker: w, commit: &rundir.Commit{}, sink: out}
		f := &fileRead{Task: t, run: r, input: rundir.Input{Name: file.Label()}, guessing: true}
		w.takeTurn()
		g.err = guard(func() error { return f.readGuess(file, info, from, &g.piece) })
		w.endTurn()
		g.captures, g.account = f.guessed, t.commit.Account
		select {
		case h.guesses <- g:
			<-h.taken
		case <-ctx.Done():
			return
		}
		if held.discard(); g.err != nil {
			w.staged.discard()
			_ = w.closeState() // the next piece must not meet what broke this one
		}
	}
}

func (f *fileRead) readGuess(file input.File, info store.Info, from int64, p *piece) error {
	src, err := f.reopen(file, info, from)
	if err != nil {
		return err
	}
	defer src.file.Close()
	start := f.worker.findMember(io.LimitReader(src, p.until-from), from)
	if start < 0 {
		return nil
	}
	if _, err := src.Seek(start, io.SeekStart); err != nil {
		return err
	}
	f.handler = f.run.pipeline.Stages[0].Bind(f.Task)
	return f.readPiece(src, start, p)
}

// takePiece accounts for the next piece, and returns where that ends.
func (f *fileRead) takePiece(h *helper, proven boundary, file input.File, info store.Info) (boundary, error) {
	var g *guess
	f.worker.wait(func() {
		select {
		case g = <-h.guesses:
		case <-f.ctx.Done():
		}
	})
	if g == nil {
		return proven, f.ctx.Err()
	}
	defer func() { h.taken <- struct{}{} }()
	switch {
	case proven.offset >= g.until:
		return proven, nil
	case g.begun && g.start == proven:
		return g.end, f.adopt(g)
	}
	src, err := f.reopen(file, info, proven.offset)
	if err != nil {
		return proven, err
	}
	defer src.file.Close()
	p := piece{until: g.until}
	if err = f.readPiece(src, proven.offset, &p); err == nil && p.start != proven {
		err = fmt.Errorf("the record at offset %d reads differently on its own; use --workers 1", proven.offset)
	}
	return p.end, err
}

func (f *fileRead) adopt(g *guess) error {
	if g.err != nil {
		return g.err
	}
	for _, c := range g.captures {
		if err := f.noteCapture(c.kind, c.id); err != nil {
			return err
		}
	}
	for _, d := range g.account.Damage {
		if err := f.damage(d.Offset, errors.New(d.Cause)); err != nil {
			return err
		}
	}
	f.commit.Counters.Add(&g.account.Counters)
	return g.held.drain(nil, f.sink.add)
}
