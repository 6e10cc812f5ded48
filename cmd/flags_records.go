package cmd

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/console"
	"github.com/warcmill/warcmill/internal/fetch"
	"github.com/warcmill/warcmill/internal/filter"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/lookup"
)

// recordFlags select single records, through an index or from lists.
type recordFlags struct {
	index     indexFlags
	locations []string
}

func (f *recordFlags) registerLocations(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.locations, "locations", nil, "take the records listed in this `FILE`, or - for standard input: rows with file, offset and length, CDX(J) or Athena's CSV")
}

func (f *recordFlags) isSet() bool { return f.index.isSet() || len(f.locations) > 0 }

// recordSearch is one use of recordFlags.
type recordSearch struct {
	*recordFlags
	opener   *input.Opener
	finder   *lookup.Finder
	patterns []string
	filters  filter.Spec
	// forPages says that the filters also apply to the pages, so that whatever a
	// row does not tell can wait until then.
	forPages bool
	quiet    bool
}

// selectRecords returns all the records that are asked for, or an error.
func (a *app) selectRecords(ctx context.Context, s recordSearch) (*fetch.Selection, error) {
	find := s.lookUp
	if len(s.locations) > 0 {
		find = s.readLists
	}
	rows, err := find(ctx)
	if err != nil {
		return nil, err
	}
	var found atomic.Int64
	if !s.quiet {
		defer a.console.Track(func() console.Progress {
			return console.Progress{Activity: "selecting", Detail: console.Count(found.Load(), "record")}
		})()
	}
	selection, err := fetch.Select(s.describe(), s.locate(rows, &found))
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case lookup.IsHole(err):
		return nil, fmt.Errorf("the lookup is incomplete, so no record was read: %w", err)
	case lookup.IsBadLine(err):
		return nil, fmt.Errorf("%w; to go on without damaged lines, give the rows of 'warcmill query' to --locations", err)
	case len(s.locations) > 0, errors.Is(err, fetch.ErrTooMany):
		return selection, usage(err)
	}
	return selection, err
}

func (s *recordSearch) lookUp(ctx context.Context) (lookup.Rows, error) {
	q, later := s.index.given, filter.Spec{}
	early := s.filters
	// These choose among rows, so every filter must have had its say by then.
	narrows := q.Latest || q.Closest != "" || q.Unique || q.Limit > 0
	if compiled, err := filter.Compile(early); err == nil && s.forPages && !narrows {
		unlisted := []string{"header", "ip", "type"}
		if len(q.Indexes) > 0 { // which has languages only if the crawler noted them
			unlisted = append(unlisted, "language", "languages")
			later.Languages, early.Languages = early.Languages, nil
		}
		if slices.ContainsFunc(unlisted, compiled.Mentions) {
			early.Where = ""
		}
	}
	q, err := s.index.query(ctx, s.opener, s.patterns, early)
	if err != nil {
		return nil, err
	}
	rows, err := s.finder.Find(ctx, q)
	if err != nil {
		return nil, err
	}
	return s.prefiltered(rows, later)
}

func (s *recordSearch) readLists(ctx context.Context) (lookup.Rows, error) {
	if s.index.isSet() || s.index.given.Crawl != "" || len(s.patterns) > 0 {
		return nil, usage(errors.New("--locations takes the place of an index: give it without a pattern, --crawl or other index flags"))
	}
	rows := func(yield func(lookup.Row, error) bool) {
		for _, name := range s.locations {
			if !s.readList(ctx, input.File{Name: name, Stream: true}, yield) {
				return
			}
		}
	}
	return s.prefiltered(rows, filter.Spec{Domains: s.filters.Domains, Languages: s.filters.Languages})
}

func (s *recordSearch) readList(ctx context.Context, list input.File, yield func(lookup.Row, error) bool) bool {
	r, err := s.opener.Open(ctx, list)
	if err != nil {
		return yield(lookup.Row{}, fmt.Errorf("--locations: %w", err))
	}
	defer r.Close()
	for l, err := range fetch.ReadList(list.Label(), r, s.opener.TmpDir) {
		if err != nil {
			err = fmt.Errorf("--locations: %w", err)
		}
		c := cdxindex.Capture{Filename: l.File, Offset: l.Offset, Length: l.Length, URL: l.URL, Digest: l.Digest, Languages: l.Languages}
		if !yield(lookup.Row{Capture: c, Index: list.Name}, err) {
			return false
		}
	}
	return true
}

