package serve

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

const (
	rowsPerPage = 50
	// maxCell is the most characters of a cell in a list of rows.
	maxCell = 200
)

type column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// IsNumber reports whether the column is aligned to the right.
func (c column) IsNumber() bool {
	return c.Type == table.Int.String() || c.Type == table.Float.String()
}

type row struct {
	// Number counts from 1.
	Number int64  `json:"number"`
	Cells  []cell `json:"cells"`
	// Cut names the columns of which Cells has only the start, as text.
	Cut  []string `json:"cut,omitempty"`
	Link string   `json:"link"`
}

type cell struct {
	column
	Text          string
	IsNull, IsCut bool
}

// MarshalJSON gives the value as JSON lines have it.
func (c cell) MarshalJSON() ([]byte, error) {
	t, _ := table.ParseType(c.Type) // It is the name of one.
	isText := t == table.String || t == table.Binary || t == table.Time || c.IsCut
	switch {
	case c.IsNull:
		return []byte("null"), nil
	case !isText && json.Valid([]byte(c.Text)):
		return []byte(c.Text), nil
	}
	return json.Marshal(c.Text)
}

type rowsView struct {
	paging
	Columns  []column `json:"columns"`
	Rows     []row    `json:"rows"`
	Warnings []string `json:"warnings,omitempty"`
}

type rowView struct {
	row
	Columns  []column `json:"columns"`
	Total    int64    `json:"total"`
	Previous string   `json:"previous,omitempty"`
	Next     string   `json:"next,omitempty"`
	// List is the page of rows that has it.
	List string `json:"-"`
}

func listRows(ctx context.Context, c *call) (*rowsView, error) {
	t, err := c.table(ctx)
	if err != nil {
		return nil, err
	}
	c.Title = "Rows"
	view := &rowsView{Columns: t.columns, Rows: []row{}, Warnings: messagesOf(t.set.Warnings())}
	if view.paging, err = c.paging(rowsPerPage); err != nil {
		return nil, err
	}
	if err := view.setTotal(c, t.total); err != nil {
		return nil, err
	}
	err = t.each(ctx, view.First(), view.Last(), func(number int64, cells []table.Cell) {
		view.Rows = append(view.Rows, t.rowOf(c, number, cells, maxCell))
	})
	if err != nil {
		return nil, err
	}
	return view, nil
}

func showRow(ctx context.Context, c *call) (*rowView, error) {
	t, err := c.table(ctx)
	if err != nil {
		return nil, err
	}
	number, err := c.number("number", 1, 1, maxNumber)
	if err != nil {
		return nil, err
	}
	if number > t.total {
		return nil, notFound("There is no such row", "The result has %s.", humanize.Comma(t.total)).withWayOut("See the rows", c.Link("rows"))
	}
	c.Title = "Row " + humanize.Comma(number)
	view := &rowView{Columns: t.columns, Total: t.total}
	view.List = c.Link("rows", "page", strconv.FormatInt((number-1)/rowsPerPage+1, 10))
	if number > 1 {
		view.Previous = c.linkToRow(number - 1)
	}
	if number < t.total {
		view.Next = c.linkToRow(number + 1)
	}
	err = t.each(ctx, number, number, func(_ int64, cells []table.Cell) { view.row = t.rowOf(c, number, cells, -1) })
	if err != nil {
		return nil, err
	}
	return view, nil
}

func (c *call) linkToRow(number int64) string {
	return c.Link("row", "number", strconv.FormatInt(number, 10))
}

// A resultTable is the parts of a result, one after another.
type resultTable struct {
	result  *result
	set     *rowset.Set
	columns []column
	total   int64
}

func (c *call) table(ctx context.Context) (_ *resultTable, err error) {
	t := &resultTable{columns: []column{}}
	if t.result, err = c.result(ctx); err != nil {
		return nil, err
	}
	if t.set, err = t.result.findRows(ctx); err != nil {
		return nil, err
	}
	for _, c := range t.set.Runs[0].Columns {
		t.columns = append(t.columns, column{c.Name, c.Type.String()})
	}
	for _, part := range t.set.Files {
		t.total += part.Rows
	}
	return t, nil
}

// each gives take the rows from first to last. The manifest tells which parts have them.
func (t *resultTable) each(ctx context.Context, first, last int64, take func(number int64, cells []table.Cell)) error {
	var before int64
	for _, part := range t.set.Files {
		from, to := max(first-before, 1), min(last-before, part.Rows)
		if from <= to {
			err := t.readPart(ctx, part, from, to, func(n int64, cells []table.Cell) { take(before+n, cells) })
			if err != nil {
				return err
			}
		}
		before += part.Rows
	}
	return nil
}

func (t *resultTable) readPart(ctx context.Context, part rowset.File, from, to int64, take func(int64, []table.Cell)) error {
	file, err := t.result.openPart(ctx, part)
	if err != nil {
		return err
	}
	defer file.Close()
	r, err := file.Read(ctx, part.Run.Columns, table.ReadOptions{})
	if err != nil {
		return part.Fault(err)
	}
	defer r.Close()
	for n := int64(1); n <= to && ctx.Err() == nil; n++ {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			err = errors.New("it has fewer rows than the manifest says")
		}
		if err != nil {
			return part.Fault(err)
		}
		if n >= from {
			take(n, cells)
		}
	}
	return ctx.Err()
}

// rowOf cuts the cells to so many characters, unless that is negative.
func (t *resultTable) rowOf(c *call, number int64, cells []table.Cell, characters int) row {
	r := row{Number: number, Link: c.linkToRow(number)}
	var whole []byte
	for i, stored := range t.set.Runs[0].Columns {
		whole = table.AppendText(whole[:0], stored.Type, &cells[i])
		text, isCut := cut(string(whole), characters)
		isNull := cells[i].Null || text == "" && stored.Type != table.String && stored.Type != table.Binary
		// The copy lets go of the rest of a long cell.
		r.Cells = append(r.Cells, cell{t.columns[i], strings.Clone(text), isNull, isCut})
		if isCut {
			r.Cut = append(r.Cut, stored.Name)
		}
	}
	return r
}
