//go:build unix

package databases

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/dbtest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

// testPromises holds a server to what docs/reference/databases.md says of both.
func testPromises(t *testing.T, server server) {
	for _, test := range []struct {
		name string
		run  func(*shell)
	}{
		{"Corpus", testCorpus}, {"Repeats", testRepeats}, {"CopiesAtOnce", testCopiesAtOnce}, {"Filters", testFilters},
		{"ChangedFiles", testChangedFiles}, {"Append", testAppend}, {"Streams", testStreams}, {"Emptied", testEmptied},
		{"Overwrite", testOverwrite}, {"IDs", testIDs}, {"Diff", testDiff}, {"Damage", testDamage},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(newShell(t, server)) })
	}
}

// startUntil starts an export, and returns when it has sent so many bytes.
func (s *shell) startUntil(bytes int64, args string) (gate *dbtest.Gate, kill func() error, wait func() clitest.Output) {
	s.t.Helper()
	gate = dbtest.NewGate(s.t, s.server.address(), bytes)
	kill, exit := s.startAt(gate.Address, args)
	ended := make(chan clitest.Output, 1)
	go func() { ended <- exit() }()
	select {
	case <-gate.Reached:
	case out := <-ended:
		s.t.Fatalf("the export ended early:\n%s", out.Stderr)
	}
	return gate, kill, func() clitest.Output { return <-ended }
}

func (s *shell) succeeds(out clitest.Output) clitest.Output {
	s.t.Helper()
	if out.Code != 0 {
		s.t.Fatalf("exit %d:\n%s", out.Code, out.Stderr)
	}
	return out
}

func testCorpus(s *shell) {
	s.run(0, "run text -o text", filepath.Join(testenv.Shared(s.t, "corpus"), "*.warc.gz"))
	const columns = "url,offset,title,text"
	want := values(s.t, s.run(0, "export text").Stdout, columns)

	gate, kill, wait := s.startUntil(6<<20, "text")
	s.must(kill())
	wait()
	gate.Open()
	if n := len(values(s.t, s.server.documents(s.t, s.name), "url")); n == 0 || n >= len(want) {
		s.t.Fatalf("the kill left %d of %d rows", n, len(want))
	}

	gate, _, wait = s.startUntil(5<<20, "text")
	s.server.Restart(s.t)
	gate.Open()
	s.succeeds(wait()).Says("retrying", "already there")
	s.holds(columns, want...)

	gate = dbtest.NewGate(s.t, s.server.address(), math.MaxInt64)
	_, wait = s.startAt(gate.Address, "text")
	s.succeeds(wait()).Says("0 loaded, 1,200 already there")
	if sent := gate.Sent.Load(); sent > 200_000 {
		s.t.Errorf("the repeat has sent %d bytes", sent)
	}
	s.holds(columns, want...)
}

func testRepeats(s *shell) {
	s.write("in/a.jsonl", `{"n":1}`, `{"n":1}`)
	s.write("in/copy.jsonl", `{"n":1}`, `{"n":1}`)
	s.export(0, "in/a.jsonl").Says("2 rows from 1 file, 2 loaded in")
	s.export(0, "in/copy.jsonl in/a.jsonl").Says("2 loaded, 2 already there")
	s.must(os.Rename(s.Path("in"), s.Path("moved")))
	s.export(0, "moved").Says("0 loaded, 4 already there")
	s.write("other.csv", "n", "1", "2")
	s.export(0, "other.csv")
	s.holds("n", "1", "1", "1", "1", "1", "2")

	// The same bytes are other rows in another partition.
	s.name += "2"
	s.write("hive/k=a/p.jsonl", `{"n":1}`)
	s.export(0, "hive")
	s.write("hive2/k=b/p.jsonl", `{"n":1}`)
	s.export(0, "hive2")
	s.holds("k,n", "a|1", "b|1")
}

func testCopiesAtOnce(s *shell) {
	const rows = 9000
	s.write("in.jsonl", slices.Repeat([]string{`{"n":7}`}, rows)...)
	var waits []func() clitest.Output
	for range 3 {
		_, wait := s.startAt(s.server.address(), "in.jsonl")
		waits = append(waits, wait)
	}
	for _, wait := range waits {
		s.succeeds(wait())
	}
	s.holds("n", slices.Repeat([]string{"7"}, rows)...)
}

func testFilters(s *shell) {
	s.write("in.csv", "n,k", "1,a", "2,b", "3,c", "4,d")
	s.export(0, "in.csv --where n>1 --limit 1").Says("1 loaded", "--limit")
	s.export(0, "in.csv --where n%2==0").Says("1 loaded, 1 already there")
	s.holds("n", "2", "4")
	s.export(2, "in.csv --fields n").Says("other --fields")
	s.export(0, "in.csv --fields k,n").Says("2 loaded, 2 already there")
	s.holds("n,k", "1|a", "2|b", "3|c", "4|d")
}

func testChangedFiles(s *shell) {
	s.write("a.csv", "n", "1")
	s.write("twin.csv", "n", "1")
	s.export(0, "a.csv")
	s.export(0, "twin.csv").Says("1 already there")
	s.write("a.csv", "n", "1", "2")
	s.export(0, "a.csv").Says("1 loaded, 1 already there")
	s.must(os.Rename(s.Path("a.csv"), s.Path("b.csv")))
	s.export(0, "b.csv").Says("0 loaded")
	s.write("twin.csv", "n", "1", "3")
	s.export(2, "twin.csv").Says("twin.csv has changed")
	s.write("b.csv", "n", "9", "2")
	s.export(2, "b.csv").Says("b.csv has changed")
	s.holds("n", "1", "2")
	s.export(0, "b.csv --overwrite")
	s.export(0, "b.csv").Says("0 loaded")
	s.holds("n", "9", "2")
}

