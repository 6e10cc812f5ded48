package input

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input/filter"
	"github.com/warcmill/warcmill/internal/input/lookup"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/input/userlist"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table/rowset"
	"github.com/warcmill/warcmill/page"
)

func (e *Env) readPatterns(ctx context.Context, list File) ([]string, error) {
	r, err := e.OpenList(ctx, list)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return e.Lists.Values(list.Describe(), r, userlist.PatternColumn(), "URLs")
}

// checkPatterns refuses the name of a list, which as a pattern would match nothing.
func checkPatterns(patterns []string) error {
	for _, pattern := range patterns {
		if isNamedLikeList(pattern) && (!strings.ContainsAny(pattern, "/:") || pathStart.MatchString(pattern) && !strings.HasPrefix(pattern, "file:")) {
			return account.Usagef("%.200q is named like a file, and not like a URL; give a list to {urls}", pattern)
		}
	}
	return nil
}

var errNoLanguages = account.Errorf("{lang}: a record does not hold its language, and the list has no column named languages or language")

// listedRows saves the requests for rows whose URL or languages fail the filter.
// A row without languages passes only if its page will be judged.
func (r Request) listedRows(ctx context.Context, env *Env, forPages bool) (lookup.Rows, error) {
	limit := r.Query.Limit
	if limit < 0 {
		return nil, account.Usagef("{limit} must be positive")
	}
	r.Query.Limit = 0 // It needs no index.
	if r.asksIndex() || r.Files.Crawl != "" {
		return nil, account.Usagef("{locations} takes the place of an index: give it without a pattern, {crawl} or other index flags; {index} may name where the originals of its revisits are")
	}
	// The whole filter has compiled, so its parts do.
	whole, _ := filter.Compile(r.Filter)
	how := records.ListOptions{Options: env.Lists, TmpDir: env.TmpDir, NeedsLanguage: (r.need|whole.Need())&page.Language != 0}
	if forPages {
		r.Filter = r.Filter.OrNoLanguage()
	}
	domains, _ := filter.Compile(r.Filter.OfAddress())
	languages, _ := filter.Compile(filter.Spec{Languages: r.Filter.Languages})
	inDomain := lookup.Judge(domains)
	inLanguage := lookup.Judge(languages)
	return func(yield func(lookup.Row, error) bool) {
		sawLanguages := false
		var kept int64
		for row, err := range r.allListed(ctx, env, how) {
			keep := true
			sawLanguages = sawLanguages || row.Languages != ""
			if err == nil && strings.Contains(row.URL, "://") {
				keep, err = inDomain(&row.Capture)
			}
			if err == nil && keep {
				keep, err = inLanguage(&row.Capture)
			}
			if (keep || err != nil) && !yield(row, err) {
				return
			}
			if keep && err == nil {
				kept++
			}
			if limit > 0 && kept == limit {
				break
			}
		}
		if languages != nil && !forPages && !sawLanguages {
			yield(lookup.Row{}, errNoLanguages)
		}
	}, nil
}

func (e *Env) readLists(ctx context.Context, names []string, how records.ListOptions) lookup.Rows {
	return func(yield func(lookup.Row, error) bool) {
		for _, name := range names {
			if err := e.readList(ctx, File{Name: name, Stream: true}, how, yield); err != nil {
				if !errors.Is(err, errStopped) {
					yield(lookup.Row{}, account.Errorf("{locations}: %w", err))
				}
				return
			}
		}
	}
}

var errStopped = errors.New("no more rows are wanted")

func (e *Env) readList(ctx context.Context, list File, how records.ListOptions, yield func(lookup.Row, error) bool) error {
	place := e.placeOfList(ctx, list.Name)
	r, err := e.OpenList(ctx, list)
	if err != nil {
		return err
	}
	defer r.Close()
	for l, err := range records.ReadList(list.Describe(), r, how) {
		if err != nil {
			return err
		}
		if !yield(listedRow(place, &l), nil) {
			return errStopped
		}
	}
	return nil
}

// placeOfList returns the name beside which a list's archives are looked for. Those of
// a remote directory of rows are beside it, whether or not its name has a final slash.
func (e *Env) placeOfList(ctx context.Context, name string) string {
	dir := strings.TrimRight(name, "/")
	isRoot := strings.Count(dir, "/") <= len("//")
	if store.IsLocal(name) || dir == name || isRoot {
		return name
	}
	// A server may also have a single list under such a name.
	isResult := func(mark string) bool {
		_, err := e.Store.Stat(ctx, store.Join(dir, mark))
		return err == nil
	}
	if store.IsS3(name) || isResult(rowset.ManifestName) || isResult(rowset.ExportName) {
		return dir
	}
	return name
}

func listedRow(list string, l *records.Location) lookup.Row {
	row := lookup.Row{Index: list}
	row.Capture = cdxindex.Capture{Filename: l.File, Offset: l.Offset, Length: l.Length, URL: l.URL, Digest: l.Digest, Languages: l.Languages}
	if l.IsRevisit {
		row.MediaType = records.RevisitType
	}
	if l.Original != nil {
		original := listedRow(list, l.Original)
		row.Original = &original
	}
	return row
}

// ListError marks a fault in a list as wrong usage, since a list stands for
// arguments. A server that did not deliver it is a failure like any other.
func ListError(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && !store.IsLocal(pathErr.Path) && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return account.Usage(err)
}

// hasList reports whether records are listed, and not looked up.
func (r *Request) hasList() bool { return len(r.Locations) > 0 || r.Captures != nil }

// allListed yields the Captures, and then the rows of the Locations.
func (r *Request) allListed(ctx context.Context, env *Env, how records.ListOptions) lookup.Rows {
	return func(yield func(lookup.Row, error) bool) {
		for i := range r.Captures {
			if !yield(listedRow("", &r.Captures[i]), nil) {
				return
			}
		}
		env.readLists(ctx, r.Locations, how)(yield)
	}
}

// Locate finds the files of a program's own list, as it would those of a list in the working directory.
func (e *Env) Locate(locations []records.Location) (err error) {
	locate := e.Finder.Locator()
	for i := range locations {
		locations[i], err = locate(listedRow("", &locations[i]))
		if err != nil {
			return account.Usage(err)
		}
	}
	return nil
}
