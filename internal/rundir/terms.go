package rundir

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/warcmill/warcmill/internal/store"
)

const termsName = "terms"

// Terms are what workers need besides the Recipe. They cannot change the
// answer, so planning again may change them.
type Terms struct {
	Strict bool `json:"strict,omitempty"`
	// Rate is the requests per second for input, of all workers together.
	Rate float64 `json:"rate,omitempty"`
	// Directory is where relative input paths start.
	Directory string `json:"directory,omitempty"`
	// Tuning holds the job's tuning options and FileNames the base names of its
	// side files, by flag name.
	Tuning    map[string]string `json:"tuning,omitempty"`
	FileNames map[string]string `json:"file_names,omitempty"`
	// Obstacle says why only the command that made the plan can carry it out.
	Obstacle string `json:"obstacle,omitempty"`
}

// Join reads the plan, with its latest terms, for one who did not make it.
func (d *Dir) Join(ctx context.Context) error {
	if err := d.loadExisting(ctx); err != nil {
		return err
	}
	if discarded, err := d.exists(ctx, d.own(discardedName)); err != nil {
		return err
	} else if discarded {
		return fmt.Errorf("%s is being overwritten; plan it again", d.Output())
	}
	return d.loadTerms(ctx)
}

func (d *Dir) loadExisting(ctx context.Context) error {
	err := d.Load(ctx)
	switch {
	case err != nil || d.Plan != nil:
		return err
	case d.File != "":
		return fmt.Errorf("%s holds no run: the state of a single file lasts only until that is written", d.Output())
	}
	return fmt.Errorf("%s holds no run: it has no %s", d.Output(), planName)
}

func (d *Dir) loadTerms(ctx context.Context) error {
	later, err := load[Terms](ctx, d.Store, d.own(termsName))
	if later != nil {
		d.Plan.Terms = *later
	}
	return err
}

// SetTerms gives the workers that start from now on other terms. These are kept
// beside the plan, which is never written twice.
func (d *Dir) SetTerms(ctx context.Context, terms Terms) error {
	if err := d.loadTerms(ctx); err != nil || reflect.DeepEqual(d.Plan.Terms, terms) {
		return err
	}
	data, err := json.Marshal(terms)
	if err != nil {
		return err
	}
	d.Plan.Terms = terms
	return store.Replace(ctx, d.Store, d.own(termsName), data)
}
