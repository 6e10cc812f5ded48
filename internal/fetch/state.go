package fetch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/warcmill/warcmill/internal/filter"
	"github.com/warcmill/warcmill/internal/store"
)

// stateVersion is that of the notes, and of the bounds and contents of batches.
const stateVersion = 1

// state is what a Download keeps between runs: a note, and the finished batches.
type state struct {
	store store.Store
	dir   string
	// output is the WARC file or the listing.
	output string
	// id sets the batches of one recipe apart from those of any other.
	id string
}

// note says which download the state is of.
type note struct {
	Version   int         `json:"version"`
	Selection Identity    `json:"selection"`
	Filter    filter.Spec `json:"filter,omitzero"`
	// Report is set just before the output appears, and Checksum is the output's.
	Report   *Report `json:"report,omitempty"`
	Checksum uint32  `json:"checksum,omitempty"`
}

const stateDirName = "_fetch"

func (d *Download) state() *state {
	if d.Dir != "" {
		return &state{store: d.Store, dir: store.Join(d.Dir, stateDirName), output: store.Join(d.Dir, ListingName)}
	}
	split := strings.LastIndexAny(d.Archive, `/\`) + 1
	return &state{store: d.Store, dir: d.Archive[:split] + "." + d.Archive[split:] + ".fetch", output: d.Archive}
}

func (s *state) noteName() string { return store.Join(s.dir, "fetch.json") }

// batchName is one that store.IsTemporary knows, so that no job takes it for input.
func (s *state) batchName(b batch) string {
	return store.Join(s.dir, fmt.Sprintf(".warcmill-%s-%d-%d.tmp", s.id, b.from, b.to))
}

func (s *state) load(ctx context.Context) (*note, error) {
	data, err := store.ReadAll(ctx, s.store, s.noteName())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	n := new(note)
	if json.Unmarshal(data, n) != nil {
		return new(note), nil // which is unlike any download
	}
	return n, nil
}

func (s *state) save(ctx context.Context, n *note) error {
	data, err := json.Marshal(n)
	if err != nil {
		return err
	}
	return store.Replace(ctx, s.store, s.noteName(), append(data, '\n'))
}

// batches returns the names of the stored batches.
func (s *state) batches(ctx context.Context) (names []string, err error) {
	for info, err := range s.store.List(ctx, s.dir) {
		if err != nil {
			return nil, err
		}
		if store.IsTemporary(info.Name) {
			names = append(names, store.Join(s.dir, path.Base(store.Rel(s.dir, info.Name))))
		}
	}
	return names, nil
}

func (s *state) removeBatches(ctx context.Context) error {
	names, err := s.batches(ctx)
	if err != nil {
		return err
	}
	return s.store.Remove(ctx, names...)
}

// remove takes the note last, since it vouches for the output.
func (s *state) remove(ctx context.Context) error {
	if err := s.removeBatches(ctx); err != nil {
		return err
	}
	if err := s.store.Remove(ctx, s.noteName()); err != nil {
		return err
	}
	_ = s.store.Remove(ctx, s.dir) // harmless if it stays
	return nil
}

// difference names the way in which now differs from n, or is empty.
func (n *note) difference(now *note) string {
	if n.Version != now.Version {
		return "its state is damaged, or from another version of warcmill"
	}
	if was, is := n.filterText(), now.filterText(); was != is {
		return fmt.Sprintf("the filters were %.200s and are now %.200s", was, is)
	}
	return Difference(&n.Selection, &now.Selection)
}

func (n *note) filterText() string {
	text, _ := json.Marshal(n.Filter) // it holds only strings
	return string(text)
}