func testAppend(s *shell) {
	text, counts := s.name, s.name+"2"
	for _, i := range []int{1, 0} {
		s.Write(fmt.Sprintf("in/%d.warc.gz", i), fixture.Archive(fixture.Site(i, 4)...))
		s.run(0, "run text in -o text --append")
		s.run(0, "run words in -o words --append")
		s.name = text
		s.export(0, "text")
		s.holds("url", values(s.t, s.run(0, "export text").Stdout, "url")...)
		s.name = counts
		if i == 1 {
			s.export(0, "words")
		}
	}
	s.export(2, "words").Says("has rewritten parts")
}

func testStreams(s *shell) {
	for _, step := range []struct{ rows, says string }{{"n\n1\n1\n", "2 loaded"}, {"n\n1\n1\n", "2 already there"}, {"n\n2\n", "all its rows are added"}} {
		s.Stdin = strings.NewReader(step.rows)
		s.export(0, "-").Says(step.says)
	}
	s.must(syscall.Mkfifo(s.Path("pipe"), 0o600))
	for _, rows := range []string{"n\n2\n", "n\n3\n", "n\n4\n"} {
		go func() { _ = os.WriteFile(s.Path("pipe"), []byte(rows), 0o600) }() // The rows are looked for below.
		s.export(0, "pipe")
	}
	s.holds("n", "1", "1", "2", "3", "4")
}

func testEmptied(s *shell) {
	s.write("in.csv", "n", "1", "2")
	s.write("other.csv", "n", "3")
	for _, remove := range []func(*testing.T, string){s.server.empty, s.server.drop} {
		s.export(0, "in.csv")
		remove(s.t, s.name)
		s.export(0, "other.csv")
		s.export(0, "in.csv").Says("2 loaded")
		s.holds("n", "1", "2", "3")
	}
}

func testOverwrite(s *shell) {
	s.write("a.csv", "n", "1")
	s.write("b.csv", "n", "2")
	s.write("c.csv", "n", "true")
	s.Write("empty.jsonl", nil)
	s.export(0, "a.csv")
	s.export(1, "missing.csv --overwrite")
	s.export(1, "empty.jsonl --overwrite").Says("empty")
	s.export(2, "b.csv --overwrite --fields typo")
	s.export(2, "c.csv").Says("does not fit", `"n"`, "--overwrite")
	s.holds("n", "1")
	s.export(0, "b.csv --overwrite")
	s.holds("n", "2")
	s.export(0, "c.csv --overwrite")
	s.holds("n", "true")
}

func testIDs(s *shell) {
	var long strings.Builder
	for i := range 3000 { // It must not compress well.
		fmt.Fprintf(&long, "%x", i*i*7919%65521)
	}
	a, b := long.String()+"a", long.String()+"b"
	s.write("1.jsonl", `{"url":"`+a+`","n":1,"k":"x"}`, `{"url":"`+b+`","n":2,"k":"y"}`, `{"url":"","n":3}`, `{"url":"`+a+`","n":4,"k":"z"}`, `{"n":5}`)
	for range 2 {
		s.export(3, "1.jsonl --id url").Says(`1.jsonl: row 5: its id "url" is null`, "1 refused")
		s.holds("url,n,k", a+"|4|z", b+"|2|y", "|3|")
	}
	s.write("2.csv", "url,n,k", b+",6,ignored", "c,7,ignored")
	s.export(0, "2.csv --id url --fields n")
	s.holds("url,n,k", a+"|4|z", b+"|6|y", "|3|", "c|7|")

	s.name += "2"
	s.write("pairs.csv", "a,b,n", "x,yz,1", "xy,z,2", "x,yz,3")
	s.export(0, "pairs.csv --id a,b")
	s.holds("a,b,n", "x|yz|3", "xy|z|2")
}

func testDiff(s *shell) {
	s.write("old.csv", "url,n,old_town", "a,1,p", "b,2,q", "c,9,r")
	s.write("new.csv", "url,n,old_town", "a,1,p", "c,3,r", "d,4,s")
	for _, key := range []string{"url", "url,n"} { // By the second, c is added and then removed.
		s.export(0, "old.csv --id url --overwrite")
		s.run(0, "diff old.csv new.csv -o diff.jsonl --overwrite --key "+key)
		for range 2 {
			s.export(0, "diff.jsonl --id url").Says("2 loaded", "deleted")
			s.holds("url,n,old_town,change,old_n", "a|1|p||", "c|3|r||", "d|4|s||")
		}
	}
	s.export(2, "diff.jsonl --id url --overwrite").Says("would remove")

	s.write("own.csv", "change,url", "removed,a", "renamed,c")
	s.export(2, "own.csv --id url").Says("--changes apply", "--changes store")
	s.export(3, "own.csv --id url --changes apply").Says(`row 2: its change is "renamed"`, "1 deleted")
	s.holds("url", "c", "d")

	s.name += "2"
	s.export(0, "own.csv --id url --changes store")
	s.holds("change,url", "removed|a", "renamed|c")
	s.name += "3"
	s.export(0, "diff.jsonl")
	s.holds("change,url", "removed|b", "removed|c", "added|c", "added|d")
}

func testDamage(s *shell) {
	s.write("a.jsonl", `{"k":"a"}`, `{"k":`)
	s.write("b.jsonl", `{"k":`, `{"k":"b"}`, `{"k":`, `{"k":null}`)
	s.export(3, "a.jsonl b.jsonl --id k").Says("b.jsonl: row 4: its id", "2 loaded, 1 refused", "damage in 3 places")
	s.holds("k", "a", "b")
}
