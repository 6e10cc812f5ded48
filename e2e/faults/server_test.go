package faults

import (
	"net/http"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/mirror"
)

const (
	maxFailuresInARow = 16
	gaveUp            = "warcmill: stopped after 16 failures in a row, the last with: "
	// maxInFlight allows for two connections, and for the eight files that fetch
	// reads ahead on each.
	maxInFlight = 20
)

var connections = []string{"--connections", "2"}

func TestDeadServer(t *testing.T) {
	forEachCommand(t, deadServer, func(t *testing.T, c command) {
		w := newWorld(t, c, size{files: 100, pages: 1}, onServer)
		w.Env = append(w.Env, "WARCMILL_BACKOFF=1ms", "WARCMILL_PATIENCE=1ms")
		w.server.Inject(mirror.Fault{Status: http.StatusInternalServerError})

		out := w.run(1, connections...).Says(w.server.URL, "500")
		tried := w.requested()
		if tried > maxFailuresInARow+maxInFlight {
			t.Fatalf("%d of %d files were tried, and it ended with: %s", tried, len(w.files), lastLine(out.Stderr))
		}
		if c.stopsAtFirstFailure != "" {
			return
		}
		out.Says(gaveUp)
		if tried < maxFailuresInARow {
			t.Errorf("it gave up after only %d files", tried)
		}
	})
}
