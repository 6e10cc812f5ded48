//go:build unix

package databases

import (
	"net"
	"os"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/dbtest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

// withoutServer spells commands in which HOST is a port on which nobody listens.
func withoutServer(t *testing.T) (*shell, *strings.Replacer) {
	s := newShell(t, nil)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.must(listener.Close())
	s.write("in.csv", "n", "1")
	s.Write("in.warc.gz", fixture.Archive(fixture.Site(0, 1)...))
	t.Cleanup(func() {
		entries, err := os.ReadDir(s.Dir)
		if err != nil || len(entries) != 2 {
			t.Errorf("the directory has %v: %v", entries, err)
		}
	})
	return s, strings.NewReplacer("HOST", listener.Addr().String(), "SECRET", dbtest.Password)
}

func TestAServerThatIsNotThereIsNotWaitedFor(t *testing.T) {
	s, spell := withoutServer(t)
	for _, target := range []string{"postgres://me:SECRET@HOST/db --table t", "opensearch+http://me:SECRET@HOST/pages"} {
		out := s.run(1, spell.Replace("export in.csv -o "+target)).Says("connection refused", spell.Replace("HOST"))
		if strings.Contains(out.Stderr, "retrying") {
			t.Error(out.Stderr)
		}
	}
}

func TestWrongUsageShowsNoPassword(t *testing.T) {
	s, spell := withoutServer(t)
	for args, cause := range map[string]string{
		"--table t -o postgres://me:1/SECRET@HOST/db":                         "percent-encode",
		"--table t -o postgres://me:?SECRET@HOST/db":                          "percent-encode",
		"--table t -o postgres://me:%SECRET@HOST/db":                          "percent-encode",
		"--table t -o postgres://me:SECRET":                                   "not of the form",
		"--table t -o postgres:/me:SECRET@HOST/db":                            "not of the form",
		"--table t -o postgres://HOST/db&password=SECRET":                     "not of the form",
		"--table t -o jdbc:postgresql://HOST/db?password=SECRET":              "not of the form",
		"--table t -o postgresql+psycopg2://me:SECRET@HOST/db":                "not of the form",
		"--table t -o postgres://HOST/db?password=SECRET&sslmode=x":           "sslmode",
		"--table t -o postgres://HOST/db?password=%SECRET":                    "failed to parse",
		"--table t -o password=SECRET":                                        "needs a postgres://",
		"--table t -o postgres://me:SECRET@HOST/db --format csv":              "for files",
		"--table t -o postgres://me:SECRET@HOST/db --changes apply":           "needs --id",
		"--table t -o postgres://me:SECRET@HOST/db --id n --changes anything": "apply or store",
		"-o postgres://me:SECRET@HOST/db":                                     "--table",
		"postgres://me:SECRET@HOST/db":                                        "cannot be read from a database",
		"-o opensearch://me:SECRET@HOST/pages":                                "opensearch+https://",
		"-o opensearch+http://me:SECRET@HOST":                                 "INDEX",
		"-o opensearch+http://HOST/pages?password=SECRET":                     "no query",
		"-o opensearch+http://me:SECRET@HOST/pages* --overwrite":              "name of an index",
		"-o opensearch+http://me:SECRET@HOST/_all --overwrite":                "name of an index",
		"-o out.csv --id n":                                                   "need PostgreSQL or OpenSearch",
	} {
		s.run(2, spell.Replace("export in.csv "+args)).Says(cause)
	}
}

func TestOtherCommandsPointToExport(t *testing.T) {
	s, spell := withoutServer(t)
	for _, command := range []string{"run text in.warc.gz", "plan text in.warc.gz", "ls in.warc.gz", "diff in.csv in.csv", "crawl http://HOST/", "index in.warc.gz"} {
		for _, target := range []string{"postgres://me:SECRET@HOST/db", "postgresql:/me:SECRET@HOST/db", "opensearch+https://me:1/SECRET@HOST/pages"} {
			s.run(2, spell.Replace(command+" -o "+target)).Says("warcmill export")
		}
	}
	s.Stdin = strings.NewReader(spell.Replace("text -o postgres://me:1/SECRET@HOST/db\n"))
	s.run(2, "run --jobs - in.warc.gz").Says("warcmill export")
}
