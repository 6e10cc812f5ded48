// Package postgres loads rows into a table of PostgreSQL with COPY. It alone links pgx,
// and only its layer pgconn.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/export/database"
	"github.com/warcmill/warcmill/internal/store/polite"
)

const (
	form           = "postgres://USER:PASSWORD@HOST:PORT/DATABASE"
	connectTimeout = 10 * time.Second
)

// Table is a [database.Target].
type Table struct {
	config   *pgconn.Config
	conn     *pgconn.PgConn
	host     *polite.Host
	observer account.Observer
	// server is what messages call the database.
	server string

	// schema is empty until Prepare, unless the user has named it.
	schema, name string
	plan         database.Plan
	encoder      *encoder
	// oid is the table's, and storage names the files that hold its rows.
	oid, storage string
	// hashed has the names of the id columns that are indexed by their hashes.
	hashed []string
}

// New checks an address and the name of a table, and makes no request.
func New(address, table string, client *polite.Client, observer account.Observer) (*Table, error) {
	config, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	t := &Table{config: config, observer: observer}
	t.schema, t.name, err = parseTableName(table)
	if err != nil {
		return nil, account.Usagef("{table}: %w", err)
	}
	t.server = "postgres://" + net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))) + "/" + config.Database
	// The host only paces retries, and a socket's path would make no URL.
	t.host, err = client.Host("postgres://server")
	return t, err
}

func parseAddress(address string) (*pgconn.Config, error) {
	u, err := database.ParseAddress(address, form)
	if err != nil {
		return nil, err
	}
	if u.Scheme != "postgres" && u.Scheme != "postgresql" {
		return nil, database.Malformed(form)
	}
	config, err := pgconn.ParseConfig(u.Scheme + address[len(u.Scheme):])
	if bad, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		bad.ConnString = ""
		cause := strings.TrimPrefix(bad.Error(), "cannot parse ``: ")
		// The causes in brackets may quote the address, except those about files.
		if !strings.HasPrefix(cause, "failed to configure TLS") {
			cause, _, _ = strings.Cut(cause, " (")
		}
		return nil, account.Usagef("{output}: %s", cause)
	}
	if err != nil {
		return nil, database.Malformed(form)
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "warcmill")
	return config, nil
}

// Connect implements [database.Target].
func (t *Table) Connect(ctx context.Context) error {
	err := t.host.Retry(ctx, t.server, func() error {
		err := t.dial(ctx)
		// A host that has never answered is more likely mistyped than down.
		if state := sqlState(err); state != "" && isPassing(state) {
			return polite.Transient(err)
		}
		return err
	})
	return account.InFile(t.server, err)
}

func (t *Table) dial(ctx context.Context) (err error) {
	t.conn, err = pgconn.ConnectConfig(ctx, t.config)
	if err == nil {
		return nil
	}
	if sqlState(err) != "" {
		return explain(err)
	}
	// After the user and database comes a line for each attempt, with TLS and without.
	last := err.Error()[strings.LastIndexByte(err.Error(), '\n')+1:]
	if _, cause, found := strings.Cut(last, "`: "); found {
		last = cause
	}
	return errors.New("cannot connect: " + polite.Scrub(last))
}

// Finish implements [database.Target]. A row is visible once its batch is committed.
func (t *Table) Finish(context.Context) error { return nil }

// Close implements [database.Target].
func (t *Table) Close() {
	if t.conn == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = t.conn.Close(ctx) // Whatever counts is committed.
	t.conn = nil
}

// begin starts a transaction that sees what others commit while it waits for a lock,
// and whose own commit survives a crash.
const begin = `BEGIN ISOLATION LEVEL READ COMMITTED;
	SELECT set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off'`

// transact does work in a transaction, and again if the server goes away. A commit may
// succeed and lose its reply, so work must be safe to repeat even then.
func (t *Table) transact(ctx context.Context, work func() error) error {
	err := t.host.Retry(ctx, t.server, func() error {
		err := t.attempt(ctx, work)
		if err == nil {
			return nil
		}
		state := sqlState(err)
		isLost := state == "" && (t.conn == nil || t.conn.IsClosed())
		t.Close()
		if isLost || isPassing(state) {
			return polite.Transient(err)
		}
		return err
	})
	return account.InFile(t.server, err)
}

func (t *Table) attempt(ctx context.Context, work func() error) error {
	if t.conn == nil {
		if err := t.dial(ctx); err != nil {
			return err
		}
	}
	if err := t.exec(ctx, begin); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	return t.exec(ctx, "COMMIT")
}

// exec runs statements that have no parameters.
func (t *Table) exec(ctx context.Context, statements ...string) error {
	return explain(t.conn.Exec(ctx, strings.Join(statements, ";\n")).Close())
}

// query returns the rows of one statement as text, in which a null is empty.
func (t *Table) query(ctx context.Context, statement string, parameters ...string) (rows [][]string, err error) {
	var values [][]byte
	for _, p := range parameters {
		values = append(values, []byte(p))
	}
	result := t.conn.ExecParams(ctx, statement, values, nil, nil, nil)
	for result.NextRow() {
		var row []string
		for _, value := range result.Values() {
			row = append(row, string(value))
		}
		rows = append(rows, row)
	}
	_, err = result.Close()
	return rows, explain(err)
}

// value returns the first value of a query, or "" if it has no rows.
func (t *Table) value(ctx context.Context, statement string, parameters ...string) (string, error) {
	rows, err := t.query(ctx, statement, parameters...)
	if len(rows) == 0 {
		return "", err
	}
	return rows[0][0], err
}

// exists reports whether a query has a row.
func (t *Table) exists(ctx context.Context, statement string, parameters ...string) (bool, error) {
	answer, err := t.value(ctx, "SELECT EXISTS ("+statement+")", parameters...)
	return answer == "t", err
}

// serverError is what the server said, on one line.
type serverError struct{ state, text string }

func (e *serverError) Error() string { return e.text }

func explain(err error) error {
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return err
	}
	text := fmt.Sprintf("%.200s", e.Message)
	if e.Detail != "" {
		text += fmt.Sprintf(": %.200s", strings.TrimSuffix(e.Detail, "."))
	}
	return &serverError{e.Code, fmt.Sprintf("%s (SQLSTATE %s)", text, e.Code)}
}

// sqlState returns the server's code for an error, or "" if it is not the server's.
func sqlState(err error) string {
	if e, ok := errors.AsType[*serverError](explain(err)); ok {
		return e.state
	}
	return ""
}

// isPassing is true of lost connections, deadlocks, restarts and too many clients.
func isPassing(state string) bool {
	return hasAnyPrefix(state, "08", "40", "57P01", "57P02", "57P03", "57P05", "53300") && state != "08P01"
}

// isAboutRow is true of bad values, constraints, limits on size, and errors that triggers raise.
func isAboutRow(state string) bool { return hasAnyPrefix(state, "22", "23", "54", "P0") }

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
