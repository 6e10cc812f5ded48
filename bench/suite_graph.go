package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

func init() {
	suites["dedup"] = func(s *suite) error {
		job := func(name, flags string) benchCase {
			return benchCase{name: name, program: warcmill, args: "run dedup FILES --workers 1 --quiet " + flags, count: lines}
		}
		cluster := func(pages int) error {
			return s.cost(identicalPages(pages), job(fmt.Sprint(pages, " identical pages"), "--memory 64MiB"))
		}
		return errors.Join(s.speed(corpus, inflateAlone, []benchCase{job("warcmill run dedup", ""), job("warcmill run dedup --exact", "--exact")}),
			cluster(25_000), cluster(100_000), cluster(400_000))
	}
	suites["graph"] = func(s *suite) error {
		communities := func(millions int) error {
			name := fmt.Sprintf("rank --communities, %d million edges", millions)
			return s.cost(madeUpGraph(millions*200_000, millions*1_000_000),
				benchCase{name: name, program: warcmill, args: "rank FILES --communities --quiet"})
		}
		return errors.Join(s.speed(corpus, inflateAlone, []benchCase{
			{name: "warcmill run hostgraph", program: warcmill, args: "run hostgraph FILES --workers 1 --quiet", count: countColumn},
		}), s.speed(corpus, inflateAlone, []benchCase{
			{name: "warcmill run hostgraph --by url", program: warcmill, args: "run hostgraph FILES --by url --workers 1 --quiet", count: countColumn},
		}), s.cost(madeUpGraph(10_000_000, 50_000_000),
			benchCase{name: "rank, 50 million edges among 10 million hosts", program: warcmill, args: "rank FILES --quiet"}),
			communities(1), communities(10))
	}
}

// cost runs c once, and prints its CPU time and peak resident size.
func (s *suite) cost(input source, c benchCase) error {
	if !s.wants(c.name) {
		return nil
	}
	d, err := input(s.session)
	if err != nil {
		return err
	}
	wrapper, err := s.path(rusage)
	if err != nil {
		return err
	}
	report := filepath.Join(s.dir, "peak-rss")
	used, err := s.runOnce(d, c, nil, wrapper, report)
	if err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	peak, err := os.ReadFile(report)
	if err != nil {
		return err
	}
	size, err := printed(bytes.NewReader(peak))
	w := s.table(d, "one run", "CPU s\tpeak RSS MB")
	fmt.Fprintf(w, "%s\t%.2f\t%.0f\n", c.name, used.cpu.Seconds(), float64(size)/1e6)
	return errors.Join(err, w.Flush())
}

// generated is one file of n pieces.
func generated(suffix string, n int, write func(w io.Writer, i int) (int, error)) source {
	return func(s *session) (*dataset, error) {
		d := new(dataset)
		return d, s.addFile(d, suffix, func(file io.Writer) error {
			w := bufio.NewWriter(file)
			for i := range n {
				size, err := write(w, i)
				if err != nil {
					return err
				}
				d.inflated += int64(size)
			}
			return w.Flush()
		})
	}
}

func identicalPages(n int) source {
	body := "<!doctype html><p>" + string(madeUpWords(100))
	return generated("cluster.warc", n, func(w io.Writer, i int) (int, error) {
		return w.Write(fixture.Page{URL: fmt.Sprintf("https://parked-%d.test/", i), Body: body}.Record())
	})
}

// madeUpGraph has every host in it. Half of them dangle, a few draw most links,
// and some link only to each other, which slows convergence as on the web.
func madeUpGraph(hosts, edges int) source {
	rng, perHost := rand.New(rand.NewPCG(1, 2)), 2*edges/hosts
	return generated("graph.csv", 1+edges, func(w io.Writer, row int) (int, error) {
		if row == 0 {
			return io.WriteString(w, "from,to,count\n")
		}
		from, to := (row-1)/perHost, rng.IntN(1+rng.IntN(1+rng.IntN(hosts)))
		if row%perHost == 0 {
			to = hosts/2 + from
		}
		if from < 100 {
			to = from/50*50 + (from+1+row%perHost)%50
		}
		return fmt.Fprintf(w, "www.site%d.test,www.site%d.test,1\n", from, to)
	})
}
