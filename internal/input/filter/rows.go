package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/safetext"
)

// Column is a column of rows. Its Type is spelled as in a manifest.
type Column struct{ Name, Type string }

// Cells are those of one row, as [page.Page.Column] gives them.
type Cells interface {
	Column(name string) (text string, ok bool, err error)
}

// rowTests is what a Filter for rows has in addition.
type rowTests struct {
	where *RowValue
	// columns are all that the filter reads.
	columns []string
}

// CompileForRows is [Compile] for rows with these columns. It refuses what they
// cannot answer. The result is for [Filter.RejectRow].
func CompileForRows(s Spec, columns []Column) (*Filter, error) {
	flags := s
	flags.Where = ""
	f, err := Compile(flags)
	if err != nil || s.IsZero() {
		return nil, err
	}
	if f == nil {
		f = &Filter{}
	}
	f.spec.Where = s.Where
	f.rows = &rowTests{}
	if err := f.findColumns(columns); err != nil || s.Where == "" {
		return f, err
	}
	f.rows.where, err = CompileRowCondition(s.Where, columns)
	if err != nil {
		return nil, account.Errorf("{where}: %w", err)
	}
	f.rows.columns = append(f.rows.columns, f.rows.where.Columns()...)
	return f, nil
}

func (f *Filter) findColumns(columns []Column) error {
	for _, test := range []struct {
		option account.Option
		isSet  bool
		from   []string
	}{
		{"domain", f.domains != nil, []string{"url"}},
		{"exclude-domain", f.excluded != nil, []string{"url"}},
		{"exclude-url", f.excludedURLs != nil, []string{"url"}},
		{"since", f.spec.Since != "", []string{"date"}},
		{"until", f.spec.Until != "", []string{"date"}},
		{"status", f.statuses != nil, []string{"status"}},
		{"mime", f.mediaTypes != nil, []string{"mime", "mime_detected"}},
		{"lang", f.languages != nil, LanguageColumns},
	} {
		if !test.isSet {
			continue
		}
		found := present(columns, test.from)
		if len(found) == 0 {
			return account.Errorf("%s cannot be judged: %w", test.option, NoColumn(columns, test.from...))
		}
		f.rows.columns = append(f.rows.columns, found...)
	}
	return nil
}

// LanguageColumns may hold a row's languages. The first that has any counts.
var LanguageColumns = []string{"languages", "language"}

func typeOf(columns []Column, name string) string {
	if at := slices.IndexFunc(columns, func(c Column) bool { return c.Name == name }); at >= 0 {
		return columns[at].Type
	}
	return ""
}

func present(columns []Column, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return typeOf(columns, name) == "" })
}

// NoColumn is the error for rows that have none of the wanted columns.
func NoColumn(columns []Column, wanted ...string) error {
	return fmt.Errorf("the rows have no column %s%s; they have %s", strings.Join(wanted, " or "), nearColumn(wanted[0], columns), listColumns(columns))
}

func nearColumn(name string, columns []Column) string {
	var names []string
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return account.DidYouMean(name, names)
}

func listColumns(columns []Column) string {
	const most, longest = 40, 60
	if len(columns) == 0 {
		return "none"
	}
	var names []string
	for _, c := range columns[:min(len(columns), most)] {
		names = append(names, safetext.Short(c.Name, longest))
	}
	if len(columns) > most {
		names = append(names, fmt.Sprintf("and %d more", len(columns)-most))
	}
	return strings.Join(names, ", ")
}

// Columns returns those that a filter for rows reads.
func (f *Filter) Columns() []string {
	if f == nil || f.rows == nil {
		return nil
	}
	return f.rows.columns
}

// RejectRow is [Filter.Reject] for a filter from [CompileForRows].
func (f *Filter) RejectRow(cells Cells) (reason string, err error) {
	if f == nil {
		return "", nil
	}
	c := &rowCapture{cells: cells, columns: f.rows.columns}
	reason, err = f.Reject(c)
	if c.err != nil {
		return "", c.err
	}
	if reason != "" || err != nil || f.rows.where == nil {
		return reason, err
	}
	holds, err := f.rows.where.Holds(cells)
	if err != nil {
		return ReasonWhere, account.Errorf("{where}: %w", err)
	}
	if !holds {
		return ReasonWhere, nil
	}
	return "", nil
}
