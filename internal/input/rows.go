package input

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input/filter"
	"github.com/warcmill/warcmill/internal/input/rowpage"
	"github.com/warcmill/warcmill/internal/ordered"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

// FindRows returns the columns of a job's input, or nil unless that is rows. It is for
// before the job is built, and r.Found keeps what it finds for [Request.ResolveFor].
func (r Request) FindRows(ctx context.Context, env *Env) ([]table.Column, error) {
	if len(r.Paths) == 0 && !r.OrStdin || r.Files.HasSource() || r.asksIndex() || r.hasList() {
		return nil, nil
	}
	r.takesRows = true
	set, err := r.Found.files(r.Files.Kind, func() (Set, error) { return r.findFiles(ctx, env, nil) })
	return set.Columns, err
}

// FilterColumns returns what a filter sees of rows, or nil for nil. A job that finds
// languages itself adds those.
func FilterColumns(columns []table.Column, findsLanguages bool) []filter.Column {
	if columns == nil {
		return nil
	}
	seen := append([]filter.Column{}, rowpage.ForFilter(columns)...)
	if findsLanguages {
		seen = append(seen, filter.Column{Name: "languages", Type: table.Strings.String()})
	}
	return seen
}

// CompileFilter is for rows, unless columns is nil.
func CompileFilter(spec filter.Spec, columns []filter.Column) (*filter.Filter, error) {
	if columns == nil {
		return filter.Compile(spec)
	}
	return filter.CompileForRows(spec, columns)
}

func (e *Env) rowFinder(outputs []string) rowset.Finder {
	return rowset.Finder{Store: e.Store, Stdin: e.Stdin, TmpDir: e.TmpDir, Outputs: outputs}
}

// addRows adds what package rowset makes of a name.
func (r *resolver) addRows(ctx context.Context, set *Set, name string) error {
	found, err := r.rowFinder(r.outputs).Find(ctx, name)
	if err != nil {
		return err
	}
	for _, f := range found.Files {
		set.Files = append(set.Files, FileOfRows(f))
	}
	for _, warning := range found.Warnings() {
		r.Warn(warning)
	}
	set.PassedOver += len(found.PassedOver)
	return nil
}

// FileOfRows returns a file of rows as an input. A part of a run goes by its checksum,
// which stays the same in every copy.
func FileOfRows(f rowset.File) File {
	file := File{Name: f.Name, Size: f.Size, Version: f.Version, Rows: &f}
	if f.Run != nil {
		file.Version = "crc32c:" + f.CRC32C
	}
	return file
}

// IsPart reports whether the file is a part of a run's result.
func (f File) IsPart() bool { return f.Rows != nil && f.Rows.Run != nil }

// addRowsIn is for a directory without archives. It reports whether that holds rows.
func (r *resolver) addRowsIn(ctx context.Context, set *Set, dir string, listed []store.Info) (found bool, err error) {
	isCrawlsOwn := ownedByCrawls(listed)
	if !r.takesRows || slices.ContainsFunc(listed, func(info store.Info) bool { return isCrawlsOwn(info.Name) }) {
		return false, nil
	}
	err = r.addRows(ctx, set, dir)
	if errors.Is(err, rowset.ErrNoRows) || len(listed) == 0 && errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return true, err
}

// namesRows reports whether a glob or a URL stands for rows, without a request. A
// server cannot list a directory, so the URL of one can only be that of a run.
func (r *resolver) namesRows(name string) bool {
	if store.IsHTTP(name) {
		return r.takesRows && strings.HasSuffix(name, "/") && strings.Count(name, "/") > len("//")+1
	}
	return r.takesRows && rowset.IsNamedLikeRows(name)
}

// isRemoteRows saves a request for each of thousands of files, to see that it is no archive.
func (r *resolver) isRemoteRows(name string) bool { return !store.IsLocal(name) && r.namesRows(name) }

// settleKind decides whether the files are archives or rows, and finds the columns of
// rows. A file that could be either is taken for what the others are.
func (e *Env) settleKind(ctx context.Context, set *Set) error {
	kinds, err := e.kindsOf(ctx, set.Files)
	firstRows, firstArchive := slices.Index(kinds, ofRows), slices.Index(kinds, ofArchive)
	switch {
	case err != nil, firstRows < 0:
		return err
	case firstArchive >= 0 && e.SkipUnreadable && !set.Files[firstRows].IsPart():
		// They are named as files that are no archives.
		for i := range set.Files {
			set.Files[i].Rows = nil
		}
		return nil
	case firstArchive >= 0:
		return account.Usagef("%s is an archive and %s holds rows; a job reads either archives or rows",
			set.Files[firstArchive].Describe(), set.Files[firstRows].Describe())
	}
	// Those that package rowset has found have had their warning.
	if !slices.ContainsFunc(set.Files, func(f File) bool { return f.Size != 0 || f.Stream || f.Rows != nil }) {
		e.Warn(rowset.EmptyWarning(set.Files[0].Describe()))
	}
	for i, f := range set.Files {
		if f.Rows == nil {
			set.Files[i].Rows = &rowset.File{Name: f.Name}
		}
	}
	set.Columns, err = e.columnsOf(ctx, set.Files)
	return err
}

// kindsOf waits for no pipe once there is an archive, since a pipe may stay silent
// until the files before it have been read.
func (e *Env) kindsOf(ctx context.Context, files []File) ([]contentKind, error) {
	kinds := make([]contentKind, len(files))
	err := ordered.Each(ctx, parallelReads, len(files), func(ctx context.Context, _, i int) error {
		if !files[i].Stream {
			kinds[i] = e.kindOf(ctx, &files[i])
		}
		return ctx.Err()
	})
	for i := range files {
		if files[i].Stream && err == nil && !slices.Contains(kinds, ofArchive) {
			kinds[i] = e.kindOf(ctx, &files[i])
			err = ctx.Err()
		}
	}
	return kinds, err
}

// columnsOf joins those of every run, and of the first few other files. There may be
// too many to open them all.
func (e *Env) columnsOf(ctx context.Context, files []File) ([]table.Column, error) {
	const sampleSize, mostTries = 8, 64
	var schema table.Schema
	var failure error
	sampled, tried, anyRead := 0, 0, false
	for i, f := range files {
		switch {
		case f.IsPart():
			schema.Add(&table.File{Columns: f.Rows.Run.Columns})
			for _, key := range f.Rows.Partition {
				schema.Add(&table.File{Columns: []table.Column{key.Column}})
			}
			anyRead = true
		case sampled < sampleSize && tried < mostTries:
			tried++
			rows, err := e.sample(ctx, &files[i])
			if err != nil {
				failure = cmp.Or(failure, account.InFile(f.Label(), err))
				continue
			}
			schema.Add(rows)
			sampled += min(len(rows.Columns), 1)
			anyRead = true
		}
	}
	if !anyRead || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), failure)
	}
	return append([]table.Column{}, schema.Columns()...), nil
}

// sample returns a file for its columns. A pipe stays open for its reader.
func (e *Env) sample(ctx context.Context, f *File) (*table.File, error) {
	rows, err := e.OpenRows(ctx, *f, nil)
	if f.Stream {
		f.pipe.rows = &opened{rows, err}
	}
	if err != nil {
		return nil, err
	}
	if f.Stream {
		return rows.File, nil
	}
	return rows.File, rows.Close()
}
