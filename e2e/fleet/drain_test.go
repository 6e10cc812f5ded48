package fleet

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"syscall"
	"testing"
)

// metadata is a loopback stand-in for an instance's metadata service.
type metadata struct {
	requests atomic.Int64
	doomed   atomic.Bool
}

func (w *world) mockMetadata() *metadata {
	m := new(metadata)
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, req *http.Request) {
		switch m.requests.Add(1); {
		case req.Method == http.MethodPut:
			fmt.Fprint(reply, "token")
		case m.doomed.Load():
			fmt.Fprint(reply, `{"action": "terminate", "time": "2026-01-05T08:22:00Z"}`)
		default:
			http.NotFound(reply, req)
		}
	}))
	w.t.Cleanup(server.Close)
	w.Env = append(w.Env, "AWS_EC2_METADATA_SERVICE_ENDPOINT="+server.URL)
	return m
}

func TestWarningCommitsWhatIsInHand(t *testing.T) {
	w := onS3(t, 3)
	instance := w.mockMetadata()
	w.run(0, "run anchors @in -o @local")
	const oneAtATime = " --workers 1 --connections 1 --grace 1h"
	interrupt := func(dir, line string, done int, warn func(p *process, release func())) {
		t.Helper()
		w.run(0, "plan anchors @in -o @"+dir)
		arrived, release := w.hold("in/01")
		p := w.start(line)
		p.reaches(arrived)
		warn(p, release)
		p.exits(75)
		if s := w.status("@" + dir); s.TasksDone != done || s.State != "incomplete" {
			t.Errorf("%s: %+v, want %d tasks done", line, s, done)
		}
		w.complete("@" + dir)
		w.sameAnswer(dir, "local")
	}
	terminate := func(p *process, release func()) {
		must(t, p.Process.Signal(syscall.SIGTERM))
		p.says("starting nothing new")
		must(t, p.Process.Signal(syscall.SIGTERM)) // as from a scheduler and a wrapper both
		release()
	}
	interrupt("work", "work @work --phase map"+oneAtATime, 2, terminate)
	interrupt("run", "run anchors @in -o @run"+oneAtATime, 2, terminate)
	interrupt("slow", "work @slow --phase map"+oneAtATime+" --grace 50ms", 1, func(p *process, _ func()) {
		must(t, p.Process.Signal(syscall.SIGTERM))
	})
	interrupt("ctrl-c", "work @ctrl-c --phase map"+oneAtATime, 1, func(p *process, _ func()) {
		must(t, p.Process.Signal(os.Interrupt))
	})
	if n := instance.requests.Load(); n > 0 {
		t.Errorf("%d metadata requests without --spot", n)
	}
	interrupt("spot", "work @spot --phase map --spot"+oneAtATime, 2, func(p *process, release func()) {
		instance.doomed.Store(true)
		p.says("spot notice: terminate at 2026-01-05T08:22:00Z")
		release()
	})

	w.run(75, "run anchors @in -o @doomed --spot --grace 10ms").Says("starting nothing")
	if files := w.listing("doomed"); files != "" {
		t.Errorf("a doomed instance wrote %s", files)
	}
}

func TestShardThatEndsWithinItsGraceSucceeds(t *testing.T) {
	w := onS3(t, 1)
	w.run(0, "plan anchors @in -o @out")
	arrived, release := w.hold("in/00")
	p := w.start("work @out --phase map --grace 1h")
	p.reaches(arrived)
	must(t, p.Process.Signal(syscall.SIGTERM))
	p.says("starting nothing new")
	release()
	p.exits(0)
}
