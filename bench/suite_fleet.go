package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

// As many files as a crawl has, each of one page, so that only the bookkeeping
// shows. The shards are real processes, a few at a time.
func init() {
	suites["fleet"] = func(s *suite) error {
		for _, size := range [][2]int{{1000, 2}, {100_000, 200}} {
			if name := fmt.Sprintf("%d inputs, %d shards", size[0], size[1]); s.wants(name) {
				if err := s.simulateFleet(name, size[0], size[1]); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

// footprint is the total CPU time of some processes, and the peaks of any one.
type footprint struct {
	mu         sync.Mutex
	cpu        time.Duration
	files, rss int
}

func (s *suite) simulateFleet(name string, inputs, shards int) error {
	const atOnce = 5
	path, err := s.path(warcmill)
	if err != nil {
		return err
	}
	bucket := newMemoryS3()
	for i := range inputs {
		page := fixture.Page{URL: fmt.Sprintf("http://site%d.test/", i), Body: fixture.Links("home", fmt.Sprint("site ", i))}
		bucket.objects[fmt.Sprintf("crawl-data/CC-MAIN-2026-01/segments/%016d/warc/CC-MAIN-20260105000000-20260105030000-%05d.warc", i/1000, i)] = page.Record()
	}
	server := httptest.NewServer(bucket)
	defer server.Close()
	env := []string{
		"AWS_ENDPOINT_URL=" + server.URL, "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_EC2_METADATA_DISABLED=true",
		"GOMAXPROCS=2", "TMPDIR=" + s.dir,
	}
	fmt.Printf("\nfleet: anchors over %s of two cores\n", name)
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer w.Flush()
	fmt.Fprintln(w, "phase\tprocesses\tGET, HEAD\tPUT, POST\tLIST\tMB read\tCPU s\tmost open files\tpeak RSS MiB")
	for _, phase := range []string{"plan", "map", "reduce", "finish"} {
		processes, cost := 1, new(footprint)
		if phase == "map" || phase == "reduce" {
			processes = shards
		}
		var group sync.WaitGroup
		slots, failures := make(chan struct{}, atOnce), make([]error, processes)
		for i := range processes {
			args := fmt.Sprintf("work s3://b/out --phase %s --shard %d/%d --stagger 0 --quiet", phase, i, processes)
			if phase == "plan" {
				args = "plan anchors s3://b/crawl-data -o s3://b/out --quiet"
			}
			slots <- struct{}{}
			group.Go(func() {
				c := exec.CommandContext(s.ctx, path, strings.Fields(args)...)
				if c.Env = env; cost.add(c) != nil {
					failures[i] = fmt.Errorf("%s: %v: %s", args, c.ProcessState, c.Stderr)
				}
				<-slots
			})
		}
		group.Wait()
		if err := cmp.Or(failures...); err != nil {
			return err
		}
		n := bucket.takeTraffic()
		fmt.Fprintf(w, "%s\t%d\t%d\t%d\t%d\t%d\t%.1f\t%d\t%d\n", phase, processes, n.reads, n.writes, n.lists, n.bytes/1e6, cost.cpu.Seconds(), cost.files, cost.rss>>10)
	}
	return checkFleetResult(bucket, inputs)
}

// add runs c, and looks at it 40 times a second.
func (f *footprint) add(c *exec.Cmd) error {
	c.Stderr = new(bytes.Buffer)
	if err := c.Start(); err != nil {
		return err
	}
	ended, proc := make(chan error), fmt.Sprint("/proc/", c.Process.Pid)
	go func() { ended <- c.Wait() }()
	for ticks := time.Tick(25 * time.Millisecond); ; {
		select {
		case err := <-ended:
			f.mu.Lock()
			f.cpu += c.ProcessState.UserTime() + c.ProcessState.SystemTime()
			f.mu.Unlock()
			return err
		case <-ticks:
		}
		open, _ := os.ReadDir(filepath.Join(proc, "fd"))
		status, _ := os.ReadFile(filepath.Join(proc, "status"))
		_, peak, _ := strings.Cut(string(status), "VmHWM:")
		var kibibytes int
		_, _ = fmt.Sscan(peak, &kibibytes) // there is none once the process has ended
		f.mu.Lock()
		f.files, f.rss = max(f.files, len(open)), max(f.rss, kibibytes)
		f.mu.Unlock()
	}
}

func checkFleetResult(bucket *memoryS3, inputs int) error {
	counts := map[string]int{}
	for key, data := range bucket.objects {
		for rows := json.NewDecoder(bytes.NewReader(data)); strings.HasPrefix(key, "out/part-") && rows.More(); {
			var row struct {
				Text  string
				Count int
			}
			if err := rows.Decode(&row); err != nil {
				return err
			}
			counts[row.Text] += row.Count
		}
	}
	_, right := bucket.objects["out/_SUCCESS"]
	for i := range inputs {
		right = right && counts[fmt.Sprint("site ", i)] == 1
	}
	if !right || counts["home"] != inputs || len(counts) != inputs+1 {
		return fmt.Errorf("wrong result: %d texts, and home %d times", len(counts), counts["home"])
	}
	return nil
}
