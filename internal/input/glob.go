package input

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/store"
)

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// addGlob takes each match as if it had been named, as a shell would.
func (o *Opener) addGlob(ctx context.Context, set *Set, pattern string) error {
	before := len(set.Files)
	var err error
	if store.IsLocal(pattern) && !strings.Contains(pattern, "**") {
		err = o.addLocalMatches(ctx, set, pattern)
	} else {
		err = o.addListedMatches(ctx, set, pattern)
	}
	if err == nil && len(set.Files) == before {
		return fmt.Errorf("no file matches %s", store.Redact(pattern))
	}
	return err
}

func (o *Opener) addLocalMatches(ctx context.Context, set *Set, pattern string) error {
	names, err := filepath.Glob(pattern)
	if err != nil {
		return fmt.Errorf("%s: %w", pattern, err)
	}
	for _, name := range names {
		// A link to nowhere matches, yet cannot be found under its own name.
		if o.isOutput(pattern, name) || name == pattern || isHidden(name) && !isHidden(pattern) {
			continue
		}
		if err := o.add(ctx, set, name); err != nil {
			return err
		}
	}
	return nil
}

func isHidden(name string) bool { return strings.HasPrefix(filepath.Base(name), ".") }

func (o *Opener) addListedMatches(ctx context.Context, set *Set, pattern string) error {
	split := strings.LastIndexAny(pattern[:strings.IndexAny(pattern, "*?[")], `/`+string(filepath.Separator)) + 1
	dir, below := pattern[:split], strings.Split(filepath.ToSlash(pattern[split:]), "/")
	if dir == "" {
		dir = "."
	}
	for info, err := range o.Store.List(ctx, dir) {
		if o.isOutput(dir, info.Name) || isHidden(info.Name) && !isHidden(pattern) {
			continue
		}
		if err != nil {
			return err
		}
		if matches(below, strings.Split(store.Rel(dir, info.Name), "/")) {
			set.Files = append(set.Files, fileOf(info.Name, info))
		}
	}
	return nil
}

// matches compares element by element; ** stands for any number of them.
func matches(pattern, name []string) bool {
	// reached[i] says that the pattern so far matches the first i elements.
	reached := make([]bool, len(name)+1)
	reached[0] = true
	for _, element := range pattern {
		if element == "**" {
			for i := range name {
				reached[i+1] = reached[i+1] || reached[i]
			}
			continue
		}
		for i := range slices.Backward(name) {
			matched, _ := path.Match(element, name[i])
			reached[i+1] = reached[i] && matched
		}
		reached[0] = false
	}
	return reached[len(name)]
}
