package engine

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/rundir"
	"github.com/warcmill/warcmill/internal/store"
)

const (
	// maxMapTasks times maxAutoPartitions bounds the requests of a shuffle. A
	// crawl of 90,000 files gets 22 in a task, which take a core some minutes.
	maxMapTasks       = 4096
	maxAutoPartitions = 1000
	filesPerPartition = 8
	maxSideFile       = 256 << 20
)

func (r *Run) loadSideFiles(ctx context.Context) (err error) {
	for _, option := range r.job.Options {
		if list := r.job.Domains[option]; list != nil {
			if *list, err = ReadDomains(ctx, r.config.Opener.Store, *list); err != nil {
				return fmt.Errorf("--%s: %w", option.Name, err)
			}
		}
		file := option.File()
		if file == nil || file.Name == "" || file.Data != nil {
			continue
		}
		s := r.config.Opener.Store
		if info, err := s.Stat(ctx, file.Name); err == nil && info.Size > maxSideFile {
			return fmt.Errorf("--%s: %s is larger than the limit of %d MiB", option.Name, store.Redact(file.Name), maxSideFile>>20)
		}
		if file.Data, err = store.ReadAll(ctx, s, file.Name); err != nil {
			return fmt.Errorf("--%s: %w", option.Name, err)
		}
	}
	return nil
}

func (r *Run) newPlan(inputs input.Set) (*rundir.Plan, error) {
	plan := &rundir.Plan{
		Recipe:       rundir.Recipe{Job: r.job.Name, JobVersion: r.job.Version, Shape: r.pipeline.shape(), Format: r.config.Format},
		FilesPerTask: divideUp(len(inputs.Files), maxMapTasks),
		PassedOver:   inputs.PassedOver,
	}
	for _, f := range inputs.Files {
		plan.Inputs = append(plan.Inputs, rundir.Input{Name: f.Label()})
	}
	if inputs.Selection != nil {
		if err := r.planSelection(plan, inputs.Selection); err != nil {
			return nil, err
		}
	}
	plan.Tasks = []int{max(divideUp(len(inputs.Files), plan.FilesPerTask), 1)}
	for stage := 1; stage < len(r.pipeline.Stages); stage++ {
		plan.Tasks = append(plan.Tasks, r.partitions(stage))
	}
	if err := r.recordOptions(plan); err != nil {
		return nil, err
	}
	return plan, cmp.Or(r.recordSettings(plan), r.recordTerms(&plan.Terms))
}

func divideUp(n, by int) int { return (n + by - 1) / by }

// partitions goes by the number of files, not their size, so that a run over
// HTTP has the same parts as one over a copy on disk.
func (r *Run) partitions(stage int) int {
	oneStream := r.dir == nil || r.dir.File != ""
	switch {
	case r.pipeline.Stages[stage-1].keep > 0:
		return 1
	case r.config.Partitions > 0:
		return r.config.Partitions
	case oneStream && stage == len(r.pipeline.Stages)-1:
		return 1 // which puts all rows in key order
	}
	return min(divideUp(wholeFiles(r.files), filesPerPartition), maxAutoPartitions)
}

func (r *Run) recordOptions(plan *rundir.Plan) (err error) {
	plan.Options, plan.SideFiles = map[string]json.RawMessage{}, map[string][]byte{}
	for _, option := range r.job.Options {
		switch file := option.File(); {
		case option.IsZero():
		case r.job.Tuning[option]:
			put(&plan.Terms.Tuning, option.Name, option.String())
		case file != nil:
			plan.SideFiles[option.Name] = file.Data
			plan.Options[option.Name] = describeSideFile(file.Data)
			put(&plan.Terms.FileNames, option.Name, filepath.Base(store.Redact(file.Name)))
		default:
			if plan.Options[option.Name], err = option.JSON(); err != nil {
				return fmt.Errorf("--%s: %w", option.Name, err)
			}
		}
	}
	return nil
}

// put leaves a map nil until it has an entry, as it is when read from a plan.
func put(m *map[string]string, key, value string) {
	if *m == nil {
		*m = map[string]string{}
	}
	(*m)[key] = value
}

func describeSideFile(data []byte) json.RawMessage {
	return fmt.Appendf(nil, `"a file with SHA-256 %x"`, sha256.Sum256(data))
}

// settings are the common flags that can change the answer.
type settings struct {
	Top        int      `json:"top,omitempty"`
	Partitions int      `json:"partitions,omitempty"`
	RawCells   bool     `json:"raw-cells,omitempty"`
	Domains    []string `json:"domain,omitempty"`
	Statuses   []string `json:"status,omitempty"`
	MediaTypes []string `json:"mime,omitempty"`
	Languages  []string `json:"lang,omitempty"`
	Since      string   `json:"since,omitempty"`
	Until      string   `json:"until,omitempty"`
	Where      string   `json:"where,omitempty"`
}

func (r *Run) recordSettings(plan *rundir.Plan) error {
	c, f := &r.config, &r.config.Filter
	var all bytes.Buffer
	err := json.NewEncoder(&all).Encode(settings{
		c.Top, c.Partitions, c.Table.RawCells, f.Domains, f.Statuses, f.MediaTypes, f.Languages, f.Since, f.Until, f.Where,
	})
	if err != nil {
		return err
	}
	return json.Unmarshal(all.Bytes(), &plan.Settings)
}

// checkUnchanged refuses to build on what was read from inputs that are no
// longer the same. One that was only copied or touched passes by its checksum.
func (r *Run) checkUnchanged(ctx context.Context, read []rundir.Input, now []input.File) error {
	for i, was := range read {
		f := now[i]
		if f.Stream {
			return r.dir.Refuse(fmt.Sprintf("it has read %s already, and a pipe may hold something else each time", f.Label()))
		}
		if f.Version == "" || f.Version == was.Version && f.Size == was.Size {
			continue
		}
		if f.Size == was.Size && was.CRC32C != "" && store.IsLocal(f.Name) {
			if sum, err := rundir.ChecksumOf(ctx, r.config.Opener.Store, f.Name); err != nil {
				return err
			} else if sum.CRC32C() == was.CRC32C {
				continue
			}
		}
		return r.dir.Refuse(f.Label() + " has changed since it was read")
	}
	return nil
}
