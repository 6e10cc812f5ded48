package rank

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"github.com/warcmill/warcmill/internal/decode/unpack"
	"github.com/warcmill/warcmill/internal/input/userlist"
	"github.com/warcmill/warcmill/internal/table"
)

var edgeColumns = []table.Column{{Name: "from"}, {Name: "to"}, {Name: "count", Type: table.Int}}

// uneditedStart matches the start of a file as hostgraph writes it.
var uneditedStart = regexp.MustCompile(`^(from,to,count\n|from\tto\tcount\n|from  +to +count[ \r]*\n|\{"from":"[^"\\]*","to":"[^"\\]*","count":\d+\}\n)`)

// errEmpty may mean a graph without edges, but far more often a failed copy or pipe.
var errEmpty = errors.New("it is empty, so there is nothing to rank; see whether the command that made it failed")

// read adds the edges of one file.
func (g *Graph) read(ctx context.Context, src io.Reader) error {
	in, err := unpack.Text(src)
	if err != nil {
		return err
	}
	start, err := in.Peek(4 << 10)
	switch {
	case err != nil && err != io.EOF: //nolint:errorlint // a wrapped EOF is a fault
		return err
	case len(bytes.TrimSpace(start)) == 0 && err != nil:
		return errEmpty
	case bytes.HasPrefix(start, []byte("WARC/")):
		return errors.New("it is an archive; make a graph of it with 'warcmill run hostgraph'")
	case !uneditedStart.Match(start) && table.FormatOfMagic(start) == "":
		return g.readList(ctx, in, 0)
	}
	file, err := table.Open(ctx, table.Stream(in), table.OpenOptions{AllowTable: true, TmpDir: g.options.TmpDir})
	if err != nil {
		return err
	}
	defer file.Close()
	return g.readRows(ctx, file, file.Format == table.JSONL || file.Format == table.CSV || file.Format == table.TSV)
}

// errEdited means that a row is not as hostgraph writes them.
var errEdited = errors.New("the row was edited")

// readRows is fast for as long as the rows are as hostgraph writes them. The
// rest of an editable file that was edited or saved again is read like any list.
func (g *Graph) readRows(ctx context.Context, file *table.File, editable bool) error {
	if err := file.Require("from", "to"); err != nil {
		return err
	}
	rows, err := file.Read(ctx, edgeColumns, table.ReadOptions{})
	if err != nil {
		return err
	}
	defer rows.Close()
	g.names.plainOnly = editable
	g.hasText = g.hasText || editable
	hasCounts := file.Has("count")
	for {
		row, err := rows.Read()
		switch {
		case err != nil:
		case editable && rows.Escaped() && !isURL(row[0].Text): // no host needs an escape, but a URL may
			err = errEdited
		default:
			err = g.addRow(ctx, row, hasCounts)
		}
		if err == nil {
			continue
		}
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			return nil
		}
		_, isBadRow := errors.AsType[*table.RowError](err)
		if editable && isBadRow || errors.Is(err, errEdited) {
			rest, skipped := rows.Rest()
			return g.readList(ctx, rest, skipped)
		}
		return err
	}
}

func (g *Graph) addRow(ctx context.Context, row []table.Cell, hasCounts bool) error {
	from, to, count := &row[0], &row[1], &row[2]
	hasNull := from.Null || to.Null || count.Null && hasCounts
	switch {
	case g.names.plainOnly && (hasNull || count.Int < 0):
		return errEdited
	case hasNull:
		return errors.New("it needs the columns of hostgraph, from, to and count, with no nulls")
	case count.Null:
		return g.add(ctx, from.Text, to.Text, -1)
	}
	return g.add(ctx, from.Text, to.Text, count.Int)
}

var listColumns = []userlist.Column{
	{Name: "from", Aliases: []string{"source"}, Clean: cleanNode},
	{Name: "to", Aliases: []string{"target"}, Clean: cleanNode},
	{Name: "count", Clean: userlist.WholeNumber, Optional: true},
}

var cleanHost = userlist.DomainColumn().Clean

// cleanNode leaves a URL as it is, since only the whole graph tells whether it stands for its host.
func cleanNode(cell string) (string, error) {
	host, err := cleanHost(cell)
	if err == nil && isURL([]byte(cell)) {
		return cell, nil
	}
	return host, err
}

// readList reads edges as people type them. Messages add skipped to line numbers,
// for the rows of the file that were read before.
func (g *Graph) readList(ctx context.Context, in io.Reader, skipped int) error {
	g.names.plainOnly = false
	g.hasText = true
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
		if err := g.add(ctx, []byte(row.Cells[0]), []byte(row.Cells[1]), count); err != nil {
			return err
		}
	}
	return nil
}
