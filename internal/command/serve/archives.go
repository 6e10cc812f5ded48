package serve

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/serve/confine"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/commoncrawl"
	"github.com/warcmill/warcmill/internal/input/lookup"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/store"
)

// maxDepth is how many of a name's last elements are looked for below a root.
const maxDepth = 12

// archives finds the files that indexes name. Anybody may have written those names,
// so they lead only below the roots.
type archives struct {
	roots []string
	// given are the roots that are no crawls.
	given  []string
	store  store.Store
	finder *lookup.Finder
	crawls []*directory
}

func newArchives(ctx context.Context, env *input.Env, dirs []*directory, given []string) (*archives, error) {
	a := &archives{given: given}
	for _, d := range dirs {
		if d.isCrawl {
			a.crawls = append(a.crawls, d)
			a.roots = append(a.roots, d.path)
		}
	}
	for _, root := range given {
		if !store.IsLocal(root) && !store.IsS3(root) && !store.IsHTTP(root) {
			return nil, account.Usagef("{archives} takes a directory, or an s3:// or http(s):// URL, and not %s", store.Redact(root))
		}
		if err := checkDirectory(ctx, env.Store, root); err != nil {
			return nil, account.Usagef("{archives}: %w", err)
		}
		a.roots = append(a.roots, root)
	}
	a.store = confine.New(env.Store, a.roots...)
	a.finder = &lookup.Finder{
		CommonCrawl: &commoncrawl.Client{Store: a.store, Warn: env.Warn}, Observer: account.Silent{},
		Fetcher: &records.Fetcher{Store: a.store, TmpDir: env.TmpDir},
	}
	return a, nil
}

// places returns where an archive should be by its name, and then where it would be
// below each root if it had moved there, the longest match first.
func (a *archives) places(name string, bases []string) (named, moved []string) {
	isRelative := store.IsLocal(name) && !filepath.IsAbs(name)
	if !isRelative {
		named = []string{name}
	}
	for _, base := range bases {
		if isRelative && base != "" {
			named = append(named, store.Join(base, name))
		}
	}
	elements := elementsOf(name)
	for from := max(len(elements)-maxDepth, 0); from < len(elements); from++ {
		for _, root := range a.roots {
			if place := store.Join(root, elements[from:]...); !slices.Contains(named, place) {
				moved = append(moved, place)
			}
		}
	}
	return named, moved
}

// elementsOf returns the directories and the file of a path or URL, without steps upwards.
func elementsOf(name string) []string {
	if store.IsS3(name) {
		_, name, _ = strings.Cut(name, "://")
		_, name, _ = strings.Cut(name, "/")
	} else if parsed, err := url.Parse(name); err == nil && !store.IsLocal(name) {
		name = parsed.Path
	}
	return strings.FieldsFunc(path.Clean("/"+filepath.ToSlash(name)), func(r rune) bool { return r == '/' })
}

// each calls try with every file that may be the archive, until it succeeds. If there is
// none, the error is fs.ErrNotExist where its name leads below a root, and else confine.ErrOutside.
func (a *archives) each(ctx context.Context, name string, bases []string, try func(file string) error) error {
	named, moved := a.places(name, bases)
	var fault, absence error
	for i, place := range slices.Concat(named, moved) {
		info, err := a.store.Stat(ctx, place)
		if err == nil && !info.IsDir {
			if err = try(place); err == nil {
				return nil
			}
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil, errors.Is(err, confine.ErrOutside):
		case !errors.Is(err, fs.ErrNotExist):
			fault = cmp.Or(fault, err)
		case i < len(named):
			absence = err
		}
	}
	return cmp.Or(fault, absence, confine.ErrOutside)
}

// crawlIndexes are those that exist.
func (a *archives) crawlIndexes(ctx context.Context) (names []string) {
	for _, d := range a.crawls {
		if _, err := a.store.Stat(ctx, d.crawlIndex()); err == nil {
			names = append(names, d.crawlIndex())
		}
	}
	return names
}

func parentOf(name string) string {
	if store.IsLocal(name) {
		return filepath.Dir(store.Abs(name))
	}
	name = strings.TrimRight(name, "/")
	return name[:max(strings.LastIndexByte(name, '/'), 0)]
}
