package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/warcmill/warcmill/internal/testkit/labelled"
)

// Dates and authors: what they cost beside the text, and how often they are right.
func init() {
	const args = "run text --meta FILES --workers 1 --quiet"
	suites["meta"] = func(s *suite) error {
		return errors.Join(s.speed(corpus, inflateAlone, []benchCase{
			{name: "warcmill run text", program: warcmill, args: "run text FILES --workers 1 --quiet", count: lines},
			{name: "warcmill run text --meta", program: warcmill, args: args, count: lines},
		}), s.scoreMeta(benchCase{name: "score of warcmill", program: warcmill, args: args}))
	}
}

func (s *suite) scoreMeta(c benchCase) error {
	if !s.wants(c.name) || len(s.files) > 0 { // other files have no labels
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
	answers, err := s.answersOf(d, c)
	if err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	scores := labelled.ScoreMeta(pages, answers)
	w := s.table(d, "one run; pages that are right, and pages without a label that got an answer",
		"dates\tdates up to the capture\tall authors\tsome author\tdate without a label\tauthor without a label")
	defer w.Flush()
	for _, group := range labelled.MetaGroups {
		score := scores[group]
		fmt.Fprint(w, group)
		for _, t := range []labelled.Tally{score.Dates, score.PossibleDates, score.Authors, score.SomeAuthor} {
			fmt.Fprintf(w, "\t%.1f%% of %d", 100*t.Share(), t.Labelled)
		}
		fmt.Fprintf(w, "\t%d of %d\t%d of %d\n", score.Dates.Unasked, score.Dates.Unlabelled, score.Authors.Unasked, score.Authors.Unlabelled)
	}
	return nil
}

// answersOf runs c and returns the date and author of each URL.
func (s *session) answersOf(d *dataset, c benchCase) (map[string]labelled.Answer, error) {
	var out bytes.Buffer
	_, err := s.runOnce(d, c, &out)
	answers := map[string]labelled.Answer{}
	for rows := json.NewDecoder(&out); err == nil && rows.More(); {
		var row struct {
			URL string
			labelled.Answer
		}
		err = rows.Decode(&row)
		answers[row.URL] = row.Answer
	}
	return answers, err
}
