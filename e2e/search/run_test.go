//go:build unix

package search

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
)

// withRows returns a shell with six files in the directory in, and their index in calm.
func withRows(t *testing.T) *clitest.Shell {
	t.Parallel()
	sh := clitest.New(t)
	_, rows := madeUpPages(rand.New(rand.NewPCG(22, 3)), 6000)
	for i := range 6 {
		sh.Write(fmt.Sprintf("in/%d.jsonl", i), jsonLines(t, rows[1000*i:][:1000]))
	}
	sh.Run(0, words("run fulltext in --partitions 4 --workers 1 -o calm")...)
	return sh
}

func requireCalm(t *testing.T, sh *clitest.Shell, dir string) {
	t.Helper()
	if !slices.Equal(partsOf(t, sh, dir), partsOf(t, sh, "calm")) {
		t.Errorf("the parts of %s differ", dir)
	}
}

func TestKillsLeaveNoTrace(t *testing.T) {
	sh := withRows(t)
	sh.Write("tmp/.keep", nil)
	command := words("run fulltext in --partitions 4 --workers 3 --memory 16MiB --tmp-dir tmp -o out")
	for _, commits := range []int{2, 6, 7} {
		c := sh.Command(command...)
		if err := c.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan error, 1)
		go func() { ended <- c.Wait() }()
		for done := []string{}; len(done) < commits && len(ended) == 0; time.Sleep(time.Millisecond) {
			done, _ = filepath.Glob(sh.Path("out/_run/*/commit/[0-9]*"))
		}
		_ = c.Process.Kill()
		<-ended
		if !sh.Exists("out/_manifest.json") {
			sh.Run(1, "search", "out", "rye").Says("not complete").Prints("")
		}
	}
	sh.Run(0, command...)
	requireCalm(t, sh, "out")
	left, _ := filepath.Glob(sh.Path("tmp/*"))
	for _, name := range left {
		// A kill may come between making a file and removing its name.
		if info, err := os.Stat(name); err != nil || info.Size() > 0 {
			t.Errorf("%s is left", name)
		}
	}
}

func TestAFleetAppendingAndSeveralJobsMakeTheSameParts(t *testing.T) {
	sh := withRows(t)
	sh.Run(0, words("plan fulltext in --partitions 4 -o fleet")...)
	for _, phase := range []string{"map --shard 0/2", "map --shard 1/2", "reduce --shard 1/2", "reduce --shard 0/2", "finish"} {
		sh.Run(0, words("work fleet --phase "+phase)...)
	}
	requireCalm(t, sh, "fleet")

	sh.Run(0, words("run fulltext in/0.jsonl in/1.jsonl --partitions 4 --append -o grown")...)
	sh.Run(0, words("run fulltext in --partitions 4 --append -o grown")...)
	requireCalm(t, sh, "grown")

	sh.Write("jobs.txt", []byte("fulltext -o joint\nwords -o words.csv\n"))
	sh.Run(0, words("run --jobs jobs.txt in --partitions 4")...)
	requireCalm(t, sh, "joint")
	sh.Run(0, "status", "joint")
	sh.Run(0, "report", "joint", "-o", "report.html")
}

func TestAFullDiskIsNamed(t *testing.T) {
	sh := withBakery(t)
	c := sh.Command(words("run fulltext in -o out --partitions 2")...)
	sh.LimitFileSize(c, 100)
	if out := sh.Start(c)().Says("file too large"); out.Code != 1 {
		t.Errorf("exit %d", out.Code)
	}
	sh.Run(0, words("run fulltext in -o out --partitions 2")...)
	if !slices.Equal(partsOf(t, sh, "out"), partsOf(t, sh, "ix")) {
		t.Error("the parts differ")
	}
}

func TestSmallFilesShareAPart(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	for i := range 20 {
		sh.Write(fmt.Sprintf("in/%d.jsonl", i), jsonLines(t, []row{{URL: fmt.Sprint("https://a.example/", i)}}))
	}
	sh.Run(0, words("run fulltext in -o ix")...)
	if parts := partsOf(t, sh, "ix"); len(parts) != 1 {
		t.Errorf("%d parts", len(parts))
	}
	finds(t, sh, "7", "ix", "7")
	sh.Run(0, words("run fulltext in -o none --domain b.example")...)
	finds(t, sh, "", "none", "7")
}

func TestRefusals(t *testing.T) {
	sh := withBakery(t)
	for flags, says := range map[string]string{
		"":                  "needs -o",
		"-o x.jsonl":        "x.jsonl is named like a file",
		"-o x.sqlite":       "x.sqlite is named like a file",
		"-o x --format csv": "--format does not apply",
		"-o x --fields url": "--fields does not apply",
		"-o x --top 3":      "--top does not apply",
	} {
		sh.Run(2, words("run fulltext in "+flags)...).Says(says)
	}
	for _, command := range []string{"export ix", "run words ix", "diff ix ix"} {
		if out := sh.Try(words(command)...).Says("'warcmill search'"); out.Code == 0 {
			t.Errorf("%s succeeds", command)
		}
	}
	sh.Run(0, words("run text in -o text")...)
	for _, name := range []string{"in", "text", "ix/part-00000.sqlite"} {
		sh.Run(1, "search", name, "rye").Says(name + " is no full-text index")
	}
}

func TestAHarmedPartIsNeverAShorterAnswer(t *testing.T) {
	sh := withBakery(t)
	const name = "ix/part-00001.sqlite"
	whole := sh.Read(name)
	sh.Write(name, []byte(whole[:len(whole)/2]))
	sh.Run(1, "search", "ix", "rye").Says(name, "changed").Prints("")
	sh.Write(name, []byte(whole[:20_000]+"?"+whole[20_001:]))
	sh.Run(1, "search", "ix", "rye").Says(name, "damaged").Prints("")
	if err := os.Remove(sh.Path(name)); err != nil {
		t.Fatal(err)
	}
	sh.Run(1, "search", "ix", "rye").Says(name, "removed").Prints("")
}
