package fetch

import (
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/mirror"
)

// killAfter kills a command once so many files match, and reports whether it
// was still running.
func (w *world) killAfter(command, pattern string, files int) bool {
	c := w.Command(words(command)...)
	must(0, c.Start())
	ended := make(chan error, 1)
	go func() { ended <- c.Wait() }()
	for w.count(pattern) < files && len(ended) == 0 {
		time.Sleep(time.Millisecond)
	}
	_ = c.Process.Kill() // it may have ended
	return <-ended != nil
}

func TestKilledCommandsEndWithTheSameResult(t *testing.T) {
	w := newWorld(t, mirror.Options{Latency: 10 * time.Millisecond}, 30, 70)
	for _, c := range []struct{ name, before, after, progress string }{
		{"archive", "fetch --locations all.cdxj -o ", "/a.warc.gz", "/.a.warc.gz.fetch/*.tmp"},
		{"files", "fetch --locations all.cdxj --files ", "", "/_fetch/*.tmp"},
		{"job", "run links --locations all.cdxj --workers 1 -o ", "", "/_run/*/commit/[0-9]*"},
	} {
		w.run(0, c.before+"calm-"+c.name+c.after)
		command, killed := c.before+c.name+c.after, 0
		for _, files := range []int{0, 1, 2} {
			if w.killAfter(command+" --connections 1", c.name+c.progress, files) {
				killed++
			}
		}
		w.run(0, command).Says("resumed after")
		w.mustMatch(c.name, "calm-"+c.name)
		if killed < 3 {
			t.Errorf("%s: only %d runs were killed before they ended", c.name, killed)
		}
	}
}
