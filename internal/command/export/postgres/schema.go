package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/export/database"
	"github.com/warcmill/warcmill/internal/table"
)

// ownComment marks a table that an export has created, and so may replace.
const ownComment = "Created by warcmill export"

var sqlTypes = map[table.Type]string{
	table.String: "text", table.Int: "bigint", table.Float: "double precision", table.Bool: "boolean",
	table.Time: "timestamptz", table.JSON: "jsonb", table.Strings: "text[]", table.Binary: "bytea",
}

// Prepare implements [database.Target]. It changes nothing if it fails.
func (t *Table) Prepare(ctx context.Context, plan database.Plan) (known []database.Input, err error) {
	t.plan = plan
	for _, c := range plan.Columns {
		if err := checkName(c.Name); err != nil {
			return nil, account.Usagef("%w; rename the column, or leave it out with {fields}", err)
		}
	}
	err = t.transact(ctx, func() (err error) {
		if err := t.prepareTable(ctx); err != nil {
			return err
		}
		known, err = t.prepareReceipts(ctx)
		return err
	})
	return known, err
}

func (t *Table) prepareTable(ctx context.Context) error {
	if err := t.findSchema(ctx); err != nil {
		return err
	}
	// Two that create a table at once would collide, and the receipts are shared by a schema.
	if err := t.lock(ctx, exclusive, quote(t.schema)); err != nil {
		return err
	}
	if err := t.lock(ctx, exclusive, t.quoted()); err != nil {
		return err
	}
	if err := t.createOrReuse(ctx); err != nil {
		return err
	}
	var err error
	t.oid, err = t.value(ctx, "SELECT $1::regclass::oid", t.quoted())
	if err != nil {
		return err
	}
	t.storage, err = t.findStorage(ctx)
	if err != nil {
		return err
	}
	columns, err := t.readColumns(ctx)
	if err != nil {
		return err
	}
	t.encoder, err = newEncoder(t.plan.Columns, columns)
	if err != nil || len(t.plan.ID) == 0 {
		return err
	}
	return t.indexIDs(ctx, columns)
}

// findSchema follows the search path, as SQL would.
func (t *Table) findSchema(ctx context.Context) (err error) {
	if t.schema != "" {
		return nil
	}
	t.schema, err = t.value(ctx, `SELECT coalesce(
		(SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = to_regclass($1)),
		current_schema())`, quote(t.name))
	if err == nil && t.schema == "" {
		return account.Usagef("the search path has no schema; give {table} as SCHEMA.NAME")
	}
	return err
}

func (t *Table) createOrReuse(ctx context.Context) error {
	found, err := t.query(ctx, `SELECT relkind IN ('r', 'p'), obj_description(c.oid, 'pg_class')
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = $1 AND relname = $2`, t.schema, t.name)
	switch {
	case err != nil:
		return err
	case len(found) == 0:
		return t.create(ctx)
	case found[0][0] != "t":
		return account.Usagef("%s is not a table", t.quoted())
	}
	columns, err := t.readColumns(ctx)
	if err != nil {
		return err
	}
	misfit := t.checkFit(columns)
	isOwn := found[0][1] == ownComment
	switch {
	case misfit == nil && t.plan.Overwrite:
		return t.exec(ctx, "TRUNCATE "+t.quoted())
	case misfit == nil:
		return nil
	case !isOwn:
		return account.Usagef("the table %s does not fit: %w; alter it, or choose columns with {fields}", t.quoted(), misfit)
	case !t.plan.Overwrite:
		return account.Usagef("the table %s does not fit: %w; alter it, choose columns with {fields}, or replace it with {overwrite}", t.quoted(), misfit)
	}
	if err := t.exec(ctx, "DROP TABLE "+t.quoted()); err != nil {
		return err
	}
	return t.create(ctx)
}

func (t *Table) create(ctx context.Context) error {
	var columns []string
	for _, c := range t.plan.Columns {
		columns = append(columns, quote(c.Name)+" "+sqlTypes[c.Type])
	}
	return t.exec(ctx,
		fmt.Sprintf("CREATE TABLE %s (%s)", t.quoted(), strings.Join(columns, ", ")),
		fmt.Sprintf("COMMENT ON TABLE %s IS '%s'", t.quoted(), ownComment))
}

// column is one of the table's.
type column struct {
	name, shownType string
	// baseType is the name in pg_type, of what a domain is based on if it is one.
	baseType string
	// category is that of pg_type.
	category                string
	isRequired, isGenerated bool
}

func (c column) isJSON() bool  { return c.baseType == "json" || c.baseType == "jsonb" }
func (c column) isText() bool  { return c.category == "S" }
func (c column) isArray() bool { return c.category == "A" }

func (t *Table) readColumns(ctx context.Context) (columns []column, err error) {
	rows, err := t.query(ctx, `SELECT attname, format_type(atttypid, atttypmod), coalesce(base.typname, own.typname), own.typcategory,
			attnotnull AND NOT atthasdef AND attidentity = '' AND own.typdefault IS NULL, attgenerated <> ''
		FROM pg_attribute JOIN pg_type own ON own.oid = atttypid LEFT JOIN pg_type base ON base.oid = own.typbasetype
		WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, t.quoted())
	for _, r := range rows {
		columns = append(columns, column{r[0], r[1], r[2], r[3], r[4] == "t", r[5] == "t"})
	}
	return columns, err
}

func findColumn(columns []column, name string) (_ column, found bool) {
	at := slices.IndexFunc(columns, func(c column) bool { return c.name == name })
	if at < 0 {
		return column{}, false
	}
	return columns[at], true
}

func (t *Table) checkFit(columns []column) error {
	var faults []error
	for _, from := range t.plan.Columns {
		to, found := findColumn(columns, from.Name)
		switch {
		case !found:
			faults = append(faults, fmt.Errorf("it has no column %q", from.Name))
		case to.isGenerated:
			faults = append(faults, fmt.Errorf("its column %q is generated", from.Name))
		case !fits(from.Type, to, t.plan.Declared):
			faults = append(faults, fmt.Errorf("its column %q is %s, and the rows have %s", from.Name, to.shownType, sqlTypes[from.Type]))
		}
	}
	for _, to := range columns {
		isLoaded := slices.ContainsFunc(t.plan.Columns, func(c table.Column) bool { return c.Name == to.name })
		// An update needs no value for it.
		if to.isRequired && !isLoaded && len(t.plan.ID) == 0 {
			faults = append(faults, fmt.Errorf("its column %q needs a value, and the rows have none", to.name))
		}
	}
	return errors.Join(faults...)
}

// fits reports whether the server should be left to judge each value.
func fits(from table.Type, to column, declared bool) bool {
	if to.isJSON() || to.isText() {
		return true
	}
	switch from {
	case table.Int:
		return to.category == "N"
	case table.Float:
		return slices.Contains([]string{"float4", "float8", "numeric"}, to.baseType)
	case table.Bool:
		return to.category == "B"
	case table.Time:
		return slices.Contains([]string{"timestamptz", "timestamp", "date"}, to.baseType)
	case table.Strings:
		return to.isArray()
	case table.Binary:
		return to.baseType == "bytea"
	}
	// Text is also the guess for a column with only nulls, or with one stray value.
	isOfOtherKind := to.category == "N" || to.category == "B" || to.isArray()
	return !declared || !isOfOtherKind
}
