package main

import (
	"errors"
	"fmt"
)

// crawlBytes is what the WARC files of CC-MAIN-2025-05 inflate to.
const crawlBytes = 460 << 40

// The main commands and jobs, with and without assembly, beside other tools.
func init() {
	suites["overview"] = func(s *suite) error {
		var own []benchCase
		for _, command := range []string{
			"ls", "index", "run grep -e newsletter", "run anchors", "run select --css title=h1", "run text", "run text -o DIR/text.parquet",
			"run images", "run contacts", "run links", "run links -o DIR/links.parquet", "run words", "run text --main", "run dedup", "run curate",
		} {
			own = append(own, benchCase{name: withoutDir(command), program: warcmill, args: command + " FILES --workers 1 --quiet"})
		}
		own = s.selected(own)
		cases := append([]benchCase{inflateAlone}, own...)
		for _, c := range own {
			c.program = pureGo
			cases = append(cases, c)
		}
		d, err := corpus(s.session)
		if err != nil {
			return err
		}
		results, err := s.measure(d, cases)
		if err != nil {
			return err
		}
		return s.printOverview(d, results[0], results[1:1+len(own)], results[1+len(own):])
	}
}

func (s *suite) printOverview(d *dataset, limit result, own, portable []result) error {
	if len(own) == 0 {
		return errors.New("no case is selected")
	}
	w := s.table(d, fmt.Sprintf("CPU time, best of %d rounds", s.rounds), "MB/s\tratio to libdeflate\tcore hours a crawl\tMB/s without assembly")
	defer w.Flush()
	fmt.Fprintf(w, "%s\t%.0f\t1.00\t\t\n", limit.name, d.rate(limit))
	for i, r := range own {
		hours := crawlBytes / 1e6 / d.rate(r) / 3600
		fmt.Fprintf(w, "%s\t%.0f\t%.2f\t%.0f\t%.0f\n", r.name, d.rate(r), d.rate(r)/d.rate(limit), hours, d.rate(portable[i]))
	}
	return nil
}
