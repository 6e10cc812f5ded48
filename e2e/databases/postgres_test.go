//go:build unix

package databases

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/dbtest"
)

type postgres struct{ *dbtest.Postgres }

func (p postgres) address() string { return p.Address }

func (postgres) target(address, name string) []string {
	return []string{"-o", dbtest.URLAt(address), "--table", name}
}

func (p postgres) documents(t *testing.T, name string) string {
	return p.SQL(t, "SELECT to_json(whole) FROM "+name+" whole")
}

func (p postgres) empty(t *testing.T, name string) { p.SQL(t, "TRUNCATE "+name) }
func (p postgres) drop(t *testing.T, name string)  { p.SQL(t, "DROP TABLE "+name) }

func (s *shell) sql(statement string) string {
	s.t.Helper()
	return s.server.(postgres).SQL(s.t, strings.ReplaceAll(statement, "$T", s.name))
}

func TestPostgreSQL(t *testing.T) {
	t.Parallel()
	server := postgres{dbtest.StartPostgres(t)}
	testPromises(t, server)
	for name, test := range map[string]func(*shell){
		"Types": testColumnTypes, "Names": testTableNames, "Fit": testTableFit, "Refusals": testTableRefusals, "Rewritten": testRewritten,
		"OwnKey": testOwnKey, "Passwords": testPasswords, "TruncatedMidway": testTruncatedMidway, "Blocks": testBlocks,
	} {
		t.Run(name, func(t *testing.T) { test(newShell(t, server)) })
	}
}

func testColumnTypes(s *shell) {
	s.write("in.jsonl", everyType...)
	s.export(0, "in.jsonl").Says("2 loaded in")
	s.equal(s.sql("SELECT pg_typeof(s), pg_typeof(i), pg_typeof(f), pg_typeof(b), pg_typeof(t), pg_typeof(j), pg_typeof(l) FROM $T LIMIT 1"),
		"text|bigint|double precision|boolean|timestamp with time zone|jsonb|text[]")
	s.holds("s,i,f,b,t,j,l", "a\tb\r\n\\. \\N é|-9223372036854775808|0.5|true|2026-01-05T09:00:00.25+00:00|"+
		`{"a": ["\\u0000", null]}|["a,\"b\\","","NULL"]`, "||||||")

	s.write("nul.jsonl", `{"s":"a\u0000b"}`, `{"j":{"\u0000":"\ud800"}}`, `{"l":["\u0000"]}`)
	s.export(0, "nul.jsonl --overwrite").Says("3 loaded, 3 of them mended")
	s.holds("s,j,l", "a\ufffdb||", "|{\"\ufffd\": \"\ufffd\"}|", "||[\"\ufffd\"]")

	s.name += "2"
	writeBinary(s, "in.parquet")
	s.export(0, "in.parquet")
	s.equal(s.sql("SELECT pg_typeof(data), data, f FROM $T"), `bytea|\x00ff5c|Infinity`)
}

func testTableNames(s *shell) {
	fits := strings.Repeat("é", 31) + "x"
	s.write("in.jsonl", `{"select":1,"A b":2,"a b":3,"q\"; --":4,"x.y":5,"`+fits+`":6}`)
	s.sql(`CREATE SCHEMA "My Schema"`)
	for name, flags := range map[string]string{`"a.""b"`: "", `"Order"`: " --id select"} {
		s.name = "My Schema." + name
		s.export(0, "in.jsonl"+flags)
		s.export(0, "in.jsonl"+flags)
		s.name = `"My Schema".` + name
		s.holds(`select,A b,a b,q"; --,x.y,`+fits, "1|2|3|4|5|6")
	}
	s.write("long.jsonl", `{"`+fits+`1":1,"`+fits+`2":2}`)
	s.export(2, "long.jsonl").Says("64 bytes", "--fields")
	for name, cause := range map[string]string{"a.b.c": "SCHEMA.NAME", fits + "x": "64 bytes", "warcmill_receipts": "receipts"} {
		s.name = name
		s.export(2, "in.jsonl").Says(cause)
	}
	s.name = "nowhere.t"
	s.export(1, "in.jsonl").Says(`schema "nowhere" does not exist`)
}

func testTableFit(s *shell) {
	s.write("in.jsonl", `{"n":1,"f":1.5,"s":"x","l":["a"],"nothing":null}`)
	s.sql("CREATE TABLE $T (id serial PRIMARY KEY, l jsonb, s jsonb, f int, n smallint, must text NOT NULL)")
	s.sql("INSERT INTO $T (must) VALUES ('kept')")
	s.export(2, "in.jsonl --overwrite").Says(`"f" is integer`, `no column "nothing"`, `"must" needs a value`)
	s.sql("ALTER TABLE $T ALTER f TYPE numeric, ADD nothing int, ALTER must SET DEFAULT 'default'")
	s.export(0, "in.jsonl")
	s.holds("must,n,f,s,l", "kept||||", `default|1|1.5|x|["a"]`)
	s.sql("CREATE VIEW $T_view AS SELECT * FROM $T")
	s.name += "_view"
	s.export(2, "in.jsonl --overwrite").Says("not a table")

	s.name += "_parts"
	s.sql("CREATE TABLE $T (n int) PARTITION BY LIST (n); CREATE TABLE $T_1 PARTITION OF $T FOR VALUES IN (1)")
	s.write("n.csv", "n", "1", "2")
	s.export(3, "n.csv").Says("row 2", "no partition")
	s.sql("CREATE TABLE $T_2 PARTITION OF $T FOR VALUES IN (2)")
	s.export(0, "n.csv").Says("1 loaded, 1 already there")
}

