package input

import (
	"cmp"
	"context"
	"os"
	"slices"

	"golang.org/x/term"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input/commoncrawl"
	"github.com/warcmill/warcmill/internal/input/filter"
	"github.com/warcmill/warcmill/internal/input/lookup"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/input/sitelist"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/page"
)

// Request says what is read: whole files, or the single records that an index or
// a list names. The command line and package mapreduce both fill one in.
type Request struct {
	// Paths are files, directories, globs, URLs, listings or [Stdin].
	Paths []string
	// Files picks Common Crawl's files, or narrows Paths. Its Crawl is also the
	// one that Query searches.
	Files commoncrawl.FileSpec
	// Query has its Crawl and Filter set from here. URLLists name files of more
	// patterns for it.
	Query    lookup.Query
	URLLists []string
	// Locations name lists of records, in place of a Query.
	Locations []string
	// Captures, unless nil, are such a list in memory.
	Captures []records.Location
	// Filter may have files among its Domains, ExcludeDomains and ExcludeURLs.
	Filter filter.Spec
	// Outputs are left out of directories and globs, so that a command finds the
	// same inputs when it is repeated.
	Outputs []string
	// OrStdin reads standard input if nothing is named and it is no terminal.
	OrStdin bool
	// Found, if set, is shared with the requests of other jobs in the same command.
	Found *Found

	// sites, if set, is in place of the Query's patterns.
	sites *sitelist.List
	// need is what the job reads of a page.
	need page.Need
	// takesRows says that the input may be rows, and columns are what the filter sees of them.
	takesRows bool
	columns   []filter.Column
}

// JobNeeds is what a Request must know of the job that will read its input.
type JobNeeds struct {
	Name string
	// Records says that it reads raw records, and not pages with Need.
	Records bool
	Need    page.Need
	// Kind is the kind of Common Crawl's files that it reads, if it has its own.
	Kind string
	// FindsLanguages says that no index or list knows the languages that it judges by.
	FindsLanguages bool
	// Columns are what FindRows has returned.
	Columns []table.Column
}

// Set is what a Request comes to.
type Set struct {
	Files []File
	// Filter is for the reader to apply. It is nil if it would keep everything.
	Filter *filter.Filter
	// Selection is nil unless single records are read. It may be empty.
	Selection *records.Selection
	// Crawl is nil unless Common Crawl's listings gave the files.
	Crawl *commoncrawl.FileList
	// Columns is nil unless the files hold rows.
	Columns []table.Column
	// PassedOver counts the files in directories that are not read.
	PassedOver int
	// Unsampled is the number of files there would be without a sample.
	Unsampled int
}

// Names returns the names of files.
func Names(files []File) []string {
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.Name
	}
	return names
}

// FirstMissing returns the error of the first file that was not found, or nil.
func FirstMissing(files []File) error {
	for _, f := range files {
		if f.Err != nil {
			return f.Err
		}
	}
	return nil
}

// Resolve finds whole files, for a command that is no job. A single file that is
// missing is no error here: it is in the Set, with its Err.
func (r Request) Resolve(ctx context.Context, env *Env) (Set, error) {
	compiled, err := r.loadFilter(ctx, env)
	if err != nil {
		return Set{}, err
	}
	set, err := r.findFiles(ctx, env, compiled)
	return set, cmp.Or(err, checkCrawls(compiled, set.Files))
}

func checkCrawls(f *filter.Filter, files []File) error {
	for _, file := range files {
		if err := f.CheckCrawl(file.Label()); err != nil {
			return err
		}
	}
	return nil
}

// ResolveFor finds the input of a job: single records if any are asked for, and
// else whole files, of the smallest kind that serves it.
func (r Request) ResolveFor(ctx context.Context, env *Env, job JobNeeds) (Set, error) {
	r.columns = FilterColumns(job.Columns, job.FindsLanguages)
	compiled, err := r.loadFilter(ctx, env)
	if err != nil {
		return Set{}, err
	}
	byRecords := r.asksIndex() || r.hasList()
	forReader := compiled
	if job.Records && byRecords {
		// A raw record holds no language, so the rows alone decide that.
		spec := r.Filter
		spec.Languages = nil
		forReader, _ = filter.Compile(spec) // The whole of it has compiled.
	}
	job.Need |= forReader.Need()
	if job.Records && job.Need&page.Language != 0 {
		return Set{}, account.Usagef("%s reads single records, and a language belongs to a whole capture; use \"warcmill filter\" first", job.Name)
	}
	if !byRecords {
		r.chooseKind(env, job)
		set, err := r.Found.files(r.Files.Kind, func() (Set, error) { return r.findFiles(ctx, env, nil) })
		set.Filter = compiled
		return set, cmp.Or(err, checkCrawls(compiled, set.Files))
	}
	if err := r.checkNoFiles(); err != nil {
		return Set{}, err
	}
	r.need = job.Need
	if job.FindsLanguages {
		_, compiled = compiled.SplitLanguage()
		r.Filter = compiled.Spec()
	}
	selection, err := r.Found.selection(ctx, env, &r, job, func(env *Env) (*records.Selection, error) { return r.selectRecords(ctx, env, compiled, !job.Records) })
	if err != nil {
		return Set{}, err
	}
	files := env.FilesOf(ctx, selection)
	return Set{Files: files, Filter: forReader, Selection: selection}, checkCrawls(forReader, files)
}

