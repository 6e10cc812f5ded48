package engine

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input/filter"
	"github.com/warcmill/warcmill/internal/input/sitelist"
	"github.com/warcmill/warcmill/internal/input/stringset"
	"github.com/warcmill/warcmill/internal/run/options"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table/output"
)

const maxSideFile, maxModelFile = 256 << 20, 4 << 30

// loadSideFiles reads the files that the job's options name.
func (r *Run) loadSideFiles(ctx context.Context) error {
	r.lists = map[string]*stringset.Set{}
	for _, option := range r.job.Options {
		if err := r.loadSideFile(ctx, option); err != nil {
			return account.Errorf("%s: %w", account.Option(option.Name), err)
		}
	}
	return nil
}

func (r *Run) loadSideFile(ctx context.Context, option *options.Option) (err error) {
	if list := option.Domains(); list != nil {
		set, err := r.env.ReadDomains(ctx, *list)
		if err == nil {
			*list = set.Strings()
		}
		r.lists[option.Name] = set
		return err
	}
	if option.Rows() != nil {
		return r.findSideRows(ctx, option)
	}
	file := option.File()
	if option.IsSites() && (file.Name != "" || file.Data != nil) {
		return r.loadSites(ctx, file)
	}
	if file == nil || file.Name == "" || file.Data != nil {
		return nil
	}
	if option.IsList() {
		file.Data, err = r.env.ReadWholeList(ctx, file.Name, maxSideFile)
		return err
	}
	limit := int64(maxSideFile)
	if option.IsModel() {
		limit = maxModelFile
	}
	info, err := r.env.Store.Stat(ctx, file.Name)
	if option.MayBeDirectory() && (info.IsDir || strings.HasSuffix(file.Name, "/")) {
		file.Data, err = r.env.PackDirectory(ctx, file.Name, limit)
		return err
	}
	if err == nil && info.Size > limit {
		return fmt.Errorf("%s is larger than the limit of %d MiB", store.Redact(file.Name), limit>>20)
	}
	file.Data, err = store.ReadAll(ctx, r.env.Store, file.Name)
	return err
}

// loadSites gives the job its list in a form that no longer depends on --list-column.
func (r *Run) loadSites(ctx context.Context, file *options.File) (err error) {
	if file.Data == nil {
		r.sites, err = r.env.ReadSites(ctx, file.Name, maxSideFile)
	} else {
		r.sites, err = sitelist.Decode(file.Name, file.Data)
	}
	if err == nil {
		file.Data = r.sites.Encode()
	}
	return err
}

