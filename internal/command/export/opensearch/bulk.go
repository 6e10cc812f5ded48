package opensearch

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/export/database"
	"github.com/warcmill/warcmill/internal/store/polite"
	"github.com/warcmill/warcmill/internal/table"
)

// Encode implements [database.Target].
func (x *Index) Encode(dst []byte, row []table.Cell) (_ []byte, mended bool, _ error) {
	for i, c := range x.plan.Columns {
		cell := &row[i]
		becomesNull := c.Type == table.Float && !cell.Null && (math.IsNaN(cell.Float) || math.IsInf(cell.Float, 0))
		mended = mended || becomesNull || !database.IsUTF8(c.Type, cell)
	}
	document, err := x.encoder.Encode(row)
	return append(dst, document...), mended, err
}

// Load implements [database.Target]. Each document has an id, so it may be sent twice.
func (x *Index) Load(ctx context.Context, batch *database.Batch) error {
	rows := make([]*database.Row, len(batch.Rows))
	for i := range rows {
		rows[i] = &batch.Rows[i]
		if batch.Action == database.Add {
			rows[i].ID = batch.Input + "-" + strconv.FormatInt(rows[i].Number, 10)
		}
	}
	if batch.Action == database.Add && !x.cannotRead {
		if err := x.markPresent(ctx, rows); err != nil {
			return account.InFile(x.url, err)
		}
		rows = slices.DeleteFunc(rows, func(row *database.Row) bool { return row.Outcome == database.Present })
	}
	return account.InFile(x.url, x.sendAll(ctx, x.operation(batch.Action), rows))
}

// markPresent spares a repeat the sending of documents. Any that it misses, the server
// refuses to create twice.
func (x *Index) markPresent(ctx context.Context, rows []*database.Row) error {
	var ids []string
	for _, row := range rows {
		ids = append(ids, row.ID)
	}
	body, err := json.Marshal(map[string][]string{"ids": ids})
	if err != nil {
		return err
	}
	reply, err := x.call(ctx, http.MethodPost, "/_mget?_source=false&filter_path=docs._id,docs.found", body)
	switch polite.Status(err) {
	case http.StatusForbidden, http.StatusRequestEntityTooLarge:
		x.cannotRead = true
		return nil
	}
	if err != nil {
		return err
	}
	var answer struct{ Docs []struct{ Found bool } }
	if json.Unmarshal(reply, &answer) != nil || len(answer.Docs) != len(rows) {
		return errNotOpenSearch
	}
	for i, doc := range answer.Docs {
		if doc.Found {
			rows[i].Outcome = database.Present
		}
	}
	return nil
}

// operation is one of the bulk API.
type operation string

const (
	create  operation = "create"
	replace operation = "index"
	update  operation = "update"
	remove  operation = "delete"
)

func (x *Index) operation(action database.Action) operation {
	switch {
	case action == database.Add:
		return create
	case action == database.Delete:
		return remove
	case x.hasOtherFields:
		return update
	}
	return replace
}

func (op operation) appendItem(body []byte, row *database.Row) []byte {
	id, _ := json.Marshal(row.ID) // It is only text.
	body = fmt.Appendf(body, "{\"%s\":{\"_id\":%s}}\n", op, id)
	switch op {
	case remove:
		return body
	case update:
		body = append(body, `{"doc_as_upsert":true,"doc":`...)
		body = append(body, row.Data...)
		return append(body, "}\n"...)
	}
	return append(append(body, row.Data...), '\n')
}

// sendAll goes on for as long as the server takes some rows within its patience.
func (x *Index) sendAll(ctx context.Context, op operation, rows []*database.Row) error {
	retrier := x.host.Retrier(x.url)
	return x.retry(ctx, retrier, func() error {
		for len(rows) > 0 {
			left, err := x.sendSome(ctx, op, rows)
			if len(left) < len(rows) {
				retrier.Progress()
			}
			rows = left
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// sendSome makes one request with the first of rows, and returns those still to be sent.
func (x *Index) sendSome(ctx context.Context, op operation, rows []*database.Row) (left []*database.Row, err error) {
	var body []byte
	count := 0
	for _, row := range rows {
		if count > 0 && x.maxRequest > 0 && len(body)+len(row.Data) > x.maxRequest {
			break
		}
		body = op.appendItem(body, row)
		count++
	}
	reply, err := x.send(ctx, http.MethodPost, "/_bulk?filter_path=items.*.status,items.*.error", body)
	isTooLarge := polite.Status(err) == http.StatusRequestEntityTooLarge
	switch {
	case isTooLarge && count > 1:
		x.maxRequest = len(body) / 2
		return rows, nil
	case isTooLarge:
		rows[0].Outcome, rows[0].Reason = database.Refused, fmt.Sprintf("%v, with %s", err, account.Bytes(int64(len(body))))
		return rows[1:], nil
	case err != nil:
		return rows, err
	}
	again, err := op.readOutcomes(reply, rows[:count])
	return append(again, rows[count:]...), err
}

type item struct {
	Status int
	Error  cause
}

func (it item) failure() error {
	return &polite.StatusError{Status: it.Status, Code: it.Error.Type, Detail: it.Error.reasons()}
}

// readOutcomes returns the rows that are worth another attempt, with the reason for one.
func (op operation) readOutcomes(reply []byte, rows []*database.Row) (again []*database.Row, reason error) {
	var answer struct{ Items []map[operation]item }
	if json.Unmarshal(reply, &answer) != nil || len(answer.Items) != len(rows) {
		return rows, errNotOpenSearch
	}
	// Once a row has to wait, later ones with its id are sent again too, so that the last wins.
	isWaiting := map[string]bool{}
	for i, row := range rows {
		it := answer.Items[i][op]
		switch {
		case isWaiting[row.ID]:
			again = append(again, row)
		case it.Status/100 == 2, op == remove && it.Status == http.StatusNotFound && it.Error.Type == "":
			row.Outcome = database.Done
		case it.Status == http.StatusConflict && op == create:
			row.Outcome = database.Present
		case it.Status == http.StatusConflict, polite.IsTransient(it.failure()):
			again, reason = append(again, row), polite.Transient(it.failure())
			isWaiting[row.ID] = true
		case it.Status == http.StatusBadRequest && it.Error.Type != "index_closed_exception", it.Status == http.StatusRequestEntityTooLarge:
			row.Outcome, row.Reason = database.Refused, it.Error.Type+": "+it.Error.reasons()
		default:
			return rows, it.failure()
		}
	}
	return again, reason
}
