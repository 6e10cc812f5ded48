// Package tabletest reads warcmill's output with DuckDB and pyarrow, so that
// tests see it as users' tools do. A test is skipped where the program is absent.
package tabletest

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// DuckDB runs a query and decodes each row, as a JSON object, into a Row.
func DuckDB[Row any](t testing.TB, query string) []Row {
	t.Helper()
	const offline = "SET autoinstall_known_extensions=false; SET autoload_known_extensions=false; SET threads=1; "
	out := run(t, "duckdb", "-no-init", "-bail", "-list", "-noheader", "-c", offline+"SELECT to_json(result) FROM ("+query+") result")
	return decode[Row](t, json.NewDecoder(bytes.NewReader(out)))
}

// DuckDBSchema returns "name TYPE" for each column of a query.
func DuckDBSchema(t testing.TB, query string) (columns []string) {
	t.Helper()
	type column struct{ Name, Type string }
	for _, c := range DuckDB[column](t, "SELECT column_name AS name, column_type AS type FROM (DESCRIBE "+query+")") {
		columns = append(columns, c.Name+" "+c.Type)
	}
	return columns
}

// Quote returns s, such as a path or glob, as an SQL string.
func Quote(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

const pyarrowScript = `
import json, os, sys
import pyarrow.ipc, pyarrow.parquet
path = sys.argv[1]
if os.path.isfile(path) and open(path, "rb").read(6) == b"ARROW1":
    table = pyarrow.ipc.open_file(path).read_all()
else:
    table = pyarrow.parquet.read_table(path)
table.validate(full=True)
print(json.dumps([f"{field.name} {field.type}" for field in table.schema]))
for row in table.to_pylist():
    print(json.dumps(row, default=lambda time: time.isoformat()))
`

// PyArrow reads and validates an Arrow file, a Parquet file or a directory of
// Parquet files. It returns "name type" for each column, and decodes each row,
// as a JSON object with times in RFC 3339, into a Row.
func PyArrow[Row any](t testing.TB, path string) (columns []string, rows []Row) {
	t.Helper()
	values := json.NewDecoder(bytes.NewReader(run(t, "python-pyarrow", "-I", "-c", pyarrowScript, path)))
	if err := values.Decode(&columns); err != nil {
		t.Fatalf("the schema from pyarrow: %v", err)
	}
	return columns, decode[Row](t, values)
}

// PyArrowCount returns how many rows of a Parquet file have the text in a
// column, found with a filter that trusts the file's statistics.
func PyArrowCount(t testing.TB, path, column, text string) int {
	t.Helper()
	const script = `
import sys, pyarrow.parquet
print(pyarrow.parquet.read_table(sys.argv[1], filters=[(sys.argv[2], "=", sys.argv[3])]).num_rows)
`
	return decode[int](t, json.NewDecoder(bytes.NewReader(run(t, "python-pyarrow", "-I", "-c", script, path, column, text))))[0]
}

func run(t testing.TB, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, program), args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &stderr)
	}
	return out
}

func decode[Row any](t testing.TB, values *json.Decoder) (rows []Row) {
	t.Helper()
	for values.More() {
		var row Row
		if err := values.Decode(&row); err != nil {
			t.Fatalf("row %d: %v", len(rows)+1, err)
		}
		rows = append(rows, row)
	}
	return rows
}
