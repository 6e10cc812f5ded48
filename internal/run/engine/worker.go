package engine

import (
	"context"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/decode/inflate"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/ordered/shuffle"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/page"
)

// worker runs tasks one after another, and keeps its buffers between them.
type worker struct {
	pool *pool
	// slots go with the stages of the pool.
	slots []*slot
	// reader gives pages that serve need.
	reader  *records.PageReader
	need    page.Need
	finder  *inflate.Reader
	helpers []*worker
	// stateInUse says that a job has its state for the item in hand.
	stateInUse bool
	// unreadable holds the files of the present task that are passed over, by number.
	unreadable map[int]account.Unreadable
	trial      *trial
	// busy is the time for which the present task has had a core.
	busy      time.Duration
	busySince time.Time
}

// slot is what a worker keeps for one job.
type slot struct {
	stage *stageRun
	// number is its place among the worker's slots.
	number int
	// memory is what the sorter may use.
	memory int64
	sorter shuffle.Sorter
	staged staging
	// encoded is for the pair that is being staged.
	encoded []byte
	// state is what the job has set up.
	state jobState
	// commit or failure is the outcome of the last task.
	commit  *rundir.Commit
	failure error
}

func (p *pool) newWorker() *worker {
	w := &worker{pool: p}
	for number, s := range p.stages {
		w.slots = append(w.slots, &slot{stage: s, number: number, memory: p.sortMemory(s), staged: staging{tmpDir: s.run.env.TmpDir}})
	}
	return w
}

func (w *worker) close() {
	for _, s := range w.slots {
		s.sorter.Close()
	}
	w.returnStates()
}

func (w *worker) readers(need page.Need) *records.PageReader {
	if w.reader == nil || w.need != need {
		w.reader = records.NewPageReader(need)
		w.need = need
	}
	return w.reader
}

func (w *worker) acquireCore() {
	if w.pool.cores != nil {
		w.pool.cores <- struct{}{}
	}
	w.busySince = time.Now()
}

// releaseCore hands the jobs' states on with the core, so that there are never
// more of those than cores.
func (w *worker) releaseCore() {
	w.busy += time.Since(w.busySince)
	if w.pool.cores != nil {
		w.returnStates()
		<-w.pool.cores
	}
}

func (w *worker) returnStates() {
	for _, s := range w.slots {
		s.stage.states.put(s.state)
		s.state = nil
	}
}

// wait lets another worker compute while this one waits on the outside, unless
// that is in the middle of an item for which a job is using its state.
func (w *worker) wait(do func()) {
	if !w.stateInUse {
		w.releaseCore()
		defer w.acquireCore()
	}
	do()
}

// shuffleConfig describes the shuffle after a stage.
func (s *slot) shuffleConfig(stage int) shuffle.Config {
	r := s.stage.run
	config := shuffle.Config{Partitions: r.dir.Plan.Tasks[stage+1], Memory: s.memory, TmpDir: r.env.TmpDir}
	config.KeysHavePartitions = r.pipeline.Stages[stage].Replies
	if newMerge := r.pipeline.Stages[stage].NewMerge; newMerge != nil {
		config.Merge = newMerge()
	}
	return config
}

func (s *slot) openWriter(ctx context.Context, c *rundir.Commit) (TaskWriter, error) {
	r := s.stage.run
	if s.stage.isLast() {
		return r.openSink(ctx, c)
	}
	attempt, err := r.createData(ctx, c)
	if err != nil {
		return nil, err
	}
	s.sorter.Reset(s.shuffleConfig(c.Stage))
	out := shuffleWriter{attempt, &s.sorter}
	if keep := r.pipeline.Stages[c.Stage].keep; keep > 0 {
		return newRanker(out, r.pipeline, keep), nil
	}
	if c.Stage == 0 && r.pipeline.rejoinStage() > 0 {
		return holdingWriter{out, shuffle.NewWriter(attempt.data)}, nil
	}
	return out, nil
}
