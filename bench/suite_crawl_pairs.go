package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/warcmill/warcmill/internal/testkit/crawltest"
)

var hooks = goProgram("hooks", ".", "-trimpath", "./peers/hooks")

// inRounds plans a crawl, and does its rounds with so many workers.
const inRounds = `set -e
workers=$1 rounds=$2 program=$3
shift 3
"$program" plan "$@" --partitions 4 --rounds "$rounds"
for round in $(seq "$rounds"); do
	seq 0 $((workers - 1)) | xargs -P "$workers" -I @ "$program" work "$DIR/out" --phase crawl --round "$round" --shard "@/$workers" --quiet
done
"$program" work "$DIR/out" --phase finish --quiet`

func partitioned(workers, rounds int) []string {
	return []string{"sh", "-c", inRounds, "sh", fmt.Sprint(workers), fmt.Sprint(rounds)}
}

// crawlPair is two ways to crawl one farm.
type crawlPair struct {
	name                      string
	pages, across, seeds      int
	base, other               benchCase
	baseWrapper, otherWrapper []string
}

var crawlPairs = []crawlPair{
	{
		name: "hooks", pages: 20, seeds: 1000,
		base:  benchCase{name: "no hooks", program: hooks, args: "none " + crawlDelay.String() + " DIR/out FILES"},
		other: benchCase{name: "four empty hooks", program: hooks, args: "empty " + crawlDelay.String() + " DIR/out FILES"},
	},
	{
		name: "sites", pages: 40, seeds: 1000,
		base:  benchCase{name: "one crawler", program: warcmill, args: crawlArgs("")},
		other: benchCase{name: "four partitions, no links between hosts", program: warcmill, args: crawlArgs("")}, otherWrapper: partitioned(1, 2),
	},
	{
		name: "partitions", pages: 40, across: 2, seeds: 100,
		base:  benchCase{name: "one crawler", program: warcmill, args: crawlArgs(" --scope any")},
		other: benchCase{name: "four partitions", program: warcmill, args: crawlArgs(" --scope any")}, otherWrapper: partitioned(2, 10),
	},
	{
		name: "workers", pages: 8, across: 2, seeds: 1000,
		base: benchCase{name: "one worker", program: warcmill, args: crawlArgs(" --scope any --hosts 20")}, baseWrapper: partitioned(1, 2),
		other: benchCase{name: "two workers", program: warcmill, args: crawlArgs(" --scope any --hosts 20")}, otherWrapper: partitioned(2, 2),
	},
}

// What hooks and partitions cost a crawl, and what a second worker gains.
func init() {
	suites["crawl-pairs"] = func(s *suite) error {
		failures := []error{bypassProxies()}
		w := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
		defer w.Flush()
		fmt.Fprintln(w, "\ncase\tbeside\tpages per CPU s\tbeside\tCPU ratio\tof each round\tpages per wall s\tbeside\tspeed-up")
		for _, pair := range crawlPairs {
			if s.wants(pair.name) {
				failures = append(failures, s.compareCrawls(w, pair))
			}
		}
		return errors.Join(failures...)
	}
}

// compareCrawls lets the two take turns, since the machine's speed drifts, and gives medians.
func (s *suite) compareCrawls(w *tabwriter.Writer, pair crawlPair) error {
	var cpu, wall [2][]float64
	var ratios []float64
	var each []string
	for round := range s.rounds {
		for turn := range 2 {
			side := (round + turn) % 2
			cost, err := s.crawlOnce(pair, []benchCase{pair.base, pair.other}[side], [][]string{pair.baseWrapper, pair.otherWrapper}[side])
			if err != nil {
				return fmt.Errorf("%s: %w", pair.name, err)
			}
			cpu[side] = append(cpu[side], cost.cpu.Seconds())
			wall[side] = append(wall[side], cost.wall.Seconds())
		}
		ratios = append(ratios, cpu[1][round]/cpu[0][round])
		each = append(each, fmt.Sprintf("%.2f", ratios[round]))
	}
	middle := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	pages := float64(pairHosts * pair.pages)
	fmt.Fprintf(w, "%s\t%s\t%.0f\t%.0f\t%.2f\t%s\t%.0f\t%.0f\t%.2f\n", pair.other.name, pair.base.name, pages/middle(cpu[1]), pages/middle(cpu[0]),
		middle(ratios), strings.Join(each, " "), pages/middle(wall[1]), pages/middle(wall[0]), middle(wall[0])/middle(wall[1]))
	return nil
}

const pairHosts = 1000

func (s *suite) crawlOnce(pair crawlPair, c benchCase, wrapper []string) (usage, error) {
	farm := &crawltest.Farm{Hosts: pairHosts, Pages: pair.pages, Fanout: 10, Across: pair.across}
	seeds, err := s.startFarm(farm)
	if err != nil {
		return usage{}, err
	}
	defer farm.Close()
	if err := os.WriteFile(seeds.files[0], []byte(strings.Join(farm.Seeds[:pair.seeds], "\n")), 0o666); err != nil {
		return usage{}, err
	}
	c.cores = runtime.NumCPU()
	cost, err := s.runOnce(seeds, c, nil, wrapper...)
	if did := farm.Judge(crawlDelay); err == nil && did != (crawltest.Conduct{Pages: pairHosts * pair.pages}) {
		err = fmt.Errorf("the farm's log shows %+v", did)
	}
	return cost, err
}
