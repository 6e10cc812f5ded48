//go:build unix

// Package databases tests export against a real PostgreSQL and a real OpenSearch.
package databases

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/dbtest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

// server is what both kinds have in common. It reads without any code of warcmill.
type server interface {
	address() string
	// target returns the flags for a table or an index that is reached at an address.
	target(address, name string) []string
	// documents returns each row as a JSON object.
	documents(t *testing.T, name string) string
	// empty and drop remove all rows, and the whole table or index.
	empty(t *testing.T, name string)
	drop(t *testing.T, name string)
	Restart(t testing.TB)
}

// shell exports to a table or index that is named after its test.
type shell struct {
	*clitest.Shell
	t      *testing.T
	server server
	name   string
}

func newShell(t *testing.T, server server) *shell {
	s := &shell{clitest.New(t), t, server, strings.ToLower(t.Name()[strings.LastIndexByte(t.Name(), '/')+1:])}
	s.Env = append(s.Env, "PGPASSWORD=", "PGPASSFILE="+s.Path("pgpass"), "PGSERVICE=", "PGSSLMODE=", "WARCMILL_PATIENCE=5m",
		"WARCMILL_OPENSEARCH_USER=", "WARCMILL_OPENSEARCH_PASSWORD=", "WARCMILL_OPENSEARCH_CA=")
	return s
}

func (s *shell) write(name string, lines ...string) {
	s.t.Helper()
	s.Write(name, []byte(strings.Join(append(lines, ""), "\n")))
}

// run splits its command at spaces, and passes further arguments as they are.
func (s *shell) run(code int, command string, more ...string) clitest.Output {
	s.t.Helper()
	out := s.Run(code, append(strings.Fields(command), more...)...)
	if strings.Contains(out.Stdout+out.Stderr, dbtest.Password) {
		s.t.Errorf("%s shows the password:\n%s", command, out.Stderr)
	}
	return out
}

func (s *shell) export(code int, args string, more ...string) clitest.Output {
	s.t.Helper()
	return s.run(code, "export "+args, append(s.server.target(s.server.address(), s.name), more...)...)
}

// startAt starts an export that reaches the server at another address.
func (s *shell) startAt(address, args string) (kill func() error, wait func() clitest.Output) {
	c := s.Command(append(strings.Fields("export "+args), s.server.target(address, s.name)...)...)
	wait = s.Start(c)
	return c.Process.Kill, wait
}

// values spells some columns of each JSON object, with | between them, and sorts the rows.
func values(t *testing.T, objects, columns string) (rows []string) {
	t.Helper()
	for _, object := range clitest.Rows[map[string]json.RawMessage](t, objects) {
		var cells []string
		for column := range strings.SplitSeq(columns, ",") {
			text := strings.TrimPrefix(string(object[column]), "null")
			_ = json.Unmarshal(object[column], &text) // What is no string stays JSON.
			cells = append(cells, text)
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	slices.Sort(rows)
	return rows
}

// holds requires exactly these rows, in any order.
func (s *shell) holds(columns string, want ...string) {
	s.t.Helper()
	got := values(s.t, s.server.documents(s.t, s.name), columns)
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		s.t.Fatalf("%s has %d rows, and should have %d:\n%.60q\n%.60q", s.name, len(got), len(want), got[:min(len(got), 20)], want[:min(len(want), 20)])
	}
}

func (s *shell) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *shell) equal(got, want string) {
	s.t.Helper()
	if got != want {
		s.t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// everyType has a row with a value of each type that text can have, and one with nulls.
var everyType = []string{
	`{"s":"a\tb\r\n\\. \\N é","i":-9223372036854775808,"f":0.5,"b":true,"t":"2026-01-05T09:00:00.25Z","j":{"a":["\\u0000",null]},"l":["a,\"b\\","","NULL"]}`,
	`{"s":null,"i":null,"f":null,"b":null,"t":null,"j":null,"l":null}`,
}
