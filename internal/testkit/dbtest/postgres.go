//go:build unix

package dbtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// The account that PostgreSQL is started with.
const (
	User     = "miller"
	Password = "s3cret-grain"
)

// Postgres is a running server.
type Postgres struct {
	*server
	bin string
}

// StartPostgres starts a server that ends with the test. Subtests should share one.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	program := testenv.Installed(t, "/usr/lib/postgresql/*/bin/postgres")
	p := &Postgres{server: newServer(t, syscall.SIGQUIT), bin: filepath.Dir(program)}
	must(t, os.WriteFile(filepath.Join(p.dir, "password"), []byte(Password), 0o644))
	run(t, p.asOwner(filepath.Join(p.bin, "initdb"), "-D", "data", "-U", User, "--pwfile=password", "-A", "scram-sha-256",
		"-E", "UTF8", "--locale=C", "--no-sync"))
	p.command = func() *exec.Cmd {
		return p.asOwner(program, "-D", "data", "-h", "127.0.0.1", "-p", portOf(p.Address), "-k", "", "-c", "fsync=off")
	}
	p.isReady = func() bool { return p.psql("SELECT 1").Run() == nil }
	p.start(t)
	return p
}

// URLAt returns the URL of the database for a client that reaches it at address.
func URLAt(address string) string {
	return "postgres://" + User + ":" + Password + "@" + address + "/postgres"
}

func (p *Postgres) psql(sql string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(p.bin, "psql"), "-XqAt", "-v", "ON_ERROR_STOP=1", "-c", sql, URLAt(p.Address))
	cmd.Env = []string{"PGTZ=UTC", "PGCLIENTENCODING=UTF8", "PGCONNECT_TIMEOUT=30"}
	return cmd
}

// SQL returns what psql prints: a line for each row, with | between the values.
func (p *Postgres) SQL(t testing.TB, sql string) string {
	t.Helper()
	output, err := p.psql(sql).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", sql, err, output)
	}
	return strings.TrimSuffix(string(output), "\n")
}