var errNoLanguages = errors.New("--lang: a record does not hold its language, and the list has no column named languages")

// prefiltered saves the requests for rows whose URL or languages fail a filter.
// A row without languages passes only if its page will be judged.
func (s *recordSearch) prefiltered(rows lookup.Rows, spec filter.Spec) (lookup.Rows, error) {
	domains, domainErr := filter.Compile(filter.Spec{Domains: spec.Domains})
	languages, languageErr := filter.Compile(filter.Spec{Languages: spec.Languages})
	if err := errors.Join(domainErr, languageErr); err != nil || spec.IsZero() {
		return rows, usage(err)
	}
	inDomain, inLanguage := lookup.Judge(domains, false), lookup.Judge(languages, false)
	return func(yield func(lookup.Row, error) bool) {
		unjudged := !s.forPages && len(spec.Languages) > 0
		for row, err := range rows {
			keep := true
			unjudged = unjudged && row.Languages == ""
			if err == nil && strings.Contains(row.URL, "://") {
				keep, err = inDomain(&row.Capture)
			}
			if err == nil && keep && (row.Languages != "" || !s.forPages) {
				keep, err = inLanguage(&row.Capture)
			}
			if (keep || err != nil) && !yield(row, err) {
				return
			}
		}
		if unjudged {
			yield(lookup.Row{}, errNoLanguages)
		}
	}, nil
}

func (s *recordSearch) locate(rows lookup.Rows, found *atomic.Int64) iter.Seq2[fetch.Location, error] {
	files := map[[2]string]string{}
	return func(yield func(fetch.Location, error) bool) {
		for row, err := range rows {
			file, known := files[[2]string{row.Index, row.Filename}]
			if err == nil && !known {
				file, err = s.finder.Locate(row)
				files[[2]string{row.Index, strings.Clone(row.Filename)}] = file
			}
			if found.Add(1); !yield(fetch.LocationOf(&row.Capture, file), err) {
				return
			}
		}
	}
}

// describe spells the flags, for a message about a selection that has changed.
func (s *recordSearch) describe() string {
	const most = 3
	var words []string
	add := func(flag string, values ...string) {
		for _, value := range values[:min(len(values), most)] {
			if value != "" {
				words = append(words, fmt.Sprintf("%s %.80s", flag, input.File{Name: value}.Label()))
			}
		}
		if len(values) > most {
			words = append(words, "...")
		}
	}
	q := s.index.given
	add("--locations", s.locations...)
	add("--crawl", q.Crawl)
	add("--index", q.Indexes...)
	add("--url", slices.Concat(s.patterns, q.Patterns)...)
	add("--urls", s.index.lists...)
	add("--match", q.Match)
	add("--closest", q.Closest)
	if q.Limit > 0 {
		add("--limit", fmt.Sprint(q.Limit))
	}
	if q.Latest {
		words = append(words, "--latest")
	}
	if q.Unique {
		words = append(words, "--unique")
	}
	return strings.Join(words, " ")
}

// dryRunRecords prints the records as rows that --locations reads, and says how
// much there is to read.
func (a *app) dryRunRecords(selection *fetch.Selection) error {
	if err := selection.WriteList(a.stdout); err != nil {
		return err
	}
	var files, unknown int64
	for locations := range selection.ByFile() {
		files++
		for _, l := range locations {
			if l.Length == 0 {
				unknown++
			}
		}
	}
	size := console.Bytes(fetch.Bytes(selection.Locations))
	if unknown > 0 {
		size += " without " + console.Count(unknown, "record") + " of unknown size"
	}
	a.console.Line(fmt.Sprintf("%s in %s, %s, %s", console.Count(int64(len(selection.Locations)), "record"),
		console.Count(files, "file"), size, console.Count(selection.Requests(), "request")))
	return nil
}
