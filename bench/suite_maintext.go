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
	const alone = " FILES --workers 1 --quiet"
	ours := benchCase{name: "warcmill run text --main", program: warcmill, args: "run text --main" + alone, count: lines}
	speeds := []benchCase{
		ours,
		{name: "with --markdown", program: warcmill, args: "run text --main --markdown" + alone, count: lines},
		{name: "with --markdown --meta", program: warcmill, args: "run text --main --markdown --meta" + alone, count: lines},
	}
	suites["maintext"] = func(s *suite) error {
		return errors.Join(s.speed(corpus, inflateAlone, speeds), s.scores([]benchCase{
			{name: "score of warcmill", program: warcmill, args: ours.args},
			{name: "score of go-trafilatura", program: goProgram("trafilatura", ".", "./peers/trafilatura"), args: "FILES"},
			{name: "score of go-readability", program: goProgram("readability", ".", "./peers/readability"), args: "FILES"},
			{name: "score of all text", program: warcmill, args: "run text" + alone},
		}))
	}
}

// scores prints the F1 of each case on the sites that warcmill is not tuned on.
func (s *suite) scores(cases []benchCase) error {
	if cases = s.selected(cases); len(cases) == 0 || len(s.files) > 0 { // other files have no labels
		return nil
	}
	shared := filepath.Dir(filepath.Dir(defaultFiles))
	pages, err := labelled.ReadAll(shared)
	if err != nil {
		return err
	}
	d, err := s.repeated(labelled.Archives(shared), 1)
	if err != nil {
		return err
	}
	groups := labelled.HeldOutGroups(pages)
	names, columns := slices.Sorted(maps.Keys(groups)), "MB/s"
	for _, name := range names {
		columns += fmt.Sprintf("\t%s (%d)", name, len(groups[name]))
	}
	w := s.table(d, "one run; F1 on the held-out sites", columns)
	defer w.Flush()
	for _, c := range cases {
		texts, cost, err := s.textsOf(d, c)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		fmt.Fprintf(w, "%s\t%.1f", c.name, float64(d.inflated)/1e6/cost.cpu.Seconds())
		for _, name := range names {
			fmt.Fprintf(w, "\t%.3f", labelled.Score(groups[name], texts))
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
