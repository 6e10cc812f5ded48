package rundir

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/warcmill/warcmill/internal/fetch"
	"github.com/warcmill/warcmill/internal/table"
)

// Recipe is everything that decides a run's answer.
type Recipe struct {
	Job        string `json:"job"`
	JobVersion int    `json:"job_version"`
	// Shape describes the job's keys, values and columns.
	Shape  string       `json:"shape"`
	Format table.Format `json:"format"`
	// Options are the job's own and Settings the common ones, by flag name.
	// Those with a zero value are left out.
	Options  map[string]json.RawMessage `json:"options"`
	Settings map[string]json.RawMessage `json:"settings"`
	Inputs   []Input                    `json:"inputs"`
	// Selection is nil unless only some records of the inputs are read.
	Selection *fetch.Identity `json:"selection,omitempty"`
}

// Input is a file. A plan gives only its name; a commit says what was read.
type Input struct {
	Name    string `json:"name"`
	Size    int64  `json:"size,omitempty"`
	Version string `json:"version,omitempty"`
	CRC32C  string `json:"crc32c,omitempty"`
	// Kind and Captures, the hashed ids of its first few, show when two inputs
	// hold the same pages.
	Kind     string   `json:"kind,omitempty"`
	Captures []uint64 `json:"captures,omitempty"`
}

// Plan fixes a run. It never depends on the number of workers.
type Plan struct {
	FormatVersion int       `json:"format_version"`
	ID            string    `json:"id"`
	Created       time.Time `json:"created"`
	Recipe
	// SideFiles holds the contents of file options, by flag name.
	SideFiles map[string][]byte `json:"side_files,omitempty"`
	// Records holds the Selection's locations, for fetch.Decode.
	Records []byte `json:"records,omitempty"`
	// Tasks is the number of tasks in each stage, which is also the number of
	// partitions that the stage before it writes.
	Tasks        []int `json:"tasks"`
	FilesPerTask int   `json:"files_per_task"`
	// PassedOver counts the files in input directories that are no archives.
	PassedOver int `json:"passed_over,omitempty"`
	// Replace says that a single result file may take an existing one's place.
	Replace bool  `json:"replace,omitempty"`
	Terms   Terms `json:"terms,omitzero"`
}

// InputRange returns which inputs a task of the first stage reads.
func (p *Plan) InputRange(task int) (from, to int) {
	return task * p.FilesPerTask, min((task+1)*p.FilesPerTask, len(p.Inputs))
}

// PartName returns the name of the result of a task of the last stage.
func (p *Plan) PartName(task int) string {
	return fmt.Sprintf("part-%05d.%s", task, p.Format.Extension())
}

// Difference names the first way in which now differs from r, or is empty.
func (r *Recipe) Difference(now *Recipe) string {
	switch {
	case r.Job != now.Job:
		return changed("the job", r.Job, now.Job)
	case r.JobVersion != now.JobVersion:
		return changed("the job's version", fmt.Sprint(r.JobVersion), fmt.Sprint(now.JobVersion))
	case r.Format != now.Format:
		return changed("--format", string(r.Format), string(now.Format))
	}
	if d := flagDifference(r.Options, now.Options); d != "" {
		return d
	}
	if d := flagDifference(r.Settings, now.Settings); d != "" {
		return d
	}
	if r.Shape != now.Shape {
		return changed("the shape of the job's data", r.Shape, now.Shape)
	}
	if d := fetch.Difference(r.Selection, now.Selection); d != "" {
		return d
	}
	return inputDifference(r.Inputs, now.Inputs)
}

func changed(what, was, now string) string {
	return fmt.Sprintf("%s was %.200s and is now %.200s", what, was, now)
}

func flagDifference(was, now map[string]json.RawMessage) string {
	show := func(value json.RawMessage) string {
		var compact bytes.Buffer
		if json.Compact(&compact, value) != nil {
			return "not set"
		}
		return compact.String()
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(was)), slices.Sorted(maps.Keys(now))) {
		if a, b := show(was[name]), show(now[name]); a != b {
			return changed("--"+name, a, b)
		}
	}
	return ""
}

func inputDifference(was, now []Input) string {
	for i := range max(len(was), len(now)) {
		switch {
		case i == len(was):
			return fmt.Sprintf("%s was not among its %d inputs", now[i].Name, len(was))
		case i == len(now):
			return fmt.Sprintf("its input %s is now left out", was[i].Name)
		case string([]rune(was[i].Name)) != string([]rune(now[i].Name)): // JSON keeps only valid UTF-8
			return changed(fmt.Sprintf("input %d", i+1), was[i].Name, now[i].Name)
		}
	}
	return ""
}
