package index

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/input/lookup"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/output"
)

// resultColumns add to those of an index what --locations needs to read the same
// captures without it. The last three have pywb's names.
var resultColumns = slices.Concat(columns, []table.Column{
	{Name: "found_at"}, {Name: "orig_filename"}, {Name: "orig_offset", Type: table.Int}, {Name: "orig_length", Type: table.Int},
})

// resultWriter writes the rows that a query finds.
type resultWriter struct {
	write func(*lookup.Row) error
	end   func(failure error) error
}

func (a *queryRun) newResultWriter(ctx context.Context, dst io.Writer, t output.Target, format table.Format, options table.Options) (resultWriter, error) {
	finder := a.Finder
	crawls, err := finder.Crawls(ctx, a.Query)
	if err != nil {
		return resultWriter{}, err
	}
	a.Query.Crawl = strings.Join(crawls, ",")
	// Lines stay as they are listed, so that they make an index again. A single crawl needs
	// no more columns, since it has none of its revisits' originals.
	if parseLineFormat(string(format)) != "" || len(crawls) == 1 && len(t.Fields) == 0 {
		lines, err := newRowWriter(dst, t, format, options)
		if err != nil {
			return resultWriter{}, err
		}
		return resultWriter{func(row *lookup.Row) error { return lines.Write(&row.Capture, row.Crawl) }, lines.End}, nil
	}
	cells, err := newCellWriter(dst, t, format, resultColumns, options)
	if err != nil {
		return resultWriter{}, err
	}
	return resultWriter{newResultCells(cells, finder).write, cells.End}, nil
}

// resultCells writes a revisit as the capture that it stands for.
type resultCells struct {
	*cellWriter
	finder *lookup.Finder
	locate func(lookup.Row) (records.Location, error)
	places map[listedFile]string
}

type listedFile struct{ index, filename string }

func newResultCells(cells *cellWriter, finder *lookup.Finder) *resultCells {
	return &resultCells{cellWriter: cells, finder: finder, locate: finder.Locator(), places: map[listedFile]string{}}
}

func (w *resultCells) write(row *lookup.Row) error {
	return w.RowWriter.Write(w.cellsOf(row)[:w.shown])
}

func (w *resultCells) cellsOf(row *lookup.Row) []table.Cell {
	w.setCells(row.Content(), row.Crawl)
	w.cells = append(w.cells, w.cell(w.foundAt(row)))
	if original := row.Original; original != nil && original.Filename != "" {
		w.cells = append(w.cells, w.cell(cmp.Or(w.foundAt(original), original.Filename)),
			table.Cell{Int: original.Offset}, table.Cell{Int: original.Length, Null: original.Length == 0})
	} else {
		w.cells = append(w.cells, table.Cell{Null: true}, table.Cell{Null: true}, table.Cell{Null: true})
	}
	return w.cells
}

// foundAt returns where a row's archive is, or "" if its name alone leads there.
func (w *resultCells) foundAt(row *lookup.Row) string {
	if row.Crawl != "" {
		return ""
	}
	place, known := w.places[listedFile{row.Index, row.Filename}]
	if known {
		return place
	}
	// A name that leads nowhere is refused by whoever reads the record.
	if location, err := w.locate(*row); err == nil && location.File != row.Filename {
		if inCrawl, _ := w.finder.CommonCrawl.URL(row.Filename); location.File != inCrawl {
			place = location.Label()
		}
	}
	w.places[listedFile{row.Index, strings.Clone(row.Filename)}] = place
	return place
}
