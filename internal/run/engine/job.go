// Package engine runs jobs on encoded keys, values and rows: it plans, maps,
// shuffles, reduces and publishes. Package mapreduce is its typed face.
package engine

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/ordered/shuffle"
	"github.com/warcmill/warcmill/internal/run/options"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/rows"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// Job is a job whose options are still open.
type Job struct {
	description Description
	instantiate func() (*Instance, error)
}

// Handle is embedded in the public type of a job. It adds nothing to that
// type's API, yet lets [JobOf] reach the Job.
type Handle struct{ job *Job }

func (h Handle) unwrap() *Job { return h.job }

// JobOf returns the Job behind a *mapreduce.Job.
func JobOf(public interface{ unwrap() *Job }) *Job { return public.unwrap() }

// Description is what users are told of a job.
type Description struct {
	Name, Doc, Example string
	Version            int
	// KeepFinished lets a run that an earlier Version finished stay complete.
	KeepFinished bool
	// CrawlKind is the default of --kind, if the job has one of its own.
	CrawlKind string
	// Columns are shown where the job cannot be built from its defaults.
	Columns []table.Column
}

// NewJob returns a job whose every Instance has options of its own.
func NewJob(d Description, instantiate func() (*Instance, error)) Handle {
	return Handle{&Job{d, instantiate}}
}

// Describe returns what NewJob was given.
func (j *Job) Describe() Description { return j.description }

// Instantiate returns the job with its default options.
func (j *Job) Instantiate() (*Instance, error) {
	instance, err := j.instantiate()
	if err != nil {
		return nil, fmt.Errorf("job %s: %w", j.description.Name, err)
	}
	instance.Description = j.Describe()
	return instance, nil
}

// Instance is a job for one run. Set its options, then build it.
type Instance struct {
	Description
	Options []*options.Option
	// Input is set before Build if the input is rows.
	Input *RowInput
	Build func() (*Pipeline, error)
}

// RowInput describes the rows that a job is given.
type RowInput struct {
	Columns []table.Column
	// TextColumn holds the text of a page. It need not be among the Columns.
	TextColumn string
}

// Pipeline is a chain of stages with a shuffle between each two. The first
// reads the input and the last emits rows.
type Pipeline struct {
	// Records says that the input is raw records, and not pages with Need.
	Records bool
	Need    page.Need
	// Scanned, if set, says that the input is rows, and not pages, with these columns.
	Scanned []table.Column
	// Named are the columns that the job reads where its pages are rows. OnlyNamed
	// leaves out those that every page has otherwise.
	Named     []string
	OnlyNamed bool
	// AnyStatus says that pages of every HTTP status are wanted.
	AnyStatus bool
	// CrawlKind, if the job's options call for one, replaces that of its Description.
	CrawlKind string
	// Languages, if set, gives the languages by which the filter judges a page.
	Languages func(*Task, *page.Page) ([]string, error)
	// KeepsLabels says that it agrees with the crawler, where that has a label.
	KeepsLabels bool
	Stages      []Stage
	Layout      rows.Layout
	// RowType is the Go type that the last stage emits.
	RowType reflect.Type
	// Locate says that the last three columns are left to the engine to fill
	// with the record's file, offset and length.
	Locate bool
	// RankBy is the column that --top orders by.
	RankBy string
	// ForSpreadsheets asks for a byte order mark, where the result is one file.
	ForSpreadsheets bool
	// Steps are those of the job's funnel, if it has one.
	Steps []string
	// OwnParts, if set, takes the rows in place of a format.
	OwnParts *OwnParts
}

func (p *Pipeline) findsLanguages() bool { return p.Languages != nil && !p.KeepsLabels }

// Stage is the work of one kind of task.
type Stage struct {
	// Bind prepares the stage for one task.
	Bind func(*Task) Handler
	// NewMerge is set if the shuffle after the stage combines values.
	NewMerge func() shuffle.Merge
	// Shape describes the keys and values that the stage emits.
	Shape string
	// ToOneTask says that the next stage has a single partition.
	ToOneTask bool
	// HasEmptyKeys says that its keys take no bytes.
	HasEmptyKeys bool
	// Replies says that it emits only by [Task.Reply], and that the next stage rejoins what is held.
	Replies bool
	// Side, if set, are rows that its tasks read before their keys.
	Side *SideScan
	// keep, if not zero, lets a task drop all but its first so many keys.
	keep int
}

// Handler takes the items of a task. The field for its kind of item is set.
type Handler struct {
	Page   func(*page.Page) error
	Record func(*warc.Record) error
	// Row is given a cell for each of the Scanned columns.
	Row func([]table.Cell) error
	// Key is called with the Stream at each key in turn.
	Key func(*shuffle.Stream) error
	// Keys is called once, with the Stream before its first key.
	Keys func(*shuffle.Stream) error
	// Held is called with each held value, and the Stream at its replies or else nil.
	Held func(value []byte, replies *shuffle.Stream) error
	// SideRow is set beside one of these for a Stage with Side.
	SideRow func([]table.Cell) error
}

func (p *Pipeline) shape() string {
	var parts []string
	for _, stage := range p.Stages {
		parts = append(parts, stage.Shape)
	}
	for _, c := range p.Layout.Columns {
		parts = append(parts, c.Name)
	}
	parts = append(parts, strings.Join(p.Steps, ">"))
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " ")
}