// loadFilter reads the files among the domains and URLs, and compiles the filter.
func (r *Request) loadFilter(ctx context.Context, env *Env) (*filter.Filter, error) {
	domains, err := env.ReadDomains(ctx, r.Filter.Domains)
	if err != nil {
		return nil, ListError(account.Errorf("{domain}: %w", err))
	}
	env.warnOfNegation(domains)
	excluded, err := env.ReadDomains(ctx, r.Filter.ExcludeDomains)
	if err != nil {
		return nil, ListError(account.Errorf("{exclude-domain}: %w", err))
	}
	urls, err := env.readURLs(ctx, r.Filter.ExcludeURLs)
	if err != nil {
		return nil, ListError(account.Errorf("{exclude-url}: %w", err))
	}
	r.Filter.Domains = r.Filter.Hold(domains)
	r.Filter.ExcludeDomains = r.Filter.Hold(excluded)
	r.Filter.ExcludeURLs = r.Filter.Hold(urls)
	compiled, err := CompileFilter(r.Filter, r.columns)
	return compiled, account.Usage(err)
}

// chooseKind picks the smallest kind of a crawl's files that serves the job, and
// says what reading that in place of WARC costs.
func (r *Request) chooseKind(env *Env, job JobNeeds) {
	files := &r.Files
	if files.Crawl == "" {
		return
	}
	if len(r.Filter.Domains) > 0 && files.Segments+files.Sample == "" && files.MaxFiles == 0 {
		env.Advise(account.Errorf("{domain} reads every file of the crawl; add {via} zipnum to read only those domains' records, through the index"))
	}
	switch {
	case files.Kind != "":
	case job.Kind != "":
		files.Kind = job.Kind
		env.Advise(account.Errorf("reading %s files", job.Kind))
	case !job.Records && job.Need&page.Text != 0 && page.WET.Serves(job.Need):
		files.Kind = string(commoncrawl.WET)
		env.Advise(account.Errorf("reading WET files, which hold only the text of HTML pages, as Common Crawl extracted it; {kind} warc reads whole pages"))
	case !job.Records && page.WAT.Serves(job.Need):
		files.Kind = string(commoncrawl.WAT)
		env.Advise(account.Errorf("reading WAT files, which hold headers and links, and cut anchor text at 128 characters; {kind} warc reads whole pages"))
	default:
		files.Kind = string(commoncrawl.WARC)
		env.Advise(account.Errorf("reading WARC files"))
	}
}

func (r *Request) findFiles(ctx context.Context, env *Env, compiled *filter.Filter) (Set, error) {
	if err := r.Files.Validate(); err != nil {
		return Set{}, account.Usage(err)
	}
	switch {
	case r.Files.HasSource() && len(r.Paths) > 0:
		return Set{}, account.Usagef("give either INPUT or {crawl} or {news}, not both; a list of sites goes after {urls}, or for contacts after {by-row}")
	case r.Files.HasSource():
		crawl, err := env.Crawls.Resolve(ctx, r.Files)
		if err != nil {
			return Set{}, err
		}
		return Set{Files: env.listed(ctx, crawl.Files), Filter: compiled, Crawl: crawl, Unsampled: crawl.Total}, nil
	case len(r.Paths) > 0:
	case !r.OrStdin:
		return Set{}, account.Usagef("no input is given")
	case env.stdinIsPiped():
		r.Paths = []string{Stdin}
	default:
		return Set{}, account.Usagef("no input: name files, - for standard input, or {crawl}")
	}
	set := Set{Filter: compiled}
	if err := (&resolver{env, r.Outputs, r.takesRows}).addAll(ctx, &set, r.Paths); err != nil {
		return Set{}, err
	}
	if err := set.narrow(r.Files); err != nil || !r.takesRows {
		return set, err
	}
	err := env.settleKind(ctx, &set)
	return set, err
}

func (s *Set) narrow(selection commoncrawl.FileSpec) error {
	picked, total, err := selection.Narrow(Names(s.Files))
	s.Unsampled = total
	s.Files = slices.DeleteFunc(s.Files, func(f File) bool {
		keep := len(picked) > 0 && picked[0] == f.Name
		if keep {
			picked = picked[1:]
		}
		return !keep
	})
	return err
}

func (e *Env) stdinIsPiped() bool {
	file, ok := e.Stdin.(*os.File)
	if !ok {
		return e.Stdin != nil
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0 && !term.IsTerminal(int(file.Fd()))
}
