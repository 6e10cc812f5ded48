package ordered

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/store/disk"
)

// backlogMemory is how much of its backlog a Part keeps out of the temporary directory.
const backlogMemory = 2 << 20

// Joiner passes on what parallel producers write, as if they had run one after
// another. The first unfinished producer writes through, and the others keep a
// backlog. It must be closed.
type Joiner struct {
	take   func(item []byte) error
	tmpDir string
	window int
	// head is the number of the Part that may call take.
	head atomic.Int64
	// failure is the first error of take. Only the head uses it.
	failure error

	mu sync.Mutex
	// parts holds those that are not yet passed on in full.
	parts map[int]*Part
	// moved is closed, and replaced, whenever head moves.
	moved chan struct{}
}

// NewJoiner returns a Joiner that gives each write to take, whole and one at a
// time. A producer that ends window parts ahead of the head waits. An error of
// take is an [account.Halt].
func NewJoiner(tmpDir string, window int, take func(item []byte) error) *Joiner {
	return &Joiner{take: take, tmpDir: tmpDir, window: window, parts: map[int]*Part{}, moved: make(chan struct{})}
}

// pass gives take no more once it has failed, although later parts may have a backlog.
func (j *Joiner) pass(item []byte) error {
	if j.failure == nil {
		j.failure = j.take(item)
	}
	return j.failure
}

// Close drops what was not passed on. No producer may be at work.
func (j *Joiner) Close() {
	for _, p := range j.parts {
		_ = p.backlog.Close() // Its contents are no longer wanted.
	}
}

// Part is one producer's share of the stream. It is for one goroutine.
type Part struct {
	joiner  *Joiner
	number  int
	backlog *disk.Spool
	buffer  []byte
	direct  bool
	ended   bool // guarded by the Joiner's mu
}

// Part opens a part. Their numbers count from 0, and none may be left out.
func (j *Joiner) Part(number int) *Part {
	p := &Part{joiner: j, number: number, backlog: disk.NewSpool(j.tmpDir, backlogMemory)}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.parts[number] = p
	return p
}

// Write adds one item.
func (p *Part) Write(item []byte) (int, error) {
	direct, err := p.CatchUp()
	if err != nil {
		return 0, err
	}
	if direct {
		return len(item), account.Halt(p.joiner.pass(item))
	}
	p.buffer = binary.AppendUvarint(p.buffer[:0], uint64(len(item)))
	if _, err := p.backlog.Write(p.buffer); err != nil {
		return 0, account.Halt(err)
	}
	n, err := p.backlog.Write(item)
	return n, account.Halt(err)
}

// CatchUp passes on the backlog if the parts before have ended. If it reports
// true, no other goroutine calls take until this part ends.
func (p *Part) CatchUp() (direct bool, err error) {
	if p.direct || p.joiner.head.Load() != int64(p.number) {
		return p.direct, nil
	}
	p.direct = true
	return true, account.Halt(p.drain())
}

func (p *Part) drain() error {
	defer p.backlog.Close()
	backlog := bufio.NewReaderSize(p.backlog.Reader(), int(min(p.backlog.Size(), 256<<10)))
	for {
		size, err := binary.ReadUvarint(backlog)
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a fault.
			return nil
		}
		if err != nil {
			return err
		}
		p.buffer = slices.Grow(p.buffer[:0], int(size))[:size]
		if _, err := io.ReadFull(backlog, p.buffer); err != nil {
			return err
		}
		if err := p.joiner.pass(p.buffer); err != nil {
			return err
		}
	}
}

// End completes the part. The head also passes on the ended parts that follow it.
func (p *Part) End(ctx context.Context) error {
	j := p.joiner
	j.mu.Lock()
	p.ended = true
	isHead := j.head.Load() == int64(p.number)
	j.mu.Unlock()
	if !isHead {
		return j.waitForRoom(ctx, p.number)
	}
	for ; p != nil; p = j.advance() {
		if _, err := p.CatchUp(); err != nil {
			return err
		}
	}
	return nil
}

// advance moves the head on, and returns the part there if it has ended.
func (j *Joiner) advance() *Part {
	j.mu.Lock()
	defer j.mu.Unlock()
	head := int(j.head.Add(1))
	delete(j.parts, head-1)
	close(j.moved)
	j.moved = make(chan struct{})
	if next := j.parts[head]; next != nil && next.ended {
		return next
	}
	return nil
}

// waitForRoom keeps producers from filling the disk ahead of a slow one.
func (j *Joiner) waitForRoom(ctx context.Context, number int) error {
	for {
		j.mu.Lock()
		ahead := number - int(j.head.Load())
		moved := j.moved
		j.mu.Unlock()
		if ahead < j.window {
			return nil
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
