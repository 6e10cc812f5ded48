// Package database holds what the exports to PostgreSQL and OpenSearch share: the
// contract of a [Target], and the identity of inputs. docs/reference/databases.md has the rules.
package database

import (
	"context"

	"github.com/warcmill/warcmill/internal/table"
)

// Plan says what is going to be loaded.
type Plan struct {
	Columns []table.Column
	// Declared says that the types are those of a manifest, and not guessed from text.
	Declared bool
	// ID has the places in Columns of those that identify a row. Without any, rows are added.
	ID        []int
	Overwrite bool
}

// IDNames returns the names of the columns that identify a row.
func (p Plan) IDNames() (names []string) {
	for _, place := range p.ID {
		names = append(names, p.Columns[place].Name)
	}
	return names
}

// Target is a table or an index. Its methods are called in this order, and each that
// reaches the server tries again by itself.
type Target interface {
	// Connect fails soon if the server is not there, or refuses the user.
	Connect(ctx context.Context) error
	// Prepare creates the target, or checks that it fits. It returns the inputs of
	// earlier exports whose rows the target may hold.
	Prepare(ctx context.Context, plan Plan) ([]Input, error)
	// Remember stores inputs for later calls of Prepare.
	Remember(ctx context.Context, inputs []Input) error
	// Encode appends a row in the server's form, and reports whether a value had to be mended.
	Encode(dst []byte, row []table.Cell) (_ []byte, mended bool, _ error)
	// Load gives each row of a batch its Outcome.
	Load(ctx context.Context, batch *Batch) error
	// Finish makes the rows visible.
	Finish(ctx context.Context) error
	Close()
}

// Action is what a batch does with its rows.
type Action int

// The actions.
const (
	// Add adds the rows that no earlier export of the same input has added.
	Add Action = iota
	// Put updates the rows with the same ids, and adds the others.
	Put
	// Delete removes the rows with the same ids.
	Delete
)

// BlockRows divides a file's rows into blocks. No batch spans two, so that its
// receipts are found by one key.
const BlockRows = 1 << 16

// Batch is some rows of one file, in their order.
type Batch struct {
	Action Action
	// Input is the [Input.ID] of the file, for Add.
	Input string
	Rows  []Row
}

// Row is a row on its way to the server.
type Row struct {
	// Number counts the rows of the file from 1, whether they are exported or not.
	Number int64
	// ID is empty for Add, and else what [Plan.RowID] returns.
	ID     string
	Data   []byte
	Mended bool

	Outcome Outcome
	// Reason says why the row was Refused.
	Reason string
}

// Outcome is what became of a row.
type Outcome int

// The outcomes.
const (
	Done Outcome = iota
	// Present says that an earlier export has added the row.
	Present
	Refused
)