func (r *Run) recordOptions(plan *rundir.Plan) error {
	plan.Options = map[string]json.RawMessage{}
	plan.SideFiles = map[string][]byte{}
	for _, option := range r.job.Options {
		switch file := option.File(); {
		case option.IsZero(), option.Rows() != nil:
		case option.IsTuning():
			put(&plan.Execution.Tuning, option.Name, option.String())
		case file != nil:
			if data := r.inlineOrSide(plan, "--"+option.Name, file.Data); data != nil {
				plan.SideFiles[option.Name] = data
			}
			plan.Options[option.Name] = describeSideFile(file.Data)
			put(&plan.Execution.FileNames, option.Name, filepath.Base(store.Redact(file.Name)))
		case option.Domains() != nil:
			r.addList(plan, option.Name, r.lists[option.Name])
			plan.Options[option.Name], _ = json.Marshal(r.lists[option.Name].Short()) // Strings always encode.
		default:
			value, err := option.JSON()
			if err != nil {
				return account.Errorf("%s: %w", account.Option(option.Name), err)
			}
			plan.Options[option.Name] = value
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

// restoreOptions undoes recordOptions. An option that the plan leaves out was
// zero, whatever its default is.
func (r *Run) restoreOptions(ctx context.Context, plan *rundir.Plan) (err error) {
	unknown := maps.Clone(plan.Options)
	for _, option := range r.job.Options {
		option.Clear()
		value, given := plan.Options[option.Name]
		delete(unknown, option.Name)
		if text, tuned := plan.Execution.Tuning[option.Name]; tuned {
			err = option.Set(text)
		} else if file := option.File(); given && file != nil {
			file.Name = plan.Execution.FileNames[option.Name]
			file.Data, err = r.fromSide(ctx, "--"+option.Name, plan.SideFiles[option.Name])
			if err == nil && !bytes.Equal(value, describeSideFile(file.Data)) {
				err = errors.New("the plan's copy of the file is damaged")
				if file.Data == nil { // A manifest that stands in for the plan has none.
					err = sideError{errors.New("the plan has no copy of the file")}
				}
			}
		} else if given && option.Rows() != nil {
			err = r.restoreSideRows(ctx, plan, option)
		} else if given {
			err = r.restoreValue(ctx, option, value)
		}
		if err != nil {
			return account.Errorf("%s: %w", account.Option(option.Name), err)
		}
	}
	if names := slices.Sorted(maps.Keys(unknown)); len(names) > 0 {
		return account.Errorf("this program's %s has no option %s", plan.Job, account.Option(names[0]))
	}
	return nil
}

func (r *Run) restoreValue(ctx context.Context, option *options.Option, value json.RawMessage) error {
	if err := option.SetJSON(value); err != nil || option.Domains() == nil {
		return err
	}
	set, err := r.largeList(ctx, *option.Domains())
	if set != nil {
		*option.Domains() = set.Strings()
	}
	return err
}

// optionsAreUTF8 passes over lists of domains, which are ASCII and may be very long.
func (r *Run) optionsAreUTF8() bool {
	others := slices.DeleteFunc(slices.Clone(r.job.Options), func(o *options.Option) bool { return o.Domains() != nil })
	return utf8.ValidString(fmt.Sprint(others, r.Inputs.Filter.Spec()))
}

// settings are the options of all jobs that can change the answer, as a plan names them.
type settings struct {
	Top        int      `json:"top,omitempty"`
	Partitions int      `json:"partitions,omitempty"`
	RawCells   bool     `json:"raw-cells,omitempty"`
	Fields     []string `json:"fields,omitempty"`
	Limit      int64    `json:"limit,omitempty"`
	TextColumn string   `json:"text-column,omitempty"`
	filterSettings
}

// filterSettings is converted to and from a filter.Spec, so it has the same fields.
type filterSettings struct {
	Domains    []string `json:"domain,omitempty"`
	Statuses   []string `json:"status,omitempty"`
	MediaTypes []string `json:"mime,omitempty"`
	Languages  []string `json:"lang,omitempty"`
	Since      string   `json:"since,omitempty"`
	Until      string   `json:"until,omitempty"`
	Where      string   `json:"where,omitempty"`

	ExcludeDomains []string         `json:"exclude-domain,omitempty"`
	ExcludeURLs    []string         `json:"exclude-url,omitempty"`
	Large          []*stringset.Set `json:"-"`
}

func (r *Run) recordSettings(plan *rundir.Plan) error {
	c := &r.config
	s := settings{Top: c.Top, Limit: c.Limit, Partitions: c.Partitions, RawCells: c.Output.RawCells, filterSettings: filterSettings(r.Inputs.Filter.Spec())}
	s.TextColumn = c.TextColumn
	if len(c.Output.Fields) > 0 {
		s.Fields = output.Names(r.columns)
	}
	spec := r.Inputs.Filter.Spec()
	r.addList(plan, "domain", spec.LargeSet(spec.Domains))
	r.addList(plan, "exclude-domain", spec.LargeSet(spec.ExcludeDomains))
	r.addList(plan, "exclude-url", spec.LargeSet(spec.ExcludeURLs))
	all, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return json.Unmarshal(all, &plan.Settings)
}

// restoreSettings undoes recordSettings, but leaves the filter to be compiled.
func (r *Run) restoreSettings(ctx context.Context, plan *rundir.Plan) (filter.Spec, error) {
	all, err := json.Marshal(plan.Settings)
	if err != nil {
		return filter.Spec{}, err
	}
	var s settings
	decoder := json.NewDecoder(bytes.NewReader(all))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&s); err != nil {
		return filter.Spec{}, fmt.Errorf("the plan's settings: %w", err)
	}
	s.Large, err = r.largeLists(ctx, s.Domains, s.ExcludeDomains, s.ExcludeURLs)
	if err != nil {
		return filter.Spec{}, err
	}
	r.config.Top = s.Top
	r.config.Limit = s.Limit
	r.config.Partitions = s.Partitions
	r.config.Output = output.Target{Name: r.dir.Path, Format: string(plan.Format), RawCells: s.RawCells, Fields: s.Fields}
	r.config.TextColumn = s.TextColumn
	return filter.Spec(s.filterSettings), nil
}
