package input

import (
	"context"

	"github.com/warcmill/warcmill/internal/fetch"
)

// SetOf returns the files that hold a selection, each with its Records.
func (o *Opener) SetOf(ctx context.Context, selection *fetch.Selection) Set {
	set := Set{Selection: selection}
	for locations := range selection.ByFile() {
		f := o.listed(ctx, []string{locations[0].File})[0]
		f.Records, f.Size = locations, fetch.Bytes(locations)
		set.Files = append(set.Files, f)
	}
	return set
}
