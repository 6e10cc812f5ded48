package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/export/database"
)

const uniqueViolation = "23505"

// indexIDs sees to a unique index on the ids. Its own has the hashes of text, since a
// B-tree takes no key over 2,704 bytes.
func (t *Table) indexIDs(ctx context.Context, columns []column) error {
	names := t.plan.IDNames()
	slices.Sort(names)
	t.hashed = nil
	hasIndex, err := t.hasPlainIndex(ctx, names)
	if err != nil || hasIndex {
		return err
	}
	var keys []string
	for _, name := range names {
		c, _ := findColumn(columns, name)
		if c.isText() || c.baseType == "bytea" {
			t.hashed = append(t.hashed, name)
			keys = append(keys, "md5("+quote(name)+")")
		} else {
			keys = append(keys, quote(name))
		}
	}
	// The name says what is indexed, and the table's own name is left out since it may change.
	prefix := "warcmill_id_" + database.Hash(fmt.Sprintf("%q", names))
	hasIndex, err = t.exists(ctx, `SELECT FROM pg_index JOIN pg_class c ON c.oid = indexrelid
		WHERE indrelid = $1::oid AND starts_with(relname, $2)`, t.oid, prefix)
	if err != nil || hasIndex {
		return err
	}
	err = t.exec(ctx, fmt.Sprintf("CREATE UNIQUE INDEX %s_%s ON %s (%s)", prefix, t.oid, t.quoted(), strings.Join(keys, ", ")))
	if sqlState(err) == uniqueViolation {
		return account.Usagef("{id}: %s has several rows with the same %s; remove those, or load it afresh with {overwrite}", t.quoted(), strings.Join(names, " and "))
	}
	return err
}

// hasPlainIndex reports whether a unique index has no columns but some of these.
func (t *Table) hasPlainIndex(ctx context.Context, names []string) (bool, error) {
	return t.exists(ctx, `SELECT FROM pg_index
		WHERE indrelid = $1::oid AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL
		AND ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = indrelid AND attnum = ANY (indkey[0:indnkeyatts-1])) <@ $2::text[]`,
		t.oid, string(appendArray(nil, names)))
}

const staged = "pg_temp.warcmill_staged"

// change puts or deletes rows by their ids.
func (t *Table) change(ctx context.Context, batch *database.Batch) error {
	if err := t.lock(ctx, exclusive, t.quoted()); err != nil {
		return err
	}
	if err := t.checkUnmoved(ctx); err != nil {
		return err
	}
	err := t.exec(ctx,
		fmt.Sprintf("CREATE TEMPORARY TABLE %s ON COMMIT DROP AS SELECT %s FROM %s WITH NO DATA", staged, t.columnList(), t.quoted()),
		// Without statistics, the planner might read the whole table for each batch.
		"SET LOCAL enable_hashjoin = off", "SET LOCAL enable_mergejoin = off", "SET LOCAL enable_seqscan = off", "SET LOCAL jit = off")
	if err != nil {
		return err
	}
	statements := append(t.changeStatements(batch.Action), "TRUNCATE "+staged)
	rows := make([]*database.Row, len(batch.Rows))
	for i := range rows {
		rows[i] = &batch.Rows[i]
	}
	return t.sift(ctx, rows, func(rows []*database.Row) error {
		if err := t.copy(ctx, staged, lastOfEachID(rows)); err != nil {
			return err
		}
		return t.exec(ctx, statements...)
	})
}

// changeStatements do without ON CONFLICT, which would take two ids with one hash for
// the same, and would want a value for every column that is NOT NULL.
func (t *Table) changeStatements(action database.Action) []string {
	var conditions, assignments []string
	for _, name := range t.plan.IDNames() {
		conditions = append(conditions, fmt.Sprintf("t.%[1]s = s.%[1]s", quote(name)))
	}
	for _, name := range t.hashed {
		conditions = append(conditions, fmt.Sprintf("md5(t.%[1]s) = md5(s.%[1]s)", quote(name)))
	}
	same := strings.Join(conditions, " AND ")
	if action == database.Delete {
		return []string{fmt.Sprintf("DELETE FROM %s t USING %s s WHERE %s", t.quoted(), staged, same)}
	}
	insert := fmt.Sprintf("INSERT INTO %[1]s (%[2]s) OVERRIDING SYSTEM VALUE SELECT %[2]s FROM %[3]s s WHERE NOT EXISTS (SELECT FROM %[1]s t WHERE %[4]s)",
		t.quoted(), t.columnList(), staged, same)
	for place, c := range t.plan.Columns {
		if !slices.Contains(t.plan.ID, place) {
			assignments = append(assignments, fmt.Sprintf("%[1]s = s.%[1]s", quote(c.Name)))
		}
	}
	if len(assignments) == 0 {
		return []string{insert}
	}
	update := fmt.Sprintf("UPDATE %s t SET %s FROM %s s WHERE %s", t.quoted(), strings.Join(assignments, ", "), staged, same)
	return []string{update, insert}
}

func lastOfEachID(rows []*database.Row) []*database.Row {
	last := make(map[string]*database.Row, len(rows))
	for _, row := range rows {
		last[row.ID] = row
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row *database.Row) bool { return last[row.ID] != row })
}
