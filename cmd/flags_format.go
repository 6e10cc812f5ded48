package cmd

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/rowfile"
	"github.com/warcmill/warcmill/internal/safetext"
	"github.com/warcmill/warcmill/internal/table"
)

// formatFlags say how rows are written.
type formatFlags struct {
	format   string
	rawCells bool
}

func (f *formatFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.format, "format", "", "the `FORMAT` of rows: table (default on a terminal), jsonl (default elsewhere), csv, tsv, parquet or arrow")
	flags.BoolVar(&f.rawCells, "raw-cells", false, "leave spreadsheet formulas and control characters in CSV and TSV cells")
}

// forFile returns an empty format if the file's name is to decide.
func (f *formatFlags) forFile() (format table.Format, options table.Options, err error) {
	if f.format != "" {
		format, err = table.ParseFormat(f.format)
	}
	return format, table.Options{RawCells: f.rawCells}, usage(err)
}

// forOutput is for a command whose -o is one file, or else standard output.
func (f *formatFlags) forOutput(a *app, output string) (table.Format, table.Options, error) {
	if isStdout(output) {
		return f.forStdout(a)
	}
	given, options, err := f.forFile()
	if err != nil {
		return "", options, err
	}
	named, _ := table.FormatOfName(output)
	format, err := rowfile.Format(output, named, given)
	return cmp.Or(format, table.JSONL), options, usage(err)
}

func (f *formatFlags) forStdout(a *app) (table.Format, table.Options, error) {
	format, options, err := f.forFile()
	switch options.Width = a.width; {
	case format == "" && a.width > 0:
		format = table.Table
	case format == "":
		format = table.JSONL
	case format.IsBinary() && a.width > 0:
		err = usage(fmt.Errorf("%s is not for a terminal; use -o or a pipe", format))
	}
	if options.RawCells && a.width > 0 && (format == table.CSV || format == table.TSV) {
		err = usage(errors.New("--raw-cells would let crawled text control the terminal; use -o or a pipe"))
	}
	return format, options, err
}

// print writes the rows that fill makes to standard output.
func (f *formatFlags) print(a *app, columns []table.Column, fill func(table.Writer) error) error {
	format, options, err := f.forStdout(a)
	if err != nil {
		return err
	}
	w, err := table.NewWriter(a.stdout, format, columns, options)
	if err != nil {
		return err
	}
	err = fill(w)
	if err != nil && !errors.Is(err, errDamaged) && format.IsBinary() {
		return err // a trailer would make it look whole
	}
	if closeErr := w.Close(); closeErr != nil {
		return closeErr
	}
	return err
}

func textCell(s string) table.Cell { return table.Cell{Text: []byte(s)} }

func appendLine(dst []byte, text string) []byte { return append(safetext.AppendLine(dst, text), '\n') }
