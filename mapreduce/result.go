package mapreduce

import (
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/run/rundir"
)

// Result accounts for all input of a run.
type Result struct {
	// Bytes counts the input as stored, and Pages the captures that were used.
	Files, Bytes, Records, Pages, Rows int64
	// Skipped counts what was passed over on purpose, by reason.
	Skipped map[string]int64
	// Counters holds the totals of [Task.Count].
	Counters map[string]int64
	// Funnel holds those of [Task.Pass].
	Funnel []StepCount
	// Damage lists the input that could not be used.
	Damage []Damage
	// ListWarnings say what was passed over or in doubt in files of domains.
	ListWarnings []string
	// Unreadable lists the files that Config.SkipUnreadable passed over.
	Unreadable []Unreadable
	// Limited says that the rows end at Config.Limit, and that there may be more.
	Limited bool

	// Parts are the paths or URLs of the files in Config.Output that hold the rows.
	Parts []string
	// Resumed counts the tasks that an earlier try had committed, and AlreadyComplete
	// says that it had done everything.
	Resumed         int
	AlreadyComplete bool
}

// Unreadable is a file that could not be read.
type Unreadable struct {
	File  string
	Cause string
}

// Damage is a record that was broken, or on which the job failed.
type Damage struct {
	File   string
	Offset int64
	Cause  string
}

func damageOf(d account.Damage) Damage { return Damage{File: d.File, Offset: d.Offset, Cause: d.Cause} }

func resultOf(a *rundir.Account) Result {
	c := &a.Counters
	result := Result{Files: c.Files, Bytes: c.Bytes, Records: c.Records, Pages: c.Pages, Rows: c.Rows, Skipped: c.Skipped, Counters: c.Job}
	result.Limited = a.Limited
	result.Funnel = stepCountsOf(&c.Funnel)
	for _, d := range a.Damage {
		result.Damage = append(result.Damage, damageOf(d))
	}
	for _, u := range a.Unreadable {
		result.Unreadable = append(result.Unreadable, Unreadable{File: u.File, Cause: u.Cause})
	}
	return result
}
