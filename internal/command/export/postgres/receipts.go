package postgres

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/export/database"
)

// These tables serve all targets in a schema. Their column target is a regclass, which
// follows a table that is renamed or restored, and no longer matches one that is dropped.
const (
	// A receipt lists the rows that one transaction has added.
	receiptsName = "warcmill_receipts"
	inputsName   = "warcmill_inputs"
)

func (t *Table) receipts() string { return t.inSchema(receiptsName) }
func (t *Table) inputs() string   { return t.inSchema(inputsName) }

const (
	exclusive = "pg_advisory_xact_lock"
	shared    = "pg_advisory_xact_lock_shared"
)

// lock keeps other exports out until the transaction ends. It blocks nobody else.
func (t *Table) lock(ctx context.Context, mode, name string) error {
	_, err := t.query(ctx, "SELECT "+mode+"(hashtextextended($1, 0))", "warcmill "+name)
	return err
}

// findStorage returns a text that TRUNCATE changes, as do VACUUM FULL and the like.
func (t *Table) findStorage(ctx context.Context) (string, error) {
	return t.value(ctx, `SELECT md5(string_agg(relfilenode::text, ' ' ORDER BY oid)) FROM pg_class
		WHERE oid = $1::regclass OR oid IN (SELECT relid FROM pg_partition_tree($1::regclass))`, t.quoted())
}

// prepareReceipts drops those that no longer hold, and returns the inputs that have any.
func (t *Table) prepareReceipts(ctx context.Context) ([]database.Input, error) {
	hasTables, err := t.exists(ctx, `SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = $2`, t.schema, receiptsName)
	switch {
	case err != nil:
		return nil, err
	case len(t.plan.ID) > 0 && hasTables && t.plan.Overwrite:
		return nil, t.forget(ctx)
	case len(t.plan.ID) > 0:
		return nil, nil
	case !hasTables:
		err = t.exec(ctx,
			"CREATE TABLE "+t.receipts()+" (target regclass NOT NULL, input text NOT NULL, block bigint NOT NULL, numbers bigint[] NOT NULL, storage text)",
			"CREATE INDEX ON "+t.receipts()+" (target, input, block)",
			"CREATE TABLE IF NOT EXISTS "+t.inputs()+" (target regclass NOT NULL, input jsonb NOT NULL, PRIMARY KEY (target, input))")
	}
	if err != nil {
		return nil, err
	}
	const isDropped = " r WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = r.target)"
	if err := t.exec(ctx, "DELETE FROM "+t.receipts()+isDropped, "DELETE FROM "+t.inputs()+isDropped); err != nil {
		return nil, err
	}
	areVoid, err := t.receiptsAreVoid(ctx)
	if err != nil {
		return nil, err
	}
	if areVoid {
		return nil, t.forget(ctx)
	}
	_, err = t.query(ctx, "UPDATE "+t.receipts()+" SET storage = $2 WHERE target = $1::oid AND storage IS DISTINCT FROM $2", t.oid, t.storage)
	if err != nil {
		return nil, err
	}
	known, err := t.readInputs(ctx)
	if err == nil && len(known) == 0 {
		err = t.warnOfLostReceipts(ctx)
	}
	return known, err
}

// warnOfLostReceipts is for a table without any. It may have been restored without them.
func (t *Table) warnOfLostReceipts(ctx context.Context) error {
	hasOwnRows, err := t.exists(ctx, "SELECT FROM "+t.quoted()+" WHERE obj_description($1::oid, 'pg_class') = $2", t.oid, ownComment)
	if hasOwnRows {
		t.observer.Warn(fmt.Errorf("%s has rows but no receipts, so any that are in the input too will be there twice", t.quoted()))
	}
	return err
}

func (t *Table) forget(ctx context.Context) error {
	return t.exec(ctx, "DELETE FROM "+t.receipts()+" WHERE target = "+t.oid, "DELETE FROM "+t.inputs()+" WHERE target = "+t.oid)
}

// receiptsAreVoid reports whether the table has been emptied since they were written.
func (t *Table) receiptsAreVoid(ctx context.Context) (bool, error) {
	own := " FROM " + t.receipts() + " WHERE target = " + t.oid
	facts, err := t.query(ctx, "SELECT EXISTS (SELECT"+own+"), EXISTS (SELECT FROM "+t.quoted()+"), EXISTS (SELECT"+own+" AND storage <> $1)", t.storage)
	if err != nil {
		return false, err
	}
	hasReceipts, hasRows, hasMoved := facts[0][0] == "t", facts[0][1] == "t", facts[0][2] == "t"
	if !hasReceipts || !hasRows || !hasMoved {
		return hasReceipts && !hasRows, nil
	}
	// VACUUM FULL and CLUSTER keep the age of rows, and TRUNCATE leaves none that is as old as a receipt.
	hasOldRow, err := t.exists(ctx, "SELECT FROM "+t.quoted()+" WHERE age(xmin) >= (SELECT min(age(xmin))"+own+")")
	if err != nil || hasOldRow {
		return false, err
	}
	hasFewer, err := t.exists(ctx, "SELECT WHERE (SELECT count(*) FROM "+t.quoted()+") < (SELECT sum(cardinality(numbers))"+own+")")
	if err != nil {
		return false, err
	}
	if hasFewer {
		t.observer.Warn(fmt.Errorf("%s seems to have been truncated since the last export, so all rows are added again", t.quoted()))
		return true, nil
	}
	return false, account.Usagef("%[1]s was rewritten or truncated since the last export, so its rows may or may not be there; "+
		"if they are, run UPDATE %[2]s SET storage = NULL WHERE target = %[3]s, and otherwise DELETE FROM %[2]s WHERE target = %[3]s",
		t.quoted(), t.receipts(), t.oid)
}

