package corpus

import (
	"path/filepath"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/labelled"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/page"
)

func TestDateAndAuthorScores(t *testing.T) {
	const leastDates, leastAuthors = 0.82, 0.68
	shared := filepath.Dir(testenv.Shared(t, "labelled"))
	pages, err := labelled.ReadAll(shared)
	if err != nil {
		t.Fatal(err)
	}
	answers := map[string]labelled.Answer{}
	err = labelled.EachPage(shared, func(p *page.Page) error {
		about, err := p.About()
		answers[p.URL()] = labelled.Answer{Published: about.Published, Author: about.Author}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	scores := labelled.ScoreMeta(pages, answers)
	for _, group := range labelled.MetaGroups {
		t.Logf("%s\n%v", group, scores[group])
	}
	for _, group := range []string{"tuning", "held out"} {
		if score := scores[group]; score.PossibleDates.Share() < leastDates || score.Authors.Share() < leastAuthors {
			t.Errorf("%s: dates are below %v, or authors below %v", group, leastDates, leastAuthors)
		}
	}
}
