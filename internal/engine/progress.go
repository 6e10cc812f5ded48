package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/warcmill/warcmill/internal/rundir"
)

// Progress may be read while a run goes on.
type Progress struct {
	tasksDone, bytesRead atomic.Int64

	mu    sync.Mutex
	fixed Snapshot
	// knownBytes is the size of those knownFiles whose size is known by now.
	knownBytes, knownFiles, files int64
}

// Snapshot is the state of the present stage.
type Snapshot struct {
	// Stage counts from 0, which reads the input.
	Stage, Stages    int
	TasksDone, Tasks int
	// TasksResumed and BytesResumed are the part that earlier commands did.
	TasksResumed int
	BytesResumed int64
	// BytesTotal is an estimate, or 0 while there is none.
	BytesDone, BytesTotal int64
	// Watched says that other processes do the work.
	Watched bool
}

// Snapshot returns the present state. Stages is 0 before the work starts.
func (p *Progress) Snapshot() Snapshot {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.fixed
	s.TasksDone, s.BytesDone = s.TasksResumed+int(p.tasksDone.Load()), s.BytesResumed+p.bytesRead.Load()
	if p.knownFiles > 0 {
		s.BytesTotal = p.knownBytes + p.knownBytes/p.knownFiles*(p.files-p.knownFiles)
	}
	return s
}

func (p *Progress) startStage(s *stageRun) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fixed = Snapshot{Stage: s.index, Stages: len(s.run.pipeline.Stages), Tasks: len(s.tasks), BytesResumed: p.fixed.BytesResumed}
	p.tasksDone.Store(0)
	if s.index > 0 {
		return
	}
	for _, task := range s.tasks {
		from, to := s.run.dir.Plan.InputRange(task)
		p.files += int64(to - from)
		for _, f := range s.run.files[from:to] {
			p.learnSize(-1, f.Size)
		}
	}
}

// Watch keeps the Progress of a planned run up with its workers, until ctx ends.
func (r *Run) Watch(ctx context.Context, interval time.Duration) {
	for ticks := time.Tick(interval); ctx.Err() == nil; {
		if left, err := r.dir.Uncommitted(ctx); err == nil { // the next look may do better
			r.Progress.observe(r.dir.Plan.Tasks, left)
		}
		select {
		case <-ctx.Done():
		case <-ticks:
		}
	}
}

func (p *Progress) observe(tasks []int, left [][]int) {
	stage := slices.IndexFunc(left, func(tasks []int) bool { return len(tasks) > 0 })
	if stage < 0 {
		stage = len(tasks) - 1
	}
	done := tasks[stage] - len(left[stage])
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.fixed.Watched || p.fixed.Stage != stage {
		p.fixed = Snapshot{Stage: stage, Stages: len(tasks), Tasks: tasks[stage], TasksResumed: done, Watched: true}
	}
	p.tasksDone.Store(int64(done - p.fixed.TasksResumed))
}

func (p *Progress) resumeTask(s *stageRun, c *rundir.Commit) {
	from, _ := s.run.dir.Plan.InputRange(c.Task)
	for i, in := range c.Inputs {
		p.correctSize(s.run.files[from+i].Size, in.Size)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fixed.TasksResumed++
	p.fixed.BytesResumed += c.Counters.Bytes
}

func (p *Progress) correctSize(assumed, actual int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.learnSize(assumed, actual)
}

func (p *Progress) learnSize(assumed, actual int64) {
	if actual < 0 {
		return
	}
	if assumed < 0 {
		p.knownFiles++
	}
	p.knownBytes += actual - max(assumed, 0)
}
