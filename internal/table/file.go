package table

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/warcmill/warcmill/internal/account"

	"github.com/warcmill/warcmill/internal/decode/unpack"
	"github.com/warcmill/warcmill/internal/store/disk"
)

// OpenOptions say what is known of a file beforehand. All may be zero.
type OpenOptions struct {
	// Format is what the file's name suggests. Its contents count for more.
	Format Format
	// Written is set if a manifest vouches that a Writer made the file in Format.
	Written *Written
	// Constants are further columns, unless the file has some of those names.
	Constants []Constant
	// Survey reads all of a text file to find its columns and types, which
	// otherwise come from its first MiB. A stream is copied to disk for that.
	Survey bool
	// AllowTable accepts the aligned table, if each cell is one whole word.
	AllowTable bool
	// TmpDir takes the copy of a stream. A Parquet or Arrow file needs one,
	// because it is read from its end.
	TmpDir string
}

// Written is what a Writer was given.
type Written struct {
	Columns  []Column
	RawCells bool
}

// A Constant is a column with the same value in every row.
type Constant struct {
	Column
	Cell
}

// File is an open file of rows. Its methods are safe for concurrent use, but
// the rows of a stream can be read only once.
type File struct {
	// Format is without the compression.
	Format Format
	// Columns is empty for text that has neither rows nor a header.
	Columns []Column

	layout    layout
	constants []Constant
	// untyped has the columns of text in which no value was seen.
	untyped map[string]bool
	closers []io.Closer
}

// A layout is a file in one format.
type layout interface {
	pieces(size int64) []Piece
	read(ctx context.Context, targets []target, o ReadOptions) (rowSource, error)
}

// A Piece is some consecutive rows of a file. The zero Piece is all of them.
type Piece struct {
	// Start and End count row groups, batches or bytes, as the format has them.
	Start int64 `json:"start,omitempty"`
	End   int64 `json:"end,omitempty"`
	// Size is about how many of the file's bytes the piece has, or 0 if that is unknown.
	Size int64 `json:"size,omitempty"`
}

// bounds returns the piece's part of so many units.
func (p Piece) bounds(units int64) (start, end int64, err error) {
	switch {
	case p.End == 0:
		return 0, units, nil
	case p.Start < 0 || p.Start > p.End || p.End > units:
		return 0, 0, errors.New("it has changed since it was divided into pieces")
	}
	return p.Start, p.End, nil
}

// Open finds a file's format and columns. The File must be closed. Like those of
// a Reader, its errors do not name the file.
func Open(ctx context.Context, src Source, o OpenOptions) (*File, error) {
	f := new(File)
	if err := f.open(ctx, src, o); err != nil {
		return nil, errors.Join(readError(err), f.Close())
	}
	if len(f.Columns) == 0 {
		return f, nil
	}
	f.Columns = slices.Clone(f.Columns)
	for _, c := range o.Constants {
		if !f.Has(c.Name) {
			f.constants = append(f.constants, c)
			f.Columns = append(f.Columns, c.Column)
		}
	}
	return f, nil
}

func (f *File) open(ctx context.Context, src Source, o OpenOptions) error {
	base, _ := o.Format.split()
	switch {
	case src.Size < 0:
	case o.Written != nil && base == Table && !o.AllowTable:
		return errAligned
	case o.Written != nil && base == Arrow:
		return f.openArrowFile(ctx, src)
	case o.Written != nil && base != Parquet && base != Table:
		f.openWrittenText(src, o)
		return nil
	case base == Parquet:
		return f.openParquet(ctx, src)
	}
	raw, err := src.Open(ctx, 0, -1)
	if err != nil {
		return err
	}
	raw = closeOnce{raw, sync.OnceValue(raw.Close)}
	if src.Size < 0 {
		f.closers = append(f.closers, raw)
	} else {
		defer raw.Close()
	}
	return f.sniff(ctx, src, raw, o)
}

