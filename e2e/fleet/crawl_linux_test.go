package fleet

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/store/lease"
	"github.com/warcmill/warcmill/internal/testkit/crawltest"
)

const (
	farmDelay  = 250 * time.Millisecond
	farmRounds = 5
	// The depth ends the crawl before all pages are reached, so it matters which way to a page is found.
	farmCrawl = "crawl seeds.txt --contact me@example.com --allow-private --scope any --depth 4 --hosts 40 --timeout 5m "
	farmPlan  = "--partitions 4 --rounds 5 --lease 4s --checkpoint 500ms --delay 250ms "
)

// startFarm has a thousand hosts that link to one another.
func (w *world) startFarm() *crawltest.Farm {
	farm := &crawltest.Farm{Hosts: 1000, Pages: 3, Fanout: 1, Across: 2, PageSize: 1000, Latency: 20 * time.Millisecond}
	must(w.t, farm.Start())
	w.t.Cleanup(farm.Close)
	w.Write("seeds.txt", []byte(strings.Join(farm.Seeds[:40], "\n")))
	return farm
}

// judge compares the crawl in out with that of one crawler, after the hosts' log has had its say.
func (w *world) judge(farm *crawltest.Farm, out string) {
	w.t.Helper()
	did := farm.Judge(farmDelay)
	if did.TooEarly > 0 || did.Disallowed > 0 {
		w.t.Errorf("the hosts' log shows %+v, such as %+v", did, crawltest.TooEarly(farm.Hits(), farmDelay)[:min(did.TooEarly, 3)])
	}
	w.run(0, farmCrawl+"--delay 0s -o one")
	alone := &world{Shell: w.Shell, t: w.t, store: w.store, root: w.Dir}
	got, want := w.stored(out), alone.stored("one")
	if !slices.Equal(got, want) || len(want) < 2000 || len(want) == farm.Hosts*farm.Pages {
		w.t.Errorf("the partitions have stored %d pages, and one crawler %d", len(got), len(want))
	}
	if w.fates("@"+out) != w.fates("one") {
		w.t.Error("the fates of the URLs differ")
	}
	w.t.Logf("%d pages, and %d requests were repeated", len(got), did.Repeats)
}

// awaitWorker returns one below root that is in the middle of a round of a partition.
func (w *world) awaitWorker(root int, out string, round, partition int) (pid int) {
	w.t.Helper()
	owned := fmt.Sprintf("%s/_crawl/round/%04d/lease/p%04d", out, round, partition)
	// A round of one partition may take only a second or two.
	poll(w.t, "a worker on "+owned, 40*time.Millisecond, func() bool {
		for _, line := range lineages(root, fmt.Sprintf("--phase crawl --round %d ", round)) {
			if pid = line[len(line)-1]; isShard(pid, partition) {
				return strings.Count(w.listing(owned), "\n") >= 2
			}
		}
		return false
	})
	return pid
}

// isShard is false for the shell that has started a worker.
func isShard(pid, shard int) bool {
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	hasIndex := strings.Contains(string(environment), fmt.Sprintf("\x00SLURM_ARRAY_TASK_ID=%d\x00", shard))
	args := words(commandLine(pid))
	return len(args) > 1 && args[1] == "work" && (hasIndex || slices.Contains(args, fmt.Sprintf("%d/4", shard)))
}

