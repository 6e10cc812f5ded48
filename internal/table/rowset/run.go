package rowset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
)

// What readers know of a run directory. Package rundir has the rest.
const (
	ManifestName = "_manifest.json"
	PlanName     = "_run/plan.json"
	// FormatVersion is the latest that this program reads.
	FormatVersion = 2
)

// Run is a complete run, or a complete export.
type Run struct {
	Path, ID, Job string
	Format        table.Format
	Columns       []table.Column
	// Lacks says that the run passed over damaged or unreadable input.
	Lacks bool
	// Limited says that its rows end at a limit, and that there may be more.
	Limited bool
	Inherited

	rawCells bool
	// keys are those of Columns that an export has only in the names of directories.
	keys []table.Column
}

// Inherited says why the rows that a run has read were not whole, so that a chain of
// jobs does not lose that on the way.
type Inherited struct {
	InputLacks   bool `json:"input_incomplete,omitempty"`
	InputLimited bool `json:"input_limited,omitempty"`
}

// Inherit adds what is known of an input.
func (h *Inherited) Inherit(input *Run) {
	h.InputLacks = h.InputLacks || input.Lacks || input.InputLacks
	h.InputLimited = h.InputLimited || input.Limited || input.InputLimited
}

// manifest has the fields that a reader of the result needs.
type manifest struct {
	FormatVersion int          `json:"format_version"`
	ID            string       `json:"id"`
	Job           string       `json:"job"`
	Format        table.Format `json:"format"`
	Settings      struct {
		RawCells bool `json:"raw-cells"`
	} `json:"settings"`
	Columns []struct {
		Name string `json:"name"`
		Type string `json:"type"`
	} `json:"columns"`
	Counters   account.Counters     `json:"counters"`
	Unreadable []account.Unreadable `json:"unreadable"`
	Limited    bool                 `json:"limited"`
	Parts      []struct {
		Name   string `json:"name"`
		Rows   int64  `json:"rows"`
		Size   int64  `json:"size"`
		CRC32C string `json:"crc32c"`
	} `json:"parts"`
	PartVersions []string `json:"part_versions"`
	Inherited
}

func (s *search) addRun(ctx context.Context, dir string) (found bool, err error) {
	return s.addRunBelow(ctx, dir, dir)
}

// addRunBelow reports whether dir holds a run. One that is not complete is an error.
func (s *search) addRunBelow(ctx context.Context, dir, root string) (found bool, err error) {
	data, err := store.ReadAll(ctx, s.Store, store.Join(dir, ManifestName))
	if errors.Is(err, fs.ErrNotExist) {
		if found, err := s.addExport(ctx, dir, root); found || err != nil {
			return found, err
		}
		return s.refuseIncomplete(ctx, dir)
	}
	if err != nil {
		return false, err
	}
	m, err := decodeManifest(data)
	if err == nil && m == nil {
		return s.refuseIncomplete(ctx, dir)
	}
	if err == nil {
		err = s.addParts(dir, root, m)
	}
	// A server may answer for any name with a page.
	found = err == nil || !store.IsHTTP(dir) || json.Valid(data)
	return found, account.InFile(store.Redact(store.Join(dir, ManifestName)), err)
}

func (s *search) refuseIncomplete(ctx context.Context, dir string) (found bool, err error) {
	_, err = s.Store.Stat(ctx, store.Join(dir, PlanName))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, err
	}
	return true, fmt.Errorf("the run in %s is not complete; repeat its command first", store.Redact(dir))
}

// decodeManifest returns nil for another tool's file of that name.
func decodeManifest(data []byte) (*manifest, error) {
	const remedy = "remove it and repeat the run's command"
	m := new(manifest)
	err := json.Unmarshal(data, m)
	switch {
	case store.FailsChecksum(data):
		return nil, errors.New("it is damaged: it fails its checksum; " + remedy)
	case m.FormatVersion > FormatVersion:
		return nil, fmt.Errorf("it has format version %d, and this warcmill reads up to %d; use a newer warcmill", m.FormatVersion, FormatVersion)
	case m.FormatVersion == 0 && json.Valid(data):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("it is damaged: %w; %s", err, remedy)
	}
	return m, nil
}

func (s *search) addParts(dir, root string, m *manifest) error {
	format, err := s.formatOf(m)
	if err != nil {
		return err
	}
	run := &Run{Path: dir, ID: m.ID, Job: m.Job, Format: format, Limited: m.Limited, Inherited: m.Inherited, rawCells: m.Settings.RawCells}
	run.Lacks = m.Counters.Damaged > 0 || len(m.Unreadable) > 0
	for _, c := range m.Columns {
		t, known := table.ParseType(c.Type)
		if !known {
			return fmt.Errorf("column %q has the unknown type %q; use a newer warcmill", c.Name, c.Type)
		}
		run.Columns = append(run.Columns, table.Column{Name: c.Name, Type: t})
	}
	s.Runs = append(s.Runs, run)
	for i, part := range m.Parts {
		if !filepath.IsLocal(part.Name) || part.Size < 0 {
			return fmt.Errorf("it is damaged: %q of %d bytes is no part of its directory", part.Name, part.Size)
		}
		file := File{Name: store.Join(dir, part.Name), Size: part.Size, CRC32C: part.CRC32C, Rows: part.Rows, Run: run}
		file.Partition = partitionOf(store.Rel(root, file.Name))
		if dir == root {
			file.Partition = partitionOf(path.Clean(part.Name))
		}
		if len(m.PartVersions) == len(m.Parts) && store.IsS3(dir) {
			file.written = m.PartVersions[i]
		}
		s.Files = append(s.Files, file)
	}
	return nil
}
