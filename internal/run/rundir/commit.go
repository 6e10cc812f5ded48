package rundir

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"strconv"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/ordered"
	"github.com/warcmill/warcmill/internal/store"
)

// parallelRequests hides the latency of a remote store.
const parallelRequests = 16

// Commit records the attempt that counts for a task.
type Commit struct {
	Stage   int    `json:"stage"`
	Task    int    `json:"task"`
	Attempt string `json:"attempt"`
	Size    int64  `json:"size"`
	CRC32C  string `json:"crc32c"`
	// Offsets are where the partitions of shuffle data start, and the last ends.
	Offsets []int64 `json:"offsets,omitempty"`
	Inputs  []Input `json:"inputs,omitempty"`
	Account
}

func (d *Dir) dataName(c *Commit) string {
	return d.own("data", taskName(c.Stage, c.Task)+"-"+c.Attempt)
}

func (d *Dir) commitName(stage, task int) string { return d.own("commit", taskName(stage, task)) }

// CreateData starts a new attempt at the task that c names. Close the result.
func (d *Dir) CreateData(ctx context.Context, c *Commit) (*Object, error) {
	c.Attempt = newID()
	return d.createObject(ctx, d.dataName(c))
}

// Commit makes data durable and then offers c, and returns the commit that won.
func (d *Dir) Commit(ctx context.Context, c *Commit, data *Object) (*Commit, error) {
	// The name is this attempt's alone, so a refusal follows a lost reply.
	if err := data.Commit(); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	c.Size, c.CRC32C = data.Size, data.CRC32C()
	winner, err := create(ctx, d.Store, d.commitName(c.Stage, c.Task), c, false)
	if err == nil && winner.Attempt != c.Attempt {
		_ = d.removeAndPrune(ctx, d.dataName(c)) // Conclude tries again
	}
	return winner, err
}

// OpenData reads part of what a task wrote.
func (d *Dir) OpenData(ctx context.Context, c *Commit, offset, size int64) (io.ReadCloser, error) {
	return d.Store.Open(ctx, d.dataName(c), offset, size)
}

func (d *Dir) sealedName(stage int) string { return d.own("sealed", strconv.Itoa(stage)) }

// Commits returns a stage's commits by task, with nil for those that have none.
func (d *Dir) Commits(ctx context.Context, stage int) ([]*Commit, error) {
	if sealed, err := load[[]*Commit](ctx, d.Store, d.sealedName(stage)); err != nil {
		return nil, err
	} else if sealed != nil {
		return *sealed, d.checkCommits(stage, *sealed)
	}
	commits, err := loadByTask[Commit](ctx, d, "commit", stage)
	if err != nil {
		return nil, err
	}
	return commits, d.checkCommits(stage, commits)
}

func (d *Dir) checkCommits(stage int, commits []*Commit) error {
	tasks := d.Plan.Tasks
	fits := len(commits) == tasks[stage]
	for task, c := range commits {
		if c != nil {
			from, to := d.Plan.InputRange(task)
			fits = fits && c.Stage == stage && c.Task == task && idPattern.MatchString(c.Attempt) &&
				(stage > 0 || len(c.Inputs) == to-from) &&
				(stage == len(tasks)-1 || len(c.Offsets) == tasks[stage+1]+1)
		}
	}
	if !fits {
		return account.Errorf("the commits in %s do not fit its plan; start afresh with {overwrite}", d.Output())
	}
	return nil
}

// loadByTask lists before it reads, which costs no request for an absent task.
func loadByTask[T any](ctx context.Context, d *Dir, kind string, stage int) ([]*T, error) {
	present, err := d.listOwn(ctx, kind)
	if err != nil {
		return nil, err
	}
	values := make([]*T, d.Plan.Tasks[stage])
	return values, inParallel(ctx, len(values), func(ctx context.Context, task int) (err error) {
		if name := taskName(stage, task); present[name] {
			values[task], err = load[T](ctx, d.Store, d.own(kind, name))
		}
		return err
	})
}

func (d *Dir) listOwn(ctx context.Context, kind string) (map[string]bool, error) {
	dir, present := d.own(kind), map[string]bool{}
	names, err := d.list(ctx, dir)
	for _, name := range names {
		present[store.Rel(dir, name)] = true
	}
	return present, err
}

func inParallel(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	return ordered.Each(ctx, parallelRequests, n, func(ctx context.Context, _, i int) error { return do(ctx, i) })
}

// Seal stores all commits of a stage as one object, which saves each of its
// readers a request per task.
func (d *Dir) Seal(ctx context.Context, stage int, commits []*Commit) error {
	if sealed, err := d.exists(ctx, d.sealedName(stage)); sealed || err != nil {
		return err
	}
	_, err := create(ctx, d.Store, d.sealedName(stage), &commits, false)
	return err
}

// Failure says why the last attempt at a task ended without a commit, or why
// its commit is of no use.
type Failure struct {
	Stage int `json:"stage"`
	Task  int `json:"task"`
	// Rejected says that the cause lies in what the task has committed.
	Rejected bool      `json:"rejected,omitempty"`
	Time     time.Time `json:"time"`
	Cause    string    `json:"cause"`
}

// NoteFailure leaves a cause for Status. The run does not depend on it.
func (d *Dir) NoteFailure(ctx context.Context, f Failure) {
	f.Time = time.Now().UTC()
	if data, err := json.Marshal(f); err == nil {
		_ = store.Replace(ctx, d.Store, d.own("failure", taskName(f.Stage, f.Task)), data)
	}
}
