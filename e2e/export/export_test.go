package export

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestPartsAreJoinedInOrder(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"jsonl", "parquet", "csv.gz", "arrow"} {
		s := withText(t, format)
		want := s.run(0, "run text in").Stdout
		s.run(0, "export text").Prints(want).Says("12 rows from 3 files")
		s.run(0, "export text -o all.parquet")
		s.run(0, "export all.parquet").Prints(want)
	}
}

func TestConversionKeepsTypesAndNulls(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.write("a.jsonl", everyType...)
	s.run(0, "export a.jsonl -o b.parquet")
	s.run(0, "export b.parquet -o c.arrow")
	s.run(0, "export c.arrow -o d/ --format jsonl.zst")
	s.run(0, "export d").Prints(s.Read("a.jsonl"))
}

func TestRowsAndColumnsAreChosen(t *testing.T) {
	t.Parallel()
	s := withText(t, "parquet")
	s.write("domains.txt", "site2.test")
	s.run(0, "export text --fields offset,url --format csv --limit 1 --where", `domain == "site1.test" && length > 10`).
		Prints("offset,url\n0,http://site1.test/0\n").Says("skipped 4 where")
	if got := s.run(0, "export text --fields url --domain domains.txt").Stdout; strings.Count(got, "site2.test") != 4 || strings.Count(got, "\n") != 4 {
		t.Errorf("--domain gives %s", got)
	}
	s.run(0, "export text --fields url --format csv --where false").Prints("url\n")
	s.run(2, "export text --where", "score > 1").Says("score", "id, url, date")
	s.run(2, "export text --fields score").Says("score", "id, url, date")
	s.run(2, "export text --status 200").Says("--status cannot be judged")
	s.run(2, "export text --limit -1").Says("--limit")
}

func TestFilesWithOtherColumnsAreJoined(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.write("a.csv", "n,name", "1,x")
	s.write("b.jsonl", `{"extra":true,"n":2.5}`)
	s.write("c.jsonl")
	s.run(0, "export a.csv b.jsonl c.jsonl").Prints(`{"n":1.0,"name":"x","extra":null}` + "\n" + `{"n":2.5,"name":null,"extra":true}` + "\n")
}

func TestALateColumnIsNotLost(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	const rows = 2000
	line := fmt.Sprintf(`{"n":1,"text":%q}`+"\n", strings.Repeat("x", 1000))
	s.Write("a.jsonl", []byte(strings.Repeat(line, rows)+`{"n":0.5,"late":"here"}`+"\n"))
	for _, command := range []string{"export a.jsonl", "export -", fmt.Sprint("export a.jsonl --limit ", rows+1)} {
		s.Stdin = strings.NewReader(s.Read("a.jsonl"))
		if got := s.run(0, command).Stdout; !strings.HasSuffix(got, `{"n":0.5,"text":null,"late":"here"}`+"\n") {
			t.Errorf("%s ends with %s", command, got[len(got)-60:])
		}
	}
	s.run(0, "export a.jsonl --limit 1").Prints(line)
}

func TestNoRows(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.write("empty.jsonl")
	s.run(0, "export empty.jsonl").Prints("")
	s.run(1, "export empty.jsonl -o a.parquet").Says("no columns")
	s.run(0, "export empty.jsonl -o a.parquet --fields url")
	s.run(0, "export a.parquet --partition-by tld -o out --format csv")
	s.run(0, "export out --format csv").Prints("url,tld\n")
}

func TestDamageIsNamedAndRemembered(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.write("a.jsonl", `{"n":"1"}`, `{"n":`, `{"n":"x"}`, `{"n":"4"}`)
	s.run(3, "export a.jsonl -q --where", "int(n) > 0").Prints(`{"n":"1"}`+"\n"+`{"n":"4"}`+"\n").Says("line 2", "line 3", "damage in 2 places")
	s.run(3, "export a.jsonl -o out/")
	s.run(0, "export out").Says("passed over damaged")
	s.run(1, "export a.jsonl -o strict/ --strict").Says("line 2", "(--strict)")
	if left := s.tree("strict"); len(left) > 1 {
		t.Errorf("a failed export has left %v", left)
	}

	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	for i := range 200_000 {
		fmt.Fprintf(z, `{"n":%d}`+"\n", i)
	}
	s.must(z.Close())
	s.Write("cut.jsonl.gz", packed.Bytes()[:packed.Len()-20])
	if out := s.Try("export", "cut.jsonl.gz", "-o", "cut.csv"); out.Code == 0 || !strings.Contains(out.Stderr, "cut.jsonl.gz") {
		t.Errorf("a cut file gives exit %d: %s", out.Code, out.Stderr)
	}
}

func TestAChangedOrUnfinishedRunIsRefused(t *testing.T) {
	t.Parallel()
	s := withText(t, "jsonl")
	s.Write("text/part-00001.jsonl", []byte(strings.Replace(s.Read("text/part-00001.jsonl"), "home", "hose", 1)))
	s.run(1, "export text -o all.csv").Says("part-00001.jsonl", "manifest")
	s.must(os.Remove(s.Path("text/_manifest.json")))
	s.run(1, "export text -o all.csv").Says("not complete")
	if s.Exists("all.csv") {
		t.Error("there is a result")
	}
}

func TestTargetsThatAreRefused(t *testing.T) {
	t.Parallel()
	s := withText(t, "jsonl")
	s.run(0, "export text -o all.csv")
	s.run(0, "export text -o out/")
	s.must(os.Symlink("out", s.Path("link")))
	for command, cause := range map[string]string{
		"text -o postgres://me:secret@127.0.0.1:1/db": "--table",
		"text -o http://127.0.0.1:1/out/":             "HTTP can only be read",
		"text -o all.csv":                             "--overwrite",
		"text -o all.xlsx":                            "cannot write rows",
		"all.csv -o all.csv --overwrite":              "also an input",
		"text -o all.csv --part-size 1MB --overwrite": "is a file",
		"text -o text --overwrite":                    "holds an input",
		"out -o link --overwrite":                     "holds an input",
		"all.csv -o text --overwrite":                 "is not an export",
		"text -o out":                                 "--overwrite",
		"text -o new/ --format table":                 "format table",
		"text --partition-by tld":                     "-o",
		"text -o new --partition-by nothing":          "no column nothing",
		"text -o new --partition-by date":             "year, month and day",
		"text -o new --partition-by tld,tld":          "twice",
		"text -o new --partition-by url=tld":          "already",
		"text -o new --partition-by url --fields url": "no column for the files",
	} {
		if out := s.run(2, "export "+command).Says(cause); strings.Contains(out.Stderr, "secret") || s.Exists("new") {
			t.Errorf("%s: a password is shown, or the target is made: %s", command, out.Stderr)
		}
	}
}