func (t *Table) readInputs(ctx context.Context) ([]database.Input, error) {
	rows, err := t.query(ctx, "SELECT input FROM "+t.inputs()+" i WHERE target = $1::oid AND EXISTS (SELECT FROM "+t.receipts()+
		" r WHERE r.target = i.target AND r.input = i.input->>'id')", t.oid)
	inputs := make([]database.Input, len(rows))
	for i, row := range rows {
		if err := json.Unmarshal([]byte(row[0]), &inputs[i]); err != nil {
			return nil, fmt.Errorf("%s is damaged: %w", t.inputs(), err)
		}
	}
	return inputs, err
}

// Remember implements [database.Target].
func (t *Table) Remember(ctx context.Context, inputs []database.Input) error {
	list, err := json.Marshal(inputs)
	if err != nil {
		return err
	}
	return t.transact(ctx, func() error {
		// An export that added no row may have left an input with other fields.
		_, err := t.query(ctx, "DELETE FROM "+t.inputs()+" WHERE target = $1::oid AND coalesce(input->>'fields', '') <> $3 "+
			"AND input->>'id' IN (SELECT value->>'id' FROM jsonb_array_elements($2))", t.oid, string(list), inputs[0].Fields)
		if err != nil {
			return err
		}
		_, err = t.query(ctx, "INSERT INTO "+t.inputs()+" SELECT $1::oid, value FROM jsonb_array_elements($2) ON CONFLICT DO NOTHING", t.oid, string(list))
		return err
	})
}

var errEmptied = errors.New("the table was emptied or rewritten during the export; repeat the command")

// checkUnmoved fails if earlier batches may be gone.
func (t *Table) checkUnmoved(ctx context.Context) error {
	// This waits for a TRUNCATE that is under way, and keeps out later ones.
	if err := t.exec(ctx, "LOCK TABLE "+t.quoted()+" IN ACCESS SHARE MODE"); err != nil {
		return err
	}
	storage, err := t.findStorage(ctx)
	if err == nil && storage != t.storage {
		return errEmptied
	}
	return err
}

// checkNotEmptied is for after a crash, which empties an unlogged table.
func (t *Table) checkNotEmptied(ctx context.Context) error {
	isEmptied, err := t.exists(ctx, "SELECT FROM "+t.receipts()+" WHERE target = $1::oid AND NOT EXISTS (SELECT FROM "+t.quoted()+")", t.oid)
	if isEmptied {
		return errEmptied
	}
	return err
}

func block(batch *database.Batch) string {
	return strconv.FormatInt(batch.Rows[0].Number/database.BlockRows, 10)
}

// markPresent marks the rows that have a receipt, and returns the others.
func (t *Table) markPresent(ctx context.Context, batch *database.Batch) (absent []*database.Row, err error) {
	first, last := batch.Rows[0].Number, batch.Rows[len(batch.Rows)-1].Number
	rows, err := t.query(ctx, "SELECT n FROM "+t.receipts()+", unnest(numbers) n WHERE target = $1::oid AND input = $2 AND block = $3 "+
		"AND numbers[1] <= $5 AND numbers[cardinality(numbers)] >= $4 AND n BETWEEN $4 AND $5",
		t.oid, batch.Input, block(batch), strconv.FormatInt(first, 10), strconv.FormatInt(last, 10))
	isPresent := map[string]bool{}
	for _, row := range rows {
		isPresent[row[0]] = true
	}
	for i := range batch.Rows {
		row := &batch.Rows[i]
		if isPresent[strconv.FormatInt(row.Number, 10)] {
			row.Outcome = database.Present
		} else {
			absent = append(absent, row)
		}
	}
	return absent, err
}

// writeReceipt leaves out refused rows, so that a repeat tries them again.
func (t *Table) writeReceipt(ctx context.Context, batch *database.Batch) error {
	var numbers []string
	for _, row := range batch.Rows {
		if row.Outcome == database.Done {
			numbers = append(numbers, strconv.FormatInt(row.Number, 10))
		}
	}
	if len(numbers) == 0 {
		return nil
	}
	// The rows were added in subtransactions, and the receipt must not seem older than they.
	if err := t.exec(ctx, "SAVEPOINT receipt"); err != nil {
		return err
	}
	_, err := t.query(ctx, "INSERT INTO "+t.receipts()+" VALUES ($1::oid, $2, $3, $4, $5)",
		t.oid, batch.Input, block(batch), "{"+strings.Join(numbers, ",")+"}", t.storage)
	return err
}
