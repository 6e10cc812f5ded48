package rundir

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/input/stringset"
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
	Selection *records.Identity `json:"selection,omitempty"`
	// Rows is nil unless the inputs hold rows.
	Rows *RowRecipe `json:"rows,omitempty"`
}

// Input is a file. A plan gives its name and Share, and the CRC32C of a part of
// another run. A commit says what was read.
type Input struct {
	Name    string      `json:"name"`
	Share   input.Share `json:"share,omitzero"`
	Size    int64       `json:"size,omitempty"`
	Version string      `json:"version,omitempty"`
	CRC32C  string      `json:"crc32c,omitempty"`
	// Kind and Captures, the hashed ids of its first few, show when two inputs
	// hold the same pages.
	Kind       string     `json:"kind,omitempty"`
	Captures   []uint64   `json:"captures,omitempty"`
	PassedOver PassedOver `json:"passed_over,omitempty"`
}

// PassedOver says why an input was not read.
type PassedOver string

// An input has Failed if reading it gave an error, and is Fatal if it kills its reader.
// One that is PastLimit comes after the last row that was wanted.
const (
	Failed    PassedOver = "failed"
	Fatal     PassedOver = "fatal"
	PastLimit PassedOver = "past-limit"
)

// Plan fixes a run. It never depends on the number of workers.
type Plan struct {
	FormatVersion int       `json:"format_version"`
	ID            string    `json:"id"`
	Created       time.Time `json:"created"`
	Recipe
	// ReaderVersion is that of the rules by which records became pages when it was made.
	ReaderVersion int `json:"reader_version,omitempty"`
	// ExtractorVersion is that of the estimates which pages gave then, such as main text.
	ExtractorVersion int `json:"extractor_version,omitempty"`
	// SideFiles holds the contents of file options, by flag name.
	SideFiles map[string][]byte `json:"side_files,omitempty"`
	// Records holds the Selection's locations, for records.Decode.
	Records  []byte    `json:"records,omitempty"`
	RowInput *RowInput `json:"row_input,omitempty"`
	// Side lists the files, lists and Records that are too large to be here.
	Side []SideObject `json:"side,omitempty"`
	// Tasks is the number of tasks in each stage, which is also the number of
	// partitions that the stage before it writes.
	Tasks        []int `json:"tasks"`
	FilesPerTask int   `json:"files_per_task"`
	// Generation counts from 1 in a run that can be appended to, and is else 0.
	Generation int `json:"generation,omitempty"`
	// Batches are the first stage of such a run. FilesPerTask is then only the size of new ones.
	Batches []Batch `json:"batches,omitempty"`
	// EarlierParts is the most parts that an earlier generation has had.
	EarlierParts int `json:"earlier_parts,omitempty"`
	// PassedOver counts the files in input directories that are no archives.
	PassedOver int `json:"passed_over,omitempty"`
	// Replace says that a single result file may take an existing one's place.
	Replace   bool      `json:"replace,omitempty"`
	Execution Execution `json:"terms,omitzero"`
	// KeepFinished lets Claim accept a run that an earlier JobVersion finished.
	KeepFinished bool `json:"-"`
}

// InputRange returns which inputs a task of the first stage reads.
func (p *Plan) InputRange(task int) (from, to int) {
	switch {
	case p.KeepsMapOutput() && task == 0:
		return 0, p.Batches[0].End
	case p.KeepsMapOutput():
		return p.Batches[task-1].End, p.Batches[task].End
	}
	return task * p.FilesPerTask, min((task+1)*p.FilesPerTask, len(p.Inputs))
}

// PartName returns the name of the result of a task of the last stage.
func (p *Plan) PartName(task int) string {
	return fmt.Sprintf("part-%05d.%s", task, p.Format.Extension())
}

// Difference names the first way in which now differs from r, or is nil.
func (r *Recipe) Difference(now *Recipe) error {
	return cmp.Or(r.JobDifference(now), r.InputDifference(now))
}

// InputDifference is Difference for the input alone.
func (r *Recipe) InputDifference(now *Recipe) error {
	return cmp.Or(records.Difference(r.Selection, now.Selection), inputDifference(r.Inputs, now.Inputs))
}

// JobDifference is Difference for all but the input.
func (r *Recipe) JobDifference(now *Recipe) error {
	switch {
	case r.Job != now.Job:
		return changed("the job", r.Job, now.Job)
	case r.JobVersion != now.JobVersion:
		return changed("the job's version", fmt.Sprint(r.JobVersion), fmt.Sprint(now.JobVersion))
	case r.Format != now.Format:
		return changed(account.Option("format"), string(r.Format), string(now.Format))
	}
	if err := optionDifference(r.Options, now.Options); err != nil {
		return err
	}
	if err := optionDifference(withNormalDomains(r.Settings), now.Settings); err != nil {
		return err
	}
	if err := rowDifference(r.Rows, now.Rows); err != nil {
		return err
	}
	if r.Shape != now.Shape {
		return changed("the shape of the job's data", r.Shape, now.Shape)
	}
	return nil
}

// withNormalDomains is for a run that a Go program began when those were stored as given.
func withNormalDomains(settings map[string]json.RawMessage) map[string]json.RawMessage {
	var given []string
	if json.Unmarshal(settings["domain"], &given) != nil {
		return settings
	}
	domains, err := input.ParseDomains(strings.Join(given, ","))
	if err != nil {
		return settings
	}
	settings = maps.Clone(settings)
	settings["domain"], _ = json.Marshal(domains) // Strings always encode.
	return settings
}

func changed[T ~string](what T, was, now string) error {
	return account.Errorf("%s was %.200s and is now %.200s", what, was, now)
}

func optionDifference(was, now map[string]json.RawMessage) error {
	show := func(value json.RawMessage) string {
		var compact bytes.Buffer
		if json.Compact(&compact, value) != nil {
			return "not set"
		}
		return compact.String()
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(was)), slices.Sorted(maps.Keys(now))) {
		if a, b := show(was[name]), show(now[name]); a != b && !standsFor(now[name], was[name]) {
			return changed(account.Option(name), a, b)
		}
	}
	return nil
}

// standsFor knows a large list that the first release has spelled out.
func standsFor(standIn, spelled json.RawMessage) bool {
	var short, long []string
	if json.Unmarshal(standIn, &short) != nil || json.Unmarshal(spelled, &long) != nil {
		return false
	}
	_, isStandIn := stringset.StandIn(short)
	return isStandIn && slices.Equal(short, stringset.Shorten(long))
}

func inputDifference(was, now []Input) error {
	for i := range max(len(was), len(now)) {
		switch {
		case i == len(was):
			return fmt.Errorf("%s was not among its %d inputs", now[i].Name, len(was))
		case i == len(now):
			return fmt.Errorf("its input %s is now left out", was[i].Name)
		case string([]rune(was[i].Name)) != string([]rune(now[i].Name)): // JSON keeps only valid UTF-8.
			return changed(fmt.Sprintf("input %d", i+1), was[i].Name, now[i].Name)
		}
		if err := contentDifference(was[i], now[i]); err != nil {
			return err
		}
	}
	return nil
}
