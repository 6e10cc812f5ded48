package faults

import (
	"bytes"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
)

// The second signal meets the command that resumes after the first.
func TestInterruption(t *testing.T) {
	forEachCommand(t, interruption, func(t *testing.T, c command) {
		w := newWorld(t, c, small, onServer)
		want := w.undisturbed()
		interrupt := w.signalOnStalledServer
		if c.reads.localOnly {
			interrupt = w.signalOnStalledPipe
		}
		signals := []os.Signal{syscall.SIGINT}
		if c.waitsAfterSIGTERM == "" {
			signals = append(signals, syscall.SIGTERM)
		}
		for _, signal := range signals {
			t.Logf("signal: %v", signal)
			out := interrupt(signal)
			w.requireExit(out, 75)
			out.Says("warcmill: interrupted")
			w.requireNothingPartial(out, want)
		}
		w.requireRepeatFinishes(want)
	})
}

// signalOnStalledServer signals once the server has begun a file that it will
// never finish.
func (w *world) signalOnStalledServer(signal os.Signal) clitest.Output {
	f, _ := w.victim()
	w.server.Inject(mirror.Fault{Key: f.name, Cut: mirror.Stall, After: 1})
	defer w.server.Reset()
	process := w.Command(w.readingStep()...)
	wait := w.Start(process)
	ended := make(chan clitest.Output, 1)
	go func() { ended <- wait() }()
	for !slices.ContainsFunc(w.server.Requests(f.name), isDownload) {
		select {
		case out := <-ended:
			w.t.Fatalf("exit %d before the stall:\n%s", out.Code, out.Stderr)
		case <-time.After(time.Millisecond):
		}
	}
	w.must(process.Process.Signal(signal))
	return <-ended
}

func isDownload(r mirror.Request) bool { return r.Method == http.MethodGet && r.Status != 0 }

// signalOnStalledPipe signals once the command reads a list that never ends. It
// leaves the whole list on standard input, for the repeat.
func (w *world) signalOnStalledPipe(signal os.Signal) clitest.Output {
	var list []byte
	for _, f := range w.files {
		list = append(list, f.data()...)
	}
	w.pipe(list)
	process := w.Command(w.readingStep()...)
	process.Stdin = nil
	stdin, err := process.StdinPipe()
	w.must(err)
	wait := w.Start(process)
	// This is more than a pipe holds, so the command is reading when it returns.
	blankLines := bytes.Repeat([]byte("\n"), 2<<20)
	_, err = stdin.Write(slices.Concat(w.files[0].data(), blankLines))
	w.must(err)
	w.must(process.Process.Signal(signal))
	return wait()
}

func TestAnInterruptedStreamPromisesNoResumption(t *testing.T) {
	t.Parallel()
	w := newWorld(t, command{line: "run text INPUT --overwrite", reads: archives}, small, onServer)
	if out := w.signalOnStalledServer(syscall.SIGINT); strings.Contains(out.Stderr, "repeat") {
		t.Errorf("nothing was kept, but it says %s", out.Stderr)
	}
}
