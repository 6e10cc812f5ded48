package input

import (
	"context"
	"slices"

	"github.com/warcmill/warcmill/internal/commoncrawl"
	"github.com/warcmill/warcmill/internal/store"
)

// Source returns the copy of Common Crawl in use.
func (o *Opener) Source() *commoncrawl.Source {
	source := o.Crawl
	source.Store = o.Store
	return &source
}

// Select returns the files of a crawl, or else those of args, narrowed by the
// rest of the selection.
func (o *Opener) Select(ctx context.Context, args []string, selection commoncrawl.Selection) (Set, error) {
	if selection.HasSource() {
		result, err := o.Source().Resolve(ctx, selection)
		if err != nil {
			return Set{}, err
		}
		return Set{Files: o.listed(ctx, result.Files), Unsampled: result.Total}, nil
	}
	set, err := o.Resolve(ctx, args)
	if err != nil {
		return Set{}, err
	}
	picked, total, err := selection.Narrow(set.Names())
	set.Unsampled = total
	set.Files = slices.DeleteFunc(set.Files, func(f File) bool {
		keep := len(picked) > 0 && picked[0] == f.Name
		if keep {
			picked = picked[1:]
		}
		return !keep
	})
	return set, err
}

// Names returns the names of the files.
func (s *Set) Names() []string {
	names := make([]string, len(s.Files))
	for i, f := range s.Files {
		names[i] = f.Name
	}
	return names
}

// listed makes no request for a remote file, since there may be 90,000.
func (o *Opener) listed(ctx context.Context, names []string) []File {
	files := make([]File, len(names))
	for i, name := range names {
		files[i] = File{Name: name, Size: -1}
		if store.IsLocal(name) {
			info, err := o.Store.Stat(ctx, name)
			if files[i].Err = err; err == nil {
				files[i] = fileOf(name, info)
			}
		}
	}
	return files
}
