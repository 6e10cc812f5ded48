package archive

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/pass"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table/output"
)

// planNames returns the output of each file by its name.
func planNames(p *pass.Pass, t ConvertOptions, f format, roots []string) (map[string]string, error) {
	names, derived := map[string]string{}, map[string]bool{}
	for _, file := range p.Files {
		if file.Stream {
			return nil, account.Usagef("a pipe has no name to give its output; name a file with {output}")
		}
		name := store.Join(t.Name, f.rename(placeOf(file.Name, roots, f)))
		names[file.Name] = name
		if store.Abs(name) != store.Abs(file.Name) {
			derived[store.Abs(name)] = true
		}
	}
	// Converting a directory into itself finds the results of the last time.
	if !t.Overwrite {
		p.Files = slices.DeleteFunc(slices.Clone(p.Files), func(file input.File) bool { return derived[store.Abs(file.Name)] })
	}
	inputs := output.Identify(input.Names(p.Files))
	sources := map[string]input.File{}
	for _, file := range p.Files {
		name := names[file.Name]
		if err := inputs.Protect(name); err != nil {
			return nil, err
		}
		if other, taken := sources[name]; taken {
			return nil, account.Usagef("%s and %s would both become %s", other.Label(), file.Label(), store.Redact(name))
		}
		sources[name] = file
	}
	return names, nil
}

// placeOf returns a file's path within an output directory. A crawl's files keep
// their keys, since their names repeat from segment to segment.
func placeOf(name string, roots []string, f format) string {
	for _, root := range roots {
		if rel := store.Rel(root, name); !store.IsHTTP(root) && rel != name && rel != "." && filepath.IsLocal(rel) {
			return rel
		}
	}
	const crawls = "crawl-data/"
	if _, key, ok := strings.Cut("/"+pathOf(name), "/"+crawls); ok && filepath.IsLocal(key) {
		if f.kind != "" {
			key = strings.Replace(key, "/warc/", "/"+f.kind+"/", 1)
		}
		return crawls + key
	}
	return baseName(name)
}

// pathOf returns a name with slashes, and without the query of a URL.
func pathOf(name string) string {
	if u, err := url.Parse(name); err == nil && store.IsHTTP(name) {
		return u.Path
	}
	return filepath.ToSlash(name)
}

func baseName(name string) string {
	_, base := path.Split(pathOf(name))
	return base
}
