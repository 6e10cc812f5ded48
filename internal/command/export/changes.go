package export

import (
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/table"
	"github.com/warcmill/warcmill/internal/table/output"
)

// The values of Options.Changes.
const (
	applyChanges = "apply"
	storeChanges = "store"
)

// The columns that diff adds.
const (
	changeColumn  = "change"
	changedColumn = "changed"
	oldPrefix     = "old_"
)

func placeOf(columns []table.Column, name string) int {
	return slices.IndexFunc(columns, func(c table.Column) bool { return c.Name == name })
}

// planID finds the columns that identify a row. They are loaded even if Fields leaves them out.
func (e *export) planID(l *loader, all []table.Column) error {
	for _, name := range output.SplitNames(e.ID, all) {
		at := placeOf(all, name)
		switch {
		case at < 0:
			return account.Usagef("{id}: %w", output.NoColumn(name, all))
		case slices.Contains(l.plan.IDNames(), name):
			return account.Usagef("{id} has %q twice", name)
		case all[at].Type == table.JSON || all[at].Type == table.Strings:
			return account.Usagef("{id}: %q holds lists or JSON, which cannot identify a row", name)
		case l.applies && isDiffColumn(name, all):
			return account.Usagef("{id}: %q only describes a change; {changes} %s loads the rows as they are", name, storeChanges)
		}
		if placeOf(l.plan.Columns, name) < 0 {
			l.plan.Columns = append(l.plan.Columns, all[at])
		}
		l.plan.ID = append(l.plan.ID, placeOf(l.plan.Columns, name))
	}
	return nil
}

// appliesChanges reports whether the rows are orders to add, update and delete. Unless
// the user says so, a column called change is not enough, since any table may have one.
func (e *export) appliesChanges(columns []table.Column) (bool, error) {
	at := placeOf(columns, changeColumn)
	hasChange := at >= 0 && columns[at].Type == table.String
	isDiff := hasChange && at == 0 && placeOf(columns, changedColumn) >= 0
	switch {
	case len(e.ID) == 0, e.Changes == storeChanges, e.Changes == "" && !hasChange:
		return false, nil
	case !hasChange:
		return false, account.Usagef("{changes} %s needs a column of text called %s", applyChanges, changeColumn)
	case e.Changes == "" && !isDiff:
		return false, account.Usagef("the rows have a column %q, but not the others of a diff; "+
			"say {changes} %s to delete those that are removed, or {changes} %s to load them as they are", changeColumn, applyChanges, storeChanges)
	case e.target.Overwrite:
		return false, account.Usagef("{overwrite} would remove the rows that this diff is to change")
	}
	return true, nil
}

func isDiffColumn(name string, all []table.Column) bool {
	current, isOld := strings.CutPrefix(name, oldPrefix)
	at := placeOf(all, name)
	// An old value comes right after the current one. Its name ends in _ if it was taken.
	followsCurrent := isOld && at > 0 && strings.TrimRight(all[at-1].Name, "_") == strings.TrimRight(current, "_")
	return name == changeColumn || name == changedColumn || followsCurrent
}

func withoutDiffColumns(chosen, all []table.Column) []table.Column {
	return slices.DeleteFunc(slices.Clone(chosen), func(c table.Column) bool { return isDiffColumn(c.Name, all) })
}
