package archive

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/spool"
	"github.com/warcmill/warcmill/internal/store"
)

const (
	bufferSize   = 256 << 10
	maxUnspooled = 4 << 20
)

// streams returns how many files are read at once.
func (p *Pass) streams() int {
	if slices.ContainsFunc(p.Files, func(f input.File) bool { return !store.IsLocal(f.Name) }) {
		return cmp.Or(p.Connections, 4*p.Workers)
	}
	return p.Workers
}

// outputError is a failure to write, which is no fault of an input.
type outputError struct{ error }

func (e outputError) Unwrap() error { return e.error }

// outcome counts a file as read or failed, and returns an error that is to stop
// the other files too.
func (p *Pass) outcome(ctx context.Context, f input.File, err error, goOn bool) error {
	_, ofOutput := errors.AsType[outputError](err)
	switch {
	case err == nil:
		p.Counts.Files.Add(1)
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case !goOn, ofOutput, p.Strict, errors.Is(err, store.ErrBlocked), errors.Is(err, syscall.ENOSPC):
		return named(f, err)
	}
	p.Counts.Failed.Add(1)
	p.OnFailure(named(f, err))
	return nil
}

// failures sums up the files that failed while the others went on.
func (p *Pass) failures() error {
	if failed := p.Counts.Failed.Load(); failed > 0 {
		return fmt.Errorf("%d of %s failed", failed, console.Count(int64(len(p.Files)), "file"))
	}
	return nil
}

// inOrder works on files in parallel, and joins what is written for them in the
// order of the files. With goOn, a file that fails does not stop the others.
func (p *Pass) inOrder(ctx context.Context, dst io.Writer, goOn bool, work func(context.Context, *reading, io.Writer) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	// Finished files may wait for a slow one, but not so many that they fill the disk.
	working := make(chan struct{}, p.streams())
	group.SetLimit(2 * cap(working))
	goOn = goOn && len(p.Files) > 1
	turn := make(chan struct{})
	close(turn)
	for _, f := range p.Files {
		if working <- struct{}{}; groupCtx.Err() != nil {
			break
		}
		out, next := &part{dst: dst, turn: turn, held: spool.New(p.Opener.TmpDir, maxUnspooled)}, make(chan struct{})
		turn = next
		group.Go(func() error {
			defer out.held.Close()
			buffered := bufio.NewWriterSize(out, bufferSize)
			err := work(groupCtx, &reading{Pass: p, file: f}, buffered)
			err = cmp.Or(err, buffered.Flush())
			<-working
			if err := p.outcome(groupCtx, f, err, goOn); err != nil {
				return err
			}
			select {
			case <-groupCtx.Done():
				return groupCtx.Err()
			case <-out.turn:
			}
			if err := out.release(); err != nil {
				return err
			}
			close(next)
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// part is one file's share of an output. It is held back until its turn.
type part struct {
	dst  io.Writer
	turn <-chan struct{}
	held *spool.Buffer
}

func (p *part) Write(data []byte) (n int, err error) {
	select {
	case <-p.turn:
		if err := p.release(); err != nil {
			return 0, err
		}
		n, err = p.dst.Write(data)
	default:
		n, err = p.held.Write(data)
	}
	return n, ofOutput(err)
}

func (p *part) release() error {
	if p.held.Size() == 0 {
		return nil
	}
	defer p.held.Close()
	_, err := io.Copy(p.dst, p.held.Reader())
	return ofOutput(err)
}

func ofOutput(err error) error {
	if err == nil {
		return nil
	}
	return outputError{err}
}
