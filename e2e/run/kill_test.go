//go:build unix

package run

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
)

func commitsIn(sh *clitest.Shell, dir string) int {
	names, _ := filepath.Glob(sh.Path(dir + "/_run/*/commit/[0-9]*"))
	return len(names)
}

// signalAfter stops a command once so many tasks are committed, or it has ended.
func signalAfter(t *testing.T, sh *clitest.Shell, commits int, signal os.Signal, args []string) (exitCode int) {
	c := sh.Command(args...)
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- c.Wait() }()
	for commitsIn(sh, "out") < commits && len(ended) == 0 {
		time.Sleep(200 * time.Microsecond)
	}
	_ = c.Process.Signal(signal)
	<-ended
	return c.ProcessState.ExitCode()
}

func TestKilledRunsEndWithTheSameAnswer(t *testing.T) {
	sh := withSites(t, 24, 400)
	sh.Run(0, words("run anchors in --by-target -o calm")...)
	killed := 0
	for round, commits := range []int{0, 1, 5, 12, 23, 25, 27} {
		command := words(fmt.Sprint("run anchors in --by-target -o out --workers ", 1+round%3))
		if signalAfter(t, sh, commits, syscall.SIGKILL, command) == -1 {
			killed++
		}
		if sh.Exists("out/_SUCCESS") && commitsIn(sh, "out") != 27 {
			t.Fatal("_SUCCESS came early")
		}
	}
	sh.Run(0, words("run anchors in --by-target -o out --workers 4")...)
	mustMatch(t, localAnswer(t, sh, "out"), localAnswer(t, sh, "calm"))
	if killed < 3 {
		t.Errorf("only %d runs were killed before they ended", killed)
	}
}

func TestInterruptExits75EvenOnASilentPipe(t *testing.T) {
	sh := withSites(t, 1, 1)
	silent, keepOpen, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	defer keepOpen.Close()
	sh.Stdin = silent
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGINT} {
		if code := signalAfter(t, sh, 1, signal, words("run anchors in - -o out")); code != 75 {
			t.Errorf("%v: exit %d", signal, code)
		}
		if err := os.RemoveAll(sh.Path("out")); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFailedWriteLosesNothing(t *testing.T) {
	sh := withSites(t, 2, 400)
	sh.Run(0, words("ls in -o calm")...)
	c := sh.Command(words("ls in -o out")...)
	sh.LimitFileSize(c, 16)
	said, _ := c.CombinedOutput()
	if c.ProcessState.ExitCode() != 1 || !strings.Contains(string(said), "file too large") || sh.Exists("out/part-00000.jsonl") {
		t.Fatalf("%v: %s", c.ProcessState, said)
	}
	sh.Run(0, words("ls in -o out")...)
	mustMatch(t, localAnswer(t, sh, "out"), localAnswer(t, sh, "calm"))
}
