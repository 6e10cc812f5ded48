package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/warcmill/warcmill/internal/testkit/labelled"
)

// Main text: its speed, and its score beside other extractors. Those are so
// slow that they read the files once.
func init() {
	ours := benchCase{name: "warcmill run text --main", program: warcmill, args: "run text --main FILES --workers 1 --quiet", count: lines}
	suites["maintext"] = func(s *suite) error {
		return errors.Join(s.speed(corpus, inflateAlone, []benchCase{ours}), s.scores([]benchCase{
			{name: "score of warcmill", program: warcmill, args: ours.args},
			{name: "score of go-trafilatura", program: goProgram("trafilatura", ".", "./peers/trafilatura"), args: "FILES"},
			{name: "score of go-readability", program: goProgram("readability", ".", "./peers/readability"), args: "FILES"},
			{name: "score of all text", program: warcmill, args: "run text FILES --workers 1 --quiet"},
		}))
	}
}

// scores prints the mean F1 of each case on each half of the labelled pages,
// and by page type on the half that warcmill is not tuned on.
func (s *suite) scores(cases []benchCase) error {
	if cases = s.selected(cases); len(cases) == 0 || len(s.files) > 0 { // other files have no labels
		return nil
	}
	pages, err := labelled.Read(filepath.Join(filepath.Dir(defaultFiles), "main-text.jsonl.gz"))
	if err != nil {
		return err
	}
	files, _ := filepath.Glob(defaultFiles)
	d, err := s.repeated(files, 1)
	if err != nil {
		return err
	}
	groups := map[string][]labelled.Page{}
	for _, p := range pages {
		if p.HeldOut() {
			groups[p.Type] = append(groups[p.Type], p)
		}
	}
	names, columns := append([]string{"all", "tuning", "held out"}, slices.Sorted(maps.Keys(groups))...), "MB/s"
	groups["all"], groups["tuning"] = pages, slices.DeleteFunc(slices.Clone(pages), labelled.Page.HeldOut)
	groups["held out"] = slices.DeleteFunc(slices.Clone(pages), func(p labelled.Page) bool { return !p.HeldOut() })
	for _, name := range names {
		columns += fmt.Sprintf("\t%s (%d)", name, len(groups[name]))
	}
	w := s.table(d, "one run; F1, by page type on the held-out half", columns)
	defer w.Flush()
	for _, c := range cases {
		texts, cost, err := s.textsOf(d, c)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		fmt.Fprintf(w, "%s\t%.1f", c.name, float64(d.inflated)/1e6/cost.cpu.Seconds())
		for _, name := range names {
			sum := 0.0
			for _, p := range groups[name] {
				sum += p.F1(texts[p.URL])
			}
			fmt.Fprintf(w, "\t%.3f", sum/float64(len(groups[name])))
		}
		fmt.Fprintln(w)
	}
	return nil
}

// textsOf runs c and returns the text of each URL.
func (s *session) textsOf(d *dataset, c benchCase) (map[string]string, usage, error) {
	var out bytes.Buffer
	cost, err := s.runOnce(d, c, &out)
	texts := map[string]string{}
	for rows := json.NewDecoder(&out); err == nil && rows.More(); {
		var row struct{ URL, Text string }
		err = rows.Decode(&row)
		texts[row.URL] = row.Text
	}
	return texts, cost, err
}
