package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/warcmill/warcmill/internal/testkit/crawltest"
)

const crawlDelay = 100 * time.Millisecond

var (
	colly = goProgram("colly", ".", "./peers/colly")
	wget  = &program{"wget", func(output string) []string { return []string{"sh", "-c", `cp "$(command -v wget)" "$0"`, output} }}
)

// Crawling a farm of loopback hosts, judged by the farm's own log.
func init() {
	suites["crawl"] = func(s *suite) error {
		if err := bypassProxies(); err != nil {
			return err
		}
		err := s.crawlFarm()
		if s.wants("frontier") {
			err = errors.Join(err, s.growFrontier())
		}
		return err
	}
}

// bypassProxies is for the farm, which is on loopback.
func bypassProxies() error { return os.Setenv("no_proxy", "127.0.0.0/8") }

func crawlArgs(more string) string {
	return "crawl FILES -o DIR/out --contact bench@example.com --allow-private --quiet --depth 99 --delay " + crawlDelay.String() + more
}

// startFarm returns the list of its seeds as a dataset.
func (s *suite) startFarm(farm *crawltest.Farm) (*dataset, error) {
	farm.PageSize, farm.Latency = 20_000, 50*time.Millisecond
	if err := farm.Start(); err != nil {
		return nil, err
	}
	seeds := filepath.Join(s.dir, "seeds.txt")
	return &dataset{files: []string{seeds}}, os.WriteFile(seeds, []byte(strings.Join(farm.Seeds, "\n")+"\n"), 0o666)
}

func (s *suite) crawlFarm() error {
	const pages = 40
	cases := s.selected([]benchCase{
		{name: "warcmill", program: warcmill, args: crawlArgs("")},
		{name: "release", args: crawlArgs("")},
		{name: "colly", program: colly, args: crawlDelay.String() + " FILES"},
		{name: "wget", program: wget, args: "--no-config --no-proxy -q -r -l inf --delete-after -P DIR --warc-file DIR/out --warc-cdx --wait 0.1 -i FILES"},
	})
	if len(cases) == 0 {
		return nil
	}
	fmt.Printf("\ncrawl: %d pages of 20 KB on each host, 50 ms latency, %s delay\n", pages, crawlDelay)
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	defer w.Flush()
	fmt.Fprintln(w, "case\thosts\tpages\tpages per CPU s\tpages per wall s\ttoo early\tdisallowed\trepeats")
	var failures []error
	for _, c := range cases {
		if c.program == nil {
			release, err := s.revision(s.release)
			if err != nil {
				return err
			}
			c.program = release
		}
		farm := &crawltest.Farm{Hosts: 1000, Pages: pages, Fanout: 10}
		if c.cores = runtime.NumCPU(); c.program == wget {
			farm.Hosts = 4 // it makes one request at a time
		}
		seeds, err := s.startFarm(farm)
		if err != nil {
			return err
		}
		cost, err := s.runOnce(seeds, c, nil)
		farm.Close()
		did := farm.Judge(crawlDelay)
		if err == nil && c.program == warcmill && did != (crawltest.Conduct{Pages: farm.Hosts * pages}) {
			err = fmt.Errorf("the farm's log shows %+v", did)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.name, err))
			continue
		}
		fmt.Fprintf(w, "%s\t%d\t%d\t%.0f\t%.0f\t%d\t%d\t%d\n", c.name, farm.Hosts, did.Pages,
			float64(did.Pages)/cost.cpu.Seconds(), float64(did.Pages)/cost.wall.Seconds(), did.TooEarly, did.Disallowed, did.Repeats)
	}
	return errors.Join(failures...)
}

// growFrontier crawls endless sites, and watches the cost of a page as the queues grow.
func (s *suite) growFrontier() error {
	const step, steps, fanout = 10_000, 12, 100
	path, err := s.path(warcmill)
	if err != nil {
		return err
	}
	farm := &crawltest.Farm{Hosts: 1000, Pages: 1 << 30, Fanout: fanout}
	seeds, err := s.startFarm(farm)
	if err != nil {
		return err
	}
	defer farm.Close()
	crawler := exec.CommandContext(s.ctx, path, expand(crawlArgs(""), seeds.files, s.dir)...)
	crawler.Stderr = os.Stderr
	if err := crawler.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- crawler.Wait() }()
	defer func() { _, _ = crawler.Process.Kill(), <-exited }()

	fmt.Printf("\ncrawl: every page has %d new links\n", fanout)
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	defer w.Flush()
	fmt.Fprintln(w, "requests\tURLs queued\trequests per CPU s\tpeak RSS MB")
	var before int
	var spent time.Duration
	for range steps {
		for farm.Count() < before+step && len(exited) == 0 {
			time.Sleep(10 * time.Millisecond)
		}
		requests := farm.Count()
		cpu, peak, err := costSoFar(crawler.Process.Pid)
		if err != nil {
			return fmt.Errorf("the crawler has ended: %w", err)
		}
		status, err := exec.CommandContext(s.ctx, path, "status", filepath.Join(s.dir, "out"), "--format", "jsonl").Output()
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%d\t%d\t%.0f\t%.0f\n", requests, numberAfter(`"queued":`, status), float64(requests-before)/(cpu-spent).Seconds(), float64(peak)/1e6)
		before, spent = requests, cpu
	}
	return nil
}

// costSoFar returns the CPU time and peak resident bytes of a running process.
func costSoFar(pid int) (cpu time.Duration, peak int64, err error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	status, statusErr := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err := errors.Join(err, statusErr); err != nil {
		return 0, 0, err
	}
	for _, field := range strings.Fields(string(stat))[13:15] { // user and system, in hundredths
		ticks, _ := strconv.Atoi(field)
		cpu += time.Duration(ticks) * 10 * time.Millisecond
	}
	return cpu, numberAfter("VmHWM:", status) << 10, nil
}

func numberAfter(label string, text []byte) (n int64) {
	if match := regexp.MustCompile(label + `\s*(\d+)`).FindSubmatch(text); match != nil {
		n, _ = strconv.ParseInt(string(match[1]), 10, 64)
	}
	return n
}
