// Package rowset finds ROWS, the files of rows that a user names: complete run
// directories, files, globs, the directories of other tools, and standard input.
// docs/reference/formats.md states the rules.
package rowset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/ordered"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
)

// ErrNoRows says that a directory holds neither a run nor a file of rows.
var ErrNoRows = errors.New("holds no run, and no JSONL, CSV, TSV, Parquet or Arrow file")

// Finder finds and opens files of rows.
type Finder struct {
	Store store.Store
	// Stdin may be nil.
	Stdin  io.Reader
	TmpDir string
	// Outputs are passed over in directories and globs.
	Outputs []string
	// Survey and AllowTable are those of [table.OpenOptions].
	Survey, AllowTable bool
}

// Set is what some names stand for.
type Set struct {
	// Files are in the order of the names, and then of their own.
	Files []File
	Runs  []*Run
	// PassedOver names the files in directories that are neither rows nor markers.
	PassedOver []string
}

// File is one file of rows. A change to it changes Size, Version or CRC32C.
type File struct {
	Name string
	// Size is -1 for a stream, which can be opened only once.
	Size int64
	// Version is an ETag or a modification time. It is empty for a part of a run.
	Version string
	// CRC32C and Rows are those of a part, from the manifest of its Run.
	CRC32C string
	Rows   int64
	Run    *Run
	// Partition has the columns that Hive's key=value directories give the file.
	Partition []table.Constant

	// written is the ETag with which a part in S3 was published.
	written string
}

// Describe returns what messages call the file.
func (f File) Describe() string { return account.Describe(store.Redact(f.Name)) }

// Fault puts the file's name in an error of reading it, unless that is nil.
func (f File) Fault(err error) error { return account.InFile(store.Redact(f.Name), err) }

// Names returns those of the files.
func (s *Set) Names() (names []string) {
	for _, f := range s.Files {
		names = append(names, f.Name)
	}
	return names
}

// Warnings say why the set's rows may be fewer than the user expects.
func (s *Set) Warnings() (warnings []error) {
	for _, run := range s.Runs {
		name := store.Redact(run.Path)
		switch {
		case run.Lacks:
			warnings = append(warnings, fmt.Errorf("the run that made %s passed over damaged or unreadable input; its manifest says where", name))
		case run.InputLacks:
			warnings = append(warnings, fmt.Errorf("%s was made from the rows of a run that passed over damaged or unreadable input", name))
		}
		switch {
		case run.Limited:
			warnings = append(warnings, account.Errorf("%s has only the first rows of a result, since it was made with {limit}", name))
		case run.InputLimited:
			warnings = append(warnings, account.Errorf("%s was made from only the first rows of a result, which had a {limit}", name))
		}
	}
	if len(s.Runs) == 0 && len(s.Files) > 0 && !slices.ContainsFunc(s.Files, func(f File) bool { return f.Size != 0 }) {
		warnings = append(warnings, EmptyWarning(s.Files[0].Describe()))
	}
	if n := len(s.PassedOver); n > 0 {
		warnings = append(warnings, fmt.Errorf("passed over %s not named like rows, such as %s", account.Count(int64(n), "file"), store.Redact(s.PassedOver[0])))
	}
	return warnings
}

// EmptyWarning is for input without a single byte, which is also what a failed command leaves.
func EmptyWarning(name string) error {
	return fmt.Errorf("%s is empty; see whether the command that made it failed", name)
}

// Find reads listings and manifests, but no rows. Each name must stand for something,
// and no file may come twice.
func (f Finder) Find(ctx context.Context, names ...string) (*Set, error) {
	s := &search{Finder: f}
	for _, name := range names {
		if err := s.add(ctx, name); err != nil {
			return nil, err
		}
	}
	seen := map[string]bool{}
	for _, file := range s.Files {
		key := store.Abs(file.Name)
		if seen[key] {
			return nil, account.Usagef("%s is named twice, so its rows would count twice", file.Describe())
		}
		seen[key] = true
	}
	typePartitions(s.Files)
	return &s.Set, nil
}

// Columns returns the union of the files' columns, with types to which every file's
// values convert. It opens all but the parts of runs, so none may be a stream; the
// columns of a stream are those of its open [table.File].
func (f Finder) Columns(ctx context.Context, files []File) ([]table.Column, error) {
	const parallelOpens, batchSize = 8, 64
	var schema table.Schema
	for batch := range slices.Chunk(files, batchSize) {
		schemas := make([]table.Schema, len(batch))
		err := ordered.Each(ctx, parallelOpens, len(batch), func(ctx context.Context, _, i int) error {
			return f.addColumns(ctx, &schemas[i], batch[i])
		})
		if err != nil {
			return nil, err
		}
		for i := range schemas {
			schema.Merge(&schemas[i])
		}
	}
	return schema.Columns(), nil
}

func (f Finder) addColumns(ctx context.Context, schema *table.Schema, file File) error {
	switch {
	case file.Size < 0:
		return account.Usagef("%s can be read only once, so it cannot be joined with other rows; save it as a file", file.Describe())
	case file.Run != nil:
		columns := slices.Clone(file.Run.Columns)
		for _, c := range file.Partition {
			if !slices.ContainsFunc(columns, func(other table.Column) bool { return other.Name == c.Name }) {
				columns = append(columns, c.Column)
			}
		}
		schema.Add(&table.File{Columns: columns})
		return nil
	}
	rows, err := f.Open(ctx, file)
	if err != nil {
		return err
	}
	schema.Add(rows)
	return rows.Close()
}
