// Package rowfile reads the format of rows from the name of an output.
package rowfile

import (
	"fmt"
	"regexp"

	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
)

// Only these count, since a directory may well be called example.com or out.v2.
var foreignEnding = regexp.MustCompile(`(?i)\.(json|xlsx?|ods|xml|html?|ya?ml|db|sqlite3?|duckdb|sql|feather|ipc|pq|orc|avro|warc|wat|wet|gz|zstd?|bz2|xz|zip|tar|tgz)$`)

// CheckEnding refuses a name that promises a kind of file which rows are not
// written as. It is for names that end like no format.
func CheckEnding(name string) error {
	if ending := foreignEnding.FindString(name); ending != "" {
		return fmt.Errorf("cannot write rows as %s: end the name in .jsonl, .csv, .tsv, .parquet, .arrow or .txt (the first three may add .gz or .zst)", store.Redact(name))
	}
	return nil
}

// Format returns the format of a file that ends like named, given a --format.
// Either may be empty, and so is the result if both are.
func Format(name string, named, given table.Format) (table.Format, error) {
	switch {
	case named == "" && given == "":
		return "", CheckEnding(name)
	case named == "", named == table.Table && given != "": // any text can be a .txt
		return given, nil
	case given != "" && given != named && given+".gz" != named && given+".zst" != named:
		return "", fmt.Errorf("--format is %s, but the name %s ends like %s", given, store.Redact(name), named)
	}
	return named, nil
}
