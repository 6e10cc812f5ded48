package rank

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"

	"github.com/warcmill/warcmill/internal/decode/unpack"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/userlist"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table"
)

var edgeColumns = []table.Column{{Name: "from"}, {Name: "to"}, {Name: "count", Type: table.Int}}

// A Visitor is given each edge. The names are valid only during the call.
// An edge without a count has -1.
type Visitor func(from, to []byte, count int64) error

// Edges is a result of hostgraph: a run directory or a single file.
type Edges struct {
	Files []input.File
	// Manifest is nil for a single file.
	Manifest *rundir.Manifest

	open   func(ctx context.Context, file int) (io.ReadCloser, error)
	tmpDir string
}

// FindEdges returns the result at name. A run that is not complete is an error.
func FindEdges(ctx context.Context, env *input.Env, name string) (*Edges, error) {
	e := &Edges{Files: []input.File{{Name: name}}, tmpDir: env.TmpDir}
	e.open = func(ctx context.Context, _ int) (io.ReadCloser, error) { return env.Open(ctx, e.Files[0]) }
	if name == input.Stdin {
		return e, nil
	}
	info, statErr := env.Store.Stat(ctx, name)
	if statErr == nil && !info.IsDir {
		return e, nil
	}
	run, err := rundir.OpenResult(ctx, env.Store, name)
	switch {
	case errors.Is(err, rundir.ErrNoRun) && statErr != nil:
		return nil, statErr
	case errors.Is(err, rundir.ErrNoRun):
		return nil, fmt.Errorf("%w; make one with 'warcmill run hostgraph', or name a file", err)
	case err != nil:
		return nil, err
	}
	for _, want := range edgeColumns {
		if !slices.ContainsFunc(run.Columns, func(c rundir.Column) bool { return c.Name == want.Name }) {
			return nil, fmt.Errorf("%s is a result of %s, not of hostgraph: it has no column %q", store.Redact(name), run.Job, want.Name)
		}
	}
	e = &Edges{Manifest: run.Manifest, tmpDir: env.TmpDir}
	e.open = func(ctx context.Context, i int) (io.ReadCloser, error) { return run.Open(ctx, run.Parts[i]) }
	for _, part := range run.Parts {
		e.Files = append(e.Files, input.File{Name: store.Join(name, part.Name)})
	}
	return e, nil
}

// Read visits every edge.
func (e *Edges) Read(ctx context.Context, visit Visitor) error {
	for i, f := range e.Files {
		src, err := e.open(ctx, i)
		if err != nil {
			return err
		}
		err = readEdges(src, e.tmpDir, visit)
		src.Close()
		if err != nil {
			return fmt.Errorf("%s: %w", f.Describe(), err)
		}
	}
	return nil
}

// uneditedStart matches the start of a file as hostgraph writes it.
var uneditedStart = regexp.MustCompile(`^(PAR1|ARROW1|from,to,count\n|from\tto\tcount\n|from  +to +count[ \r]*\n|\{"from":"[^"\\]*","to":"[^"\\]*","count":\d+\}\n)`)

func readEdges(src io.Reader, tmpDir string, visit Visitor) error {
	in, err := unpack.Text(src)
	if err != nil {
		return err
	}
	start, err := in.Peek(4 << 10)
	switch {
	case err != nil && err != io.EOF: //nolint:errorlint // a wrapped EOF is a fault
		return err
	case bytes.HasPrefix(start, []byte("WARC/")):
		return errors.New("it is an archive; make a graph of it with 'warcmill run hostgraph'")
	case !uneditedStart.Match(start):
		return readList(in, 0, visit)
	}
	rows, err := table.NewReader(in, edgeColumns, table.ReadOptions{TmpDir: tmpDir})
	if err != nil {
		return err
	}
	defer rows.Close()
	return readRows(rows, visit)
}

// readRows is fast for as long as the rows are as hostgraph writes them. The
// rest of a file that was edited or saved again is read like any list.
func readRows(rows table.Reader, visit Visitor) error {
	text, isText := rows.(*table.TextReader)
	editable := isText && text.Format != table.Table
	for {
		row, err := rows.Read()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			return nil
		}
		if editable && isEdited(text, row, err) {
			rest, skipped := text.Rest()
			return readList(rest, skipped, visit)
		}
		if err != nil {
			return err
		}
		if row[0].Null || row[1].Null || row[2].Null {
			return errors.New("it needs the columns of hostgraph, from, to and count, with no nulls")
		}
		if err := visit(row[0].Text, row[1].Text, row[2].Int); err != nil {
			return err
		}
	}
}

func isEdited(text *table.TextReader, row []table.Cell, err error) bool {
	if err != nil {
		_, badLine := errors.AsType[*table.LineError](err)
		return badLine
	}
	return text.Escaped || !isPlainHost(row[0].Text) || !isPlainHost(row[1].Text) || row[2].Null || row[2].Int < 0
}

func isPlainHost(name []byte) bool {
	for _, c := range name {
		if !isHostByte[c] {
			return false
		}
	}
	return len(name) > 0
}

var isHostByte = func() (set [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyz0123456789.-_:" {
		set[c] = true
	}
	return set
}()

var listColumns = []userlist.Column{
	{Name: "from", Aliases: []string{"source"}, Clean: userlist.DomainColumn().Clean},
	{Name: "to", Aliases: []string{"target"}, Clean: userlist.DomainColumn().Clean},
	{Name: "count", Clean: userlist.WholeNumber, Optional: true},
}

// readList reads a file from which so many lines of rows were left out.
func readList(in io.Reader, skipped int, visit Visitor) error {
	for row, err := range userlist.Rows("", in, listColumns...) {
		fault, isFault := errors.AsType[*userlist.Error](err)
		switch {
		case isFault && fault.Line > 0:
			return fmt.Errorf("line %d: %w", skipped+fault.Line, fault.Err)
		case isFault:
			return fault.Err
		case err != nil:
			return err
		}
		count, err := strconv.ParseInt(cmp.Or(row.Cells[2], "-1"), 10, 64)
		if err != nil {
			return err
		}
		if err := visit([]byte(row.Cells[0]), []byte(row.Cells[1]), count); err != nil {
			return err
		}
	}
	return nil
}
