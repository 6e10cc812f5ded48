// Package fleet turns a plan into the commands that a scheduler runs, and tells
// a worker its place among the others. It schedules nothing itself.
package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/run/rundir"
)

// The exit codes of "work" that a scheduler must tell from a failure.
const (
	ExitRefused     = 2
	ExitInterrupted = 75
)

// Fleet is one planned run or several, and how to spread them.
type Fleet struct {
	Plans []*rundir.Plan
	// Crawl stands in for the Plans.
	Crawl *Crawl
	// Dirs are their directories, as every machine can name them.
	Dirs []string
	// Cores is for each shard. Shards, if not zero, is the most in a phase.
	Cores, Shards int
	// Flags go to every worker, and Env (NAME=VALUE) into its environment.
	Flags, Env []string
	// Tags are KEY=VALUE, for the scheduler.
	Tags []string
}

// Crawl is a crawl or a fill on many machines.
type Crawl struct {
	Command, ID string
	Partitions  int
	// The rounds before FirstRound are complete.
	FirstRound, Rounds int
	RoundTime          time.Duration
}

// Step is a phase, or a round of one. It starts when the one before has ended.
type Step struct {
	Name  string `json:"name"`
	Tasks int    `json:"tasks"`
	// Args are those of the command, up to the flags that choose a shard.
	Args []string `json:"args"`
	// Whole says that a task takes all cores of its shard.
	Whole bool `json:"whole"`
	// taskTime is far more than one task should take.
	taskTime time.Duration
}

// jobTaskTime allows for a job that is fifty times as slow as the built-in ones.
const jobTaskTime = 6 * time.Hour

// Steps returns the steps of the runs, in order. Each is for all of them.
func (f *Fleet) Steps() (steps []Step) {
	add := func(name string, tasks int, phase ...string) {
		args := slices.Concat([]string{"work"}, f.Dirs, []string{"--phase"}, phase, f.Flags)
		steps = append(steps, Step{Name: name, Tasks: tasks, Args: args, taskTime: jobTaskTime})
	}
	if c := f.Crawl; c != nil {
		for round := c.FirstRound; round <= c.Rounds; round++ {
			add(fmt.Sprint("round-", round), c.Partitions, "crawl", "--round", strconv.Itoa(round))
			last := &steps[len(steps)-1]
			last.Whole = true
			last.taskTime += c.RoundTime
		}
		// A scheduler may remember the finish of an earlier plan by its name.
		add(fmt.Sprint("finish-", c.Rounds), 1, "finish")
		return steps
	}
	add("map", f.mostTasks(0), "map")
	for round := 1; f.mostTasks(round) > 0; round++ {
		add(fmt.Sprint("reduce-", round), f.mostTasks(round), "reduce", "--round", strconv.Itoa(round))
	}
	add("finish", 1, "finish")
	return steps
}

func (f *Fleet) mostTasks(stage int) (most int) {
	for _, plan := range f.Plans {
		if stage < len(plan.Tasks) {
			most = max(most, plan.Tasks[stage])
		}
	}
	return most
}

// array returns a step's size and full arguments, for a scheduler that gives each
// member of an array an index. By default every task has a core of its own, so
// that a lost machine costs the time of one task.
func (f *Fleet) array(step Step, limit int) (size int, args []string) {
	size = min(cmp.Or(f.Shards, divideUp(step.Tasks, f.tasksAtOnce(step))), step.Tasks, limit)
	args = slices.Concat(step.Args, []string{"--workers", strconv.Itoa(f.Cores)})
	if size == 1 {
		return size, append(args, "--shard", "0/1")
	}
	return size, append(args, "--shards", strconv.Itoa(size))
}

func divideUp(n, by int) int { return (n + by - 1) / by }

func (f *Fleet) tasksAtOnce(step Step) int {
	if step.Whole {
		return 1
	}
	return f.Cores
}

// job returns what is run, and the ID of that run.
func (f *Fleet) job() (name, id string) {
	if f.Crawl != nil {
		return f.Crawl.Command, f.Crawl.ID
	}
	return f.Plans[0].Job, f.Plans[0].ID
}

// Name is valid as that of a job in every scheduler, with a step's name added.
func (f *Fleet) Name() string {
	const longest = 20
	name, id := f.job()
	job := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(name))
	return fmt.Sprintf("warcmill-%.*s-%.8s", longest, job, id)
}

// variable is an entry of Env, as Batch and Kubernetes both spell it.
type variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (f *Fleet) variables() (all []variable) {
	for _, entry := range f.Env {
		name, value, _ := strings.Cut(entry, "=")
		all = append(all, variable{name, value})
	}
	return all
}
