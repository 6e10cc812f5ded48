package cmd_test

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"testing"

	"github.com/warcmill/warcmill/cmd"
)

const sample = "../examples/sample.warc.gz"

func ExampleRun() {
	args := []string{"run", "anchors", sample, "--top", "2", "--format", "csv"}
	code := cmd.Run(context.Background(), args, nil, os.Stdout, nil)
	fmt.Println("exit", code)
	// Output:
	// text,count
	// Home,8
	// Contact,5
	// exit 0
}

func TestRunKeepsToItsStreams(t *testing.T) {
	const percent = 123
	defer debug.SetGCPercent(debug.SetGCPercent(percent))
	archive, err := os.ReadFile(sample)
	if err != nil {
		t.Fatal(err)
	}
	var all sync.WaitGroup
	for range 3 {
		all.Go(func() {
			var stdout, stderr strings.Builder
			code := cmd.Run(t.Context(), strings.Fields("run anchors --top 1 --format csv --memory 32MiB"), strings.NewReader(string(archive)), &stdout, &stderr)
			if code != 0 || stdout.String() != "text,count\nHome,8\n" || !strings.Contains(stderr.String(), "1 file") {
				t.Errorf("exit %d with %q and %q", code, &stdout, &stderr)
			}
		})
	}
	all.Wait()
	if got := debug.SetGCPercent(percent); got != percent {
		t.Errorf("the collector was set to %d", got)
	}
}

func TestRunHasTheExitCodes(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		ctx  context.Context
		line string
		want int
	}{{t.Context(), "run anchors", 2}, {t.Context(), "run anchors -", 1}, {t.Context(), "walk", 2}, {ended, "run anchors " + sample, 75}} {
		if got := cmd.Run(c.ctx, strings.Fields(c.line), nil, nil, nil); got != c.want {
			t.Errorf("%s: exit %d, want %d", c.line, got, c.want)
		}
	}
}
