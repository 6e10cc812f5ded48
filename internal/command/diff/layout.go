package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/output"
)

// layout gives the columns of both sides their roles. Its places are in columns.
type layout struct {
	// columns are NEW's, and then those that only OLD has.
	columns []table.Column
	// places has the place of each column on either side, or -1.
	places [2][]int
	forms  []form

	key, compared, carried []int
	// isOfCaptures says that each key stands for its newest capture.
	isOfCaptures bool
}

func newLayout(sides [2]*side, o Options, observer account.Observer) (*layout, error) {
	l := &layout{}
	alignSpellings(sides)
	l.join(sides)
	o = o.spelled(l.columns)
	var shared, incidental []string
	for i, c := range l.columns {
		if l.places[oldSide][i] >= 0 && l.places[newSide][i] >= 0 {
			shared = append(shared, c.Name)
		}
	}
	for _, s := range sides {
		incidental = append(incidental, s.incidentalColumns()...)
	}
	l.isOfCaptures = hasAll(shared, captureColumns)
	if err := l.checkNames(sides, o); err != nil {
		return nil, err
	}
	key := output.SplitNames(o.Key, l.columns)
	if l.isOfCaptures && slices.Contains(key, "urlkey") {
		incidental = append(incidental, "url") // It is then only a spelling.
	}
	if len(key) == 0 {
		var err error
		if key, err = chooseKey(sides, shared, incidental); err != nil {
			return nil, err
		}
		key = without(key, slices.Concat(o.ignored(l.columns), output.SplitNames(o.Compare, l.columns)))
	}
	compared := output.SplitNames(o.Compare, l.columns)
	if len(compared) == 0 {
		compared = without(shared, incidental)
	}
	l.assignRoles(key, without(compared, o.ignored(l.columns)))
	for _, s := range sides {
		if own := without(s.names(), slices.Concat(shared, incidental, o.ignored(l.columns))); len(own) > 0 && len(o.Compare) == 0 {
			observer.Warn(fmt.Errorf("not compared, since only %s has them: %s", s.name, strings.Join(own, ", ")))
		}
	}
	return l, nil
}

func (l *layout) join(sides [2]*side) {
	var lost losses
	for i, s := range sides {
		if len(s.columns) == 0 { // JSON lines without rows have none.
			s.columns = sides[1-i].columns
		}
		lost.nulls = lost.nulls || s.nulls
		lost.controls = lost.controls || s.controls
		lost.infinities = lost.infinities || s.infinities
	}
	newNames := sides[newSide].names()
	for _, name := range slices.Concat(newNames, without(sides[oldSide].names(), newNames)) {
		var types []table.Type
		for i, s := range sides {
			place := slices.Index(s.names(), name)
			l.places[i] = append(l.places[i], place)
			if place >= 0 {
				types = append(types, s.columns[place].Type)
			}
		}
		a, b := types[0], types[len(types)-1]
		l.forms = append(l.forms, form{lost, kindOf(a, b)})
		l.columns = append(l.columns, table.Column{Name: name, Type: commonType(a, b)})
	}
}

// commonType can hold the values of both types.
func commonType(a, b table.Type) table.Type {
	switch {
	case a == b:
		return a
	case isNumber(a) && isNumber(b):
		return table.Float
	}
	return table.String
}

// checkNames lets any name pass if there are no rows, and so no columns.
func (l *layout) checkNames(sides [2]*side, o Options) error {
	if len(l.columns) == 0 {
		return nil
	}
	for _, s := range sides {
		if unknown := without(output.SplitNames(o.Key, l.columns), s.names()); len(unknown) > 0 {
			return account.Usagef("{key}: %w", s.noColumn(unknown[0]))
		}
		if unknown := without(output.SplitNames(o.Compare, l.columns), s.names()); len(unknown) > 0 {
			return account.Usagef("{compare}: %w", s.noColumn(unknown[0]))
		}
	}
	if unknown := without(o.ignored(l.columns), output.Names(l.columns)); len(unknown) > 0 {
		return account.Usagef("{ignore}: %w", sides[newSide].noColumn(unknown[0]))
	}
	return nil
}

func (s *side) noColumn(name string) error {
	return fmt.Errorf("there is no column %q%s; %s", name, account.DidYouMean(name, s.names()), s.describeColumns())
}

// chooseKey refuses sides that are about different things.
func chooseKey(sides [2]*side, shared, incidental []string) ([]string, error) {
	both := sides[oldSide].describeColumns() + ", and " + sides[newSide].describeColumns()
	if len(without(shared, incidental)) == 0 && len(sides[newSide].columns) > 0 {
		return nil, account.Usagef("there is nothing to compare: %s", both)
	}
	for _, s := range sides {
		if key, isKnown := defaultKey(s.names(), incidental); isKnown && !hasAll(shared, key) || s.isIndex && !hasAll(shared, captureColumns) {
			return nil, account.Usagef("the rows are of different kinds, so name a {key}: %s", both)
		}
	}
	key, _ := defaultKey(shared, incidental)
	return key, nil
}

func (l *layout) assignRoles(key, compared []string) {
	all := output.Names(l.columns)
	for _, name := range key {
		if place := slices.Index(all, name); place >= 0 && !slices.Contains(l.key, place) {
			l.key = append(l.key, place)
		}
	}
	for place, name := range all {
		switch {
		case slices.Contains(key, name), name == storedAtColumn:
		case slices.Contains(compared, name):
			l.compared = append(l.compared, place)
		default:
			l.carried = append(l.carried, place)
		}
	}
}

func (o Options) ignored(columns []table.Column) []string {
	return output.SplitNames(o.Ignore, columns)
}

func (l *layout) namesAt(places []int) (names []string) {
	for _, place := range places {
		names = append(names, l.columns[place].Name)
	}
	return names
}

// view is a row of one side, seen through the layout.
type view struct {
	*layout
	side    int
	columns []table.Column
	cells   []table.Cell
}

func (l *layout) viewOf(number int, s *side) *view {
	return &view{layout: l, side: number, columns: s.columns, cells: make([]table.Cell, len(s.columns))}
}

// spell appends the form of the cell at a place.
func (v *view) spell(dst []byte, place int) []byte {
	own := v.places[v.side][place]
	return v.forms[place].spell(dst, v.columns[own].Type, &v.cells[own])
}

// cell returns the cell at a place, in the type of the layout's column.
func (v *view) cell(place int) table.Cell {
	own := v.places[v.side][place]
	if own < 0 || v.cells[own].Null {
		return table.Cell{Null: true}
	}
	c := v.cells[own]
	switch from, to := v.columns[own].Type, v.layout.columns[place].Type; {
	case from == to:
		return c
	case to == table.Float:
		return table.Cell{Float: float64(c.Int)}
	default:
		return table.Cell{Text: table.AppendText(nil, from, &c)}
	}
}

// text returns the cell of a name as text, which is empty if there is no such column.
func (v *view) text(name string) string {
	own := slices.IndexFunc(v.columns, func(c table.Column) bool { return c.Name == name })
	if own < 0 || v.cells[own].Null {
		return ""
	}
	return string(table.AppendText(nil, v.columns[own].Type, &v.cells[own]))
}
