package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

// More distinct keys than fit in memory. Repeated input would flatter the combiner.
func init() {
	suites["scale"] = func(s *suite) error {
		small := benchCase{name: "anchors in 256 MiB", program: warcmill, args: "run anchors FILES --memory 256MiB --format tsv --quiet", count: keysCountedTwice, cores: 2}
		var failures []error
		for _, keys := range []int{2_000_000, 20_000_000} {
			if s.wants(small.name) {
				failures = append(failures, s.scale(keys, small))
			}
		}
		return errors.Join(failures...)
	}
	suites["spill"] = func(s *suite) error {
		const job = "run anchors FILES --by-target --format tsv --quiet --memory "
		keys := func(s *session) (*dataset, error) { return s.distinctAnchors(10_000_000) }
		return s.wallTimes(keys, "20 million distinct pairs of text and target, one core", []benchCase{
			{name: "by target in 8 GiB", program: warcmill, args: job + "8GiB"},
			{name: "by target in 128 MiB", program: warcmill, args: job + "128MiB"},
		})
	}
}

func (s *suite) scale(keys int, c benchCase) error {
	d, err := s.distinctAnchors(keys)
	if err != nil {
		return err
	}
	r := result{benchCase: c}
	err = s.warmUp(d, &r)
	if err != nil {
		return err
	}
	cost, err := s.runOnce(d, c, nil)
	if err != nil {
		return err
	}
	peak, err := s.peakRSS(d, c)
	w := s.table(d, fmt.Sprintf("%d keys, one run on two cores", keys), "CPU s\twall s\tpeak RSS MiB\tright rows")
	fmt.Fprintf(w, "%s\t%.1f\t%.1f\t%.0f\t%s\n", c.name, cost.cpu.Seconds(), cost.wall.Seconds(), float64(peak)/(1<<20), r.counted)
	return errors.Join(err, w.Flush())
}

// distinctAnchors has each of so many texts in two of its four files.
func (s *session) distinctAnchors(keys int) (*dataset, error) {
	const perPage = 1000
	d := new(dataset)
	for file := range 4 {
		err := s.addFile(d, "keys.warc.gz", func(w io.Writer) error {
			member, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed)
			texts := make([]string, perPage)
			for first := file % 2 * perPage; first < keys; first += 2 * perPage {
				for i := range texts {
					// Multiplying by an odd number shuffles without repeats.
					texts[i] = fmt.Sprintf("link text %x", uint64(first+i)*0x9e3779b97f4a7c15)
				}
				record := fixture.Page{URL: fmt.Sprintf("http://file%d.test/%d", file, first), Body: fixture.Links(texts...)}.Record()
				d.inflated += int64(len(record))
				member.Reset(w)
				_, err := member.Write(record)
				if err := errors.Join(err, member.Close()); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return d, nil
}

// keysCountedTwice counts TSV rows, which must be distinct and each count 2.
func keysCountedTwice(r io.Reader) (n int64, err error) {
	rows := bufio.NewScanner(r)
	rows.Scan() // the header
	var last []byte
	for ; rows.Scan(); n++ {
		key, ok := bytes.CutSuffix(rows.Bytes(), []byte("\t2"))
		if !ok || bytes.Compare(last, key) >= 0 {
			return n, fmt.Errorf("wrong row %q after %q", rows.Bytes(), last)
		}
		last = append(last[:0], key...)
	}
	return n, rows.Err()
}