// harass kills one worker, duplicates another, and freezes a third until its duplicate has taken over.
// Whoever has started them is to start again those that end early.
func (w *world) harass(root int, out string) {
	w.t.Helper()
	copyOf := func(round, partition int) *process {
		return w.start(fmt.Sprintf("work @%s --phase crawl --round %d --shard %d/4 --stagger 0s", out, round, partition))
	}
	must(w.t, syscall.Kill(w.awaitWorker(root, out, 1, 0), syscall.SIGKILL))

	frozen := w.awaitWorker(root, out, 2, 1)
	must(w.t, syscall.Kill(frozen, syscall.SIGSTOP))
	defer syscall.Kill(frozen, syscall.SIGCONT) //nolint:errcheck // It may have ended by then.
	successor := copyOf(2, 1)
	eventually(w.t, "a takeover", func() bool {
		owners := map[string]bool{}
		for info, err := range w.store.List(w.t.Context(), w.at(out+"/_crawl/round/0002/lease/p0001")) {
			must(w.t, err)
			entry, err := store.LoadJSON[lease.Entry[struct{}]](w.t.Context(), w.store, info.Name)
			if must(w.t, err); entry != nil {
				owners[entry.Owner] = true
			}
		}
		return len(owners) > 1
	})
	time.Sleep(2 * farmDelay) // The successor is now fetching.
	must(w.t, syscall.Kill(frozen, syscall.SIGCONT))

	poll(w.t, "the third round", 40*time.Millisecond, func() bool { return w.listing(out+"/_crawl/round/0003/lease/p0002") != "" })
	// On a busy machine a worker may lose its lease, which is no fault.
	for _, p := range []*process{successor, copyOf(3, 2)} {
		if <-p.ended; p.ProcessState.ExitCode() != 0 {
			p.exits(75)
		}
	}
}

// schedule stands in for a scheduler, which starts a shard again until it has succeeded.
const schedule = `for round in $(seq "$2"); do
	for shard in 0 1 2 3; do
		while "$1" work "$3" --phase crawl --round $round --shard $shard/4; code=$?; [ $code -eq 75 ] || [ $code -gt 128 ]; do :; done &
	done
	wait
done
"$1" work "$3" --phase finish`

func TestFourPartitionsOnADiskStoreWhatOneCrawlerDoes(t *testing.T) {
	w := onDisk(t, 0)
	farm := w.startFarm()
	w.run(0, "plan "+farmCrawl+farmPlan+"-o @out")
	p := start(t, w.program("sh", "-c", schedule, "sh", w.Command().Path, fmt.Sprint(farmRounds), w.at("out")))
	w.harass(p.Process.Pid, "out")
	p.exits(0)
	p.says("the lease is lost")
	w.judge(farm, "out")
}

func TestSparkCrawls(t *testing.T) {
	w := onS3(t, 0)
	w.useSpark("python-spark4")
	farm := w.startFarm()
	command := w.Command(w.args(farmCrawl + farmPlan + "-o @out --engine spark --master local[4,10] --spark-log spark.log")...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) } // so that it stops Spark
	p := start(t, command)
	w.harass(p.Process.Pid, "out")
	p.exits(0)
	p.says("5 of 5 rounds done")
	for _, want := range []string{"shard 0/4: killed by signal 9", "the lease is lost"} {
		if !strings.Contains(w.Read("spark.log"), want) {
			t.Errorf("Spark's log lacks %q", want)
		}
	}
	w.judge(farm, "out")
}

func TestSlurmCrawls(t *testing.T) {
	onlyFromScript(t)
	w := onS3(t, 0)
	// Slurm's steps leave their daemon. Adopting them tells them apart from all other processes.
	must(t, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
	w.startSlurm()
	farm := w.startFarm()
	submit := w.program("sh")
	submit.Stdin = strings.NewReader(w.run(0, "plan "+farmCrawl+farmPlan+"-o @out --emit slurm --queue all --workers 1").Stdout)
	start(t, submit).exits(0)
	w.harass(os.Getpid(), "out")
	eventually(t, "an empty queue", w.slurmIsIdle)
	jobs := w.ask("scontrol", "--oneliner", "show", "jobs")
	if n := strings.Count(jobs, "JobState=COMPLETED"); n != 4*farmRounds+1 || strings.Count(jobs, "Restarts=1") < 2 {
		t.Errorf("%d jobs completed:\n%s", n, jobs)
	}
	w.judge(farm, "out")
}
