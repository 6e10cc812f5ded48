package table

import (
	"fmt"
	"slices"
	"strings"
)

// Format names a way of writing rows. A compressed format is one of JSONL, CSV
// and TSV followed by ".gz" or ".zst".
type Format string

// The formats without outer compression.
const (
	Table   Format = "table"
	JSONL   Format = "jsonl"
	CSV     Format = "csv"
	TSV     Format = "tsv"
	Parquet Format = "parquet"
	Arrow   Format = "arrow"
)

// Formats lists every format.
func Formats() []Format {
	return []Format{
		Table, JSONL, CSV, TSV, Parquet, Arrow,
		"jsonl.gz", "jsonl.zst", "csv.gz", "csv.zst", "tsv.gz", "tsv.zst",
	}
}

// ParseFormat returns the format that s names, in any letter case.
func ParseFormat(s string) (Format, error) {
	name := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(s)), ".")
	if rest, ok := strings.CutPrefix(name, "ndjson"); ok {
		name = string(JSONL) + rest
	}
	if slices.Contains(Formats(), Format(name)) {
		return Format(name), nil
	}
	return "", fmt.Errorf("unknown format %q: use table, jsonl, csv, tsv, parquet or arrow (jsonl, csv and tsv may end in .gz or .zst)", s)
}

// FormatOfName returns the format that a file's name ends like, in any letter
// case. A name that ends in ".txt" is a table.
func FormatOfName(path string) (Format, bool) {
	name := strings.ToLower(path)
	for _, f := range Formats() {
		ext := "." + f.Extension()
		if strings.HasSuffix(name, ext) || strings.HasSuffix(name, strings.Replace(ext, "jsonl", "ndjson", 1)) {
			return f, true
		}
	}
	return "", false
}

// Extension returns the ending of the format's file names, without the dot.
func (f Format) Extension() string {
	if f == Table {
		return "txt"
	}
	return string(f)
}

// IsBinary reports whether the output is unfit for a terminal: Parquet, Arrow
// and the compressed formats.
func (f Format) IsBinary() bool {
	_, compression := f.split()
	return f == Parquet || f == Arrow || compression != ""
}

// IsPlainLines reports whether the output for some rows can follow that for others as it is.
func (f Format) IsPlainLines() bool { return f == JSONL || f == CSV || f == TSV }

// Uncompressed returns the format without its outer compression.
func (f Format) Uncompressed() Format {
	base, _ := f.split()
	return base
}

func (f Format) split() (base Format, compression string) {
	name, compression, _ := strings.Cut(string(f), ".")
	return Format(name), compression
}