type closeOnce struct {
	io.Reader
	close func() error
}

func (c closeOnce) Close() error { return c.close() }

// sniff closes raw before it reads src again, as there may be only one connection.
func (f *File) sniff(ctx context.Context, src Source, raw io.ReadCloser, o OpenOptions) error {
	in, compressed, err := decompress(raw)
	if err != nil {
		return err
	}
	start, err := in.Peek(MagicSize)
	if err != nil && !isEOF(err) {
		return err
	}
	format := FormatOfMagic(start)
	isArrowStream := strings.HasPrefix(string(start), arrowMarker)
	switch {
	case isArrowStream:
		return f.openArrowStream(src, in)
	case format == "" && (src.Size >= 0 || !o.Survey):
		return f.openText(src, in, compressed, o)
	case src.Size < 0 || compressed:
		if src, err = f.copyToDisk(in, o.TmpDir); err != nil {
			return err
		}
	default:
		raw.Close()
	}
	switch format {
	case Parquet:
		return f.openParquet(ctx, src)
	case Arrow:
		return f.openArrowFile(ctx, src)
	}
	return f.open(ctx, src, o)
}

func decompress(raw io.Reader) (in *bufio.Reader, compressed bool, err error) {
	in = bufio.NewReaderSize(raw, textBufferSize)
	start, err := in.Peek(unpack.MagicSize)
	if err != nil && !isEOF(err) {
		return nil, false, err
	}
	compressed = unpack.HasMagic(start)
	in, err = unpack.Text(in)
	return in, compressed, err
}

func (f *File) copyToDisk(in io.Reader, tmpDir string) (Source, error) {
	tmp, err := disk.NewTempFile(tmpDir)
	if err != nil {
		return Source{}, err
	}
	f.closers = append(f.closers, tmp)
	size, err := io.Copy(tmp, in)
	return sourceAt(tmp, size), err
}

// Close releases a stream and its copy.
func (f *File) Close() (err error) {
	for _, c := range f.closers {
		err = errors.Join(err, c.Close())
	}
	f.closers = nil
	return err
}

// Has reports whether the file has a column. In CSV and TSV, whose headings people
// type, one in another letter case will do.
func (f *File) Has(name string) bool { return f.index(name) >= 0 }

func (f *File) index(name string) int {
	at := columnIndex(f.Columns, name)
	if at < 0 && (f.Format == CSV || f.Format == TSV) {
		return slices.IndexFunc(f.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
	}
	return at
}

func columnIndex(columns []Column, name string) int {
	return slices.IndexFunc(columns, func(c Column) bool { return c.Name == name })
}

// Require returns an error unless the file has these columns, or is empty.
func (f *File) Require(names ...string) error {
	for _, name := range names {
		if len(f.Columns) > 0 && !f.Has(name) {
			known := columnNames(f.Columns)
			return fmt.Errorf("no column is named %q%s; its columns are %.500q", name, account.DidYouMean(name, known), strings.Join(known, ", "))
		}
	}
	return nil
}

func columnNames(columns []Column) (names []string) {
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}

// Pieces divides the file into one or more pieces of about size bytes, which depend
// on nothing else. Compressed text, CSV, TSV and Arrow streams are one piece.
func (f *File) Pieces(size int64) []Piece {
	if pieces := f.layout.pieces(max(size, 1)); len(pieces) > 0 {
		return pieces
	}
	return []Piece{{}}
}

// joinUnits makes pieces of row groups or batches with the given sizes.
func joinUnits(sizes []int64, size int64) (pieces []Piece) {
	for i, unit := range sizes {
		if len(pieces) == 0 || pieces[len(pieces)-1].Size >= size {
			pieces = append(pieces, Piece{Start: int64(i)})
		}
		last := &pieces[len(pieces)-1]
		last.End = int64(i + 1)
		last.Size += unit
	}
	return pieces
}