func testTableRefusals(s *shell) {
	s.sql(`CREATE TABLE $T (n int CONSTRAINT small CHECK (n < 100) UNIQUE DEFERRABLE INITIALLY DEFERRED);
		CREATE FUNCTION not_13() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN IF NEW.n = 13 THEN RETURN NULL; END IF; RETURN NEW; END';
		CREATE TRIGGER not_13 BEFORE INSERT ON $T FOR EACH ROW EXECUTE FUNCTION not_13()`)
	s.write("in.csv", "n", "1", "many", "2", "100", "2", "13", "3")
	s.export(1, "in.csv --strict").Says("in.csv: row 2", "--strict")
	for range 2 {
		s.export(3, "in.csv --quiet").Says(`in.csv: row 2: PostgreSQL refused it: invalid input syntax for type integer: "many"`,
			`row 4: PostgreSQL refused it: new row for relation "refusals" violates check constraint "small"`,
			"row 5: PostgreSQL refused it: duplicate key", "row 6: PostgreSQL refused it: a trigger", "4 refused")
		s.holds("n", "1", "2", "3")
	}
	s.sql("ALTER TABLE $T DROP CONSTRAINT small")
	s.export(3, "in.csv").Says("1 loaded, 3 already there, 3 refused")
}

func testRewritten(s *shell) {
	s.write("in.csv", "n", "1", "2")
	s.export(0, "in.csv")
	for _, statement := range []string{"VACUUM (FULL, FREEZE) $T", "VACUUM FULL $T"} {
		s.sql(statement)
		s.export(0, "in.csv").Says("2 already there")
	}
	s.sql("ALTER TABLE $T RENAME TO $T2")
	s.name += "2"
	s.export(0, "in.csv").Says("2 already there")

	s.sql("ALTER TABLE $T ALTER n TYPE int")
	_, remedy, _ := strings.Cut(s.export(2, "in.csv").Says("may or may not").Stderr, "if they are, run ")
	remedy, _, _ = strings.Cut(remedy, ", and otherwise")
	s.sql(remedy)
	s.export(0, "in.csv").Says("2 already there")

	s.sql("TRUNCATE $T; INSERT INTO $T VALUES (9)")
	s.export(0, "in.csv").Says("truncated", "2 loaded")
	s.holds("n", "1", "2", "9")
	s.sql("DELETE FROM $T")
	s.export(0, "in.csv").Says("2 loaded")
	s.sql("DELETE FROM warcmill_receipts WHERE target = '$T'::regclass")
	s.export(0, "in.csv").Says("no receipts")
}

func testOwnKey(s *shell) {
	s.sql("CREATE TABLE $T (k text PRIMARY KEY, n int CHECK (n > 0), note text NOT NULL); INSERT INTO $T VALUES ('a', 1, 'mine')")
	s.write("in.csv", "k,n", "a,2", "b,3", "a,-1")
	s.export(3, "in.csv --id k").Says("row 2", "not-null", "row 3", "check constraint")
	s.holds("k,n,note", "a|2|mine")
	s.equal(s.sql("SELECT count(*) FROM pg_indexes WHERE tablename = '$T'"), "1")

	s.name += "2"
	s.export(0, "in.csv")
	s.export(2, "in.csv --id k").Says("several rows with the same k")
	s.export(0, "in.csv --id k --overwrite")
	s.holds("k,n", "a|-1", "b|3")
}

func testPasswords(s *shell) {
	s.write("in.csv", "n", "1")
	const command = "export in.csv --table passwords -o"
	plain := "postgresql://" + dbtest.User + "@" + s.server.address() + "/postgres"
	s.run(1, command, plain).Says("password authentication failed")
	s.run(1, command, plain+"?password=not-"+dbtest.Password).Says("password authentication failed")
	s.run(0, command, plain+"?password="+dbtest.Password)
	s.must(os.WriteFile(s.Path("pgpass"), []byte("*:*:*:*:"+dbtest.Password), 0o600))
	s.run(0, command, plain)
	s.Env = append(s.Env, "PGPASSFILE="+os.DevNull, "PGPASSWORD="+dbtest.Password)
	s.run(0, command, plain)
	s.holds("n", "1")
}

func testTruncatedMidway(s *shell) {
	s.write("a.csv", "n", "1")
	s.write("b.csv", "n", "2")
	s.export(0, "a.csv")
	// The table is truncated between the last statement of the preparation and the first batch.
	s.sql(`CREATE FUNCTION sabotage() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN TRUNCATE $T; RETURN NULL; END';
		CREATE TRIGGER sabotage AFTER INSERT ON warcmill_inputs EXECUTE FUNCTION sabotage()`)
	s.export(1, "a.csv b.csv").Says("emptied or rewritten during the export")
	s.sql("DROP TRIGGER sabotage ON warcmill_inputs")
	s.export(0, "a.csv b.csv")
	s.holds("n", "1", "2")
}

// testBlocks repeats an export with batches that start at other rows.
func testBlocks(s *shell) {
	var numbers []string
	for n := range 70_000 {
		numbers = append(numbers, fmt.Sprint(n))
	}
	s.write("in.csv", slices.Concat([]string{"n"}, numbers)...)
	s.export(0, "in.csv --where n%7==0")
	s.export(0, "in.csv").Says("60,000 loaded, 10,000 already there")
	s.holds("n", numbers...)
}
