package search

import (
	"context"
	"strconv"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/content/fulltext"
	"github.com/warcmill/warcmill/internal/input/filter"
)

// FilterColumns are what a filter can ask about a document.
var FilterColumns = []filter.Column{
	{Name: "url", Type: "string"}, {Name: "title", Type: "string"}, {Name: "date", Type: "time"}, {Name: "language", Type: "string"},
	{Name: "file", Type: "string"}, {Name: "offset", Type: "int"}, {Name: "length", Type: "int"},
}

// CompileFilter takes domains in normal form, as input.ParseDomains gives them, languages,
// dates and an expression. It reads no file. Its errors are wrong usage.
func CompileFilter(spec filter.Spec) (*filter.Filter, error) {
	f, err := filter.CompileForRows(spec, FilterColumns)
	return f, account.Usage(err)
}

// A filterError is the fault of a filter, and not of the part that it was judging.
type filterError struct{ error }

func applyFilter(ctx context.Context, r *fulltext.Reader, f *filter.Filter, pages pageSet) error {
	if f == nil {
		return nil
	}
	for id := range pages.all() {
		page, err := r.Page(ctx, id)
		if err != nil {
			return err
		}
		reason, err := f.RejectRow(pageCells{&page})
		if err != nil {
			return filterError{err}
		}
		if reason != "" {
			pages.remove(id)
		}
	}
	return nil
}

// pageCells is a page as a row with FilterColumns.
type pageCells struct{ *fulltext.Page }

func (p pageCells) Column(name string) (text string, ok bool, err error) {
	switch name {
	case "url":
		return p.URL, true, nil
	case "title":
		return p.Title, true, nil
	case "language":
		return p.Language, true, nil
	case "date":
		if !p.Date.IsZero() {
			return p.Date.Format(time.RFC3339Nano), true, nil
		}
	case "file":
		return p.File, true, nil
	case "offset":
		return strconv.FormatInt(p.Offset, 10), true, nil
	case "length":
		return strconv.FormatInt(p.Length, 10), true, nil
	}
	return "", false, nil
}
