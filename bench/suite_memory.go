package main

import "fmt"

// Peak memory with one worker and with two.
func init() {
	suites["memory"] = func(s *suite) error {
		d, err := corpus(s.session)
		if err != nil {
			return err
		}
		w := s.table(d, "peak resident MB", "one worker\ttwo workers")
		defer w.Flush()
		for _, command := range []string{
			"ls", "run grep -e newsletter", "run anchors", "run text", "run contacts", "run links", "run words", "run text --main",
			"run text -o DIR/text.parquet", "run links -o DIR/links.parquet",
		} {
			if !s.wants(command) {
				continue
			}
			fmt.Fprint(w, withoutDir(command))
			for _, cores := range []int{1, 2} {
				peak, err := s.peakRSS(d, benchCase{program: warcmill, args: command + " FILES --quiet", cores: cores})
				if err != nil {
					return err
				}
				fmt.Fprintf(w, "\t%.0f", float64(peak)/1e6)
			}
			fmt.Fprintln(w)
		}
		return nil
	}
}
