package engine

import (
	"sync"
	"sync/atomic"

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
	p.fixed = Snapshot{Stage: s.index, Stages: len(s.run.pipeline.Stages), Tasks: len(s.commits), BytesResumed: p.fixed.BytesResumed}
	p.tasksDone.Store(0)
	if s.index == 0 {
		p.files = int64(len(s.run.files))
		for _, f := range s.run.files {
			p.learnSize(-1, f.Size)
		}
	}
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
